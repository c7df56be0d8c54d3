/* A plan whose prologue has run, ready for points: what both sweep executors work from. */
#ifndef CLR_REPLAY_WORKER_SWEEP_STAGE_H
#define CLR_REPLAY_WORKER_SWEEP_STAGE_H

#include "graph/passes/plan.h"
#include "patch/patches.h"
#include "points/row.h"
#include "replay/engine/guards.h"

struct clr_stage {
    struct clr_device *device;
    struct clr_executor *executor;
    const struct clr_space *space;
    struct clr_patches *patches;
    struct clr_plan plan;
    GPtrArray *reads;          /* the body's, in order */
    struct clr_value *values;  /* by slot, for the point that was evaluated last */
    struct clr_timing *timing; /* NULL unless launches are timed */
    bool careful;
    GPtrArray *stateful; /* the body's kernels whose programs have variables */

    struct clr_guards *guards; /* around the buffers of the body's launches */
    uint64_t input_digest;     /* see clr_digest_inputs */
    /* Points may differ in the memory that they touch. Each then runs with both values in the
     * guards, which shows reads of them, and stores of the very value that they hold. */
    bool runs_twice;
};

/* Gets points in order, with the bytes of each of the stage's reads. */
struct clr_point_sink {
    int (*take)(void *context, const struct clr_result *result, struct clr_error *err);
    void *context;
};

/* It owns all but its device, space, patches and timing. */
void clr_stage_clear(struct clr_stage *stage);

/* Sets the stage's values. Only an expression can fail, as all other values have been checked. */
int clr_stage_evaluate(const struct clr_stage *stage, uint64_t point, struct clr_error *err);

/* The status of a point that has failed so: one line, with the first error of a build log. */
char *clr_failed_status(const struct clr_error *err);

/* Tells the supervisor that the first `end` points of the task may be on the device. */
void clr_stage_reach(const struct clr_stage *stage, uint64_t end);

/* Before a run of the body: lets the variables of its programs start anew. */
void clr_stage_reset_programs(const struct clr_stage *stage);

size_t clr_stage_read_size(const struct clr_stage *stage, size_t read);

/* New outputs for the READ ops in `reads`. */
GPtrArray *clr_outputs_for(const GPtrArray *reads);

/* Enqueues the ops, with their reads going to `outputs`. */
int clr_stage_enqueue(const struct clr_stage *stage, const GPtrArray *ops, const GPtrArray *outputs,
                      struct clr_error *err);
int clr_stage_collect(const struct clr_stage *stage, const GPtrArray *outputs,
                      struct clr_error *err);

#endif
