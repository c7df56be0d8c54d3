/* Serves a run: plays the trace through the patches, and checks, keeps or saves its outputs. */
#include "graph/passes/feedback.h"
#include "options/table.h"
#include "patch/target.h"
#include "replay/worker/calls.h"
#include "replay/worker/channel.h"
#include "replay/worker/printed.h"
#include "replay/worker/run/conclusion.h"
#include "replay/worker/run/editor.h"
#include "replay/worker/run/fit.h"
#include "replay/worker/run/kept_uploads.h"
#include "replay/worker/run/saves.h"
#include "replay/worker/run/writers.h"

/* The server keeps this from one run to the next. The builds are the device's. */
struct warm_state {
    /* The device has what the trace needs with any values of its plain arguments. */
    bool meets_plain_needs;
    /* Both are NULL, or those of a run that has reached its end. */
    struct clr_executor *executor;
    struct clr_kept_uploads *uploads;
};

struct run {
    struct clr_server *server;
    const struct clr_run_message *request;
    const struct clr_replay_options *shared;
    const struct clr_run_options *options;
    struct warm_state *warm;
    struct clr_patches *patches; /* It is NULL if the request needs none. */
    GPtrArray *saves;
    struct clr_checker checker;
    bool replays_calls; /* Its first pass does. */
    struct clr_calls_job calls;
    GBytes *printed; /* It is NULL unless what the first pass printed is to be compared. */

    /* The rest belongs to the current pass. */
    struct clr_executor *executor;
    struct clr_feedback feedback;
    struct clr_writers *writers; /* It is NULL unless the pass only looks for them. */
    struct clr_editor *editor;   /* It is NULL unless the pass is written as a trace. */
};

static void drop_executor(struct warm_state *warm)
{
    g_clear_pointer(&warm->executor, clr_executor_free);
    g_clear_pointer(&warm->uploads, clr_kept_uploads_free);
}

static void free_warm_state(void *warm)
{
    drop_executor(warm);
    g_free(warm);
}

/* Returns the server's state, ready for another run. */
static struct warm_state *warm_state_of(struct clr_server *server, struct clr_error *err)
{
    struct warm_state *warm;

    if (server->free_state != free_warm_state)
        clr_server_keep(server, g_new0(struct warm_state, 1), free_warm_state);
    warm = server->state;
    if (warm->executor && clr_executor_restart(warm->executor, err) < 0)
        return NULL;
    if (warm->uploads)
        clr_kept_uploads_restart(warm->uploads);
    return clr_server_check_fresh(server, err) < 0 ? NULL : warm;
}

/* If the request names no output, every one is of interest. */
static int consider_output(struct run *run, struct clr_output *output, struct clr_error *err)
{
    bool wanted = clr_saves_offer(run->saves, output) || !run->saves->len;

    return wanted && !run->shared->open_loop ? clr_feedback_check(&run->feedback, output, err) : 0;
}

static int check_result(struct run *run, const struct clr_transfer *result, struct clr_error *err)
{
    enum clr_result_match match = clr_check_executed(
        &run->checker, result, clr_feedback_marks(&run->feedback, result->output).patched,
        run->executor, err);

    if (match == CLR_RESULT_UNREADABLE)
        return -1;
    /* A host that gets the recorded bytes does just what it did. */
    if (match == CLR_RESULT_AS_RECORDED || run->shared->open_loop)
        return 0;
    clr_feedback_observe(&run->feedback, result->output);
    return clr_feedback_marks(&run->feedback, result->output).fed
               ? consider_output(run, result->output, err)
               : 0;
}

static enum clr_op_choice before_op(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct run *run = context;

    if (run->request->sets.count)
        clr_feedback_follow(&run->feedback, op);
    if (clr_read_of(op) && consider_output(run, op->transfer.output, err) < 0)
        return CLR_ABORT_PLAY;
    return run->warm->uploads ? clr_kept_uploads_take(run->warm->uploads, op, err) : CLR_RUN_OP;
}

static int after_op(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct run *run = context;
    g_autoptr(GBytes) bytes = NULL;

    if (run->writers)
        return clr_writers_follow(run->writers, op, run->executor, err);
    if (!clr_result_of(op))
        return 0;
    bytes = clr_executor_result(run->executor, op->transfer.output);
    clr_saves_take_result(run->saves, op->transfer.output, bytes);
    if (run->editor && clr_editor_take_result(run->editor, op, run->executor, err) < 0)
        return -1;
    return check_result(run, &op->transfer, err);
}

static int observe(void *context, struct clr_resolver *resolver, const struct clr_record *record,
                   struct clr_error *err)
{
    return clr_editor_observe(((struct run *)context)->editor, resolver, record, err);
}

/* Plays the trace on run->executor. */
static int play(struct run *run, bool is_timed, struct clr_error *err)
{
    struct clr_playback playback = {.executor = run->executor,
                                    .ops = run->server->ops,
                                    .before = before_op,
                                    .after = after_op,
                                    .context = run};
    int status;

    if (run->patches)
        playback.patches = clr_patches_start(run->patches);
    if (run->editor) {
        playback.patches = clr_editor_filter(run->editor, playback.patches);
        playback.observe = observe;
    }
    clr_executor_be_careful(run->executor, run->server->careful);
    if (is_timed)
        playback.profiler =
            clr_profiler_new(run->server->device, run->executor, run->request->timeline, err);
    status = is_timed && !playback.profiler ? -1 : 0;
    if (status == 0 && run->patches)
        status =
            clr_parse_vouched_reads(run->shared->open_loop_reads, run->server->catalog.outputs->len,
                                    &run->feedback.vouched, err);
    if (status == 0)
        status = clr_play(&playback, err);
    if (status == 0 && is_timed)
        status = clr_profiler_finish(playback.profiler, clr_channel_send_time, err);
    clr_profiler_free(playback.profiler);
    clr_feedback_clear(&run->feedback);
    g_clear_pointer(&run->editor, clr_editor_free);
    return status;
}

/* The executor of earlier runs goes first, since the device may have no room for both. */
static int play_cold(struct run *run, bool is_timed, struct clr_error *err)
{
    int status;

    drop_executor(run->warm);
    run->executor = clr_executor_new(run->server->device, run->server->reader,
                                     clr_checker_filler(&run->checker));
    status = play(run, is_timed, err);
    g_clear_pointer(&run->executor, clr_executor_free);
    return status;
}

static int play_warm(struct run *run, struct clr_error *err)
{
    struct warm_state *warm = run->warm;

    if (!warm->executor) {
        warm->executor = clr_executor_new(run->server->device, run->server->reader, 0);
        warm->uploads = clr_kept_uploads_new(warm->executor);
    }
    run->executor = warm->executor;
    if (play(run, false, err) == 0)
        return 0;
    drop_executor(warm);
    return -1;
}

static int take_output(void *context, const struct clr_action *check, const void *bytes,
                       struct clr_error *err)
{
    struct run *run = context;
    struct clr_transfer result = {
        .output = check->output, .data = check->data, .is_digest = check->is_digest};
    struct clr_replayed_output replayed = {
        .bytes = bytes, .has_filled = run->calls.replay.has_filled, .is_unused = check->is_unused};
    g_autoptr(GBytes) copy = NULL;

    if (!bytes)
        return 0;
    if (clr_saves_offer(run->saves, check->output)) {
        copy = g_bytes_new(bytes, check->output->size);
        clr_saves_take_result(run->saves, check->output, copy);
    }
    return clr_check_result(&run->checker, &result, &replayed, err) == CLR_RESULT_UNREADABLE ? -1
                                                                                             : 0;
}

static int play_calls(struct run *run, struct clr_error *err)
{
    struct clr_server *server = run->server;

    drop_executor(run->warm);
    run->calls = (struct clr_calls_job){.server = server,
                                        .checks_builds = run->request->checks_builds,
                                        .tells_user = !run->request->quiet,
                                        .take_output = take_output,
                                        .context = run};
    if (clr_replay_calls(&run->calls, err) < 0)
        return -1;
    if (!run->checker.differing || !server->progress->may_hide_pointers ||
        run->calls.calls_differing)
        return 0;
    g_ptr_array_set_size(run->checker.differences, 0);
    server->report->doubts_pointers = true;
    return clr_fail(err, CLR_CANNOT_RUN, "the outputs differ with allocations at other addresses");
}

/* An edit reads the file again, as does each pass over a trace whose ops are not kept. They then
 * have other objects than the executor knows. A profile is to show the trace's own uploads. */
static int play_first(struct run *run, struct clr_error *err)
{
    bool is_timed = run->options->profile || *run->request->timeline;

    if (run->replays_calls)
        return play_calls(run, err);
    if (is_timed || run->editor || !clr_ops_are_kept(run->server->ops))
        return play_cold(run, is_timed, err);
    return play_warm(run, err);
}

static int play_and_catch(struct run *run, struct clr_error *err)
{
    const struct clr_server *server = run->server;
    bool has_text = run->replays_calls ? server->survey.has_printed_text
                                       : clr_ops_summary(server->ops)->printed_size > 0;
    struct clr_catcher *catcher = NULL;
    int status;

    if (has_text && !run->request->sets.count && !run->editor) {
        catcher = clr_catcher_start(err);
        if (!catcher)
            return -1;
    }
    status = play_first(run, err);
    run->printed = clr_catcher_stop(catcher);
    if (!clr_ops_summary(server->ops)->printed_size)
        g_clear_pointer(&run->printed, g_bytes_unref);
    return status;
}

/* What kernels print has been seen in the first pass. */
static int play_again(struct run *run, struct clr_error *err)
{
    clr_channel_silence_kernels();
    if (run->server->player)
        clr_player_release_memory(run->server->player);
    return play_cold(run, false, err);
}

static int prepare_patches(struct run *run, struct clr_error *err)
{
    const struct clr_run_message *request = run->request;

    run->patches = clr_server_patches(run->server, request->sets, err);
    if (!run->patches || clr_saves_choose(run->saves, request, run->patches, err) < 0 ||
        clr_patches_ready(run->patches, err) < 0)
        return -1;
    return clr_saves_find_types(run->saves, run->patches, err);
}

/* Such values change no program, range or buffer. */
static bool has_only_plain_values(struct clr_texts sets)
{
    for (size_t i = 0; i < sets.count; i++) {
        struct clr_error ignored;
        const char *value;
        g_autofree char *target = clr_split_assignment(sets.items[i], &value, &ignored);

        if (!clr_value_can_stay_open(target, value) || strchr(value, ':'))
            return false;
    }
    return true;
}

static int check_device(struct run *run, struct clr_error *err)
{
    struct clr_server *server = run->server;
    bool is_plain = has_only_plain_values(run->request->sets);

    if (is_plain && run->warm->meets_plain_needs)
        return 0;
    if (clr_check_replayable(server->device, server->ops, run->patches, err) < 0)
        return -1;
    if (is_plain)
        run->warm->meets_plain_needs = true;
    return 0;
}

/* Patches, times and outputs for a caller's loop are what the warm, portable replay is for. */
static bool wants_plain_replay(const struct run *run)
{
    const struct clr_run_message *request = run->request;

    return !request->sets.count && !request->outputs.count && !*request->output &&
           !*request->timeline && !run->options->profile &&
           clr_saves_were_read(run->saves, run->server->catalog.summary.outputs);
}

static int prepare(struct run *run, struct clr_error *err)
{
    const struct clr_run_message *request = run->request;
    struct clr_server *server = run->server;
    bool needs_patches = request->sets.count || request->saves.count || request->outputs.count ||
                         request->arrays.count || *request->output;

    server->device->checks_builds = request->checks_builds;
    server->device->stop = (struct clr_stop){.is_wanted = *request->stop_kernel,
                                             .launch = request->stop_launch,
                                             .kernel = clr_intern(request->stop_kernel)};
    /* A breakpoint in the kernel must not be met by an earlier launch. */
    server->careful |= server->device->stop.is_wanted;
    if (request->quiet)
        clr_channel_silence_kernels();
    if (clr_checker_init(&run->checker, server->device, server->reader, server->probes, request,
                         err) < 0 ||
        (needs_patches && prepare_patches(run, err) < 0) ||
        (wants_plain_replay(run) && clr_choose_calls(server, &run->replays_calls, err) < 0) ||
        (!run->replays_calls && check_device(run, err) < 0))
        return -1;
    if (run->replays_calls)
        run->checker.raced_reads = server->survey.raced_reads;
    clr_channel_note_gaps(clr_ops_summary(server->ops));
    if (!*request->output)
        return 0;
    run->editor = clr_editor_new(server->device, server->reader, request, &server->catalog,
                                 run->patches, err);
    return run->editor ? 0 : -1;
}

/* Settles the outputs that may owe their difference to uninitialised memory, and then finds the
 * kernels that wrote the differences. */
static int investigate(struct run *run, struct clr_error *err)
{
    int status = 0;

    while (status == 0 && clr_checker_next_pass(&run->checker))
        status = play_again(run, err);
    if (status == 0 && *run->request->history) {
        run->checker.history.replays++;
        status = clr_history_save(&run->checker.history, run->request->history, err);
    }
    run->writers = status == 0 ? clr_writers_new(run->checker.differences) : NULL;
    if (run->writers)
        status = play_again(run, err);
    g_clear_pointer(&run->writers, clr_writers_free);
    return status;
}

/* This is what a run tells even after a failure. */
static void report_findings(const struct run *run)
{
    const struct clr_checker *checker = &run->checker;
    struct clr_report_message *report = run->server->report;

    for (guint i = 0; i < checker->differences->len; i++) {
        if (!run->request->quiet)
            clr_difference_note(checker->differences->pdata[i]);
        clr_difference_send(checker->differences->pdata[i], &run->server->survey);
    }
    report->outputs_checked = checker->checked;
    report->outputs_differing = checker->differing;
    report->has_varied = clr_history_has_varied(&checker->history);
    report->bytes_masked = checker->padding + checker->unwritten;
    report->tolerated = checker->tolerated;
}

int clr_serve_run(struct clr_server *server, const struct clr_run_message *request,
                  struct clr_error *err)
{
    const struct clr_summary *summary = clr_ops_summary(server->ops);
    struct clr_report_message *report = server->report;
    g_autoptr(GPtrArray) saves = clr_saves_new();
    struct run run = {
        .server = server, .request = request, .warm = warm_state_of(server, err), .saves = saves};
    enum clr_printed_outcome printed = CLR_PRINTED_UNCHECKED;
    struct clr_arguments *given;
    int status;

    if (!run.warm)
        return -1;
    given = clr_options_unpack("run", request->options);
    run.shared = given->replay;
    run.options = given->own;
    status = prepare(&run, err) < 0 ? -1 : play_and_catch(&run, err);
    report->launches = server->progress->launches;
    report->set_arg_calls = server->progress->set_arg_calls;
    if (status == 0)
        status = investigate(&run, err);
    report_findings(&run);
    if (status == 0 && run.printed)
        status = clr_check_printed(server, request, run.printed, &printed, err);
    if (status == 0)
        status = clr_saves_deliver(saves, server, err);
    if (status == 0) {
        clr_conclude_run(&run.checker, summary, &run.calls, run.options->profile, printed, report);
        status = clr_reader_check_whole(server->reader, err);
    }
    report->complete = status == 0 && !summary->cut_short;
    report->refused_call = status < 0 ? server->device->refused_call : NULL;
    report->unrecorded = clr_texts_of_array(summary->unrecorded);
    clr_channel_note_gaps(summary);
    g_clear_pointer(&run.printed, g_bytes_unref);
    clr_checker_clear(&run.checker);
    clr_patches_free(run.patches);
    clr_arguments_free(given);
    return status;
}
