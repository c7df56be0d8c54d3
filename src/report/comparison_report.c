#include "report/comparison_report.h"

#include "report/backtrace.h"

static json_t *number_if(bool known, uint64_t number)
{
    return known ? json_integer((json_int_t)number) : json_null();
}

static json_t *culprit_json(const struct clr_difference_message *at)
{
    json_t *culprit = json_pack(
        "{so so so so so so so so so so? sb so so so so so ss so}", "launch",
        number_if(*at->kernel, at->launch), "kernel", json_text_or_null(at->kernel), "argument",
        json_text_or_null(at->argument), "command", json_text_or_null(at->command), "type",
        json_text_or_null(at->type), "element", number_if(*at->type, at->index), "baseline",
        json_text_or_null(at->recorded), "candidate", json_text_or_null(at->value), "count",
        number_if(*at->type, at->count), "ulp",
        *at->ulp ? json_real(g_ascii_strtod(at->ulp, NULL)) : NULL, "unstable",
        at->ruling == CLR_RULED_UNSTABLE, "cause", json_text_or_null(at->cause), "call",
        json_text_or_null(at->call), "record", number_if(*at->command, at->record), "subject",
        json_text_or_null(at->subject), "aspect", json_text_or_null(at->aspect), "kind",
        clr_difference_kind_name(at->kind), "evidence", json_text_or_null(at->evidence));

    json_object_set_new(culprit, "sampled", json_boolean(at->is_sampled));
    return culprit;
}

json_t *clr_verdict_json(const struct clr_verdict *verdict)
{
    const struct clr_difference_message *first = clr_verdict_first(verdict);
    json_t *culprits = json_array();
    json_t *changes = json_array();
    json_t *speeds = json_array();
    json_t *json;

    for (guint i = 0; i < verdict->changes->len; i++)
        json_array_append_new(changes, culprit_json(&g_array_index(
                                           verdict->changes, struct clr_difference_message, i)));
    for (guint i = 0; i < verdict->culprits->len; i++)
        json_array_append_new(culprits, culprit_json(clr_culprit_at(verdict, i)));
    for (guint i = 0; i < verdict->speeds->len; i++) {
        const struct clr_speed *speed = &g_array_index(verdict->speeds, struct clr_speed, i);

        json_array_append_new(
            speeds, json_pack("{so sb sf sf sf sf sf sb}", "name", json_text(speed->name), "build",
                              speed->is_build, "baseline", speed->seconds[0], "candidate",
                              speed->seconds[1], "ratio", speed->ratio, "low", speed->low, "high",
                              speed->high, "slower", speed->slower));
    }
    json = json_pack("{so ss so? so so sb sb so so sI sI so sI sI so sI}", "trace",
                     json_text(verdict->trace), "status", clr_verdict_name(verdict->status),
                     "first", first ? culprit_json(first) : NULL, "culprits", culprits, "timings",
                     speeds, "known", verdict->known, "on_baseline", verdict->on_baseline, "error",
                     json_text_or_null(verdict->message), "log", json_text_or_null(verdict->log),
                     "launches", (json_int_t)verdict->launches, "elements_tolerated",
                     (json_int_t)verdict->tolerated, "reason", json_text_or_null(verdict->reason),
                     "bytes_masked", (json_int_t)verdict->bytes_masked, "outputs_unchecked",
                     (json_int_t)verdict->outputs_unchecked, "changed_calls", changes,
                     "commands_unjudged", (json_int_t)verdict->sampled);
    return clr_with_backtrace(json, verdict->backtrace);
}

const char *clr_report_verdict(struct clr_tool_result *result, const struct clr_verdict *verdict)
{
    g_autofree char *text = clr_describe_verdict(verdict);
    g_autofree char *all = g_strconcat(text, *verdict->log ? "\n" : "", verdict->log, NULL);
    g_auto(GStrv) lines = g_strsplit(all, "\n", 0);
    size_t start = result->text->len;

    g_string_append_printf(result->text, "%s: %s%s\n", verdict->trace,
                           clr_verdict_name(verdict->status), verdict->known ? " (known)" : "");
    for (char **line = lines; *line; line++)
        g_string_append_printf(result->text, "  %s\n", *line);
    return result->text->str + start;
}

static int by_being_explained(gconstpointer one, gconstpointer other)
{
    return clr_verdict_is_explained(one) - clr_verdict_is_explained(other);
}

const char *clr_report_explained_last(struct clr_tool_result *result, GArray *verdicts)
{
    size_t start = result->text->len;

    g_array_sort(verdicts, by_being_explained);
    for (guint i = 0; i < verdicts->len; i++)
        if (clr_verdict_is_explained(&g_array_index(verdicts, struct clr_verdict, i)))
            clr_report_verdict(result, &g_array_index(verdicts, struct clr_verdict, i));
    return result->text->str + start;
}

/* The lowest exit status above 0 decides. Among the others, any verdict goes before `same`. */
static bool is_graver(const struct clr_verdict *one, const struct clr_verdict *other)
{
    int code = clr_verdict_code(one);
    int other_code = clr_verdict_code(other);

    if (code || other_code)
        return code && (!other_code || code < other_code);
    return other->status == CLR_VERDICT_SAME;
}

void clr_report_comparison(struct clr_tool_result *result, const struct clr_compared *compared)
{
    const struct clr_verdict *verdicts = (void *)compared->verdicts->data;
    const struct clr_verdict *gravest = verdicts;
    json_t *list = json_array();

    for (guint i = 0; i < compared->verdicts->len; i++) {
        json_array_append_new(list, clr_verdict_json(&verdicts[i]));
        if (is_graver(&verdicts[i], gravest))
            gravest = &verdicts[i];
    }
    result->status = clr_verdict_name(gravest->status);
    result->code = clr_verdict_code(gravest);
    result->json = json_pack("{so so so so so}", "baseline", json_text(compared->sides[0].device),
                             "candidate", json_text(compared->sides[1].device), "sides",
                             clr_sides_json(&compared->sides[0], &compared->sides[1]), "changes",
                             clr_device_changes_json(compared->changes), "traces", list);
    result->summary =
        g_strdup_printf("baseline: %s; candidate: %s", compared->baseline, compared->candidate);
}
