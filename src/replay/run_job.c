#include "replay/run_job.h"

#include "graph/feedback.h"
#include "patch/patches.h"
#include "replay/channel.h"
#include "replay/checker.h"
#include "replay/executor.h"
#include "replay/probes.h"
#include "replay/saves.h"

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
    bool second_pass;
    struct clr_patches *patches; /* NULL if there are none */
    struct clr_feedback feedback;
    struct clr_executor *executor;
};

static int check_result(struct run *run, const struct clr_transfer *result, struct clr_error *err)
{
    const struct clr_output *output = result->output;
    g_autofree unsigned char *recorded = NULL;

    if (!result->data.size || (run->second_pass && !clr_is_suspect(&run->checker, output)))
        return 0;
    recorded = clr_reader_load(run->reader, &result->data, err);
    if (!recorded)
        return -1;
    if (run->second_pass)
        clr_check_suspect(&run->checker, output, recorded);
    /* A host that gets the recorded bytes does just what it did. */
    else if (clr_check_output(&run->checker, output, recorded,
                              clr_executor_has_filled(run->executor)))
        clr_feedback_observe(&run->feedback, output);
    return 0;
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
    return run->saves ? 0 : -1;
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
    if (!run->summary->outputs)
        clr_channel_note("nothing is checked: the trace has no reads or read maps");
    if (checker->checked < run->summary->outputs)
        clr_channel_note("%zu of %zu outputs are not checked: the program never saw their bytes",
                         run->summary->outputs - checker->checked, run->summary->outputs);
}

int clr_run_job(struct clr_device *device, struct clr_reader *reader,
                const struct clr_job_message *job, struct clr_summary *summary,
                struct clr_report_message *report, struct clr_error *err)
{
    struct run run = {device, reader, job, summary, clr_device_oracle(device), .saves = NULL};
    int status = prepare(&run, err) < 0 ? -1 : replay(&run, 0, err);

    report->launches = device->progress->launches;
    report->set_arg_calls = device->progress->set_arg_calls;
    if (status == 0 && run.checker.suspects) {
        run.second_pass = true;
        status = replay(&run, CLR_POISON, err);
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
    report->bytes_masked = run.checker.masked;
    g_clear_pointer(&run.saves, g_ptr_array_unref);
    clr_checker_clear(&run.checker);
    clr_catalog_clear(&run.catalog);
    return status;
}
