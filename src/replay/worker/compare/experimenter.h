/* Runs a launch in one of the ways of verify/examined.h: with other inputs, or with a rewritten
 * kernel. A launch that the experiment does not suit runs as it is. */
#ifndef CLR_REPLAY_WORKER_COMPARE_EXPERIMENTER_H
#define CLR_REPLAY_WORKER_COMPARE_EXPERIMENTER_H

#include "replay/engine/executor.h"
#include "replay/worker/compare/nudges.h"
#include "verify/examined.h"

struct clr_experiment_run {
    enum clr_experiment experiment;
    struct clr_nudge buffers, arguments;
    /* From 1 on, the ordinary math functions err in that way, and no input changes. */
    unsigned inexact;
    bool is_relaxed; /* The functions that relaxed math makes imprecise count as such. */
    unsigned char filler;
};

struct clr_experimenter {
    struct clr_device *device;
    struct clr_probe_cache *probes;
    GHashTable *arithmetic, *atomics; /* These keep what is known of each kernel. */
    GHashTable *programs, *kernels;   /* These keep the rewritten ones. */
    GRand *random;

    /* The rest is of the current run. */
    struct clr_experiment_run run;
    GHashTable *nudged; /* It has a state for each memory that has been nudged. */
    size_t renudged;    /* So many bytes have been nudged again after a kernel wrote them. */
    /* These have the most freedom of the kernels that each memory and output has come through. */
    GHashTable *memory_freedoms, *output_freedoms;
    enum clr_freedom latest_freedom; /* This is that of the latest launch alone. */
    bool has_atomics, has_groups;    /* The second says that they are in more than one group. */
    bool has_rewritten, has_nudged_memory;
    bool has_missed; /* A kernel that was to be rewritten has run as it is. */
};

void clr_experimenter_init(struct clr_experimenter *experimenter, struct clr_device *device,
                           struct clr_probe_cache *probes);
void clr_experimenter_clear(struct clr_experimenter *experimenter);

void clr_experimenter_begin(struct clr_experimenter *experimenter, struct clr_experiment_run run);

enum clr_freedom clr_freedom_of_output(const struct clr_experimenter *experimenter,
                                       const struct clr_output *output);

/* Takes the place of clr_execute, for any op. */
int clr_experimenter_execute(struct clr_experimenter *experimenter, struct clr_executor *executor,
                             const struct clr_op *op, struct clr_error *err);

#endif
