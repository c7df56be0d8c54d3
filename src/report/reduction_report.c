#include "report/reduction_report.h"

#include "report/comparison_report.h"

static const char *const feature_names[CLR_FEATURES] = {
    [CLR_THREADS] = "threads", [CLR_MAPS] = "maps", [CLR_DEVICES] = "devices"};

static json_t *relevance_json(const struct clr_reduction *reduction)
{
    json_t *object = json_object();

    for (size_t i = 0; i < CLR_FEATURES; i++)
        json_object_set_new(object, feature_names[i],
                            reduction->relevance[i] == CLR_NOT_TRIED
                                ? json_null()
                                : json_boolean(reduction->relevance[i] == CLR_MATTERS));
    return object;
}

/* Appends a sentence on the features that have this relevance, if there are any. */
static void append_features(GString *text, const struct clr_reduction *reduction,
                            enum clr_relevance relevance, const char *predicate)
{
    const char *names[CLR_FEATURES];
    size_t start = text->len;
    size_t count = 0;

    for (size_t i = 0; i < CLR_FEATURES; i++)
        if (reduction->relevance[i] == relevance)
            names[count++] = feature_names[i];
    if (!count)
        return;
    g_string_append(text, names[0]);
    for (size_t i = 1; i < count; i++)
        g_string_append_printf(text, "%s%s", i + 1 < count ? ", " : " and ", names[i]);
    text->str[start] = g_ascii_toupper(text->str[start]);
    g_string_append_printf(text, " %s.\n", predicate);
}

/* NULL if nothing has kept the trace from getting smaller. */
static const char *obstacle_of(const struct clr_reduction *reduction)
{
    if (reduction->has_stored_baseline)
        return "a stored baseline has no values for a smaller trace; to go further, reduce the new "
               "one with any driver that is right as the --baseline";
    if (reduction->out_of_time)
        return "the time is up; reduce the new trace again to go on";
    if (reduction->calls && !reduction->has_reference)
        return "no driver has given what the trace expects, so it may check none of its outputs; "
               "give a --baseline that does, and record on that driver";
    if (reduction->calls)
        return NULL;
    if (reduction->launches && !reduction->has_reference)
        return "no driver has run it to its end, so its buffers and data stay, and it expects "
               "nothing of its kernels; give a --baseline that does to go further";
    if (reduction->launches && !reduction->is_in_bounds)
        return "its buffers and data stay, as its kernels cannot be shown to keep within bounds: "
               "they use shared virtual memory, or go out of bounds already; see `clreplay check`";
    return NULL;
}

static json_t *shrinking_json(const struct clr_shrinking *shrinking)
{
    static const char *const names[CLR_SHRINKING_STAGES] = {[CLR_STAGE_JUDGES] = "judges",
                                                            [CLR_STAGE_CANDIDATE] = "candidate",
                                                            [CLR_STAGE_BASELINE] = "baseline",
                                                            [CLR_STAGE_VERDICT] = "verdict"};
    double rest = shrinking->all_seconds;
    json_t *seconds;

    if (!shrinking->tries)
        return json_null();
    seconds = json_object();
    for (size_t i = 0; i < CLR_SHRINKING_STAGES; i++) {
        json_object_set_new(seconds, names[i], json_real(shrinking->seconds[i]));
        rest -= shrinking->seconds[i];
    }
    json_object_set_new(seconds, "cvise", json_real(MAX(rest, 0)));
    return json_pack("{sI sI sb sb so}", "tries", (json_int_t)shrinking->tries, "steps",
                     (json_int_t)shrinking->steps, "oclgrind", shrinking->has_simulator, "trusted",
                     shrinking->has_trusted_driver, "seconds", seconds);
}

static json_t *lines_json(const struct clr_reduction *reduction, size_t lines)
{
    return reduction->calls || reduction->has_stored_baseline ? json_null()
                                                              : json_integer((json_int_t)lines);
}

static void report_sources(struct clr_tool_result *result, const struct clr_reduction *reduction)
{
    const struct clr_shrinking *shrinking = reduction->shrinking;
    const char *obstacle = shrinking->obstacle;

    json_object_set_new(result->json, "lines", lines_json(reduction, reduction->lines));
    json_object_set_new(result->json, "lines_before",
                        lines_json(reduction, reduction->lines_before));
    json_object_set_new(result->json, "shrinking", shrinking_json(shrinking));
    json_object_set_new(result->json, "not_shrunk", obstacle ? json_text(obstacle) : json_null());
    if (obstacle)
        g_ptr_array_add(result->notes,
                        g_strdup_printf("the kernels %s: %s",
                                        shrinking->steps ? "could be smaller" : "stay whole",
                                        obstacle));
    if (!shrinking->tries)
        return;
    g_string_append_printf(result->text, "%zu of %zu lines of source are left, ", reduction->lines,
                           reduction->lines_before);
    if (!shrinking->has_simulator)
        g_string_append(result->text,
                        "right on the trusted driver, and not checked by Oclgrind.\n");
    else if (shrinking->has_trusted_driver)
        g_string_append(result->text, "clean under Oclgrind and right on the trusted driver.\n");
    else
        g_string_append(result->text, "clean under Oclgrind.\n");
}

void clr_report_reduction(struct clr_tool_result *result, const struct clr_reduction *reduction)
{
    const struct clr_verdict *verdict = reduction->verdict;
    struct clr_texts remaining = clr_texts_of_array(reduction->remaining);
    json_int_t bytes = clr_size_of_file(reduction->output);
    g_autofree char *failure = verdict ? clr_describe_failure(verdict) : NULL;

    clr_report_written(
        result, reduction->output,
        json_pack("{sI sI sI sI so sI sI so sb so?}", "launches", (json_int_t)reduction->launches,
                  "launches_before", (json_int_t)reduction->launches_before, "calls",
                  (json_int_t)reduction->calls, "calls_before", (json_int_t)reduction->calls_before,
                  "matters", relevance_json(reduction), "bytes", bytes, "tries",
                  (json_int_t)reduction->tries, "remains", json_texts(remaining), "out_of_time",
                  reduction->out_of_time, "verdict", verdict ? clr_verdict_json(verdict) : NULL));
    json_object_set_new(result->json, "command", json_text(reduction->command));
    if (obstacle_of(reduction))
        g_ptr_array_add(result->notes, g_strdup(obstacle_of(reduction)));
    g_string_printf(result->text, "%s: ", reduction->output);
    if (reduction->calls)
        g_string_append_printf(result->text, "%zu of %zu calls, ", reduction->calls,
                               reduction->calls_before);
    g_string_append_printf(result->text, "%zu of %zu launches, %lld bytes, after %zu tries\n",
                           reduction->launches, reduction->launches_before, bytes,
                           reduction->tries);
    if (verdict)
        g_string_append_printf(result->text, "%s: %s\n", clr_verdict_name(verdict->status),
                               failure);
    report_sources(result, reduction);
    append_features(result->text, reduction, CLR_MATTERS, "matter");
    append_features(result->text, reduction, CLR_DOES_NOT_MATTER, "do not matter");
    if (reduction->calls)
        append_features(result->text, reduction, CLR_NOT_TRIED, "may matter");
    g_string_append_printf(result->text, "It keeps build options, arguments, fill patterns%s\n",
                           remaining.count ? ", outputs, and:" : " and outputs.");
    for (size_t i = 0; i < remaining.count; i++)
        g_string_append_printf(result->text, "  %s\n", remaining.items[i]);
    if (reduction->command)
        g_string_append_printf(
            result->text,
            "The trace has no patches or variables in it. To see the failure, or "
            "to export it, give these:\n  %s\n",
            reduction->command);
}
