/* Writes a trace as a C program that needs only OpenCL, with a report. */
#include "base/new_folder.h"
#include "base/outfile.h"
#include "patch/effects.h"
#include "report/host_paths.h"
#include "tools/compare/sides.h"
#include "tools/derive/host_patches.h"
#include "tools/derive/renumbering.h"
#include "tools/export/c_folder.h"
#include "tools/export/observations.h"
#include "tools/export/run_program.h"
#include "tools/scrub/scrub.h"

#include <errno.h>
#include <stdio.h>

enum { MAX_LAUNCHES = 200000 };

struct export
{
    struct clr_tool_call *call;
    struct clr_comparison comparison;
    struct clr_workspace workspace;
    /* This has the baseline, or else the recorded driver if that is at hand and not the device. */
    struct clr_workspace other;
    struct clr_scratch scratch; /* The folders are written here, beside the output. */
    unsigned folders;

    char *trace; /* This is the scrubbed one. */
    struct clr_tolerances tolerances;
    struct clr_summary summary;
    struct clr_survey survey;
    bool makes_calls, has_digests;
    GHashTable *hints;
    GPtrArray *launched;
    struct clr_expected_values expected;
    GStrv renumbered[2]; /* The call borrows these once the trace has been written anew. */

    char *folder; /* These are of the latest program. */
    GHashTable *files;
    struct clr_export_facts facts;
    struct clr_exported_run run;
};

static int take_op(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct export *export = context;

    (void)err;
    for (size_t i = 0; i < clr_op_argument_count(op); i++) {
        const struct clr_value *arg = &op->launch.args[i];
        void *id = arg->kind == CLR_VALUE_MEMORY ? GSIZE_TO_POINTER(arg->object->id) : NULL;

        if (id && !g_hash_table_contains(export->hints, id))
            g_hash_table_insert(export->hints, id, (void *)op->launch.kernel->params[i].name);
    }
    if (clr_launch_of(op) && op->launch.number < MAX_LAUNCHES) {
        if (op->launch.number >= export->launched->len)
            g_ptr_array_set_size(export->launched, (gint)op->launch.number + 1);
        clr_unref(export->launched->pdata[op->launch.number]);
        export->launched->pdata[op->launch.number] = clr_ref(op->launch.kernel);
    }
    export->has_digests |= clr_result_of(op) && op->transfer.is_digest;
    return 0;
}

static int read_ops(struct export *export, const char *trace, struct clr_error *err)
{
    struct clr_reader *reader = clr_reader_open(trace, err);
    int status = -1;

    if (reader &&
        clr_resolve(reader, (struct clr_route){{take_op, export}}, &export->summary, err) == 0)
        status = clr_reader_check_whole(reader, err);
    clr_reader_close(reader);
    if (status == 0 && export->summary.launches > MAX_LAUNCHES)
        return clr_fail(err, CLR_BAD_INPUT,
                        "a program of over %d launches would not compile; use `clreplay trim` or "
                        "`reduce` first",
                        MAX_LAUNCHES);
    return status;
}

static int read_calls(struct export *export, struct clr_error *err)
{
    struct clr_reader *reader = clr_reader_open(export->trace, err);
    int status = reader ? clr_survey_trace(&export->survey, reader, err) : -1;
    g_autofree char *note = NULL;

    if (reader)
        clr_expected_values_init(&export->expected, clr_reader_header(reader));
    clr_reader_close(reader);
    export->makes_calls = export->survey.has_calls && !export->call->portable;
    if (export->makes_calls && !clr_sides_suit_calls(export->call)) {
        export->makes_calls = false;
        clr_note(export->call->session.notes, "the program makes portable calls, since a patch "
                                              "changes more than the options of all programs");
    }
    if (status == 0 && export->makes_calls && export->survey.obstacle) {
        export->makes_calls = false;
        note = g_strdup_printf("the program makes portable calls, since the trace has %s",
                               export->survey.obstacle);
        clr_note(export->call->session.notes, note);
    }
    return status;
}

/* A program that makes the recorded calls has only patches of its options. */
static void patch_calls(struct export *export, struct clr_texts patches)
{
    struct clr_options_change *change = &export->survey.options;
    g_autofree char *shared = NULL;

    clr_patches_suit_calls(patches, change);
    if (!change->added)
        return;
    shared = clr_options_without_paths(change->added, &(bool){false});
    change->added = clr_intern(shared);
}

/* The caller has set the program's name, and whether it is an observer. */
static int write_side(struct export *export, enum clr_comparison_role role,
                      struct clr_c_program *out, struct clr_error *err)
{
    struct clr_side_facts side = clr_side_of(&export->comparison, role);
    struct clr_host_patches patches = {0};
    int status = 0;

    out->reader = clr_reader_open(export->trace, err);
    if (!out->reader)
        return -1;
    out->folder = export->folder;
    out->files = export->files;
    out->variables_to_set = side.variables;
    out->avoids_caches =
        clr_comparison_options(&export->comparison, role).confinement.separates_caches;
    out->is_other_driver = role == CLR_CANDIDATE && !clr_sides_are_alike(export->call);
    out->tolerances = &export->tolerances;
    out->probes = export->workspace.probes;
    out->expected = &export->expected;
    out->launched = export->launched;
    out->hints = export->hints;
    if (export->makes_calls)
        patch_calls(export, side.patches);
    else if (side.patches.count)
        status = clr_host_patches_init(&patches, out->reader, side.patches, out->probes, err);
    out->patches = patches.patches;
    clr_c_program_init(out);
    if (status == 0)
        status = clr_write_c_folder(out, export->makes_calls ? &export->survey : NULL, err);
    g_free(export->facts.unchecked);
    export->facts.unchecked = g_strdup(out->unchecked->str);
    export->facts.doubts = out->doubts;
    clr_c_program_clear(out);
    clr_host_patches_clear(&patches);
    clr_reader_close(out->reader);
    return status < 0 ? -1 : clr_workspace_check(&export->workspace, err);
}

/* Each main program gets a new folder. An observer is on the side that gives the expected values.
 */
static int write_program(struct export *export, bool is_observer, struct clr_error *err)
{
    struct clr_c_program out = {.name = "main", .is_observer = is_observer};

    g_free(export->folder);
    export->folder = g_strdup_printf("%s/%u", export->scratch.path, export->folders++);
    g_hash_table_remove_all(export->files);
    return write_side(export, is_observer ? CLR_BASELINE : CLR_CANDIDATE, &out, err);
}

/* `why_not` is set, to free, unless the observer has run to its end. */
static int observe(struct export *export, struct clr_workspace *workspace, char **why_not,
                   struct clr_error *err)
{
    g_autoptr(GBytes) log = NULL;

    if (write_program(export, true, err) < 0 ||
        clr_run_reference(workspace, export->trace, export->folder, "main.c", &log, why_not, err) <
            0)
        return -1;
    export->expected.observations = log ? clr_observations_read(log) : NULL;
    return 0;
}

/* A workspace skips a patch that matches nothing, and here that is a mistake. */
static int check_patches(struct export *export, struct clr_texts sets, struct clr_error *err)
{
    struct clr_host_patches patches = {0};
    struct clr_reader *reader = sets.count ? clr_reader_open(export->call->trace, err) : NULL;
    int status = sets.count ? -1 : 0;

    if (reader && clr_host_patches_init(&patches, reader, sets, export->workspace.probes, err) == 0)
        status = clr_patches_check_matched(patches.patches, err);
    clr_host_patches_clear(&patches);
    clr_reader_close(reader);
    return status;
}

static int renumber_patches(struct export *export, const char *refreshed, struct clr_error *err)
{
    struct clr_texts *lists[] = {&export->call->baseline_patches, &export->call->patches};
    g_autoptr(clr_renumbering) renumbering = clr_renumbering_new();

    if ((clr_patches_have_numbers(*lists[0]) || clr_patches_have_numbers(*lists[1])) &&
        clr_renumber_refresh(renumbering, export->trace, err) < 0)
        return -1;
    for (size_t i = 0; i < CLR_COUNT(lists); i++) {
        g_auto(GStrv) all = clr_renumber_patches(renumbering, *lists[i]);

        export->renumbered[i] =
            clr_matching_patches(refreshed, clr_texts_of(all), export->workspace.probes);
        *lists[i] = clr_texts_of(export->renumbered[i]);
    }
    return 0;
}

/* A portable program is written from a trace that has the baseline's outputs. */
static int ask_baseline(struct export *export, struct clr_error *err)
{
    struct clr_session_options options = clr_comparison_options(&export->comparison, CLR_BASELINE);
    struct clr_expected_values *expected = &export->expected;
    g_autofree char *why_not = NULL;
    g_autofree char *refreshed = NULL;

    if (clr_workspace_open(&export->other, &options, export->trace, true, err) < 0)
        return -1;
    expected->platform = clr_intern(export->other.device->facts.platform);
    expected->device = clr_intern(export->other.device->facts.name);
    expected->driver = clr_intern(export->other.device->facts.driver);
    expected->is_zeroed = expected->are_the_baselines = true;
    if (export->makes_calls) {
        if (observe(export, &export->other, &why_not, err) < 0)
            return -1;
        return why_not ? clr_fail(err, CLR_CANNOT_RUN,
                                  "the baseline gives no expected values, as %s; try another "
                                  "baseline, or --portable",
                                  why_not)
                       : 0;
    }
    refreshed = clr_workspace_refresh(&export->other, export->trace, err);
    if (!refreshed || renumber_patches(export, refreshed, err) < 0)
        return -1;
    g_free(export->trace);
    export->trace = g_steal_pointer(&refreshed);
    /* That trace has ids of its own. */
    g_hash_table_remove_all(export->hints);
    return 0;
}

/* Returns NULL if this machine lacks the recorded driver. */
static struct clr_workspace *recorded_driver(struct export *export)
{
    struct clr_session_options options = clr_comparison_options(&export->comparison, CLR_CANDIDATE);
    struct clr_error ignored;

    if (clr_expected_values_are_from(&export->expected, &export->workspace))
        return &export->workspace;
    /* With no device named, a session prefers the recorded one. */
    if (options.device && !export->other.reader) {
        options.device = NULL;
        options.notes = (struct clr_notes){0};
        clr_workspace_open(&export->other, &options, export->trace, false, &ignored);
    }
    return export->other.scratch.path &&
                   clr_expected_values_are_from(&export->expected, &export->other)
               ? &export->other
               : NULL;
}

/* A driver that repeats its fault agrees with its recording, but not in a replay that makes other
 * calls for the same work. A trace that has hung would only hang again. */
static int replay_outputs(struct export *export, struct clr_error *err)
{
    struct clr_workspace *workspace = NULL;

    if (export->has_digests && export->workspace.session)
        workspace = &export->workspace;
    else if (export->summary.outputs && !export->summary.stalled_seconds)
        workspace = recorded_driver(export);
    return workspace ? clr_expected_values_replay(&export->expected, workspace, export->trace,
                                                  &export->tolerances, err)
                     : 0;
}

static int write_and_run(struct export *export, struct clr_error *err)
{
    clr_exported_run_clear(&export->run);
    if (write_program(export, false, err) < 0)
        return -1;
    return clr_run_exported(&export->workspace, &export->comparison, export->trace, export->folder,
                            &export->run, err);
}

/* Before a program blames the device, the recorded driver must repeat what that expects. */
static int confirm_failure(struct export *export, struct clr_error *err)
{
    struct clr_workspace *workspace;
    g_autofree char *why_not = NULL;
    size_t doubts = export->facts.doubts;

    if (!export->makes_calls || export->comparison.baseline || export->run.why_not ||
        export->run.exit_status != CLR_FAILED || !(workspace = recorded_driver(export)))
        return 0;
    if (observe(export, workspace, &why_not, err) < 0 || write_program(export, false, err) < 0)
        return -1;
    return export->facts.doubts > doubts ? write_and_run(export, err) : 0;
}

/* Where the sides are told apart by more than their driver, the reader needs both as programs. */
static int add_baseline_program(struct export *export, struct clr_error *err)
{
    struct clr_c_program out = {.name = "baseline"};
    struct clr_export_facts *facts = &export->facts;

    facts->baseline = clr_side_of(&export->comparison, CLR_BASELINE);
    facts->candidate = clr_side_of(&export->comparison, CLR_CANDIDATE);
    facts->has_baseline_program = export->comparison.baseline && !clr_sides_are_plain(export->call);
    if (!facts->has_baseline_program)
        return 0;
    if (write_side(export, CLR_BASELINE, &out, err) < 0)
        return -1;
    return clr_run_reference(&export->other, export->trace, export->folder, "baseline.c", NULL,
                             &facts->baseline_failure, err);
}

static int write_report(struct export *export, struct clr_error *err)
{
    const struct clr_expected_values *expected = &export->expected;
    g_autofree char *path = g_build_filename(export->folder, "REPORT.md", NULL);
    g_autofree char *report = NULL;

    export->run.verdict.trace = export->call->trace;
    export->facts.summary = &export->summary;
    export->facts.makes_calls = export->makes_calls;
    export->facts.source =
        clr_describe_device(expected->device, expected->platform, expected->driver);
    report = clr_export_markdown(&export->facts, &export->run);
    return clr_write_file(path, report, strlen(report), err);
}

static int write_all(struct export *export, struct clr_error *err)
{
    struct clr_session_options options = clr_comparison_options(&export->comparison, CLR_CANDIDATE);
    struct clr_tool_call *call = export->call;

    if (clr_tolerances_parse(call->tolerances, &export->tolerances, err) < 0 ||
        read_ops(export, call->trace, err) < 0 ||
        clr_workspace_open(&export->workspace, &options, call->trace, false, err) < 0 ||
        check_patches(export, call->baseline_patches, err) < 0 ||
        check_patches(export, call->patches, err) < 0)
        return -1;
    export->trace =
        clr_scrub(&export->workspace, call->trace, CLR_SCRUB_CHECKED, call->result.notes, err);
    if (!export->trace || read_calls(export, err) < 0 ||
        (export->comparison.baseline ? ask_baseline(export, err) : replay_outputs(export, err)) <
            0 ||
        write_and_run(export, err) < 0 || confirm_failure(export, err) < 0 ||
        add_baseline_program(export, err) < 0 ||
        clr_write_makefile(export->folder, &export->facts, err) < 0)
        return -1;
    return write_report(export, err);
}

static void clear_export(struct export *export)
{
    clr_exported_run_clear(&export->run);
    clr_comparison_clear(&export->comparison);
    clr_scratch_close(&export->scratch);
    clr_expected_values_clear(&export->expected);
    clr_survey_clear(&export->survey);
    clr_summary_clear(&export->summary);
    clr_tolerances_clear(&export->tolerances);
    g_hash_table_unref(export->hints);
    g_ptr_array_unref(export->launched);
    g_hash_table_unref(export->files);
    g_strfreev(export->renumbered[0]);
    g_strfreev(export->renumbered[1]);
    g_free(export->facts.baseline_failure);
    g_free(export->facts.unchecked);
    g_free(export->folder);
    g_free(export->trace);
    clr_workspace_close(&export->other);
    clr_workspace_close(&export->workspace);
}

int clr_export(struct clr_tool_call *call, const struct clr_export_options *options,
               struct clr_error *err)
{
    const char *folder = options->output;
    struct export export = {.call = call,
                            .comparison = {.call = call, .baseline = options->baseline}};
    int status;

    call->session.confinement.origin = call->trace;
    if (clr_new_folder_begin(&export.scratch, folder, err) < 0)
        return -1;
    export.hints = g_hash_table_new(NULL, NULL);
    export.files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    export.launched = g_ptr_array_new_with_free_func(clr_unref);
    status = write_all(&export, err);
    if (status == 0)
        status = clr_new_folder_commit(export.folder, folder, err);
    if (status == 0)
        clr_report_export(&call->result, folder, &export.facts, &export.run);
    clear_export(&export);
    return status;
}
