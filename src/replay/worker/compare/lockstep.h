/* Keeps two workers' memory equal. After each command, the leader sends what that may have written
 * through a named pipe. The follower compares, and takes the leader's bytes where they differ, so
 * that each difference is blamed on its own command. */
#ifndef CLR_REPLAY_WORKER_COMPARE_LOCKSTEP_H
#define CLR_REPLAY_WORKER_COMPARE_LOCKSTEP_H

#include "replay/engine/executor.h"
#include "replay/worker/server.h"

struct clr_lockstep;

/* Waits for the other side to open the job's `pipe` too. The executor is NULL if the calls are
 * replayed. */
struct clr_lockstep *clr_lockstep_new(struct clr_server *server, struct clr_executor *executor,
                                      const struct clr_compare_message *job, struct clr_error *err);
void clr_lockstep_free(struct clr_lockstep *lockstep);

/* After each op has run. The follower sends the first difference in each argument of a kernel. */
int clr_lockstep_follow(struct clr_lockstep *lockstep, const struct clr_op *op,
                        struct clr_error *err);

/* A replay of the calls has only its outputs, which come in the same order on both sides. */
int clr_lockstep_take_output(struct clr_lockstep *lockstep, const struct clr_output *output,
                             const void *bytes, struct clr_error *err);

/* After the last op. The report's `outputs_checked` counts the buffers and reads compared. */
int clr_lockstep_finish(struct clr_lockstep *lockstep, struct clr_report_message *report,
                        struct clr_error *err);

#endif
