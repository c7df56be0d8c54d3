/* The host is not in the trace. Once it has seen a patched value, each thing that it then does may
 * have depended on that value: not only what it uploads or sets, but also which commands it issues,
 * how many, and which part of a buffer it reads. Only a read of a whole buffer shapes nothing.
 *
 * This follows two marks through memory and outputs: `patched`, on all that a patch can reach,
 * and `fed`, on all that such later commands can reach. */
#ifndef CLR_GRAPH_PASSES_FEEDBACK_H
#define CLR_GRAPH_PASSES_FEEDBACK_H

#include "graph/op.h"
#include "graph/passes/vouched_reads.h"

enum { CLR_FEEDBACK_HISTORY = 16 };

/* A CL_MEM_USE_HOST_PTR buffer with patched contents that no output has shown. */
struct clr_host_array {
    uint64_t id;
    bool settled; /* The program has waited since, so it may have looked into its array. */
};

/* The latest read of a buffer that one kernel writes. A round is such a read and more launches. */
struct clr_repeated_read {
    uint64_t memory;
    const char *kernel;
    size_t output;
    uint64_t launches; /* That many had passed at this read. */
    uint64_t earlier_rounds;
    bool patched, patched_earlier;
};

struct clr_marks {
    bool patched, fed;
};

/* It starts as zeros. */
struct clr_feedback {
    struct clr_spans vouched; /* The caller may add the numbers of reads that the host ignores. */
    struct clr_object_table *roots, *outputs; /* These have the marks. */
    bool seen;
    bool loop_may_go_on;
    bool has_mapped_patch; /* Patched bytes have been under a map for writing. */
    char cause[128];       /* It says how the first patched value reached the host. */

    uint64_t launches;
    uint64_t choices; /* This counts the ops that can shape an output. */
    struct clr_host_array arrays[CLR_FEEDBACK_HISTORY];
    size_t array_count;
    struct clr_repeated_read reads[CLR_FEEDBACK_HISTORY];
    size_t read_count;
};

/* Leaves it as it started. */
void clr_feedback_clear(struct clr_feedback *feedback);

void clr_feedback_follow(struct clr_feedback *feedback, const struct clr_op *op);

struct clr_marks clr_feedback_marks(const struct clr_feedback *feedback,
                                    const struct clr_output *output);

bool clr_feedback_is_vouched_for(const struct clr_feedback *feedback,
                                 const struct clr_output *output);

/* The host has got this output, and it is or may be other than recorded. If it may be the test that
 * ended a loop, the reads after the loop are fed, and it may become so itself. */
void clr_feedback_observe(struct clr_feedback *feedback, const struct clr_output *output);

/* Fails if the output is fed. */
int clr_feedback_check(const struct clr_feedback *feedback, const struct clr_output *output,
                       struct clr_error *err);

/* Fails if the host may have chosen a launch that has just passed, whose time is measured. */
int clr_feedback_check_timed(const struct clr_feedback *feedback, const struct clr_launch *launch,
                             struct clr_error *err);

#endif
