#include "replay/run_job.h"

#include "graph/feedback.h"
#include "patch/patches.h"
#include "replay/channel.h"
#include "replay/checker.h"
#include "replay/needs.h"
#include "replay/probes.h"
#include "replay/saves.h"
#include "replay/writers.h"

#include <fcntl.h>
#include <unistd.h>

struct run {
    struct clr_device *device;
    struct clr_reader *reader;
    const struct clr_job_message *job;
    struct clr_summary *summary;
    struct clr_type_oracle oracle;
    struct clr_catalog catalog;
    GPtrArray *saves;
    struct clr_checker checker;

    /* Of the current pass. */
    struct clr_writers *writers; /* if it only looks for them */
    struct clr_patches *patches; /* NULL if there are none */
    struct clr_feedback feedback;
    struct clr_executor *executor;
};

static int check_result(struct run *run, const struct clr_transfer *result, struct clr_error *err)
{
    int changed = clr_check_result(&run->checker, result, run->executor, err);

    /* A host that gets the recorded bytes does just what it did. */
    if (changed > 0)
        clr_feedback_observe(&run->feedback, result->output);
    return changed < 0 ? -1 : 0;
}

/* With no --save, every output is of interest. */
static int consider_output(struct run *run, struct clr_output *output, struct clr_error *err)
{
    bool wanted = clr_saves_offer(run->saves, output) || !run->saves->len;

    return wanted && !run->job->open_loop ? clr_feedback_check(&run->feedback, output, err) : 0;
}

static int take_patched(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct run *run = context;

    if (run->patches)
        clr_feedback_follow(&run->feedback, op);
    if (op->kind == CLR_OP_READ && consider_output(run, op->transfer.output, err) < 0)
        return -1;
    if (clr_execute(run->executor, op, err) < 0)
        return -1;
    if (run->writers)
        return clr_writers_follow(run->writers, op, run->executor, err);
    return op->kind == CLR_OP_RESULT ? check_result(run, &op->transfer, err) : 0;
}

static int take_recorded(void *context, const struct clr_op *op, struct clr_error *err)
{
    const struct run *run = context;

    return clr_patches_apply(run->patches, op, (struct clr_sink){take_patched, context}, err);
}

static int replay(struct run *run, unsigned char filler, struct clr_error *err)
{
    int status = 0;

    run->feedback = (struct clr_feedback){0};
    run->executor = clr_executor_new(run->device, run->reader, filler);
    clr_executor_be_careful(run->executor, run->job->careful);
    if (run->job->sets.count) {
        run->patches = clr_patches_new(&run->catalog, &run->oracle);
        status = clr_patches_set_all(run->patches, run->job->sets, err);
    }
    if (status == 0)
        status = clr_resolve(run->reader,
                             (struct clr_sink){run->patches ? take_recorded : take_patched, run},
                             run->summary, err);
    if (status == 0)
        status = clr_executor_finish(run->executor, err);
    if (status == 0 && run->patches && clr_patches_warning(run->patches))
        clr_channel_note("%s", clr_patches_warning(run->patches));
    g_clear_pointer(&run->executor, clr_executor_free);
    g_clear_pointer(&run->patches, clr_patches_free);
    return status;
}

static int prepare(struct run *run, struct clr_error *err)
{
    const struct clr_job_message *job = run->job;

    /* In a file that was cut off, names such as `last` would mean something else. */
    if ((job->sets.count || job->saves.count) &&
        (clr_catalog_read(&run->catalog, run->reader, err) < 0 ||
         clr_reader_check_whole(run->reader, err) < 0))
        return -1;
    run->saves = clr_saves_parse(job->saves, job->trace, &run->catalog, &run->oracle, err);
    if (!run->saves || clr_tolerance_parse(&run->checker.tolerance, job, err) < 0)
        return -1;
    return clr_check_needs(run->device, run->reader, job->sets.count, run->summary, err);
}

/* What kernels print has been seen in the first pass. */
static int replay_again(struct run *run, unsigned char filler, struct clr_error *err)
{
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);

    fflush(stdout);
    dup2(nowhere, STDOUT_FILENO);
    close(nowhere);
    return replay(run, filler, err);
}

/* Settles the suspects, and then which kernels wrote the differences. */
static int investigate(struct run *run, struct clr_error *err)
{
    int status = 0;

    run->checker.second_pass = true;
    if (g_hash_table_size(run->checker.suspects))
        status = replay_again(run, CLR_POISON, err);
    run->writers = status == 0 ? clr_writers_new(run->checker.differences) : NULL;
    if (run->writers)
        status = replay_again(run, 0, err);
    g_clear_pointer(&run->writers, clr_writers_free);
    return status;
}

static void conclude(const struct run *run, struct clr_report_message *report)
{
    const struct clr_checker *checker = &run->checker;

    if (checker->unexplained)
        report->status = "differs";
    else
        report->status = run->job->sets.count ? "patched" : "match";
    if (checker->masked)
        clr_channel_note("%zu bytes of the outputs differ where nothing wrote them in this replay; "
                         "they are not counted",
                         checker->masked);
    if (checker->tolerated)
        clr_channel_note("%zu elements of the outputs differ within the tolerance",
                         checker->tolerated);
    if (checker->undecided)
        clr_channel_note(
            "%zu outputs are not checked: their digests cover bytes that nothing wrote; "
            "record without --outputs hash",
            checker->undecided);
    if (!run->summary->outputs)
        clr_channel_note("nothing is checked: the trace has no reads or read maps");
    if (checker->checked + checker->undecided < run->summary->outputs)
        clr_channel_note("%zu of %zu outputs are not checked: the program never saw their bytes",
                         run->summary->outputs - checker->checked - checker->undecided,
                         run->summary->outputs);
}

int clr_run_job(struct clr_device *device, struct clr_reader *reader,
                const struct clr_job_message *job, struct clr_summary *summary,
                struct clr_report_message *report, struct clr_error *err)
{
    struct run run = {device, reader, job, summary, clr_device_oracle(device), .saves = NULL};
    int status;

    clr_checker_init(&run.checker, reader, &run.oracle);
    status = prepare(&run, err) < 0 ? -1 : replay(&run, 0, err);

    report->launches = device->progress->launches;
    report->set_arg_calls = device->progress->set_arg_calls;
    if (status == 0)
        status = investigate(&run, err);
    for (guint i = 0; i < run.checker.differences->len; i++)
        clr_difference_send(run.checker.differences->pdata[i]);
    if (status == 0)
        status = clr_saves_write(run.saves, err);
    if (status == 0) {
        conclude(&run, report);
        status = clr_reader_check_whole(reader, err);
    }
    report->complete = status == 0 && !summary->cut_short;
    report->outputs_checked = run.checker.checked;
    report->outputs_differing = run.checker.differing;
    report->bytes_masked = run.checker.masked;
    report->tolerated = run.checker.tolerated;
    g_clear_pointer(&run.saves, g_ptr_array_unref);
    clr_checker_clear(&run.checker);
    clr_catalog_clear(&run.catalog);
    return status;
}
