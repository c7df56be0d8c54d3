/* One driver's part in a comparison. */
#include "patch/effects.h"
#include "replay/engine/playback.h"
#include "replay/engine/programs.h"
#include "replay/worker/calls.h"
#include "replay/worker/channel.h"
#include "replay/worker/compare/bisection.h"
#include "replay/worker/compare/examine_job.h"
#include "replay/worker/printed.h"
#include "replay/worker/run/fit.h"
#include "replay/worker/run/recorded_failure.h"
#include "replay/worker/server.h"

#include <xxhash.h>

struct side {
    struct clr_server *server;
    const struct clr_compare_message *request;
    struct clr_calls_job calls;
    struct clr_executor *executor;   /* It is NULL if the calls are replayed. */
    struct clr_patches *patches;     /* It is NULL for an unpatched digest. */
    struct clr_lockstep *lockstep;   /* Only a leader and a follower have it. */
    struct clr_bisection *bisection; /* It is NULL if each command is compared. */
};

static void add_to_digest(struct clr_report_message *report, const struct clr_output *output,
                          const void *bytes)
{
    report->digest ^= XXH3_64bits_withSeed(bytes, output->size, output->number);
    report->outputs_checked++;
}

static int after_op(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct side *side = context;
    const struct clr_output *output = clr_result_of(op);

    if (output) {
        g_autoptr(GBytes) bytes = clr_executor_result(side->executor, output);

        add_to_digest(side->server->report, output, g_bytes_get_data(bytes, NULL));
    }
    if (!side->lockstep)
        return 0;
    clr_digester_follow(&side->lockstep->digester, op);
    return clr_lockstep_follow(side->lockstep, op, err);
}

static enum clr_op_choice hand_to_bisection(void *context, const struct clr_op *op,
                                            struct clr_error *err)
{
    const struct side *side = context;

    return clr_bisection_take(side->bisection, op, err) < 0 ? CLR_ABORT_PLAY : CLR_SKIP_OP;
}

static int take_output(void *context, const struct clr_action *check, const void *bytes,
                       struct clr_error *err)
{
    struct side *side = context;

    if (!bytes)
        return 0;
    add_to_digest(side->server->report, check->output, bytes);
    if (!side->lockstep)
        return 0;
    return clr_lockstep_take_output(side->lockstep, check->output, bytes,
                                    check->is_digest ? NULL : &check->data, err);
}

static int prepare_patches(struct side *side, struct clr_error *err)
{
    side->patches = clr_server_patches(side->server, side->request->sets, err);
    if (!side->patches)
        return -1;
    if (side->request->skips_idle_patches)
        clr_patches_skip_idle(side->patches);
    return clr_patches_ready(side->patches, err);
}

static int replay_calls(struct side *side, struct clr_error *err)
{
    struct clr_server *server = side->server;

    side->calls = (struct clr_calls_job){.server = server,
                                         .checks_builds = side->request->checks_builds,
                                         .take_output = take_output,
                                         .context = side};
    /* The host asks for calls only if the patches suit them. They must still match something. */
    clr_patches_suit_calls(side->request->sets, &side->calls.options);
    if (side->request->sets.count && prepare_patches(side, err) < 0)
        return -1;
    if (side->request->part != CLR_COMPARE_DIGEST) {
        /* A request in lockstep is careful only so that it is never repeated. */
        server->careful = false;
        side->lockstep = clr_lockstep_new(server, NULL, side->request, err);
        if (!side->lockstep)
            return -1;
    }
    return clr_replay_calls(&side->calls, err) < 0 ? -1
                                                   : clr_reader_check_whole(server->reader, err);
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
    else if (side->bisection)
        playback.before = hand_to_bisection;
    else
        playback.after = after_op;
    status = clr_play(&playback, err);
    if (status == 0 && side->bisection)
        status = clr_bisection_flush(side->bisection, err);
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
        side->lockstep = clr_lockstep_new(server, side->executor, request, err);
        if (!side->lockstep)
            return -1;
        if (request->bisects)
            side->bisection = clr_bisection_new(side->lockstep);
    }
    if ((request->sets.count || request->part != CLR_COMPARE_DIGEST) &&
        prepare_patches(side, err) < 0)
        return -1;
    if (request->part != CLR_COMPARE_DIGEST)
        return 0;
    if (clr_check_replayable(server->device, server->ops, side->patches, err) < 0)
        return -1;
    clr_channel_note_gaps(clr_ops_summary(server->ops));
    return clr_reader_check_whole(server->reader, err);
}

static int replay_ops(struct side *side, struct clr_error *err)
{
    side->executor = clr_executor_new(side->server->device, side->server->reader, 0);
    clr_device_keep_builds(side->server->device);
    return prepare(side, err) < 0 ? -1 : replay(side, err);
}

static int replay_either(struct side *side, bool has_calls, struct clr_error *err)
{
    return has_calls ? replay_calls(side, err) : replay_ops(side, err);
}

/* The host compares what the two drivers print. */
static int replay_and_share_text(struct side *side, bool has_calls, struct clr_error *err)
{
    struct clr_catcher *catcher = clr_catcher_start(err);
    int status = catcher ? replay_either(side, has_calls, err) : -1;
    g_autoptr(GBytes) text = clr_catcher_stop(catcher);

    if (status < 0 || !g_bytes_get_size(text))
        return status;
    return clr_server_share(side->server, g_bytes_get_data(text, NULL), g_bytes_get_size(text),
                            err);
}

/* NULL unless the replay shows too little. Builds alone have been checked once they are built. */
static const char *why_inconclusive(const struct side *side)
{
    const struct clr_server *server = side->server;
    const struct clr_summary *summary = clr_ops_summary(server->ops);

    if (side->lockstep && !server->report->outputs_checked &&
        (summary->launches || !(summary->programs || side->request->has_checked_calls)))
        return "nothing is checked: no command of the trace writes or reads memory";
    if (side->request->sets.count)
        return NULL;
    return clr_unrepeated_failure(server->device, server->reader, summary);
}

int clr_serve_compare(struct clr_server *server, const struct clr_compare_message *request,
                      struct clr_error *err)
{
    struct side side = {.server = server, .request = request};
    bool has_calls = false;
    int status;

    server->device->checks_builds = request->checks_builds;
    clr_channel_silence_kernels();
    if (request->part == CLR_COMPARE_EXAMINE || request->part == CLR_COMPARE_EXAMINE_OUTPUTS)
        return clr_serve_examination(server, request, err);
    if ((request->part == CLR_COMPARE_DIGEST || request->outputs_only) &&
        clr_choose_calls(server, &has_calls, err) < 0)
        return -1;
    if (request->part == CLR_COMPARE_DIGEST)
        status = replay_and_share_text(&side, has_calls, err);
    else
        status = replay_either(&side, has_calls, err);
    if (status == 0 && side.lockstep)
        status = clr_lockstep_finish(side.lockstep, server->report, err);
    if (status == 0)
        server->report->reason = why_inconclusive(&side);
    server->report->launches = clr_ops_summary(server->ops)->launches;
    server->report->refused_call = status < 0 ? server->device->refused_call : NULL;
    clr_bisection_free(side.bisection);
    clr_lockstep_free(side.lockstep);
    g_clear_pointer(&side.executor, clr_executor_free);
    clr_patches_free(side.patches);
    return status;
}
