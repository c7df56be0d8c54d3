/* Functions, each of which has a copy of a replay and its session. */
#include "api/objects.h"
#include "tools/function/evaluation.h"

struct clr_trace_function {
    struct clr_replay *replay;
    struct clr_function_definition definition;
};

/* End the call even after a failure. */
static int begin_call(struct clr_trace_function *function, struct clr_error *err)
{
    struct clr_replay *replay = function->replay;
    int status = clr_replay_begin_call_of(replay, "function", err);

    if (status <= 0)
        return status;
    clr_grant_patches(clr_session_grants(replay->session), clr_texts_of_array(replay->patches));
    clr_grant_files_of_function(clr_session_grants(replay->session), &function->definition);
    clr_session_set_up(replay->session, &function->definition.set_up);
    return 0;
}

struct clr_trace_function *clr_function_new(const struct clr_replay *replay,
                                            const struct clr_function_options *options,
                                            struct clr_error *err)
{
    struct clr_function_options own;
    struct clr_replay_options shared;
    struct clr_trace_function *function;
    struct clr_replay *copy;
    int status;

    if (clr_take_options(&own, sizeof own, options, err) < 0 ||
        !(copy = clr_replay_copy(replay, err)))
        return NULL;
    shared = clr_replay_present_options(copy);
    function = g_new(struct clr_trace_function, 1);
    function->replay = copy;
    if (clr_function_define(&function->definition, &shared, &own, err) < 0) {
        clr_function_free(function);
        clr_fail_as_function(err);
        return NULL;
    }
    status = begin_call(function, err) < 0
                 ? -1
                 : clr_function_start(&function->definition, copy->session, err);
    clr_replay_end_call(copy);
    if (status < 0)
        g_clear_pointer(&function, clr_function_free);
    return function;
}

void clr_function_free(struct clr_trace_function *function)
{
    if (!function)
        return;
    clr_replay_free(function->replay);
    clr_function_definition_clear(&function->definition);
    g_free(function);
}

void clr_function_cancel(struct clr_trace_function *function)
{
    clr_replay_cancel(function->replay);
}

struct clr_function_results *clr_function_map(struct clr_trace_function *function, size_t points,
                                              const struct clr_ndarray *values,
                                              const struct clr_map_options *options,
                                              struct clr_error *err)
{
    struct clr_results_in_progress *results = NULL;
    struct clr_map_options own;

    if (clr_take_options(&own, sizeof own, options, err) < 0)
        return NULL;
    if (begin_call(function, err) == 0)
        results = clr_function_evaluate(&function->definition, function->replay->session, points,
                                        values, &own, err);
    clr_replay_end_call(function->replay);
    return results ? &results->results : NULL;
}

struct clr_function_results *clr_function_call(struct clr_trace_function *function,
                                               const struct clr_ndarray *values,
                                               struct clr_error *err)
{
    struct clr_texts parameters = function->definition.set_up.prepare.columns;
    g_autofree struct clr_ndarray *columns = g_new(struct clr_ndarray, parameters.count);
    struct clr_function_results *results;

    for (size_t i = 0; i < parameters.count; i++) {
        if (values[i].rank >= CLR_MAX_ARRAY_RANK) {
            clr_error_set(err, CLR_BAD_INPUT, "parameter %s: an array has at most %d axes",
                          parameters.items[i], CLR_MAX_ARRAY_RANK - 1);
            return NULL;
        }
        columns[i] = values[i];
        columns[i].rank++;
        columns[i].shape[0] = 1;
        memcpy(columns[i].shape + 1, values[i].shape, values[i].rank * sizeof *values[i].shape);
    }
    results = clr_function_map(function, 1, columns, NULL, err);
    for (size_t i = 0; results && i < results->output_count; i++) {
        struct clr_ndarray *output = &((struct clr_results_in_progress *)results)->outputs[i];

        memmove(output->shape, output->shape + 1, --output->rank * sizeof *output->shape);
    }
    return results;
}
