/* Serves VIEW, which protocol/triage_messages.h describes. */
#include "replay/engine/playback.h"
#include "replay/worker/channel.h"
#include "replay/worker/run/fit.h"
#include "replay/worker/server.h"

#include <xxhash.h>

enum { NUMBERS_IN_A_MESSAGE = 3 * 4096 };

struct viewer {
    const struct clr_view_message *request;
    struct clr_playback playback;
    bool is_careful;
    GArray *times; /* These are not sent yet. */
    bool has_sent_times;
    GHashTable *sent; /* It has the digests of the snapshots so far. */
    uint64_t room;    /* Further snapshots may take so many bytes. */
};

static void send_times(struct viewer *viewer)
{
    struct clr_command_times_message message = {
        .are_first = !viewer->has_sent_times,
        .times = {viewer->times->len, (const void *)viewer->times->data}};

    clr_channel_send(
        &(struct clr_message){.kind = CLR_MESSAGE_COMMAND_TIMES, .command_times = message});
    g_array_set_size(viewer->times, 0);
    viewer->has_sent_times = true;
}

static void take_time(void *context, uint64_t record, uint64_t start, uint64_t end)
{
    struct viewer *viewer = context;

    g_array_append_vals(viewer->times, (uint64_t[]){record, start, end}, 3);
    if (viewer->is_careful || viewer->times->len >= NUMBERS_IN_A_MESSAGE)
        send_times(viewer);
}

static int send_snapshot(struct viewer *viewer, const struct clr_launch *launch, size_t argument,
                         struct clr_error *err)
{
    struct clr_memory *memory = launch->args[argument].memory;
    size_t size = clr_whole_size(memory);
    g_autofree void *bytes = clr_executor_fetch_as_recorded(viewer->playback.executor, memory, err);
    struct clr_argument_contents_message message = {.launch = launch->number, .argument = argument};

    if (!bytes)
        return -1;
    message.digest = XXH3_64bits(bytes, size);
    if (g_hash_table_add(viewer->sent, g_memdup2(&message.digest, sizeof message.digest)))
        message.data = (struct clr_payload){.size = MIN(size, viewer->room), .bytes = bytes};
    viewer->room -= message.data.size;
    clr_channel_send(
        &(struct clr_message){.kind = CLR_MESSAGE_ARGUMENT_CONTENTS, .argument_contents = message});
    return 0;
}

static bool is_chosen(const struct viewer *viewer, const struct clr_launch *launch)
{
    for (size_t i = 0; launch && i < viewer->request->launches.count; i++)
        if (viewer->request->launches.items[i] == launch->number)
            return true;
    return false;
}

static int after_op(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct viewer *viewer = context;

    /* A careful replay follows a fault, and the times up to that must be out before it. */
    if (viewer->is_careful && clr_profiler_wait(viewer->playback.profiler, err) < 0)
        return -1;
    if (!is_chosen(viewer, clr_launch_of(op)))
        return 0;
    for (size_t i = 0; i < clr_op_argument_count(op); i++) {
        const struct clr_value *value = &op->launch.args[i];

        if (value->kind == CLR_VALUE_MEMORY && !value->memory->pipe.id &&
            send_snapshot(viewer, &op->launch, i, err) < 0)
            return -1;
    }
    return 0;
}

int clr_serve_view(struct clr_server *server, const struct clr_view_message *request,
                   struct clr_error *err)
{
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GHashTable) sent = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    struct viewer viewer = {.request = request,
                            .playback = {.ops = server->ops, .after = after_op, .context = &viewer},
                            .is_careful = server->careful,
                            .times = times,
                            .sent = sent,
                            .room = request->room};
    struct clr_playback *playback = &viewer.playback;
    int status;

    clr_channel_silence_kernels();
    if (clr_check_replayable(server->device, server->ops, NULL, err) < 0)
        return -1;
    playback->executor = clr_executor_new(server->device, server->reader, 0);
    playback->profiler = clr_profiler_new(server->device, playback->executor, "", err);
    clr_profiler_listen(playback->profiler, take_time, &viewer);
    clr_executor_be_careful(playback->executor, server->careful);
    status = clr_play(playback, err);
    if (status == 0)
        status = clr_profiler_wait(playback->profiler, err);
    send_times(&viewer);
    clr_profiler_free(playback->profiler);
    clr_executor_free(playback->executor);
    return status;
}
