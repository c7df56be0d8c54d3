#include "patch/patches.h"
#include "replay/engine/needs.h"
#include "replay/engine/probes.h"
#include "replay/engine/profiler.h"
#include "replay/engine/programs.h"
#include "replay/engine/refusals.h"
#include "replay/worker/channel.h"
#include "replay/worker/compare/lockstep.h"
#include "replay/worker/run/fit.h"
#include "replay/worker/run/recorded_failure.h"
#include "replay/worker/server.h"

#include <xxhash.h>

struct side {
    struct clr_device *device;
    struct clr_reader *reader;
    const struct clr_compare_message *job;
    struct clr_report_message *report;
    struct clr_probe_cache *probes;
    struct clr_catalog catalog;
    struct clr_patches *patches; /* NULL for an unpatched digest */
    struct clr_summary summary;
    struct clr_lockstep *lockstep;
    bool careful;

    /* Of the current pass. */
    struct clr_executor *executor;
    struct clr_profiler *profiler;
};

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct side *side = context;
    struct clr_output *output = op->transfer.output;

    if (side->profiler)
        return clr_profiler_execute(side->profiler, op, err);
    if (clr_execute(side->executor, op, err) < 0)
        return clr_explain_refusal(side->device, op, err);
    if (op->kind == CLR_OP_RESULT) {
        clr_allocations_translate_back(clr_executor_allocations(side->executor), output->bytes,
                                       output->size);
        side->report->digest ^= XXH3_64bits_withSeed(output->bytes, output->size, output->number);
        side->report->outputs_checked++;
    }
    return side->lockstep ? clr_lockstep_follow(side->lockstep, op, side->executor, err) : 0;
}

static struct clr_filter start_patches(const struct side *side)
{
    return side->patches ? clr_patches_start(side->patches) : (struct clr_filter){0};
}

/* Timed kernels run one at a time, so that each has the device to itself. */
static int replay(struct side *side, struct clr_error *err)
{
    int status;

    side->executor = clr_executor_new(side->device, side->reader, 0);
    clr_executor_be_careful(side->executor, side->job->part == CLR_COMPARE_DIGEST
                                                ? side->careful
                                                : !side->job->outputs_only);
    if (side->job->part == CLR_COMPARE_TIME)
        side->profiler = clr_profiler_new(side->device, side->executor, "", err);
    status = clr_resolve(side->reader, (struct clr_route){{take, side}, start_patches(side)},
                         &side->summary, err);
    if (status == 0)
        status = clr_executor_finish(side->executor, err);
    if (status == 0 && side->profiler)
        status = clr_profiler_finish(side->profiler, err);
    g_clear_pointer(&side->profiler, clr_profiler_free);
    g_clear_pointer(&side->executor, clr_executor_free);
    return status;
}

static int prepare(struct side *side, struct clr_error *err)
{
    const struct clr_compare_message *job = side->job;

    if (job->part != CLR_COMPARE_DIGEST && job->part != CLR_COMPARE_TIME) {
        side->lockstep = clr_lockstep_new(side->device, side->probes, job, err);
        if (!side->lockstep)
            return -1;
    }
    if (job->sets.count || job->part != CLR_COMPARE_DIGEST) {
        side->patches = clr_patches_new(
            (struct clr_patch_tools){&side->catalog, side->probes, clr_channel_note_text});
        if (clr_catalog_read(&side->catalog, side->reader, err) < 0 ||
            clr_patches_set(side->patches, job->sets, err) < 0 ||
            clr_patches_ready(side->patches, err) < 0)
            return -1;
    }
    if (job->part != CLR_COMPARE_DIGEST)
        return 0;
    if (clr_check_needs(side->device, side->reader, start_patches(side), &side->summary, err) < 0)
        return -1;
    if (side->patches && clr_patches_shrink(side->patches, side->reader) &&
        clr_check_fit(side->device, side->reader, side->patches, err) < 0)
        return -1;
    clr_channel_note_gaps(&side->summary);
    return clr_reader_check_whole(side->reader, err);
}

/* NULL unless the replay shows too little. Builds alone have been checked once they are built. */
static const char *why_inconclusive(const struct side *side)
{
    const struct clr_summary *summary = &side->summary;

    if (side->lockstep && !side->report->outputs_checked &&
        (summary->launches || !summary->programs))
        return "nothing is checked: no command of the trace writes or reads memory";
    return side->job->sets.count ? NULL
                                 : clr_unrepeated_failure(side->device, side->reader, summary);
}

int clr_serve_compare(struct clr_server *server, const struct clr_compare_message *request,
                      struct clr_error *err)
{
    struct side side = {server->device, server->reader, request, server->report,
                        clr_probe_cache_new(clr_device_prober(server->device))};
    int status;

    clr_channel_silence_kernels();
    side.careful = server->careful;
    clr_device_keep_builds(server->device);
    status = prepare(&side, err);
    if (status == 0)
        status = replay(&side, err);
    if (status == 0 && side.lockstep)
        status = clr_lockstep_finish(side.lockstep, server->report, err);
    if (status == 0)
        server->report->reason = why_inconclusive(&side);
    server->report->launches = side.summary.launches;
    server->report->refused_call = status < 0 ? server->device->refused_call : NULL;
    clr_lockstep_free(side.lockstep);
    clr_patches_free(side.patches);
    clr_catalog_clear(&side.catalog);
    clr_summary_clear(&side.summary);
    clr_probe_cache_free(side.probes);
    return status;
}
