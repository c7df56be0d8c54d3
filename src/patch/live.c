#include "patch/live.h"

#include "graph/resolve/resolver.h"
#include "patch/uploads.h"
#include "trace/unpack.h"

#include <CL/cl.h>

struct server {
    int socket;
    struct clr_patches *patches;
    GPtrArray *buffers; /* The program knows the patches' own buffers by their places here. */
    GPtrArray *loads;   /* These ops fill buffers for the launch that follows. */
    const struct clr_record *question;
    struct clr_summary *summary;
    bool may_skip;    /* No later launch of the question's kernel needs to be asked about. */
    bool lacks_input; /* An upload has gone on unpatched, so all later questions fail. */
};

void clr_live_reply(int socket, enum clr_live_kind kind, size_t index, uint64_t number,
                    const void *bytes, size_t size)
{
    clr_live_send(socket,
                  (struct clr_live_head){
                      .kind = kind, .index = (int32_t)index, .number = number, .size = size},
                  bytes);
}

void clr_live_reply_text(int socket, enum clr_live_kind kind, const char *text)
{
    clr_live_reply(socket, kind, 0, 0, text, strlen(text));
}

static enum clr_probe_outcome probe(void *context, struct clr_program *program, void *answer,
                                    size_t size, struct clr_error *err)
{
    int socket = *(const int *)context;
    struct clr_live_head head;
    g_autofree char *bytes = NULL;

    clr_live_reply_text(socket, CLR_LIVE_SOURCE, g_bytes_get_data(program->code, NULL));
    clr_live_reply_text(socket, CLR_LIVE_OPTIONS, program->options);
    clr_live_reply(socket, CLR_LIVE_PROBE, 0, 0, answer, size);
    bytes = clr_live_receive(socket, &head);
    if (bytes && head.index == CL_BUILD_PROGRAM_FAILURE) {
        clr_error_set(err, CLR_BAD_INPUT, "program %zu does not build:\n%s", program->number,
                      g_strstrip(bytes));
        return CLR_PROBE_DOES_NOT_BUILD;
    }
    if (!bytes || head.index != CL_SUCCESS || head.size != size) {
        clr_error_set(err, CLR_CANNOT_RUN,
                      "the program's device does not run a probe kernel (status %d)",
                      bytes ? head.index : 0);
        return CLR_PROBE_FAILED;
    }
    memcpy(answer, bytes, size);
    return CLR_PROBE_RAN;
}

struct clr_prober clr_live_prober(const int *socket)
{
    return (struct clr_prober){probe, (void *)socket};
}

static void reply_with_buffer(struct server *server, size_t index, struct clr_memory *buffer)
{
    guint number = server->buffers->len;
    bool is_new = !buffer->object.id && !g_ptr_array_find(server->buffers, buffer, &number);

    if (is_new)
        g_ptr_array_add(server->buffers, clr_ref(buffer));
    for (guint i = 0; i < server->loads->len; i++) {
        const struct clr_op *load = server->loads->pdata[i];
        const struct clr_payload *data = &load->transfer.data;

        if (load->transfer.to.memory != buffer)
            continue;
        clr_live_reply(server->socket, is_new ? CLR_LIVE_NEW_BUFFER : CLR_LIVE_LOAD, index,
                       buffer->size, data->bytes, load->kind == CLR_OP_WRITE ? data->size : 0);
        is_new = false;
    }
    if (!buffer->object.id)
        clr_live_reply(server->socket, CLR_LIVE_BUFFER, index, number, NULL, 0);
}

static int reply_to_launch(struct server *server, const struct clr_launch *launch,
                           struct clr_error *err)
{
    bool changed = launch->range_patched;

    for (size_t i = 0; i < launch->kernel->count; i++)
        changed |= launch->args[i].patched;
    if (changed && server->question->status != CL_SUCCESS)
        return clr_fail(
            err, CLR_BAD_INPUT,
            "kernel %s goes into a command buffer, where it cannot be patched live; record "
            "without --set, and use `clreplay edit`",
            launch->kernel->name);
    if (launch->range_patched)
        clr_live_reply(server->socket, CLR_LIVE_RANGE, 0, 0, &launch->range, sizeof launch->range);
    for (size_t i = 0; i < launch->kernel->count; i++) {
        const struct clr_value *value = &launch->args[i];

        if (value->patched && value->kind == CLR_VALUE_BYTES)
            clr_live_reply(server->socket, CLR_LIVE_BYTES, i, 0, clr_value_bytes(value),
                           value->size);
        else if (value->patched && value->kind == CLR_VALUE_MEMORY)
            reply_with_buffer(server, i, value->memory);
        else if (value->patched)
            clr_live_reply(server->socket, CLR_LIVE_NO_POINTER, i,
                           value->kind == CLR_VALUE_LOCAL ? value->size : sizeof(cl_mem), NULL, 0);
    }
    server->may_skip = !clr_patches_reach(server->patches, launch->kernel);
    return 0;
}

static bool asks_for_upload(const struct server *server)
{
    const struct clr_record *question = server->question;

    return question && (question->kind == CLR_WRITE || question->kind == CLR_UNMAP ||
                        question->kind == CLR_CONTENTS);
}

static int reply_to_upload(struct server *server, const struct clr_transfer *upload,
                           struct clr_error *err)
{
    const char *obstacle = NULL;

    if (!asks_for_upload(server))
        obstacle = "the program changes that memory without a command";
    else if (server->question->status != CL_SUCCESS)
        obstacle = "the program ends that map before it has got the memory";
    else
        server->may_skip = !clr_patches_reach_input(server->patches, upload->input + 1ULL);
    if (!upload->patched)
        return 0;
    if (obstacle)
        return clr_fail(err, CLR_BAD_INPUT,
                        "write%u cannot be patched live: %s; record without --set, and use "
                        "`clreplay run`, `edit` or `sweep` on the trace",
                        upload->input, obstacle);
    clr_live_reply(server->socket, CLR_LIVE_UPLOAD, 0, 0, upload->data.bytes, upload->data.size);
    return 0;
}

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct server *server = context;

    if (op->kind == CLR_OP_LAUNCH)
        return reply_to_launch(server, &op->launch, err);
    if (op->kind == CLR_OP_WRITE && op->transfer.way)
        return reply_to_upload(server, &op->transfer, err);
    if (clr_op_has_transfer(op) && op->transfer.patched)
        g_ptr_array_add(server->loads, clr_op_copy(op));
    if (op->kind == CLR_OP_BUILD && op->program->patches && op->program->form == CLR_FORM_SOURCE)
        clr_live_reply_text(server->socket, CLR_LIVE_SOURCE,
                            g_bytes_get_data(op->program->code, NULL));
    if (op->kind == CLR_OP_BUILD && op->program->patches)
        clr_live_reply_text(server->socket, CLR_LIVE_OPTIONS, op->program->options);
    if (op->kind == CLR_OP_MISSING && server->question && !asks_for_upload(server))
        return clr_fail(err, CLR_BAD_INPUT, "a call of the program cannot be patched: it uses %s",
                        op->missing);
    return 0;
}

static void serve(struct server *server, struct clr_resolver *resolver,
                  const struct clr_live_host *host)
{
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    struct clr_live_head head;

    for (char *bytes; (bytes = clr_live_receive(server->socket, &head)); free(bytes)) {
        struct clr_record record = {0};
        msgpack_object value;
        struct clr_error err;
        int status;

        msgpack_zone_clear(zone);
        server->question = head.kind == CLR_LIVE_QUESTION ? &record : NULL;
        server->may_skip = false;
        if (clr_unpack_value(bytes, head.size, &(size_t){0}, zone, &value) &&
            clr_unpack_record(&value, &record, zone)) {
            /* The layer does not ask about all launches, so only it can count them. */
            server->summary->launches = record.status ? CLR_UNNUMBERED_LAUNCH : head.number;
            status = clr_resolver_take(resolver, &record, &err);
        } else {
            status = clr_fail(&err, CLR_CANNOT_RUN, "the program wrote over the recorder's memory");
        }
        if (status < 0)
            host->fail(&err);
        server->lacks_input |= status < 0 && (!server->question || asks_for_upload(server));
        if (server->question)
            clr_live_reply(server->socket,
                           status < 0 || server->lacks_input ? CLR_LIVE_FAILED : CLR_LIVE_DONE, 0,
                           server->may_skip, NULL, 0);
        g_ptr_array_set_size(server->loads, 0);
    }
    server->question = NULL;
    msgpack_zone_free(zone);
}

struct clr_patches *clr_serve_live(int socket, const struct clr_live_host *host)
{
    g_autoptr(GPtrArray) loads = g_ptr_array_new_with_free_func(clr_op_free);
    g_autoptr(GPtrArray) buffers = g_ptr_array_new_with_free_func(clr_unref);
    struct clr_summary summary = {0};
    struct server server = {
        .socket = socket, .summary = &summary, .buffers = buffers, .loads = loads};
    struct clr_probe_cache *probes = clr_probe_cache_new(clr_live_prober(&socket));
    struct clr_resolver *resolver;
    struct clr_error err;

    server.patches =
        clr_patches_new((struct clr_patch_tools){.probes = probes, .note = host->note});
    if (clr_patches_set(server.patches, host->sets, &err) < 0 ||
        clr_patches_ready(server.patches, &err) < 0) {
        host->fail(&err);
    } else {
        for (size_t i = 0; i < host->sets.count; i++)
            clr_live_reply_text(socket, CLR_LIVE_PATCH, host->sets.items[i]);
        resolver = clr_resolver_new(
            NULL, (struct clr_route){{take, &server}, clr_patches_start(server.patches)}, &summary);
        serve(&server, resolver, host);
        clr_resolver_free(resolver);
    }
    clr_summary_clear(&summary);
    clr_probe_cache_free(probes);
    return server.patches;
}
