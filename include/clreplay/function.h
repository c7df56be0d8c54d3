/* A trace as a function: values for its parameters go in, and arrays or measures come out. It is a
 * sweep that gets its points call by call, so each result has the checks of a sweep's row. */
#ifndef CLREPLAY_FUNCTION_H
#define CLREPLAY_FUNCTION_H

#include <clreplay/array.h>
#include <clreplay/sweep.h>

CLR_BEGIN_DECLARATIONS

struct clr_function_options {
    size_t size;
    const char *const *parameters; /* Each is a target or a free variable, as for --vary. */
    /* Each is an output such as "last", which gives an array, or a measure such as "max(last)". The
     * default is "last". */
    const char *const *outputs;

    /* These mean what those of clr_sweep_options do. */
    enum clr_executor_choice executor;
    enum clr_measure_place measure_on;
    bool verify, no_replay_check;
    int warmup;
    uint64_t repeats;
};

struct clr_trace_function;

/* It copies the replay's options and present patches, so the replay may be changed or freed. It
 * starts a worker of its own, and makes the replay check. If that worker crashes or hangs, the next
 * point gets a new one. */
CLR_API struct clr_trace_function *clr_function_new(const struct clr_replay *replay,
                                                    const struct clr_function_options *options,
                                                    struct clr_error *err);
CLR_API void clr_function_free(struct clr_trace_function *function);

/* Does for the function's call in progress what clr_replay_cancel does. */
CLR_API void clr_function_cancel(struct clr_trace_function *function);

/* These belong to the caller, and outlast later calls and the function itself. */
struct clr_function_results {
    /* There is one for each output. A measure is a double, and a hash a ulong. */
    const struct clr_ndarray *outputs;
    size_t output_count;
    size_t points, failed;
    const size_t *failed_points; /* These are their numbers, in the order in which they ran. */
    bool batched;
};

CLR_API void clr_function_results_free(struct clr_function_results *results);

/* Evaluates one point, and fails if that does. There is a value for each parameter: a number of any
 * type, an array, or a text. An array for a buffer or an upload must have its element type. */
CLR_API struct clr_function_results *clr_function_call(struct clr_trace_function *function,
                                                       const struct clr_ndarray *values,
                                                       struct clr_error *err);

struct clr_map_options {
    size_t size;
    /* Without this, the first point that fails makes the call fail. With it, that point's real
     * numbers are NaN, and its others 0. A value that its parameter cannot take fails the call. */
    bool keep_going;
    /* It may be NULL, and must not call the library. It returns false to make the call fail. */
    bool (*progress)(void *context, size_t done);
    void *context;
};

/* Evaluates many points, in batches where that gains. Each value and each output has one more axis
 * in front, for the point. A value whose length there is 1 serves all points. */
CLR_API struct clr_function_results *clr_function_map(struct clr_trace_function *function,
                                                      size_t points,
                                                      const struct clr_ndarray *values,
                                                      const struct clr_map_options *options,
                                                      struct clr_error *err);

/* Fails, with that point's own error, if it has failed. */
CLR_API int clr_function_results_check(const struct clr_function_results *results, size_t point,
                                       struct clr_error *err);

CLR_END_DECLARATIONS

#endif
