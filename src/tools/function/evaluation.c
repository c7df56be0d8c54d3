#include "tools/function/evaluation.h"

#include "base/host.h"
#include "points/rows.h"
#include "tools/function/values.h"

/* Shared memory never shrinks, and counts against the worker's limit. */
enum { MAX_REQUEST_BYTES = 32 << 20, MAX_REQUEST_POINTS = 1 << 18 };
/* A batch is checked against so many plain points, so it cannot gain with fewer. */
enum { MIN_BATCHED_POINTS = 4 };

struct evaluation {
    struct clr_function_definition *definition;
    struct clr_session *session;
    const struct clr_map_options *options;
    struct clr_function_values values;
    struct clr_results_in_progress *results;
    size_t done; /* So many points have results, in their order. */
    struct clr_rows rows;
    bool is_stopped; /* The error is set, and the rest of the answers are dropped. */
    struct clr_error *err;

    /* These are of the present request. */
    size_t first, count;
    bool has_arrays;
    size_t arrays_offset;
};

static bool gives_arrays(const struct clr_function_definition *definition)
{
    return definition->output_count > definition->measure_count;
}

static int take_shapes(struct evaluation *evaluation, const struct clr_arrays_message *message,
                       struct clr_error *err)
{
    struct clr_function_definition *definition = evaluation->definition;
    struct clr_numbers shapes = message->shapes;

    definition->array_bytes = 0;
    for (size_t i = 0; i < definition->output_count; i++) {
        struct clr_ndarray one;

        if (!definition->outputs[i].is_array)
            continue;
        if (!clr_shapes_take(&shapes, &one) || one.element == CLR_ELEMENT_TEXT ||
            message->offset > SIZE_MAX / 2)
            return clr_fail_garbled(err);
        if (clr_function_results_shape(evaluation->results, i, &one, err) < 0)
            return -1;
        definition->outputs[i].one = one;
        definition->array_bytes += clr_ndarray_size(&one, 0);
    }
    evaluation->has_arrays = true;
    evaluation->arrays_offset = message->offset;
    return 0;
}

/* The error is that of the next point. */
static void fail_point(struct evaluation *evaluation, struct clr_error *failure)
{
    size_t point = clr_point_in_order(&evaluation->values, evaluation->done++);

    if (evaluation->options->keep_going) {
        clr_function_results_fail(evaluation->results, point, failure);
        return;
    }
    if (evaluation->values.points > 1)
        clr_error_prefix(failure, "point %zu", point);
    *evaluation->err = *failure;
    evaluation->is_stopped = true;
}

static void fail_row(struct evaluation *evaluation, const char *status)
{
    static const char prefix[] = "failed: ";
    struct clr_error failure;

    clr_error_set(&failure, CLR_FAILED, "%s",
                  status + (g_str_has_prefix(status, prefix) ? strlen(prefix) : 0));
    fail_point(evaluation, &failure);
}

/* A row has a series as a text, whose numbers are exact. */
static int keep_series(struct evaluation *evaluation, size_t index, size_t point, const char *text,
                       struct clr_error *err)
{
    struct clr_ndarray *one = &evaluation->definition->outputs[index].one;
    char *next = (char *)(text ? text : "");
    void *place;

    one->rank = one->shape[0] = 1;
    for (const char *space = next; (space = strchr(space, ' ')); space++)
        one->shape[0]++;
    if (clr_function_results_shape(evaluation->results, index, one, err) < 0)
        return -1;
    place = clr_function_result_at(evaluation->results, index, point);
    for (size_t i = 0; i < one->shape[0]; i++) {
        if (one->element == CLR_ELEMENT_ULONG)
            ((uint64_t *)place)[i] = g_ascii_strtoull(next, &next, 16);
        else
            ((double *)place)[i] = g_ascii_strtod(next, &next);
    }
    return 0;
}

static void keep_number(struct clr_number number, enum clr_element element, void *place)
{
    if (element == CLR_ELEMENT_ULONG)
        *(uint64_t *)place = (uint64_t)number.integer;
    else
        *(double *)place = clr_number_real(number);
}

static int keep_row(struct evaluation *evaluation, size_t row, const unsigned char *arrays,
                    struct clr_error *err)
{
    const struct clr_function_definition *definition = evaluation->definition;
    const struct clr_rows *rows = &evaluation->rows;
    size_t point = clr_point_in_order(&evaluation->values, evaluation->done++);
    size_t column = 0;

    if (gives_arrays(definition) && !evaluation->has_arrays)
        return clr_fail_garbled(err);
    for (size_t i = 0; i < definition->output_count; i++) {
        const struct clr_function_output *output = &definition->outputs[i];
        size_t size = clr_ndarray_size(&output->one, 0);

        if (output->is_array) {
            memcpy(clr_function_result_at(evaluation->results, i, point), arrays, size);
            arrays += size;
        } else if (!output->is_series) {
            keep_number(clr_row_numbers(rows, row)[column++], output->one.element,
                        clr_function_result_at(evaluation->results, i, point));
        } else if (keep_series(evaluation, i, point, clr_row_series(rows, row, column++), err) <
                   0) {
            return -1;
        }
    }
    return 0;
}

static void show_progress(struct evaluation *evaluation)
{
    const struct clr_map_options *options = evaluation->options;
    locale_t own;

    if (!options->progress || evaluation->is_stopped)
        return;
    own = uselocale(clr_host_locale());
    evaluation->is_stopped = !options->progress(options->context, evaluation->done);
    uselocale(own);
    if (evaluation->is_stopped)
        clr_error_set(evaluation->err, CLR_FAILED, "the caller has stopped the call");
}

static int take_rows(struct evaluation *evaluation, const struct clr_rows_message *message,
                     struct clr_error *err)
{
    const struct clr_function_definition *definition = evaluation->definition;
    const struct clr_rows *rows = &evaluation->rows;
    size_t stride = evaluation->has_arrays ? definition->array_bytes : 0;
    size_t start = evaluation->done - evaluation->first;
    const unsigned char *shared;

    if (!clr_rows_unpack(&evaluation->rows, message) ||
        clr_rows_count(rows) > evaluation->count - start)
        return clr_fail_garbled(err);
    shared = clr_session_map(evaluation->session,
                             evaluation->arrays_offset + evaluation->count * stride, err);
    if (!shared)
        return -1;
    for (size_t row = 0; row < clr_rows_count(rows) && !evaluation->is_stopped; row++) {
        if (rows->outcomes->data[row] != CLR_ROW_OK)
            fail_row(evaluation, rows->reasons->pdata[row]);
        else if (keep_row(evaluation, row,
                          shared + evaluation->arrays_offset + (start + row) * stride, err) < 0)
            return -1;
    }
    clr_recovery_advance(&evaluation->definition->recovery, clr_rows_count(rows),
                         message->reasons.count > 0);
    show_progress(evaluation);
    return 0;
}

/* To stop a request ends its worker, which is a pity if the request is about to end anyway. */
static int take_answer(void *context, const struct clr_message *message, struct clr_error *err)
{
    struct evaluation *evaluation = context;
    size_t done = evaluation->done;

    if (evaluation->is_stopped)
        return -1;
    if (message->kind == CLR_MESSAGE_ARRAYS)
        return take_shapes(evaluation, &message->arrays, err);
    if (message->kind != CLR_MESSAGE_ROWS)
        return clr_fail_garbled(err);
    if (take_rows(evaluation, &message->rows, err) < 0)
        return -1;
    return evaluation->is_stopped &&
                   done + clr_rows_count(&evaluation->rows) < evaluation->first + evaluation->count
               ? -1
               : 0;
}

/* One point shows how large the arrays are. */
static size_t points_of_request(const struct evaluation *evaluation)
{
    const struct clr_function_definition *definition = evaluation->definition;
    size_t stride = clr_function_values_stride(&evaluation->values) + definition->array_bytes;
    size_t most = CLAMP(MAX_REQUEST_BYTES / MAX(stride, 1), 1, MAX_REQUEST_POINTS);

    if (gives_arrays(definition) && !definition->array_bytes)
        most = 1;
    if (definition->recovery.careful)
        most = MIN(most, definition->recovery.careful);
    return MIN(most, evaluation->values.points - evaluation->done);
}

static int ask(struct evaluation *evaluation, struct clr_message *request,
               struct clr_outcome *outcome, struct clr_error *err)
{
    const struct clr_recovery *recovery = &evaluation->definition->recovery;
    g_autoptr(GArray) shapes = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    size_t points = evaluation->values.points;
    bool is_small = points < (recovery->executor == CLR_EXECUTOR_AUTO ? MIN_BATCHED_POINTS : 2);

    evaluation->first = evaluation->done;
    evaluation->count = points_of_request(evaluation);
    evaluation->has_arrays = false;
    *request = (struct clr_message){
        .kind = CLR_MESSAGE_INVOKE,
        .careful = recovery->careful > 0,
        .invoke = {.points = evaluation->count,
                   .more = points - evaluation->first - evaluation->count,
                   .executor = is_small ? CLR_EXECUTOR_PLAIN : recovery->executor}};
    if (clr_function_values_send(&evaluation->values, evaluation->first, evaluation->session,
                                 &request->invoke, shapes, texts, err) < 0)
        return -1;
    return clr_session_ask(evaluation->session, request,
                           (struct clr_listener){take_answer, evaluation}, outcome, err);
}

static int evaluate_some(struct evaluation *evaluation, struct clr_error *err)
{
    struct clr_recovery *recovery = &evaluation->definition->recovery;
    struct clr_message request;
    struct clr_outcome outcome;
    enum clr_recovery_step step;
    struct clr_error failure;

    if (clr_recovery_conclude(recovery, evaluation->session, err) < 0 ||
        ask(evaluation, &request, &outcome, err) < 0)
        return -1;
    evaluation->results->results.batched |= outcome.progress.batched;
    if (evaluation->is_stopped)
        return evaluation->count == 1 && outcome.progress.build_failed
                   ? clr_because(err, CLR_CAUSE_BUILD_FAILED)
                   : -1;
    if (evaluation->done == evaluation->first + evaluation->count)
        return 0;
    if (outcome.report.code == CLR_OK)
        return clr_fail_garbled(err);
    step = clr_recovery_decide(recovery, &outcome, evaluation->done - evaluation->first,
                               request.careful, &failure);
    if (step == CLR_FAIL_NEXT_POINT) {
        fail_point(evaluation, &failure);
        clr_recovery_advance(recovery, 1, true);
        show_progress(evaluation);
    } else if (step == CLR_CANNOT_GO_ON) {
        *err = failure;
    }
    return step == CLR_CANNOT_GO_ON || evaluation->is_stopped ? -1 : 0;
}

/* An array that no point has given has the shape of the latest call's, or else is one number. */
static int shape_outputs(struct evaluation *evaluation, bool arrays_too, struct clr_error *err)
{
    const struct clr_function_definition *definition = evaluation->definition;

    for (size_t i = 0; i < definition->output_count; i++) {
        const struct clr_function_output *output = &definition->outputs[i];

        if (!evaluation->results->outputs[i].data &&
            (arrays_too || !(output->is_array || output->is_series)) &&
            clr_function_results_shape(evaluation->results, i, &output->one, err) < 0)
            return -1;
    }
    return 0;
}

static int evaluate_all(struct evaluation *evaluation, struct clr_error *err)
{
    if (clr_function_values_prepare(&evaluation->values, err) < 0 ||
        shape_outputs(evaluation, false, err) < 0)
        return -1;
    while (evaluation->done < evaluation->values.points)
        if (evaluate_some(evaluation, err) < 0)
            return -1;
    return shape_outputs(evaluation, true, err);
}

struct clr_results_in_progress *clr_function_evaluate(struct clr_function_definition *definition,
                                                      struct clr_session *session, size_t points,
                                                      const struct clr_ndarray *values,
                                                      const struct clr_map_options *options,
                                                      struct clr_error *err)
{
    struct clr_recovery *recovery = &definition->recovery;
    struct evaluation evaluation = {
        .definition = definition,
        .session = session,
        .options = options,
        .values = {.space = &definition->space, .arrays = values, .points = points},
        .results = clr_function_results_new(definition->output_count, points),
        .rows = clr_rows_new(definition->measure_count),
        .err = err,
    };
    int status = evaluate_all(&evaluation, err);

    g_free(evaluation.values.order);
    clr_rows_clear(&evaluation.rows);
    if (status == 0) {
        clr_function_results_finish(evaluation.results);
        return evaluation.results;
    }
    /* The suspects were points of this call. */
    clr_recovery_advance(recovery, recovery->careful, true);
    clr_function_results_free(&evaluation.results->results);
    clr_fail_as_function(err);
    return NULL;
}

int clr_function_start(struct clr_function_definition *definition, struct clr_session *session,
                       struct clr_error *err)
{
    const struct clr_message no_points = {.kind = CLR_MESSAGE_INVOKE};
    struct clr_outcome outcome;

    do {
        if (clr_session_ask(session, &no_points, (struct clr_listener){0}, &outcome, err) < 0)
            return -1;
        if (outcome.report.code == CLR_OK) {
            definition->set_up.prepare.check_replay = false;
            return 0;
        }
    } while (clr_recovery_decide(&definition->recovery, &outcome, 0, true, err) == CLR_ASK_AGAIN);
    return clr_fail_as_function(err);
}
