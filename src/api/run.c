/* Runs and edits, in the session that a replay keeps between calls. */
#include "tools/run/run.h"

#include "api/objects.h"
#include "api/option_files.h"
#include "base/outfile.h"
#include "patch/ndarray.h"
#include "report/backtrace.h"
#include "tools/run/result.h"
#include "tools/run/saved_builds.h"
#include "tools/run/stop_at.h"

struct output {
    const char *name;
    struct clr_ndarray array;
    bool is_typed;
};

struct clr_last_run {
    struct clr_run_result result;
    GStringChunk *texts;
    GArray *outputs;
    char *json;
    /* Unless it is NULL, the JSON was made from this packed report alone, in the present session.
     */
    GBytes *json_source;
};

void clr_last_run_free(struct clr_last_run *run)
{
    if (!run)
        return;
    g_string_chunk_free(run->texts);
    g_array_unref(run->outputs);
    g_free(run->json);
    g_bytes_unref(run->json_source);
    g_free(run);
}

static void forget_last_run(struct clr_replay *replay)
{
    if (!replay->run) {
        replay->run = g_new0(struct clr_last_run, 1);
        replay->run->texts = g_string_chunk_new(BUFSIZ);
        replay->run->outputs = g_array_new(false, false, sizeof(struct output));
    }
    g_string_chunk_clear(replay->run->texts);
    g_array_set_size(replay->run->outputs, 0);
}

/* Takes both. */
static void set_json(struct clr_last_run *run, char *json, GBytes *source)
{
    g_free(run->json);
    g_bytes_unref(run->json_source);
    run->json = json;
    run->json_source = source;
}

/* Most warm runs have the report of the one before, and JSON costs as much as several launches. */
static void update_json(struct clr_replay *replay, const struct clr_report_message *report,
                        const struct clr_run_findings *findings)
{
    struct clr_last_run *run = replay->run;
    g_autoptr(GBytes) source = NULL;

    if (!findings->differences && !findings->calls && !findings->times && !findings->backtrace &&
        !findings->wrapper) {
        GByteArray *packed = g_byte_array_new();

        clr_message_pack(packed,
                         &(struct clr_message){.kind = CLR_MESSAGE_REPORT, .report = *report});
        source = g_byte_array_free_to_bytes(packed);
    }
    if (!source || !run->json_source || !g_bytes_equal(source, run->json_source))
        set_json(run, clr_run_json(report, findings, &clr_session_device(replay->session)->facts),
                 g_steal_pointer(&source));
}

static void set_result(struct clr_last_run *run, const struct clr_report_message *report)
{
    run->result = (struct clr_run_result){
        .status = g_string_chunk_insert(run->texts, report->status),
        .code = clr_run_exit_status(report),
        .error = report->code ? g_string_chunk_insert(run->texts, report->message) : NULL,
        .launches = report->launches,
        .outputs_checked = report->outputs_checked,
        .outputs_differing = report->outputs_differing,
        .json = run->json ? run->json : "{}",
    };
}

static int keep_outputs(struct clr_replay *replay, const struct clr_run_message *request,
                        const struct clr_report_message *report, struct clr_error *err)
{
    size_t untyped = request->outputs.count;
    size_t count = untyped + request->arrays.count;
    g_autofree const void **bytes = g_new(const void *, count);
    struct clr_numbers shapes = report->shared_shapes;

    if (clr_session_shared_arrays(replay->session, report, count, bytes, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        const char *name =
            i < untyped ? request->outputs.items[i] : request->arrays.items[i - untyped];
        struct output output = {.name = g_string_chunk_insert(replay->run->texts, name),
                                .is_typed = i >= untyped};

        if (!clr_ndarray_of_shared(output.is_typed ? &shapes : NULL, bytes[i],
                                   report->shared_sizes.items[i], &output.array))
            return clr_fail_garbled(err);
        g_array_append_val(replay->run->outputs, output);
    }
    return 0;
}

/* The patches have a field of their own. */
static char **pack_options(const struct clr_replay *replay, const struct clr_run_options *options)
{
    struct clr_replay_options shared = *replay->given->replay;
    struct clr_arguments view = clr_options_view("run", &shared, options);

    shared.patches = NULL;
    shared.rules = NULL;
    return clr_options_pack(&view);
}

static struct clr_message request_of(const struct clr_replay *replay, char **packed)
{
    const struct clr_replay_options *given = replay->given->replay;

    return (struct clr_message){.kind = CLR_MESSAGE_RUN,
                                .portable = given->portable,
                                .run = {.sets = clr_texts_of_array(replay->patches),
                                        .options = clr_texts_of(packed),
                                        .ulp = given->ulp,
                                        .rtol = given->rtol,
                                        .atol = given->atol,
                                        .type = given->type,
                                        .rules = given->rules}};
}

static int check_files(const struct clr_replay *replay, const char *command, const void *options,
                       struct clr_error *err)
{
    struct clr_replay_options shared = clr_replay_present_options(replay);
    struct clr_arguments view = clr_options_view(command, &shared, options);

    view.operands = (const char *[]){replay->trace, NULL};
    return clr_check_option_files(&view, err);
}

/* The device is chosen by the trace, so a new file gets a new session. */
static int open_session(struct clr_replay *replay, struct clr_error *err)
{
    if (replay->session && !clr_session_has_trace(replay->session, replay->trace))
        g_clear_pointer(&replay->session, clr_session_free);
    if (!replay->session)
        set_json(replay->run, NULL, NULL);
    return clr_replay_open_session(replay, err);
}

static void finish_result(struct clr_replay *replay, const struct clr_report_message *report,
                          struct clr_run_findings *findings)
{
    struct clr_last_run *run = replay->run;
    g_autofree char *backtrace = NULL;

    clr_session_retire_worker(replay->session);
    findings->backtrace = clr_session_backtrace(replay->session, report);
    findings->wrapper = replay->wrap ? replay->options.wrapper : NULL;
    update_json(replay, report, findings);
    set_result(run, report);
    run->result.code = clr_replay_final_code(replay, run->result.code);
    backtrace = findings->backtrace ? clr_describe_backtrace(findings->backtrace) : NULL;
    if (backtrace && *backtrace)
        run->result.backtrace = g_string_chunk_insert(run->texts, backtrace);
}

static int run(struct clr_replay *replay, const struct clr_run_options *options,
               struct clr_run_findings *findings, struct clr_error *err)
{
    g_auto(GStrv) packed = pack_options(replay, options);
    struct clr_message request = request_of(replay, packed);
    struct clr_report_message report;

    request.run.outputs = clr_texts_of(options->outputs);
    request.run.arrays = clr_texts_of(options->arrays);
    request.run.saves = clr_texts_of(options->saves);
    request.run.timeline = options->timeline;
    if ((request.run.saves.count || options->timeline) &&
        check_files(replay, "run", options, err) < 0)
        return -1;
    /* A doubt about pointers would be settled by further replays, each with a gdb of its own. */
    if (options->debug)
        request.pointers = CLR_POINTERS_TRUSTED;
    if (options->stop_at && clr_find_stop(replay->trace, options->stop_at, &request.run, err) < 0)
        return -1;
    if (open_session(replay, err) < 0 ||
        clr_run(replay->session, &request, clr_run_findings_listener(findings), &report, err) < 0)
        return -1;
    if (!*report.status)
        return clr_report_error(&report, err);
    if (!report.code && *report.reason)
        clr_session_note(replay->session, report.reason);
    finish_result(replay, &report, findings);
    return report.code ? 0 : keep_outputs(replay, &request.run, &report, err);
}

/* A run that has no verdict, as after a patched build has failed, still leaves its builds. */
static int run_and_keep_builds(struct clr_replay *replay, const struct clr_run_options *options,
                               struct clr_run_findings *findings, struct clr_error *err)
{
    struct clr_texts patches = clr_texts_of_array(replay->patches);
    struct clr_session_options session = replay->options;
    struct clr_error later;
    int status;

    if (clr_check_builds_folder(options->keep_builds, err) < 0)
        return -1;
    status = run(replay, options, findings, err);
    if (status < 0 && err->cause != CLR_CAUSE_BUILD_FAILED)
        return -1;
    session.patches = &patches;
    if (clr_save_builds(session, replay->trace, options->keep_builds, status < 0 ? &later : err) <
        0)
        return -1;
    return status;
}

/* Gdb needs a session of its own. */
static int choose_debugger(struct clr_replay *replay, const struct clr_run_options *options,
                           struct clr_error *err)
{
    struct clr_wrapper **wrapper = &replay->options.wrapper;

    if (options->stop_at && !options->debug)
        return clr_fail(err, CLR_BAD_INPUT, "--stop-at is for gdb; give --debug too");
    if (options->debug && replay->wrap)
        return clr_fail(err, CLR_BAD_INPUT, "--debug and --wrap exclude each other; give one");
    if (!options->debug)
        return 0;
    if (!replay->trace)
        return clr_fail(err, CLR_BAD_INPUT, "a run needs a trace");
    g_clear_pointer(&replay->session, clr_session_free);
    *wrapper = clr_debugger_new(err);
    return *wrapper ? 0 : -1;
}

const struct clr_run_result *clr_replay_run(struct clr_replay *replay,
                                            const struct clr_run_options *options,
                                            struct clr_error *err)
{
    struct clr_run_findings findings = {0};
    struct clr_run_options own;
    int status;

    forget_last_run(replay);
    if (clr_take_options(&own, sizeof own, options, err) < 0)
        return NULL;
    clr_replay_begin_call(replay);
    status = choose_debugger(replay, &own, err);
    if (status == 0)
        status = (own.keep_builds ? run_and_keep_builds : run)(replay, &own, &findings, err);
    clr_replay_end_call(replay);
    clr_run_findings_clear(&findings);
    return status < 0 ? NULL : &replay->run->result;
}

static const struct clr_ndarray *find_output(const struct clr_replay *replay, const char *name,
                                             bool is_typed, struct clr_error *err)
{
    for (guint i = 0; replay->run && i < replay->run->outputs->len; i++) {
        const struct output *output = &g_array_index(replay->run->outputs, struct output, i);

        if (output->is_typed == is_typed && strcmp(output->name, name) == 0)
            return &output->array;
    }
    clr_error_set(err, CLR_BAD_INPUT,
                  "there is no output \"%s\"; name it in the `%s` of a run that reaches its end",
                  name, is_typed ? "arrays" : "outputs");
    return NULL;
}

const void *clr_replay_output(const struct clr_replay *replay, const char *name, size_t *size,
                              struct clr_error *err)
{
    const struct clr_ndarray *bytes = find_output(replay, name, false, err);

    if (bytes && size)
        *size = bytes->shape[0];
    return bytes ? bytes->data : NULL;
}

const struct clr_ndarray *clr_replay_array(const struct clr_replay *replay, const char *name,
                                           struct clr_error *err)
{
    return find_output(replay, name, true, err);
}

static int edit(struct clr_replay *replay, const struct clr_edit_options *options,
                struct clr_error *err)
{
    g_auto(GStrv) packed = pack_options(replay, NULL);
    struct clr_message request = request_of(replay, packed);
    struct clr_report_message report;

    if (!options->output)
        return clr_fail(err, CLR_BAD_INPUT, "an edit needs an `output`, the trace to write");
    request.run.output = options->output;
    if (check_files(replay, "edit", options, err) < 0 ||
        clr_outfile_try(options->output, err) < 0 || open_session(replay, err) < 0 ||
        clr_run(replay->session, &request, (struct clr_listener){0}, &report, err) < 0)
        return -1;
    if (report.code) {
        /* The worker's pass over the file has stopped halfway. */
        clr_report_error(&report, err);
        clr_session_renew(replay->session);
        return -1;
    }
    if (strcmp(report.status, "differs") == 0)
        clr_session_note(replay->session, "the new trace expects this device's values also where "
                                          "no patch explains the difference");
    report.status = "written";
    set_json(replay->run,
             clr_edit_json(&report, options->output, &clr_session_device(replay->session)->facts),
             NULL);
    set_result(replay->run, &report);
    return 0;
}

const struct clr_run_result *clr_replay_edit(struct clr_replay *replay,
                                             const struct clr_edit_options *options,
                                             struct clr_error *err)
{
    struct clr_edit_options own;
    int status;

    forget_last_run(replay);
    if (clr_take_options(&own, sizeof own, options, err) < 0)
        return NULL;
    clr_replay_begin_call(replay);
    status = edit(replay, &own, err);
    clr_replay_end_call(replay);
    return status < 0 ? NULL : &replay->run->result;
}
