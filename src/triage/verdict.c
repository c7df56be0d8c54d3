#include "triage/verdict.h"

void clr_verdict_init(struct clr_verdict *verdict, const char *trace)
{
    *verdict =
        (struct clr_verdict){.message = "",
                             .log = "",
                             .culprits = g_array_new(false, false, sizeof(struct clr_culprit)),
                             .speeds = g_array_new(false, false, sizeof(struct clr_speed)),
                             .texts = g_string_chunk_new(1024)};
    verdict->trace = clr_verdict_keep(verdict, trace);
}

void clr_verdict_clear(void *verdict)
{
    struct clr_verdict *owned = verdict;

    g_clear_pointer(&owned->culprits, g_array_unref);
    g_clear_pointer(&owned->speeds, g_array_unref);
    g_clear_pointer(&owned->texts, g_string_chunk_free);
}

const char *clr_verdict_name(enum clr_verdict_status status)
{
#define NAME(STATUS, name) name,
    static const char *const names[] = {CLR_VERDICTS(NAME)};

    return names[status];
}

const char *clr_verdict_keep(struct clr_verdict *verdict, const char *text)
{
    return g_string_chunk_insert(verdict->texts, text ? text : "");
}

void clr_verdict_add_culprit(struct clr_verdict *verdict, const struct clr_difference_message *at)
{
    struct clr_culprit culprit = {*at};
    const char **texts[] = {&culprit.at.kernel,   &culprit.at.type,    &culprit.at.value,
                            &culprit.at.recorded, &culprit.at.command, &culprit.at.argument,
                            &culprit.at.ulp,      &culprit.at.picture};

    for (size_t i = 0; i < CLR_COUNT(texts); i++)
        *texts[i] = clr_verdict_keep(verdict, *texts[i]);
    g_array_append_val(verdict->culprits, culprit);
}

const struct clr_culprit *clr_verdict_first(const struct clr_verdict *verdict)
{
    const struct clr_culprit *culprits = (void *)verdict->culprits->data;

    for (guint i = 0; i < verdict->culprits->len; i++)
        if (!culprits[i].unstable)
            return &culprits[i];
    return verdict->culprits->len ? culprits : NULL;
}

bool clr_verdict_fails(const struct clr_verdict *verdict)
{
    return verdict->status >= CLR_VERDICT_DIFFERS && verdict->status <= CLR_VERDICT_SLOWER;
}

char *clr_describe_culprit(const struct clr_culprit *culprit)
{
    const struct clr_difference_message *at = &culprit->at;
    GString *text = g_string_new(NULL);

    if (!*at->command)
        g_string_printf(text, "read%zu%s", at->output, *at->kernel ? ", last written by " : "");
    else if (!*at->kernel)
        g_string_printf(text, "%s (record %zu)", at->command, at->record);
    if (*at->kernel)
        g_string_append_printf(text, "launch %zu, kernel %s", at->launch, at->kernel);
    if (*at->argument)
        g_string_append_printf(text, ", argument %s", at->argument);
    if (*at->type)
        g_string_append_printf(
            text, ": %zu of %zu %s elements differ; element %zu is %s, and should be %s", at->count,
            at->elements, at->type, at->index, at->value, at->recorded);
    if (*at->ulp)
        g_string_append_printf(text, "; up to %s ULP", at->ulp);
    if (culprit->unstable)
        g_string_append(text, " (unstable: it differs between runs of one driver too)");
    return g_string_free(text, false);
}

char *clr_describe_verdict(const struct clr_verdict *verdict)
{
    GString *text = g_string_new(NULL);

    if (*verdict->message)
        g_string_append_printf(text, "%s%s\n", verdict->on_baseline ? "on the baseline: " : "",
                               verdict->message);
    for (guint i = 0; !*verdict->message && i < verdict->culprits->len; i++) {
        g_autofree char *line =
            clr_describe_culprit(&g_array_index(verdict->culprits, struct clr_culprit, i));

        g_string_append_printf(text, "%s\n", line);
    }
    for (guint i = 0; i < verdict->speeds->len; i++) {
        const struct clr_speed *speed = &g_array_index(verdict->speeds, struct clr_speed, i);

        if (speed->slower)
            g_string_append_printf(
                text, "%s %s takes %.2f times as long (%.2f to %.2f): %.3g s against %.3g s\n",
                speed->is_build ? "the build of" : "kernel", speed->name, speed->ratio, speed->low,
                speed->high, speed->seconds[1], speed->seconds[0]);
    }
    if (verdict->tolerated)
        g_string_append_printf(text,
                               "%zu elements differ within the tolerance, or as NaNs or zeros\n",
                               verdict->tolerated);
    return g_strchomp(g_string_free(text, false));
}
