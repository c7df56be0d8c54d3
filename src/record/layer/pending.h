/* Host memory that the driver has yet to fill: unfinished reads and maps.
 *
 * The bytes are captured on the program's own threads, before it can learn that they are there.
 * A callback of ours would race with the program's reuse of the memory. */
#ifndef CLR_RECORD_LAYER_PENDING_H
#define CLR_RECORD_LAYER_PENDING_H

#include "record/layer/enqueue.h"

/* Before a read is enqueued, or a mapping goes away: gives up the reads still due in `rows`. */
void pending_displace(const struct clr_rows *rows);

/* Waits for the reads into `rows`. */
void pending_await(const struct clr_rows *rows);
/* Once the driver has accepted the command with this id. A read counts as a map for reading. */
void pending_add(const struct enqueue *call, uint64_t id, const struct clr_rows *rows,
                 cl_map_flags flags);

/* Captures all that is complete. Call it wherever the program can learn of a completion. */
void pending_drain(void);

/* Takes a map off the list. Returns false if it is not complete, so its memory holds nothing. */
bool pending_end_map(uint64_t id);

/* enqueue_begin for a write or unmap of `rows`, which may be NULL. If an unfinished read will
 * deliver them, the record names that read in place of their bytes. Returns whether it has bytes.
 */
bool pending_begin_upload(struct enqueue *call, struct clr_record *record,
                          const struct clr_rows *rows);

#endif
