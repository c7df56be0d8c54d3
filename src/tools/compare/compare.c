/* Compares each of the given traces, and writes the reports. */
#include "base/activity.h"
#include "replay/protocol/limits_text.h"
#include "report/comparison_report.h"
#include "tools/compare/compare_trace.h"
#include "tools/compare/file_lists.h"
#include "tools/compare/known_failures.h"
#include "tools/compare/sides.h"
#include "tools/compare/speed.h"
#include "tools/run/saved_builds.h"
#include "tools/run/unused_rules.h"

#include "base/clock.h"

enum { DEFAULT_ROUNDS = 20 };

static int parse_ratio(const char *text, double *ratio, struct clr_error *err)
{
    char *end;

    *ratio = g_ascii_strtod(text, &end);
    if (strcmp(end, "%") == 0)
        *ratio = 1 + *ratio / 100;
    if ((*end && strcmp(end, "%") != 0) || !(*ratio >= 1 && *ratio < 1e6))
        return clr_fail(err, CLR_BAD_INPUT,
                        "--slower-than %s: it takes a ratio from 1 up, such as 1.2 or 20%%", text);
    return 0;
}

static int check_options(const struct clr_compare_options *options, struct clr_error *err)
{
    if (options->rounds && options->rounds < CLR_MIN_ROUNDS)
        return clr_fail(err, CLR_BAD_INPUT, "--rounds takes %d or more", CLR_MIN_ROUNDS);
    if (!options->baseline && (options->slower_than || options->every_launch))
        return clr_fail(err, CLR_BAD_INPUT,
                        "a recording has only its outputs; for timings or --every-launch, "
                        "give a --baseline");
    return options->keep_builds ? clr_check_builds_folder(options->keep_builds, err) : 0;
}

static int check_stored_options(const struct clr_compare_options *options, struct clr_error *err)
{
    if (options->slower_than)
        return clr_fail(err, CLR_BAD_INPUT,
                        "--slower-than times both drivers in turn on one machine, so it needs a "
                        "driver as the --baseline; `clreplay run --profile` times one alone");
    if (clr_texts_of(options->baseline_patches).count ||
        clr_texts_of(options->baseline_environment).count)
        return clr_fail(err, CLR_BAD_INPUT,
                        "a stored baseline has run already, so --baseline-set and --baseline-env "
                        "need a driver as the --baseline");
    return 0;
}

/* `limit` is the ratio of --slower-than, or 0. */
static int compare_and_time(struct clr_comparison *comparison, const char *trace, double limit,
                            uint64_t rounds, struct clr_verdict *verdict, struct clr_error *err)
{
    gint64 start = g_get_monotonic_time();

    for (size_t role = 0; role < CLR_ROLES; role++)
        if (comparison->sessions[role] &&
            clr_session_isolate(comparison->sessions[role], trace, err) < 0)
            return -1;
    if (clr_compare_trace(comparison, trace, verdict, err) < 0 ||
        (limit > 0 && !verdict->has_fault &&
         clr_compare_speeds(comparison, limit, rounds, verdict, err) < 0))
        return -1;
    verdict->seconds = clr_seconds_since(start);
    return 0;
}

/* Returns the baseline's limits to free, or NULL if they are not known. */
static char *baseline_limits(const struct clr_comparison *comparison, const char *trace,
                             const char **device)
{
    struct clr_error ignored;
    struct clr_reader *reader;
    const struct clr_header *header;
    char *limits;

    if (comparison->stored) {
        *device = comparison->devices[CLR_BASELINE];
        return comparison->stored->origin ? g_strdup(comparison->stored->origin->limits) : NULL;
    }
    if (comparison->baseline) {
        *device = comparison->devices[CLR_BASELINE];
        return g_strdup(clr_session_device(comparison->sessions[CLR_BASELINE])->facts.limits);
    }
    reader = clr_reader_open(trace, &ignored);
    if (!reader)
        return NULL;
    header = clr_reader_header(reader);
    *device = clr_describe_device(header->device, header->platform, header->driver);
    limits = clr_recorded_limits(reader);
    clr_reader_close(reader);
    return limits;
}

/* Returns what it adds to the text. `listed` has the baselines whose changes have been told. */
static const char *report_changes(const struct clr_comparison *comparison, const char *trace,
                                  GHashTable *listed, GArray *changes, GString *text)
{
    const struct clr_session *candidate = comparison->sessions[CLR_CANDIDATE];
    const char *device = NULL;
    g_autofree char *limits = candidate ? baseline_limits(comparison, trace, &device) : NULL;
    size_t start = text->len;
    guint first = changes->len;

    if (limits && g_hash_table_add(listed, (void *)device))
        clr_device_changes_add(changes, device, limits,
                               clr_session_device(candidate)->facts.limits);
    clr_device_changes_text(text, changes, first);
    return text->str + start;
}

static int compare_all(struct clr_comparison *comparison, const GPtrArray *traces,
                       const struct clr_compare_options *options, struct clr_compared *compared,
                       struct clr_tool_result *result, struct clr_error *err)
{
    g_autoptr(GPtrArray) known =
        options->known ? clr_read_known_failures(options->known, err) : g_ptr_array_new();
    struct clr_notes progress = {.take = options->progress, .context = options->context};
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    const char *explained;

    if (!known)
        return -1;
    g_array_set_size(compared->verdicts, traces->len);
    for (guint i = 0; i < traces->len; i++) {
        struct clr_verdict *verdict = &g_array_index(compared->verdicts, struct clr_verdict, i);
        const char *changes;

        clr_activity_stage("trace %u of %u", i + 1, traces->len);
        if (compare_and_time(comparison, traces->pdata[i], compared->limit,
                             options->rounds ? options->rounds : DEFAULT_ROUNDS, verdict, err) < 0)
            return -1;
        changes =
            report_changes(comparison, verdict->trace, listed, compared->changes, result->text);
        if (*changes)
            clr_note(progress, changes);
        verdict->known = clr_is_known_failure(known, verdict);
        if (!clr_verdict_is_explained(verdict))
            clr_note(progress, clr_report_verdict(result, verdict));
        if (options->keep_builds &&
            clr_save_builds_of_sides(comparison, verdict->trace, options->keep_builds, err) < 0)
            return -1;
        if (!options->baseline && clr_verdict_has_wrong_values(verdict))
            clr_session_note(comparison->sessions[CLR_CANDIDATE],
                             "a recording has only its outputs; a --baseline shows the first "
                             "launch that differs");
    }
    explained = clr_report_explained_last(result, compared->verdicts);
    if (*explained)
        clr_note(progress, explained);
    if (comparison->devices[CLR_BASELINE])
        compared->baseline = comparison->devices[CLR_BASELINE];
    if (comparison->devices[CLR_CANDIDATE])
        compared->candidate = comparison->devices[CLR_CANDIDATE];
    clr_name_sides(comparison, compared);
    return 0;
}

int clr_compare(struct clr_tool_call *call, const struct clr_compare_options *options,
                struct clr_error *err)
{
    g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) verdicts = g_array_new(false, true, sizeof(struct clr_verdict));
    g_autoptr(GArray) changes = clr_device_changes_new();
    struct clr_compared compared = {
        .baseline = "the recording", .candidate = "none", .changes = changes, .verdicts = verdicts};
    struct clr_comparison comparison = {
        .call = call, .baseline = options->baseline, .every_launch = options->every_launch};
    int status;

    g_array_set_clear_func(verdicts, clr_verdict_clear);
    if (clr_list_traces(traces, options->traces, call->session.notes, err) < 0 ||
        clr_check_tolerances(call->tolerances, (void *)traces->pdata, traces->len, err) < 0 ||
        (options->slower_than && parse_ratio(options->slower_than, &compared.limit, err) < 0) ||
        check_options(options, err) < 0)
        return -1;
    clr_note_unused_rules(call->tolerances.rules, (void *)traces->pdata, traces->len,
                          call->session.notes);
    comparison.wants_excerpts = options->html;
    comparison.stored = clr_stored_side_new(options->baseline);
    if (comparison.stored)
        compared.baseline = "none";
    status = comparison.stored ? check_stored_options(options, err) : 0;
    if (status == 0)
        status = compare_all(&comparison, traces, options, &compared, &call->result, err);
    clr_comparison_clear(&comparison);
    if (status < 0 || (options->junit && clr_write_junit(&compared, options->junit, err) < 0) ||
        (options->html && clr_write_comparison_page(&compared, options->html, err) < 0))
        return -1;
    clr_report_comparison(&call->result, &compared);
    return 0;
}
