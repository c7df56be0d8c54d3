/* Stores a baseline for each of the given traces. */
#include "base/activity.h"
#include "base/outfile.h"
#include "baseline/items.h"
#include "replay/session/file_uses.h"
#include "tools/baseline/making.h"
#include "tools/compare/file_lists.h"

#include <errno.h>

enum { DEFAULT_PERCENT = 8 };

static int parse_rule(const char *text, struct clr_keep_rule *rule, struct clr_error *err)
{
    g_autofree char *digits =
        text && g_str_has_suffix(text, "%") ? g_strndup(text, strlen(text) - 1) : NULL;

    *rule = (struct clr_keep_rule){.keeps_all = g_strcmp0(text, "all") == 0,
                                   .percent = DEFAULT_PERCENT};
    if (!text || rule->keeps_all ||
        (digits && g_ascii_string_to_unsigned(digits, 10, 0, 100, &rule->percent, NULL)))
        return 0;
    return clr_fail(err, CLR_BAD_INPUT,
                    "--keep %s: it takes `all`, or a share from 0%% to 100%%, such as 25%%", text);
}

static char *with_ending(const char *trace)
{
    size_t length = strlen(trace) - (g_str_has_suffix(trace, ".cltrace") ? strlen(".cltrace") : 0);

    return g_strdup_printf("%.*s" CLR_BASELINE_ENDING, (int)length, trace);
}

/* In the output folder, a trace has the place that it has in the folder that the user has named. */
static char *output_for(const char *trace, const char *operand, const char *output, bool is_folder)
{
    g_autofree char *name = NULL;
    g_autofree char *path = NULL;

    if (!output)
        return with_ending(trace);
    if (!is_folder)
        return g_strdup(output);
    if (strcmp(trace, operand) != 0 && g_str_has_prefix(trace, operand))
        name = g_strdup(trace + strlen(operand));
    else
        name = g_path_get_basename(trace);
    path = g_build_filename(output, name, NULL);
    return with_ending(path);
}

static int list_files(const struct clr_tool_call *call, const struct clr_baseline_options *options,
                      GArray *files, bool *is_folder, struct clr_error *err)
{
    const char *const *operands = options->traces;
    const char *output = options->output;

    if (!*operands)
        return clr_fail(err, CLR_BAD_INPUT,
                        "there is no trace; give `traces`, or a replay that has one");
    *is_folder =
        output && (operands[1] || g_file_test(*operands, G_FILE_TEST_IS_DIR) ||
                   g_file_test(output, G_FILE_TEST_IS_DIR) || g_str_has_suffix(output, "/"));
    if (*is_folder && g_str_has_suffix(output, CLR_BASELINE_ENDING))
        return clr_fail(err, CLR_BAD_INPUT,
                        "-o %s: each trace gets a file of its own, so give a folder", output);
    for (; *operands; operands++) {
        g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func(g_free);

        if (clr_list_traces(traces, (const char *[]){*operands, NULL}, call->session.notes, err) <
            0)
            return -1;
        for (guint i = 0; i < traces->len; i++)
            clr_made_baselines_add(files, g_strdup(traces->pdata[i]),
                                   output_for(traces->pdata[i], *operands, output, *is_folder));
    }
    return 0;
}

/* Finds out before long work whether each file can be written, and costs no other. */
static int check_outputs(const GArray *files, bool makes_folders, struct clr_error *err)
{
    const struct clr_made_baseline *items = (void *)files->data;
    struct clr_file_uses *uses = clr_file_uses_new();
    int status;

    for (guint i = 0; i < files->len; i++) {
        clr_uses_read(uses, "TRACE", items[i].trace);
        clr_uses_write(uses, files->len > 1 ? items[i].trace : "-o", items[i].output,
                       CLR_FILE_BASELINE);
    }
    status = clr_file_uses_check(uses, err);
    clr_file_uses_free(uses);
    for (guint i = 0; status == 0 && i < files->len; i++) {
        g_autofree char *folder = g_path_get_dirname(items[i].output);

        if (makes_folders && g_mkdir_with_parents(folder, 0777) < 0)
            return clr_fail_because(err, CLR_CAUSE_FILE, CLR_BAD_INPUT,
                                    "cannot make the folder %s: %s", folder, g_strerror(errno));
        if (g_file_test(items[i].trace, G_FILE_TEST_EXISTS))
            status = clr_outfile_try(items[i].output, err);
    }
    return status;
}

/* Among several traces, one that fails does not stop the others. */
static int make_all(struct clr_comparison *comparison, const struct clr_baseline_options *options,
                    struct clr_keep_rule rule, GArray *files, struct clr_tool_result *result,
                    struct clr_error *err)
{
    struct clr_notes progress = {.take = options->progress, .context = options->context};

    for (guint i = 0; i < files->len; i++) {
        struct clr_made_baseline *made = &g_array_index(files, struct clr_made_baseline, i);

        clr_activity_stage("trace %u of %u", i + 1, files->len);
        if (clr_make_baseline(comparison, rule, made, &made->failure) < 0 &&
            (files->len == 1 || !made->is_trace_at_fault)) {
            *err = made->failure;
            return -1;
        }
        clr_note(progress, clr_report_made_baseline(result, made));
    }
    clr_report_baselines(result, files, comparison->devices[CLR_CANDIDATE]);
    return 0;
}

int clr_baseline(struct clr_tool_call *call, const struct clr_baseline_options *options,
                 struct clr_error *err)
{
    g_autoptr(GArray) files = clr_made_baselines_new();
    struct clr_comparison comparison = {.call = call};
    struct clr_keep_rule rule;
    bool is_folder;
    int status;

    if (call->patches.count)
        return clr_fail(err, CLR_BAD_INPUT,
                        "baseline takes a trace as it is, and the replay has patches; unset them, "
                        "or write a patched trace with `clreplay edit` first");
    if (parse_rule(options->keep, &rule, err) < 0 ||
        list_files(call, options, files, &is_folder, err) < 0 ||
        check_outputs(files, is_folder, err) < 0)
        return -1;
    status = make_all(&comparison, options, rule, files, &call->result, err);
    clr_comparison_clear(&comparison);
    return status;
}
