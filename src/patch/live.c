#include "patch/live.h"

#include "graph/resolve/resolver.h"
#include "trace/codec/live.h"
#include "trace/unpack.h"

#include <CL/cl.h>

/* The ids of the patches' own buffers start here. */
static const uint64_t first_buffer = (uint64_t)1 << 62;

struct session {
    int socket;
    struct clr_patches *patches;
    uint64_t buffer_count;
    GPtrArray *loads; /* of struct clr_op, for the launch that follows */
    const struct clr_record *question;
    bool may_skip; /* the question's kernel */
};

static void reply(const struct session *session, enum clr_live_kind kind, size_t index,
                  uint64_t number, const void *bytes, size_t size)
{
    clr_live_send(session->socket, (struct clr_live_head){kind, (int32_t)index, number, size},
                  bytes);
}

static void reply_text(const struct session *session, enum clr_live_kind kind, const char *text)
{
    reply(session, kind, 0, 0, text, strlen(text));
}

static enum clr_probe_outcome probe(void *context, struct clr_program *program, void *answer,
                                    size_t size, struct clr_error *err)
{
    const struct session *session = context;
    struct clr_live_head head;
    g_autofree char *bytes = NULL;

    reply_text(session, CLR_LIVE_SOURCE, g_bytes_get_data(program->code, NULL));
    reply_text(session, CLR_LIVE_OPTIONS, program->options);
    reply(session, CLR_LIVE_PROBE, 0, 0, answer, size);
    bytes = clr_live_receive(session->socket, &head);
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

static void reply_with_buffer(struct session *session, size_t index, struct clr_memory *buffer)
{
    for (guint i = 0; i < session->loads->len; i++) {
        const struct clr_op *load = session->loads->pdata[i];
        const struct clr_payload *data = &load->transfer.data;

        if (load->transfer.to.memory != buffer)
            continue;
        reply(session, buffer->object.id ? CLR_LIVE_LOAD : CLR_LIVE_NEW_BUFFER, index, buffer->size,
              data->bytes, load->kind == CLR_OP_WRITE ? data->size : 0);
        if (!buffer->object.id)
            buffer->object.id = first_buffer + session->buffer_count++;
    }
    if (buffer->object.id >= first_buffer)
        reply(session, CLR_LIVE_BUFFER, index, buffer->object.id - first_buffer, NULL, 0);
}

static int reply_to_launch(struct session *session, const struct clr_launch *launch,
                           struct clr_error *err)
{
    bool changed = launch->range_patched;

    for (size_t i = 0; i < launch->kernel->count; i++)
        changed |= launch->args[i].patched;
    if (changed && session->question->status != CL_SUCCESS)
        return clr_fail(
            err, CLR_BAD_INPUT,
            "kernel %s goes into a command buffer, where it cannot be patched live; record "
            "without --set, and use `clreplay edit`",
            launch->kernel->name);
    if (launch->range_patched)
        reply(session, CLR_LIVE_RANGE, 0, 0, &launch->range, sizeof launch->range);
    for (size_t i = 0; i < launch->kernel->count; i++) {
        const struct clr_value *value = &launch->args[i];

        if (value->patched && value->kind == CLR_VALUE_BYTES)
            reply(session, CLR_LIVE_BYTES, i, 0, clr_value_bytes(value), value->size);
        else if (value->patched && value->kind == CLR_VALUE_MEMORY)
            reply_with_buffer(session, i, value->memory);
        else if (value->patched)
            reply(session, CLR_LIVE_NO_POINTER, i,
                  value->kind == CLR_VALUE_LOCAL ? value->size : sizeof(cl_mem), NULL, 0);
    }
    session->may_skip = !clr_patches_reach(session->patches, launch->kernel);
    return 0;
}

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct session *session = context;

    if (op->kind == CLR_OP_LAUNCH)
        return reply_to_launch(session, &op->launch, err);
    if (clr_op_has_transfer(op) && op->transfer.patched)
        g_ptr_array_add(session->loads, clr_op_copy(op));
    if (op->kind == CLR_OP_BUILD && op->program->patches && op->program->form == CLR_FORM_SOURCE)
        reply_text(session, CLR_LIVE_SOURCE, g_bytes_get_data(op->program->code, NULL));
    if (op->kind == CLR_OP_BUILD && op->program->patches)
        reply_text(session, CLR_LIVE_OPTIONS, op->program->options);
    if (op->kind == CLR_OP_MISSING && session->question)
        return clr_fail(err, CLR_BAD_INPUT, "a call of the program cannot be patched: it uses %s",
                        op->missing);
    return 0;
}

static void serve(struct session *session, struct clr_resolver *resolver,
                  const struct clr_live_host *host)
{
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    struct clr_live_head head;

    for (char *bytes; (bytes = clr_live_receive(session->socket, &head)); free(bytes)) {
        struct clr_record record;
        msgpack_object value;
        struct clr_error err;
        int status;

        msgpack_zone_clear(zone);
        session->question = head.kind == CLR_LIVE_QUESTION ? &record : NULL;
        session->may_skip = false;
        if (clr_unpack_value(bytes, head.size, &(size_t){0}, zone, &value) &&
            clr_unpack_record(&value, &record, zone))
            status = clr_resolver_take(resolver, &record, &err);
        else
            status = clr_fail(&err, CLR_CANNOT_RUN, "the program wrote over the recorder's memory");
        if (status < 0)
            host->fail(&err);
        if (session->question)
            reply(session, status < 0 ? CLR_LIVE_FAILED : CLR_LIVE_DONE, 0, session->may_skip, NULL,
                  0);
        g_ptr_array_set_size(session->loads, 0);
    }
    session->question = NULL;
    msgpack_zone_free(zone);
}

struct clr_patches *clr_serve_live(int socket, const struct clr_live_host *host)
{
    g_autoptr(GPtrArray) loads = g_ptr_array_new_with_free_func(clr_op_free);
    struct session session = {socket, .loads = loads};
    struct clr_probe_cache *probes = clr_probe_cache_new((struct clr_prober){probe, &session});
    struct clr_summary summary = {0};
    struct clr_resolver *resolver;
    struct clr_error err;

    session.patches = clr_patches_new((struct clr_patch_tools){NULL, probes, host->note});
    if (clr_patches_set(session.patches, host->sets, &err) < 0 ||
        clr_patches_ready(session.patches, &err) < 0) {
        host->fail(&err);
    } else {
        for (size_t i = 0; i < host->sets.count; i++)
            reply_text(&session, CLR_LIVE_PATCH, host->sets.items[i]);
        resolver = clr_resolver_new(
            NULL, (struct clr_route){{take, &session}, clr_patches_start(session.patches)},
            &summary);
        serve(&session, resolver, host);
        clr_resolver_free(resolver);
    }
    clr_summary_clear(&summary);
    clr_probe_cache_free(probes);
    return session.patches;
}
