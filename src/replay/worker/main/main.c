/* clreplay-worker: the only program that loads a driver. A supervisor starts it. */
#include "replay/worker/channel.h"
#include "replay/worker/check/check_job.h"
#include "replay/worker/compare/compare_job.h"
#include "replay/worker/derive/cut_job.h"
#include "replay/worker/derive/observe_job.h"
#include "replay/worker/run/run_job.h"
#include "replay/worker/sweep/sweep_job.h"

#include <signal.h>
#include <unistd.h>

static void do_job(const struct clr_job_message *job, const GPtrArray *ids,
                   struct clr_progress *progress)
{
    struct clr_message message = {.kind = CLR_MESSAGE_REPORT};
    struct clr_report_message *report = &message.report;
    struct clr_summary summary = {0};
    struct clr_device device = {0};
    struct clr_error err;
    struct clr_reader *reader = clr_reader_open(job->trace, &err);
    int status = reader ? 0 : -1;

    if (status == 0 && job->device >= ids->len)
        status = clr_fail(&err, CLR_CANNOT_RUN, "the driver no longer offers the device");
    if (status == 0)
        status = clr_device_open(&device, ids->pdata[job->device], progress, &err);
    if (status == 0 && job->kind == CLR_JOB_SWEEP)
        status = clr_sweep_job(&device, reader, job, &err);
    else if (status == 0 && job->kind == CLR_JOB_CHECK)
        status = clr_check_job(&device, reader, job, &err);
    else if (status == 0 && job->kind == CLR_JOB_COMPARE)
        status = clr_compare_job(&device, reader, job, report, &err);
    else if (status == 0 && job->kind == CLR_JOB_CUT)
        status = clr_cut_job(&device, reader, job, &err);
    else if (status == 0 && job->kind == CLR_JOB_OBSERVE)
        status = clr_observe_job(&device, reader, job, &err);
    else if (status == 0)
        status = clr_run_job(&device, reader, job, &summary, report, &err);
    clr_channel_note_gaps(&summary);
    if (summary.unrecorded)
        report->unrecorded = clr_texts_of_array(summary.unrecorded);
    if (status < 0) {
        report->code = (uint64_t)err.code;
        report->message = err.message;
        report->driver_failed = device.failed;
    }
    fflush(stdout);
    clr_channel_send(&message);
}

int main(void)
{
    struct clr_progress *progress = clr_channel_open();
    struct clr_message message;
    GPtrArray *ids;

    if (!progress) {
        fputs("clreplay-worker is started by clreplay\n", stderr);
        return CLR_BAD_INPUT;
    }
    signal(SIGXFSZ, SIG_IGN);
    ids = clr_announce_devices();
    if (clr_channel_receive(&message, CLR_MESSAGE_JOB, msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE)))
        do_job(&message.job, ids, progress);
    /* Drivers' exit handlers are slow at best. */
    _exit(CLR_OK);
}
