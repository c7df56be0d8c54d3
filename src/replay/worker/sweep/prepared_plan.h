/* A plan whose prologue has run, ready for points: what both sweep executors work from. */
#ifndef CLR_REPLAY_WORKER_SWEEP_PREPARED_PLAN_H
#define CLR_REPLAY_WORKER_SWEEP_PREPARED_PLAN_H

#include "graph/passes/plan.h"
#include "patch/patches.h"
#include "points/rows.h"
#include "points/space.h"
#include "replay/worker/sweep/folded_reads.h"
#include "replay/worker/sweep/guard_check.h"
#include "replay/worker/sweep/reduced_output.h"

struct clr_prepared_plan {
    struct clr_device *device;
    struct clr_executor *executor;
    const struct clr_space *space;
    struct clr_patches *patches;
    struct clr_plan plan;
    GPtrArray *reads;                /* the body's, in order */
    struct clr_folded_reads *folded; /* NULL unless some of those are members of a series */
    struct clr_value *values;        /* by slot, for the point that was evaluated last */
    struct clr_timing *timing;       /* NULL unless launches are timed */
    bool careful;
    GHashTable *first_launches; /* as in struct clr_sweep_context */
    GPtrArray *stateful;        /* the body's kernels whose programs have variables */
    GPtrArray *lasting_outputs; /* lists of outputs that the plain executor keeps for a function */

    struct clr_guards *guards; /* around the buffers of the body's launches */
    uint64_t input_digest;     /* see clr_digest_inputs */
    /* Points may differ in the memory that they touch. Each then runs with both values in the
     * guards, which shows reads of them, and stores of the very value that they hold. */
    bool runs_twice;

    /* See measure_place.h. */
    enum clr_measure_place measure_on;
    GHashTable *reduced; /* NULL, or the struct clr_reduced_output for some outputs of `reads` */
    struct clr_guard_check *guard_check; /* It is NULL if the host examines the guards. */
};

/* Gets points in order, with what each of the plan's reads gives: its bytes, their parts, or
 * the values of their measures. */
struct clr_point_sink {
    int (*take)(void *context, const struct clr_result *result, struct clr_error *err);
    void *context;
};

/* It owns all but its device, executor, space, patches, timing and `first_launches`. */
void clr_prepared_clear(struct clr_prepared_plan *prepared);

/* Sets the plan's values. Only an expression or a file can fail: all else has been checked. */
int clr_prepared_evaluate(const struct clr_prepared_plan *prepared, uint64_t point,
                          struct clr_error *err);

/* Call it before evaluating the point with that index: it starts on the files of the next ones. */
void clr_prepared_foresee(const struct clr_prepared_plan *prepared, struct clr_points points,
                          size_t index);

/* The status of a point that has failed so: one line, with the first error of a build log. */
char *clr_failed_status(const struct clr_error *err);

/* Tells the host that the first `end` points of the request may be on the device. */
void clr_prepared_note_started(const struct clr_prepared_plan *prepared, uint64_t end);

/* Before a run of the body: lets the variables of its programs start anew. */
void clr_prepared_reset_programs(const struct clr_prepared_plan *prepared);

/* NULL unless the device measures that output. */
struct clr_reduced_output *clr_prepared_reduced(const struct clr_prepared_plan *prepared,
                                                const struct clr_output *output);

/* How many bytes the read gives the host for one point. */
size_t clr_prepared_read_size(const struct clr_prepared_plan *prepared, size_t read);

/* New outputs for the READ ops in `reads`. */
GPtrArray *clr_outputs_for(const struct clr_prepared_plan *prepared, const GPtrArray *reads);

/* Enqueues one op of a body. A READ goes to `output`, which is NULL for any other op. A WRITE takes
 * its bytes from the plan's values. */
int clr_prepared_execute(const struct clr_prepared_plan *prepared, const struct clr_op *op,
                         struct clr_output *output, struct clr_error *err);

/* Enqueues the ops, with their reads going to `outputs`. A read whose output is NULL is left out.
 */
int clr_prepared_enqueue(const struct clr_prepared_plan *prepared, const GPtrArray *ops,
                         const GPtrArray *outputs, struct clr_error *err);
int clr_prepared_collect(const struct clr_prepared_plan *prepared, const GPtrArray *outputs,
                         struct clr_error *err);

#endif
