/* What follows when a worker fails on some of the points of a sweep or a function. */
#ifndef CLR_TOOLS_SWEEP_RECOVERY_H
#define CLR_TOOLS_SWEEP_RECOVERY_H

#include "replay/session/session.h"

#include <clreplay/sweep.h>

struct clr_recovery {
    struct clr_prepare_message *set_up; /* The session sends it to each new worker. */
    GArray *fatal_trials;               /* see replay/worker/sweep/markers.h */
    enum clr_executor_choice executor;  /* for the next request */

    /* Any of the queued points may have caused a fault, so this many run again one by one. */
    uint64_t careful;
    /* What explains that fault if no point shows it on its own. */
    enum { CLR_SUSPECT_NOTHING, CLR_SUSPECT_BATCHING, CLR_SUSPECT_SLOWNESS } suspect;
};

struct clr_recovery clr_recovery_new(struct clr_prepare_message *set_up,
                                     enum clr_executor_choice executor);
void clr_recovery_clear(struct clr_recovery *recovery);

/* So many more points have their rows. */
void clr_recovery_advance(struct clr_recovery *recovery, uint64_t count, bool any_failed);

/* Call it before each request. Once the careful points are through, it acts on the suspect. */
int clr_recovery_conclude(struct clr_recovery *recovery, struct clr_session *session,
                          struct clr_error *err);

enum clr_recovery_step {
    CLR_CANNOT_GO_ON = -1,
    CLR_ASK_AGAIN,
    CLR_FAIL_NEXT_POINT, /* The error is that of the first point without a row. */
};

/* This is for a request that has failed after it gave so many rows. */
enum clr_recovery_step clr_recovery_decide(struct clr_recovery *recovery,
                                           const struct clr_outcome *outcome, size_t rows,
                                           bool was_careful, struct clr_error *err);

#endif
