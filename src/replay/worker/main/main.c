/* clreplay-worker: the only program that loads a driver. A session starts it. */
#include "replay/engine/debugger.h"
#include "replay/worker/channel.h"
#include "replay/worker/confine.h"
#include "replay/worker/main/faults.h"
#include "replay/worker/main/stack_notes.h"
#include "replay/worker/server.h"
#include "replay/worker/simulator_log.h"

#include <signal.h>
#include <unistd.h>

static int dispatch(struct clr_server *server, const struct clr_message *request,
                    struct clr_error *err)
{
#define CALL_HANDLER(KIND, name) \
    case CLR_MESSAGE_##KIND: \
        return clr_serve_##name(server, &request->name, err);

    switch (request->kind) {
        CLR_REQUESTS(CALL_HANDLER)
    default:
        return clr_fail(err, CLR_CANNOT_RUN, "the worker is of another release; install again");
    }
}

static void begin_request(struct clr_server *server)
{
    struct clr_progress *progress = server->progress;

    progress->in_op = progress->build_failed = progress->is_dirty = progress->replays_calls = false;
    progress->may_hide_pointers = false;
    progress->launches = progress->set_arg_calls = 0;
    progress->kernel_copied = NULL;
    *progress->unrecorded = '\0';
    if (server->device)
        server->device->checks_builds = false;
    server->shared_end = 0;
    g_array_set_size(server->shared_sizes, 0);
    g_array_set_size(server->shared_shapes, 0);
    clr_progress_tick(progress, true);
}

/* Returns whether the worker can take another request. */
static bool serve(struct clr_server *server, const struct clr_message *request)
{
    struct clr_message message = {.kind = CLR_MESSAGE_REPORT};
    struct clr_error err;
    int status;

    begin_request(server);
    server->careful = request->careful;
    server->portable = request->portable;
    server->pointers = request->pointers;
    if (server->device)
        server->device->moves_allocations = request->pointers == CLR_POINTERS_MOVED;
    server->report = &message.report;
    status = dispatch(server, request, &err);
    clr_simulator_log_end_request();
    if (status < 0) {
        message.report.code = (uint64_t)err.code;
        message.report.message = err.message;
        message.report.cause = err.cause;
        message.report.driver_failed = server->device && server->device->failed;
        message.report.command_error = server->device ? server->device->command_error : 0;
        message.report.refusal = server->device ? clr_status_text(server->device->refusal) : NULL;
    }
    message.report.has_replayed_calls = server->player != NULL;
    clr_channel_restore_output();
    clr_channel_send(&message);
    server->report = NULL;
    return !server->player && (status == 0 || !(request->sets_up || message.report.driver_failed));
}

static void send_device(const struct clr_device_message *device)
{
    clr_channel_send(&(struct clr_message){.kind = CLR_MESSAGE_DEVICE, .device = *device});
}

int main(int argc, char **argv)
{
    struct clr_server server = {.shared = {.descriptor = CLR_SHARED_FD},
                                .shared_sizes = g_array_new(false, false, sizeof(uint64_t)),
                                .shared_shapes = g_array_new(false, false, sizeof(uint64_t))};
    struct clr_worker_page *page;
    struct clr_message request;
    struct clr_error err;
    cl_uint platforms;

    if (clr_confine_self(argc, argv, &err) < 0) {
        fprintf(stderr, "clreplay: %s\n", err.message);
        return err.code;
    }
    page = clr_channel_open();
    if (!page)
        return CLR_CANNOT_RUN;
    server.progress = &page->progress;
    page->stacks.has_started = true;
    clreplay_signal = &page->stacks.debugger_signal;
    clr_catch_faults(&page->stacks);
    signal(SIGXFSZ, SIG_IGN);
    server.device_ids = clr_list_devices(send_device, &platforms);
    clr_prepare_unwinding();
    clr_channel_send(&(struct clr_message){.kind = CLR_MESSAGE_READY, .ready = {platforms}});
    do {
        if (server.zone == server.state_zone)
            server.zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    } while (clr_channel_next(&request, server.zone, server.device && !server.device->is_cpu) &&
             serve(&server, &request));
    /* Drivers' exit handlers are slow at best. */
    _exit(CLR_OK);
}
