#include "graph/passes/feedback.h"
#include "patch/patches.h"
#include "replay/engine/needs.h"
#include "replay/engine/playback.h"
#include "replay/engine/probes.h"
#include "replay/worker/channel.h"
#include "replay/worker/run/checker.h"
#include "replay/worker/run/editor.h"
#include "replay/worker/run/fit.h"
#include "replay/worker/run/recorded_failure.h"
#include "replay/worker/run/saves.h"
#include "replay/worker/run/writers.h"
#include "replay/worker/server.h"

struct run {
    struct clr_device *device;
    struct clr_reader *reader;
    const struct clr_run_message *job;
    bool careful;
    struct clr_ops *ops;
    const struct clr_summary *summary;
    struct clr_probe_cache *probes;
    struct clr_catalog catalog;
    struct clr_patches *patches; /* NULL if the job needs none */
    GPtrArray *saves;
    struct clr_checker checker;

    /* Of the current pass. */
    struct clr_writers *writers; /* if it only looks for them */
    struct clr_editor *editor;   /* if it is written as a trace */
    struct clr_feedback feedback;
    struct clr_executor *executor;
};

/* With no --save, every output is of interest. */
static int consider_output(struct run *run, struct clr_output *output, struct clr_error *err)
{
    bool wanted = clr_saves_offer(run->saves, output) || !run->saves->len;

    return wanted && !run->job->open_loop ? clr_feedback_check(&run->feedback, output, err) : 0;
}

static int check_result(struct run *run, const struct clr_transfer *result, struct clr_error *err)
{
    int changed = clr_check_result(&run->checker, result,
                                   clr_feedback_marks(&run->feedback, result->output).patched,
                                   run->executor, err);

    /* A host that gets the recorded bytes does just what it did. */
    if (changed <= 0 || run->job->open_loop)
        return MIN(changed, 0);
    clr_feedback_observe(&run->feedback, result->output);
    return clr_feedback_marks(&run->feedback, result->output).fed
               ? consider_output(run, result->output, err)
               : 0;
}

static enum clr_op_choice before_op(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct run *run = context;

    if (run->job->sets.count)
        clr_feedback_follow(&run->feedback, op);
    if (clr_read_of(op) && consider_output(run, op->transfer.output, err) < 0)
        return CLR_ABORT_PLAY;
    return CLR_RUN_OP;
}

static int after_op(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct run *run = context;

    if (run->writers)
        return clr_writers_follow(run->writers, op, run->executor, err);
    if (op->kind != CLR_OP_RESULT)
        return 0;
    clr_saves_take_result(run->saves, op->transfer.output, run->executor);
    if (run->editor && clr_editor_take_result(run->editor, op, run->executor, err) < 0)
        return -1;
    return check_result(run, &op->transfer, err);
}

static int observe(void *context, struct clr_resolver *resolver, const struct clr_record *record,
                   struct clr_error *err)
{
    return clr_editor_observe(((struct run *)context)->editor, resolver, record, err);
}

static struct clr_filter start_patches(const struct run *run)
{
    return run->patches ? clr_patches_start(run->patches) : (struct clr_filter){0};
}

static int replay(struct run *run, struct clr_error *err)
{
    struct clr_playback playback = {.ops = run->ops,
                                    .patches = start_patches(run),
                                    .before = before_op,
                                    .after = after_op,
                                    .context = run};
    bool is_timed =
        (run->job->profile || *run->job->timeline) && run->checker.pass == CLR_PASS_FIRST;
    int status;

    if (run->editor) {
        playback.patches = clr_editor_filter(run->editor, playback.patches);
        playback.observe = observe;
    }
    playback.executor = run->executor =
        clr_executor_new(run->device, run->reader, clr_checker_filler(&run->checker));
    clr_executor_be_careful(run->executor, run->careful);
    if (is_timed)
        playback.profiler = clr_profiler_new(run->device, run->executor, run->job->timeline, err);
    status = is_timed && !playback.profiler ? -1 : clr_play(&playback, err);
    if (status == 0 && is_timed)
        status = clr_profiler_finish(playback.profiler, clr_channel_send_time, err);
    clr_profiler_free(playback.profiler);
    clr_feedback_clear(&run->feedback);
    g_clear_pointer(&run->executor, clr_executor_free);
    g_clear_pointer(&run->editor, clr_editor_free);
    return status;
}

static int prepare_patches(struct run *run, struct clr_error *err)
{
    const struct clr_run_message *job = run->job;

    run->patches = clr_patches_new(
        (struct clr_patch_tools){&run->catalog, run->probes, clr_channel_note_text});
    /* In a file that was cut off, names such as `last` would mean something else. */
    if (clr_patches_set(run->patches, job->sets, err) < 0 ||
        clr_catalog_of(&run->catalog, run->ops, err) < 0 ||
        clr_reader_check_whole(run->reader, err) < 0)
        return -1;
    run->saves = clr_saves_parse(job->saves, run->patches, err);
    if (!run->saves || clr_patches_ready(run->patches, err) < 0)
        return -1;
    return clr_saves_find_types(run->saves, run->patches, err);
}

static int prepare(struct run *run, struct clr_error *err)
{
    const struct clr_run_message *job = run->job;

    if (job->quiet)
        clr_channel_silence_kernels();
    if (clr_checker_init(&run->checker, run->device, run->reader, run->probes, job, err) < 0)
        return -1;
    if (!job->sets.count && !job->saves.count && !*job->output)
        run->saves = g_ptr_array_new();
    else if (prepare_patches(run, err) < 0)
        return -1;
    if (clr_check_needs(run->device, run->ops, start_patches(run), err) < 0)
        return -1;
    if (run->patches && clr_patches_shrink(run->patches, run->ops) &&
        clr_check_fit(run->device, run->ops, run->patches, err) < 0)
        return -1;
    if (*job->output)
        run->editor =
            clr_editor_new(run->device, run->reader, job, &run->catalog, run->patches, err);
    return *job->output && !run->editor ? -1 : 0;
}

/* What kernels print has been seen in the first pass. */
static int replay_again(struct run *run, struct clr_error *err)
{
    clr_channel_silence_kernels();
    return replay(run, err);
}

/* Settles the suspects, and then which kernels wrote the differences. */
static int investigate(struct run *run, struct clr_error *err)
{
    int status = 0;

    while (status == 0 && clr_checker_next_pass(&run->checker))
        status = replay_again(run, err);
    if (status == 0 && *run->job->history) {
        run->checker.history.replays++;
        status = clr_history_save(&run->checker.history, run->job->history, err);
    }
    run->writers = status == 0 ? clr_writers_new(run->checker.differences) : NULL;
    if (run->writers)
        status = replay_again(run, err);
    g_clear_pointer(&run->writers, clr_writers_free);
    return status;
}

static uint64_t count_unseen(const struct run *run)
{
    const struct clr_checker *checker = &run->checker;
    uint64_t seen = checker->checked + checker->undecided;

    return run->summary->outputs > seen ? run->summary->outputs - seen : 0;
}

static void note_what_does_not_count(const struct run *run)
{
    const struct clr_checker *checker = &run->checker;

    if (checker->unwritten)
        clr_channel_note("%zu bytes of the outputs differ where nothing wrote them in this replay; "
                         "they are not counted",
                         checker->unwritten);
    if (checker->padding)
        clr_channel_note("%zu bytes of the outputs differ in the padding of vectors or structs; "
                         "they are not counted",
                         checker->padding);
    if (checker->tolerated)
        clr_channel_note("%zu elements of the outputs differ within the tolerance",
                         checker->tolerated);
    if (count_unseen(run))
        clr_channel_note("%zu of %zu outputs are not checked: the program never saw their bytes",
                         count_unseen(run), run->summary->outputs);
}

/* A trace that only builds programs has been checked once they are built. */
static const char *why_nothing_is_checked(const struct run *run)
{
    const struct clr_summary *summary = run->summary;

    if (run->checker.checked > run->checker.untouched ||
        (summary->programs && !summary->launches && !summary->outputs))
        return NULL;
    if (summary->outputs)
        return "nothing is checked: no output has bytes that a command wrote and the program saw; "
               "`clreplay compare --baseline` checks the memory after each launch";
    return "nothing is checked: the trace has no reads or read maps; `clreplay compare --baseline` "
           "checks the memory after each launch";
}

/* Sets the status, and the reason if nothing or not all could be judged. */
static void conclude(const struct run *run, struct clr_report_message *report)
{
    const struct clr_run_message *job = run->job;
    enum clr_outputs_verdict verdict = clr_checker_verdict(&run->checker);
    const char *lost_failure = clr_unrepeated_failure(run->device, run->reader, run->summary);
    bool has_other_purpose = job->saves.count || job->profile || *job->timeline || *job->output;

    report->status = "inconclusive";
    if (verdict == CLR_OUTPUTS_DIFFER)
        report->status = "differs";
    else if (verdict == CLR_OUTPUTS_INCONCLUSIVE)
        report->reason = CLR_CANNOT_BE_JUDGED;
    else if (job->sets.count)
        report->status = "patched";
    else if (lost_failure)
        report->reason = lost_failure;
    else if (!why_nothing_is_checked(run))
        report->status = "match";
    else if (has_other_purpose)
        report->status = "unchecked";
    else
        report->reason = why_nothing_is_checked(run);
    if (verdict == CLR_OUTPUTS_DIFFER && (run->summary->unwatched || run->summary->unrecorded->len))
        clr_channel_note(
            "the trace lacks some of what the program did, which may be why it differs; "
            "`clreplay info` says what, and `clreplay compare` with a --baseline is "
            "not misled by it");
    if (!job->quiet)
        note_what_does_not_count(run);
}

int clr_serve_run(struct clr_server *server, const struct clr_run_message *job,
                  struct clr_error *err)
{
    struct clr_device *device = server->device;
    struct clr_reader *reader = server->reader;
    struct clr_report_message *report = server->report;
    const struct clr_summary *summary = clr_ops_summary(server->ops);
    struct run run = {.device = device,
                      .reader = reader,
                      .job = job,
                      .careful = server->careful,
                      .ops = server->ops,
                      .summary = summary,
                      .probes = clr_probe_cache_new(clr_device_prober(device))};
    int status;

    status = prepare(&run, err) < 0 ? -1 : replay(&run, err);
    report->launches = device->progress->launches;
    report->set_arg_calls = device->progress->set_arg_calls;
    if (status == 0)
        status = investigate(&run, err);
    for (guint i = 0; i < run.checker.differences->len; i++) {
        if (!job->quiet)
            clr_difference_note(run.checker.differences->pdata[i]);
        clr_difference_send(run.checker.differences->pdata[i]);
    }
    if (status == 0)
        status = clr_saves_write(run.saves, err);
    if (status == 0) {
        conclude(&run, report);
        status = clr_reader_check_whole(reader, err);
    }
    report->complete = status == 0 && !summary->cut_short;
    report->outputs_checked = run.checker.checked;
    report->outputs_differing = run.checker.differing;
    report->outputs_unchecked = status == 0 ? run.checker.undecided + count_unseen(&run) : 0;
    report->refused_call = status < 0 ? device->refused_call : NULL;
    report->has_varied = clr_history_has_varied(&run.checker.history);
    report->bytes_masked = run.checker.padding + run.checker.unwritten;
    report->tolerated = run.checker.tolerated;
    clr_channel_note_gaps(summary);
    report->unrecorded = clr_texts_of_array(summary->unrecorded);
    g_clear_pointer(&run.saves, g_ptr_array_unref);
    clr_checker_clear(&run.checker);
    clr_patches_free(run.patches);
    clr_catalog_clear(&run.catalog);
    clr_probe_cache_free(run.probes);
    return status;
}
