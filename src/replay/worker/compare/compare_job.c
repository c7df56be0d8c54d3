/* One driver's part in a comparison. */
#include "patch/patches.h"
#include "replay/engine/needs.h"
#include "replay/engine/playback.h"
#include "replay/engine/probes.h"
#include "replay/engine/programs.h"
#include "replay/worker/channel.h"
#include "replay/worker/compare/lockstep.h"
#include "replay/worker/run/fit.h"
#include "replay/worker/run/recorded_failure.h"
#include "replay/worker/server.h"

#include <xxhash.h>

struct side {
    struct clr_server *server;
    const struct clr_compare_message *request;
    struct clr_executor *executor;
    struct clr_probe_cache *probes;
    struct clr_catalog catalog;
    struct clr_patches *patches;   /* It is NULL for an unpatched digest. */
    struct clr_lockstep *lockstep; /* Only a leader and a follower have it. */
};

static int after_op(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct side *side = context;
    struct clr_report_message *report = side->server->report;
    const struct clr_output *output = clr_result_of(op);

    if (output) {
        g_autoptr(GBytes) bytes = clr_executor_result(side->executor, output);

        report->digest ^=
            XXH3_64bits_withSeed(g_bytes_get_data(bytes, NULL), output->size, output->number);
        report->outputs_checked++;
    }
    return side->lockstep ? clr_lockstep_follow(side->lockstep, op, err) : 0;
}

static struct clr_filter start_patches(const struct side *side)
{
    return side->patches ? clr_patches_start(side->patches) : (struct clr_filter){0};
}

/* Timed kernels run one at a time, so that each has the device to itself. */
static int replay(struct side *side, struct clr_error *err)
{
    const struct clr_compare_message *request = side->request;
    struct clr_playback playback = {.executor = side->executor,
                                    .ops = side->server->ops,
                                    .patches = start_patches(side),
                                    .context = side};
    int status;

    clr_executor_be_careful(side->executor, request->part == CLR_COMPARE_DIGEST
                                                ? side->server->careful
                                                : !request->outputs_only);
    if (request->part == CLR_COMPARE_TIME)
        playback.profiler = clr_profiler_new(side->server->device, side->executor, "", err);
    else
        playback.after = after_op;
    status = clr_play(&playback, err);
    if (status == 0 && playback.profiler)
        status = clr_profiler_finish(playback.profiler, clr_channel_send_time, err);
    clr_profiler_free(playback.profiler);
    return status;
}

static int prepare(struct side *side, struct clr_error *err)
{
    const struct clr_compare_message *request = side->request;
    const struct clr_server *server = side->server;

    if (request->part != CLR_COMPARE_DIGEST && request->part != CLR_COMPARE_TIME) {
        side->lockstep = clr_lockstep_new(side->executor, side->probes, request, err);
        if (!side->lockstep)
            return -1;
    }
    if (request->sets.count || request->part != CLR_COMPARE_DIGEST) {
        side->patches = clr_patches_new((struct clr_patch_tools){
            .catalog = &side->catalog, .probes = side->probes, .note = clr_channel_note_text});
        if (clr_catalog_of(&side->catalog, server->ops, err) < 0 ||
            clr_patches_set(side->patches, request->sets, err) < 0 ||
            clr_patches_ready(side->patches, err) < 0)
            return -1;
    }
    if (request->part != CLR_COMPARE_DIGEST)
        return 0;
    if (clr_check_needs(server->device, server->ops, start_patches(side), err) < 0)
        return -1;
    if (side->patches && clr_patches_shrink(side->patches, server->ops) &&
        clr_check_fit(server->device, server->ops, side->patches, err) < 0)
        return -1;
    clr_channel_note_gaps(clr_ops_summary(server->ops));
    return clr_reader_check_whole(server->reader, err);
}

/* NULL unless the replay shows too little. Builds alone have been checked once they are built. */
static const char *why_inconclusive(const struct side *side)
{
    const struct clr_server *server = side->server;
    const struct clr_summary *summary = clr_ops_summary(server->ops);

    if (side->lockstep && !server->report->outputs_checked &&
        (summary->launches || !summary->programs))
        return "nothing is checked: no command of the trace writes or reads memory";
    if (side->request->sets.count)
        return NULL;
    return clr_unrepeated_failure(server->device, server->reader, summary);
}

int clr_serve_compare(struct clr_server *server, const struct clr_compare_message *request,
                      struct clr_error *err)
{
    struct side side = {.server = server,
                        .request = request,
                        .executor = clr_executor_new(server->device, server->reader, 0),
                        .probes = clr_probe_cache_new(clr_device_prober(server->device))};
    int status;

    clr_channel_silence_kernels();
    clr_device_keep_builds(server->device);
    status = prepare(&side, err) < 0 ? -1 : replay(&side, err);
    if (status == 0 && side.lockstep)
        status = clr_lockstep_finish(side.lockstep, server->report, err);
    if (status == 0)
        server->report->reason = why_inconclusive(&side);
    server->report->launches = clr_ops_summary(server->ops)->launches;
    server->report->refused_call = status < 0 ? server->device->refused_call : NULL;
    clr_lockstep_free(side.lockstep);
    clr_executor_free(side.executor);
    clr_patches_free(side.patches);
    clr_catalog_clear(&side.catalog);
    clr_probe_cache_free(side.probes);
    return status;
}
