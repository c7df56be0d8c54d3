/* One driver's part in a comparison. */
#include "replay/engine/playback.h"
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

/* Timed kernels run one at a time, so that each has the device to itself. */
static int replay(struct side *side, struct clr_error *err)
{
    const struct clr_compare_message *request = side->request;
    struct clr_playback playback = {
        .executor = side->executor, .ops = side->server->ops, .context = side};
    int status;

    if (side->patches)
        playback.patches = clr_patches_start(side->patches);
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
    struct clr_server *server = side->server;

    if (request->part != CLR_COMPARE_DIGEST && request->part != CLR_COMPARE_TIME) {
        side->lockstep = clr_lockstep_new(side->executor, server->probes, request, err);
        if (!side->lockstep)
            return -1;
    }
    if (request->sets.count || request->part != CLR_COMPARE_DIGEST) {
        side->patches = clr_server_patches(server, request->sets, err);
        if (!side->patches || clr_patches_ready(side->patches, err) < 0)
            return -1;
    }
    if (request->part != CLR_COMPARE_DIGEST)
        return 0;
    if (clr_check_replayable(server->device, server->ops, side->patches, err) < 0)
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
                        .executor = clr_executor_new(server->device, server->reader, 0)};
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
    return status;
}
