/* Reads and maps whose host memory the driver has yet to fill.
 *
 * Their bytes are recorded on the program's own threads, before it can learn that they are there.
 * A callback of the layer's own would race with the program's reuse of the memory. */
#ifndef CLR_RECORD_LAYER_WATCH_UNFINISHED_READS_H
#define CLR_RECORD_LAYER_WATCH_UNFINISHED_READS_H

#include "record/layer/state/command.h"

/* Adds a command that the driver has accepted. A read has the flag CL_MAP_READ. Unless the call
 * was a blocking one, it must have an event. */
void reads_add(const struct enqueue *call, uint64_t id, const struct clr_rows *rows,
               cl_map_flags flags);

/* Records the result of each one that has ended. */
void reads_record_finished(void);

/* Waits for the reads into `rows`, and records them. */
void reads_await(const struct clr_rows *rows);
/* Gives up the reads into `rows`, which are about to be read into again, or unmapped. */
void reads_abandon(const struct clr_rows *rows);
/* Forgets a map. Returns false if it had not finished, so that its memory holds nothing. */
bool reads_end_map(uint64_t id);

/* A program may upload bytes that an unfinished read has yet to deliver. The record of the upload
 * then names that read as its relay, in place of the bytes. */
struct relay {
    uint64_t read; /* 0 if there is none */
    uint64_t offset;
};

/* Waits for the reads into `rows`, but for one that can be their relay. */
void reads_await_all_but_relay(const struct clr_rows *rows);
/* Finds the relay, and keeps its result from being recorded until reads_unlock. */
struct relay reads_lock_relay(const struct clr_rows *rows);
void reads_unlock(void);

#endif
