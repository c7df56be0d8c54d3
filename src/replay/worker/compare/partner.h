/* The named pipes between the two workers of a lockstep: one from the leader, and one back. */
#ifndef CLR_REPLAY_WORKER_COMPARE_PARTNER_H
#define CLR_REPLAY_WORKER_COMPARE_PARTNER_H

#include "replay/worker/server.h"

#include <stdio.h>

struct clr_partner {
    struct clr_progress *progress;
    bool leads; /* This side is the leader. */
    FILE *in, *out;
};

/* Waits for the other side to open the job's pipes too. Close it even after a failure. */
int clr_partner_open(struct clr_partner *partner, struct clr_progress *progress,
                     const struct clr_compare_message *job, struct clr_error *err);
void clr_partner_close(struct clr_partner *partner);

/* Both sides make the same calls. The first gives the follower the leader's bytes, and the second
 * gives the leader the follower's. */
int clr_from_leader(struct clr_partner *partner, void *bytes, size_t size, struct clr_error *err);
int clr_from_follower(struct clr_partner *partner, void *bytes, size_t size, struct clr_error *err);

/* Tells both sides whether they have given the same digest. */
int clr_partner_agrees(struct clr_partner *partner, uint64_t digest, bool *agrees,
                       struct clr_error *err);

#endif
