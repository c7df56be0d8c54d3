/* Catches what kernels print in the worker, and holds it against the recording. */
#ifndef CLR_REPLAY_WORKER_PRINTED_H
#define CLR_REPLAY_WORKER_PRINTED_H

#include "replay/worker/server.h"
#include "verify/printed_lines.h"

struct clr_catcher;

/* From here on, standard output is kept as well as passed on. Silence kernels before this, or after
 * the catcher has stopped. It costs a thread, so a run starts one only for a trace with text. */
struct clr_catcher *clr_catcher_start(struct clr_error *err);

/* Frees the catcher and returns its text. The driver must have finished its launches. It returns
 * NULL for no catcher. */
GBytes *clr_catcher_stop(struct clr_catcher *catcher);

/* Compares the text with the recording's, which reads the trace again. Sends a difference if there
 * is one, and tells the user unless the request is quiet. */
int clr_check_printed(struct clr_server *server, const struct clr_run_message *request,
                      GBytes *text, enum clr_printed_outcome *outcome, struct clr_error *err);

#endif
