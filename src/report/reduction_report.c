#include "report/reduction_report.h"

#include "report/comparison_report.h"

/* NULL if nothing has kept the trace from getting smaller. */
static const char *obstacle_of(const struct clr_reduction *reduction)
{
    if (reduction->out_of_time)
        return "the time is up; reduce the new trace again to go on";
    if (reduction->launches && !reduction->has_reference)
        return "no driver has run it to its end, so its buffers and data stay, and it expects "
               "nothing of its kernels; give a --baseline that does to go further";
    if (reduction->launches && !reduction->is_in_bounds)
        return "its buffers and data stay, as its kernels cannot be shown to keep within bounds: "
               "they use shared virtual memory, or go out of bounds already; see `clreplay check`";
    return NULL;
}

void clr_report_reduction(struct clr_tool_result *result, const struct clr_reduction *reduction)
{
    const struct clr_verdict *verdict = reduction->verdict;
    struct clr_texts remaining = clr_texts_of_array(reduction->remaining);
    json_int_t bytes = clr_size_of_file(reduction->output);
    g_autofree char *failure = verdict ? clr_describe_verdict(verdict) : NULL;

    clr_report_written(result, reduction->output,
                       json_pack("{sI sI sI sI so sb so?}", "launches",
                                 (json_int_t)reduction->launches, "launches_before",
                                 (json_int_t)reduction->launches_before, "bytes", bytes, "tries",
                                 (json_int_t)reduction->tries, "remains", json_texts(remaining),
                                 "out_of_time", reduction->out_of_time, "verdict",
                                 verdict ? clr_verdict_json(verdict) : NULL));
    if (obstacle_of(reduction))
        g_ptr_array_add(result->notes, g_strdup(obstacle_of(reduction)));
    g_string_printf(result->text, "%s: %zu of %zu launches, %lld bytes, after %zu tries\n",
                    reduction->output, reduction->launches, reduction->launches_before, bytes,
                    reduction->tries);
    if (verdict)
        g_string_append_printf(result->text, "%s: %s\n", clr_verdict_name(verdict->status),
                               failure);
    g_string_append(result->text,
                    "It keeps build options, arguments, fill patterns, outputs, and:\n");
    for (size_t i = 0; i < remaining.count; i++)
        g_string_append_printf(result->text, "  %s\n", remaining.items[i]);
}
