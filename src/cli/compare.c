#include "base/outfile.h"
#include "cli/verdicts.h"
#include "report/reports.h"
#include "tools/compare/known_failures.h"
#include "tools/compare/speed.h"

static const char *junit;
static const char *html;
static const char *known_path;
static const char *slower_than;
static const char *const *candidate_sets;
static int rounds = 20;
static bool every_launch;

/* A folder that cannot be listed stays in the list, and gets the verdict of an unreadable trace. */
static void add_folder(GPtrArray *traces, const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    GSList *paths = NULL;

    if (!listing)
        g_ptr_array_add(traces, g_strdup(folder));
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        paths = g_slist_prepend(paths, g_build_filename(folder, name, NULL));
    paths = g_slist_sort(paths, (GCompareFunc)strcmp);
    for (const GSList *link = paths; link; link = link->next) {
        const char *path = link->data;

        if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (g_str_has_suffix(path, ".cltrace"))
                g_ptr_array_add(traces, g_strdup(path));
        } else if (g_file_test(path, G_FILE_TEST_IS_SYMLINK)) {
            say("%s is a link to a folder, and is not searched; name it to compare its traces",
                path);
        } else {
            add_folder(traces, path);
        }
    }
    g_slist_free_full(paths, g_free);
}

static int find_traces(GPtrArray *traces, const char *const *operands, struct clr_error *err)
{
    for (size_t i = 0; operands[i]; i++) {
        guint before = traces->len;

        if (g_file_test(operands[i], G_FILE_TEST_IS_DIR))
            add_folder(traces, operands[i]);
        else
            g_ptr_array_add(traces, g_strdup(operands[i]));
        if (traces->len == before)
            return clr_fail(err, CLR_BAD_INPUT, "%s has no .cltrace files", operands[i]);
    }
    return (junit && clr_outfile_try(junit, err) < 0) || (html && clr_outfile_try(html, err) < 0)
               ? -1
               : 0;
}

static int parse_limit(const struct clr_comparison *comparison, double *limit,
                       struct clr_error *err)
{
    char *end = "";

    *limit = slower_than ? g_ascii_strtod(slower_than, &end) : 0;
    if (strcmp(end, "%") == 0)
        *limit = 1 + *limit / 100;
    if (slower_than && ((*end && strcmp(end, "%") != 0) || !(*limit >= 1 && *limit < 1e6)))
        return clr_fail(err, CLR_BAD_INPUT,
                        "--slower-than %s: it takes a ratio from 1 up, such as 1.2 or 20%%",
                        slower_than);
    if (rounds < CLR_MIN_ROUNDS)
        return clr_fail(err, CLR_BAD_INPUT, "--rounds takes %d or more", CLR_MIN_ROUNDS);
    if (!comparison->baseline && (slower_than || every_launch || candidate_sets))
        return clr_fail(err, CLR_BAD_INPUT,
                        "a recording has only its outputs; for timings, --every-launch or patches, "
                        "give a --baseline");
    return 0;
}

static void print_verdict(const struct clr_verdict *verdict)
{
    g_autofree char *text = clr_describe_verdict(verdict);
    g_autofree char *all = g_strconcat(text, *verdict->log ? "\n" : "", verdict->log, NULL);
    g_auto(GStrv) lines = g_strsplit(all, "\n", 0);

    print("%s: %s%s\n", verdict->trace, clr_verdict_name(verdict->status),
          verdict->known ? " (known)" : "");
    for (char **line = lines; *line; line++)
        print("  %s\n", *line);
    fflush(stdout);
}

static int compare_all(struct clr_comparison *comparison, const GPtrArray *traces, GArray *verdicts,
                       double limit, struct clr_error *err)
{
    g_autoptr(GPtrArray) known =
        known_path ? clr_read_known_failures(known_path, err) : g_ptr_array_new();

    for (guint i = 0; known && i < traces->len; i++) {
        struct clr_verdict *verdict =
            &g_array_index(g_array_set_size(verdicts, i + 1), struct clr_verdict, i);
        gint64 start = g_get_monotonic_time();

        if (clr_compare_trace(comparison, traces->pdata[i], verdict, err) < 0 ||
            (limit > 0 && !*verdict->message &&
             clr_compare_speeds(comparison, limit, (unsigned)rounds, verdict, err) < 0))
            return -1;
        verdict->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
        verdict->known = clr_is_known_failure(known, verdict);
        if (!wants_json)
            print_verdict(verdict);
        if (!comparison->baseline && verdict->status == CLR_VERDICT_DIFFERS && !*verdict->message)
            clr_session_note(comparison->supervisors[CLR_CANDIDATE],
                             "a recording has only its outputs; a --baseline shows the first "
                             "launch that differs");
    }
    return known ? 0 : -1;
}

static int conclude(const struct clr_compared *compared)
{
    json_auto_t *list = json_array();
    bool has[CLR_CANNOT_RUN + 1] = {false};

    for (guint i = 0; i < compared->verdicts->len; i++) {
        const struct clr_verdict *verdict =
            &g_array_index(compared->verdicts, struct clr_verdict, i);

        json_array_append_new(list, verdict_json(verdict));
        has[CLR_FAILED] |= clr_verdict_fails(verdict) && !verdict->known;
        has[CLR_BAD_INPUT] |= verdict->status == CLR_VERDICT_UNREADABLE;
        has[CLR_CANNOT_RUN] |= clr_verdict_is_open(verdict) && !verdict->known;
    }
    if (wants_json)
        print_json(json_pack("{so so sO}", "baseline", json_text(compared->baseline), "candidate",
                             json_text(compared->candidate), "traces", list));
    else
        say("baseline: %s; candidate: %s", compared->baseline, compared->candidate);
    for (int code = CLR_FAILED; code <= CLR_CANNOT_RUN; code++)
        if (has[code])
            return code;
    return CLR_OK;
}

int command_compare(struct clr_arguments *arguments, struct clr_error *err)
{
    g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) verdicts = g_array_new(false, true, sizeof(struct clr_verdict));
    struct clr_compared compared = {.verdicts = verdicts};
    struct clr_comparison comparison;
    int status;

    g_array_set_clear_func(verdicts, clr_verdict_clear);
    junit = clr_arguments_value(arguments, "junit");
    html = clr_arguments_value(arguments, "html");
    known_path = clr_arguments_value(arguments, "known");
    slower_than = clr_arguments_value(arguments, "slower-than");
    every_launch = clr_arguments_value(arguments, "every-launch");
    candidate_sets = clr_arguments_values(arguments, "candidate-set");
    if (clr_arguments_value(arguments, "rounds"))
        rounds = (int)g_ascii_strtoll(clr_arguments_value(arguments, "rounds"), NULL, 10);
    if (find_traces(traces, clr_arguments_operands(arguments), err) < 0 ||
        check_tolerances(arguments, (const char *const *)traces->pdata, traces->len, err) < 0)
        return -1;
    comparison = given_comparison(arguments);
    comparison.every_launch = every_launch;
    comparison.job.sets = clr_texts_of(candidate_sets);
    status = parse_limit(&comparison, &compared.limit, err) < 0
                 ? -1
                 : compare_all(&comparison, traces, verdicts, compared.limit, err);
    clr_comparison_clear(&comparison);
    compared.baseline =
        comparison.devices[CLR_BASELINE] ? comparison.devices[CLR_BASELINE] : "the recording";
    compared.candidate =
        comparison.devices[CLR_CANDIDATE] ? comparison.devices[CLR_CANDIDATE] : "none";
    if (status < 0 || (junit && clr_write_junit(&compared, junit, err) < 0) ||
        (html && clr_write_comparison_page(&compared, html, err) < 0))
        return -1;
    return conclude(&compared);
}
