/* Writes a trace as a C program that needs only OpenCL, with a report. */
#include "base/new_folder.h"
#include "base/outfile.h"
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

    char *folder; /* These are of the latest program. */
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
    if (status == 0 && export->makes_calls && export->survey.obstacle) {
        export->makes_calls = false;
        note = g_strdup_printf("the program makes portable calls, since the trace has %s",
                               export->survey.obstacle);
        clr_note(export->call->session.notes, note);
    }
    return status;
}

/* Each program gets a new folder. */
static int write_program(struct export *export, bool is_observer, struct clr_error *err)
{
    struct clr_c_program out = {.reader = clr_reader_open(export->trace, err),
                                .tolerances = &export->tolerances,
                                .probes = export->workspace.probes,
                                .expected = &export->expected,
                                .is_observer = is_observer,
                                .launched = export->launched,
                                .hints = export->hints};
    int status;

    if (!out.reader)
        return -1;
    g_free(export->folder);
    out.folder = export->folder = g_strdup_printf("%s/%u", export->scratch.path, export->folders++);
    clr_c_program_init(&out);
    status = clr_write_c_folder(&out, export->makes_calls ? &export->survey : NULL, err);
    g_free(export->facts.unchecked);
    export->facts.unchecked = g_strdup(out.unchecked->str);
    export->facts.doubts = out.doubts;
    clr_c_program_clear(&out);
    clr_reader_close(out.reader);
    return status < 0 ? -1 : clr_workspace_check(&export->workspace, err);
}

/* `why_not` is set, to free, unless the observer has run to its end. */
static int observe(struct export *export, struct clr_workspace *workspace, char **why_not,
                   struct clr_error *err)
{
    g_autoptr(GBytes) log = NULL;

    if (write_program(export, true, err) < 0 ||
        clr_run_observer(workspace, export->trace, export->folder, &log, why_not, err) < 0)
        return -1;
    export->expected.observations = log ? clr_observations_read(log) : NULL;
    return 0;
}

/* A portable program is written from a trace that has the baseline's outputs. */
static int ask_baseline(struct export *export, struct clr_error *err)
{
    struct clr_session_options options = clr_comparison_options(&export->comparison, CLR_BASELINE);
    struct clr_expected_values *expected = &export->expected;
    g_autofree char *why_not = NULL;
    char *refreshed;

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
    if (!refreshed)
        return -1;
    g_free(export->trace);
    export->trace = refreshed;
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
        clr_workspace_open(&export->workspace, &options, call->trace, false, err) < 0)
        return -1;
    export->trace =
        clr_scrub(&export->workspace, call->trace, CLR_SCRUB_CHECKED, call->result.notes, err);
    if (!export->trace || read_calls(export, err) < 0 ||
        (export->comparison.baseline ? ask_baseline(export, err) : replay_outputs(export, err)) <
            0 ||
        write_and_run(export, err) < 0 || confirm_failure(export, err) < 0)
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
    export.launched = g_ptr_array_new_with_free_func(clr_unref);
    status = write_all(&export, err);
    if (status == 0)
        status = clr_new_folder_commit(export.folder, folder, err);
    if (status == 0)
        clr_report_export(&call->result, folder, &export.facts, &export.run);
    clear_export(&export);
    return status;
}
