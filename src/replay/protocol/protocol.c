#include "replay/protocol/protocol.h"

#include "trace/codec/pack.h"
#include "trace/unpack.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

static const struct clr_schema *schema_of(uint64_t kind)
{
#define SCHEMA(KIND, name) \
    case CLR_MESSAGE_##KIND: \
        CLR_RETURN_SCHEMA(#name, struct clr_##name##_message, CLR_FIELDS_##name)

    switch (kind) {
        CLR_MESSAGE_KINDS(SCHEMA)
    default:
        return NULL;
    }
}

bool clr_message_send(int descriptor, const struct clr_message *message)
{
    const struct clr_schema *schema = schema_of(message->kind);
    msgpack_sbuffer buffer = {0};
    msgpack_packer packer = {&buffer, msgpack_sbuffer_write};
    size_t sent = 0;
    bool whole;

    msgpack_pack_array(&packer, 1 + schema->count);
    msgpack_pack_uint32(&packer, message->kind);
    clr_pack_fields(&packer, schema, &message->fields);
    while (sent < buffer.size) {
        ssize_t count = send(descriptor, buffer.data + sent, buffer.size - sent, MSG_NOSIGNAL);

        if (count >= 0)
            sent += (size_t)count;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            break;
    }
    whole = sent == buffer.size;
    msgpack_sbuffer_destroy(&buffer);
    return whole;
}

bool clr_message_take(GByteArray *bytes, struct clr_message *message, msgpack_zone *zone)
{
    const struct clr_schema *schema;
    msgpack_object_array items;
    msgpack_object value;
    size_t offset = 0;

    msgpack_zone_clear(zone);
    if (!bytes->len || !clr_unpack_value(bytes->data, bytes->len, &offset, zone, &value) ||
        value.type != MSGPACK_OBJECT_ARRAY || !value.via.array.size)
        return false;
    memset(message, 0, sizeof *message);
    schema = schema_of(value.via.array.ptr->via.u64);
    message->kind = (enum clr_message_kind)value.via.array.ptr->via.u64;
    items = (msgpack_object_array){value.via.array.size - 1, value.via.array.ptr + 1};
    if (!schema || !clr_unpack_fields(&items, schema, &message->fields, zone))
        return false;
    g_byte_array_remove_range(bytes, 0, (guint)offset);
    return true;
}

void clr_progress_show(struct clr_progress *progress, const struct clr_op *op)
{
    progress->in_op = true;
    progress->op = op->kind;
    progress->record = op->record;
    if (op->kind == CLR_OP_LAUNCH) {
        progress->launch = op->launch.number;
        if (progress->kernel_copied != op->launch.kernel->name)
            g_strlcpy(progress->kernel, op->launch.kernel->name, sizeof progress->kernel);
        progress->kernel_copied = op->launch.kernel->name;
    }
    clr_progress_tick(progress, false);
}

char *clr_progress_describe(const struct clr_progress *progress)
{
    if (!progress->in_op)
        return g_strdup("its start-up");
    if (progress->op == CLR_OP_LAUNCH)
        return g_strdup_printf("launch %zu (kernel %.*s, record %zu)", progress->launch,
                               (int)sizeof progress->kernel, progress->kernel, progress->record);
    return g_strdup_printf("%s (record %zu)", clr_op_name(progress->op), progress->record);
}
