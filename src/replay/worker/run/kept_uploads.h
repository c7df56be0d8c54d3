/* Spares a warm run the trace's uploads. A buffer that still has the bytes of its upload from the
 * previous run is left alone. Any other gets them from a copy on the device, which is made in the
 * second run, so that a single run pays nothing. */
#ifndef CLR_REPLAY_WORKER_RUN_KEPT_UPLOADS_H
#define CLR_REPLAY_WORKER_RUN_KEPT_UPLOADS_H

#include "replay/engine/playback.h"

struct clr_kept_uploads;

/* They are valid as long as each run on that executor reaches its end. */
struct clr_kept_uploads *clr_kept_uploads_new(struct clr_executor *executor);
void clr_kept_uploads_free(struct clr_kept_uploads *uploads);

/* Call it when the executor restarts. */
void clr_kept_uploads_restart(struct clr_kept_uploads *uploads);

/* Call it before each op. If it says to skip an upload, it has run what stands for it. */
enum clr_op_choice clr_kept_uploads_take(struct clr_kept_uploads *uploads, const struct clr_op *op,
                                         struct clr_error *err);

#endif
