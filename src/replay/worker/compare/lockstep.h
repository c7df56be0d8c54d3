/* Keeps two workers' memory equal. After each command, they compare a digest of what that may have
 * written. The follower takes the leader's bytes where they differ, so that each difference is
 * blamed on its own command. */
#ifndef CLR_REPLAY_WORKER_COMPARE_LOCKSTEP_H
#define CLR_REPLAY_WORKER_COMPARE_LOCKSTEP_H

#include "replay/worker/compare/blame.h"
#include "replay/worker/compare/partner.h"
#include "replay/worker/compare/stored.h"

struct clr_lockstep {
    struct clr_executor *executor; /* It is NULL if the calls are replayed. */
    struct clr_partner partner;
    struct clr_stored *stored; /* Unless it is NULL, it takes the place of the partner. */
    struct clr_digester digester;
    struct clr_blame blame;
    uint64_t compared;    /* It counts the commands that write memory, and the reads. */
    uint64_t differences; /* So many of those have not been equal bit for bit. */
};

/* Waits for the other side. */
struct clr_lockstep *clr_lockstep_new(struct clr_server *server, struct clr_executor *executor,
                                      const struct clr_compare_message *job, struct clr_error *err);
void clr_lockstep_free(struct clr_lockstep *lockstep);

/* Whether the two sides compare anything after this op. */
bool clr_is_step(const struct clr_op *op);

/* After each op has run, and the digester has followed it. The follower sends the first difference
 * in each argument of a kernel. */
int clr_lockstep_follow(struct clr_lockstep *lockstep, const struct clr_op *op,
                        struct clr_error *err);
/* The same for an op after which the caller knows the memory to be equal. */
void clr_lockstep_pass_over(struct clr_lockstep *lockstep, const struct clr_op *op);

/* A replay of the calls has only its outputs, which come in the same order on both sides.
 * `recorded` is NULL if the trace has only a digest of them. */
int clr_lockstep_take_output(struct clr_lockstep *lockstep, const struct clr_output *output,
                             const void *bytes, const struct clr_payload *recorded,
                             struct clr_error *err);

/* After the last op. The report's `outputs_checked` is `compared`. */
int clr_lockstep_finish(struct clr_lockstep *lockstep, struct clr_report_message *report,
                        struct clr_error *err);

#endif
