/* Stores large payloads in the spool's ring, each distinct piece once. Bytes are hashed and copied
 * with no lock held, so threads do not wait for each other's uploads. */
#ifndef CLR_RECORD_LAYER_STATE_PIECES_H
#define CLR_RECORD_LAYER_STATE_PIECES_H

#include "trace/codec/spool_writer.h"

/* Call this once the spool has started. */
void pieces_start(const struct clr_spool_writer *spool);
/* No store may be under way. */
void pieces_stop(void);

/* The caller frees the result's `runs`. */
struct clr_stored_payload pieces_store(const struct clr_rows *rows);

/* The lock of the pieces is the last of all. A forked child numbers its own from 0. */
void pieces_before_fork(void);
void pieces_after_fork(bool is_child);

#endif
