#include "tools/function/results.h"

#include "patch/literal.h"
#include "points/given.h"
#include "replay/protocol/protocol.h"

#include <math.h>

struct failure {
    int code;
    enum clr_cause cause;
    char message[];
};

struct clr_results_in_progress *clr_function_results_new(size_t outputs, size_t points)
{
    struct clr_results_in_progress *results =
        g_malloc0(sizeof *results + outputs * sizeof *results->outputs);

    results->results = (struct clr_function_results){
        .outputs = results->outputs, .output_count = outputs, .points = points};
    return results;
}

void clr_function_results_free(struct clr_function_results *results)
{
    struct clr_results_in_progress *own = (struct clr_results_in_progress *)results;

    if (!results)
        return;
    for (size_t i = 0; i < results->output_count; i++)
        g_free((void *)own->outputs[i].data);
    g_clear_pointer(&own->failures, g_hash_table_unref);
    g_clear_pointer(&own->failed_points, g_array_unref);
    g_free(own);
}

int clr_function_results_shape(struct clr_results_in_progress *results, size_t output,
                               const struct clr_ndarray *one, struct clr_error *err)
{
    struct clr_ndarray *all = &results->outputs[output];
    struct clr_ndarray wanted = {
        .element = one->element, .rank = one->rank + 1, .shape = {results->results.points}};

    if (one->rank == CLR_MAX_ARRAY_RANK)
        return clr_fail(err, CLR_BAD_INPUT, "an output has at most %d axes",
                        CLR_MAX_ARRAY_RANK - 1);
    memcpy(wanted.shape + 1, one->shape, one->rank * sizeof *one->shape);
    if (all->data)
        return clr_ndarrays_are_alike(all, &wanted)
                   ? 0
                   : clr_fail(err, CLR_BAD_INPUT, CLR_UNLIKE_ARRAYS);
    if (clr_ndarray_is_valid(&wanted))
        wanted.data = g_try_malloc(MAX(clr_ndarray_size(&wanted, 0), 1));
    if (!wanted.data) {
        g_autofree char *text = clr_ndarray_describe(&wanted);

        return clr_fail_because(err, CLR_CAUSE_LIMIT, CLR_CANNOT_RUN,
                                "there is no memory for an output of %s; map fewer points at a "
                                "time, or take a measure in its place",
                                text);
    }
    *all = wanted;
    return 0;
}

void clr_function_results_fail(struct clr_results_in_progress *results, size_t point,
                               const struct clr_error *failure)
{
    size_t size = strlen(failure->message) + 1;
    struct failure *kept = g_malloc(sizeof *kept + size);

    *kept = (struct failure){.code = failure->code, .cause = failure->cause};
    memcpy(kept->message, failure->message, size);
    if (!results->failures) {
        results->failures = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        results->failed_points = g_array_new(false, false, sizeof point);
    }
    g_array_append_val(results->failed_points, point);
    results->results.failed_points = (void *)results->failed_points->data;
    g_hash_table_insert(results->failures, GSIZE_TO_POINTER(point), kept);
    results->results.failed++;
}

static void blank_point(struct clr_results_in_progress *results, size_t point)
{
    struct clr_error unused;

    for (size_t i = 0; i < results->results.output_count; i++) {
        const struct clr_ndarray *array = &results->outputs[i];
        const struct clr_scalar *scalar = clr_scalar_of_element(array->element);
        char *bytes = clr_function_result_at(results, i, point);
        size_t size = clr_ndarray_size(array, 1);

        memset(bytes, 0, size);
        if (!size || !scalar || scalar->family != CLR_REAL)
            continue;
        clr_store_number((struct clr_number){.is_real = true, .real = NAN}, scalar, bytes, &unused);
        for (size_t at = scalar->size; at < size; at += scalar->size)
            memcpy(bytes + at, bytes, scalar->size);
    }
}

void clr_function_results_finish(struct clr_results_in_progress *results)
{
    for (size_t i = 0; i < results->results.failed; i++)
        blank_point(results, results->results.failed_points[i]);
}

int clr_function_results_check(const struct clr_function_results *results, size_t point,
                               struct clr_error *err)
{
    GHashTable *failures = ((const struct clr_results_in_progress *)results)->failures;
    const struct failure *failure =
        failures ? g_hash_table_lookup(failures, GSIZE_TO_POINTER(point)) : NULL;

    if (point >= results->points)
        return clr_fail(err, CLR_BAD_INPUT, "there is no point %zu among %zu", point,
                        results->points);
    if (!failure)
        return 0;
    clr_fail_because(err, failure->cause, failure->code, "%s", failure->message);
    return clr_fail_as_function(err);
}

#define FIRST_AXIS "; in a map, the array needs one more axis in front, for the points"

int clr_fail_as_function(struct clr_error *err)
{
    static const char *const terms[][2] = {
        {"an input takes file:PATH, or in --vary glob:PATTERN",
         "an input takes an array or file:PATH" FIRST_AXIS},
        {"it takes null, zeros:BYTES or file:PATH",
         "it takes an array, null, zeros:BYTES or file:PATH" FIRST_AXIS},
        {"--vary ", "parameter "},
        {"--points: ", ""},
        {"--measure ", "output "},
        {"--save ", "output "},
        {"=" CLR_ARRAY_FILE, ""},
        {"save it after", "give it after"},
        {"is varied twice; put its values in one list", "is a parameter twice"},
    };
    g_autofree char *plain = clr_spell_values_plainly(err->message);
    g_autoptr(GString) message = g_string_new(plain);

    for (size_t i = 0; i < CLR_COUNT(terms); i++)
        g_string_replace(message, terms[i][0], terms[i][1], 0);
    g_strlcpy(err->message, message->str, sizeof err->message);
    return -1;
}
