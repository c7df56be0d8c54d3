#include "replay/protocol/protocol.h"

#include <poll.h>

#include "trace/codec/pack.h"
#include "trace/unpack.h"

enum { HEAD_ITEMS = 5 };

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

static int append(void *bytes, const char *more, size_t size)
{
    g_byte_array_append(bytes, (const guint8 *)more, (guint)size);
    return 0;
}

/* A message is its length in bytes, as a uint32_t, and then an array. */
void clr_message_pack(GByteArray *bytes, const struct clr_message *message)
{
    const struct clr_schema *schema = schema_of(message->kind);
    msgpack_packer packer = {.data = bytes, .callback = append};
    guint start = bytes->len;
    uint32_t length = 0;

    append(bytes, (const char *)&length, sizeof length);
    msgpack_pack_array(&packer, HEAD_ITEMS + schema->count);
    msgpack_pack_uint32(&packer, message->kind);
    msgpack_pack_uint32(&packer, message->careful);
    msgpack_pack_uint32(&packer, message->sets_up);
    msgpack_pack_uint32(&packer, message->portable);
    msgpack_pack_uint32(&packer, message->pointers);
    clr_pack_fields(&packer, schema, &message->fields);
    length = bytes->len - start - (uint32_t)sizeof length;
    memcpy(bytes->data + start, &length, sizeof length);
}

enum clr_arrival clr_message_take(GByteArray *bytes, struct clr_message *message,
                                  msgpack_zone *zone)
{
    const struct clr_schema *schema;
    msgpack_object_array items;
    msgpack_object value;
    const void *copy;
    uint32_t length;
    size_t offset = sizeof length;

    if (bytes->len < sizeof length)
        return CLR_MESSAGE_PARTIAL;
    memcpy(&length, bytes->data, sizeof length);
    if (bytes->len - sizeof length < length)
        return CLR_MESSAGE_PARTIAL;
    msgpack_zone_clear(zone);
    /* Payloads point into what is unpacked, so that must outlast `bytes`. */
    copy = memcpy(msgpack_zone_malloc(zone, offset + length), bytes->data, offset + length);
    if (!length || !clr_unpack_value(copy, sizeof length + length, &offset, zone, &value) ||
        value.type != MSGPACK_OBJECT_ARRAY || value.via.array.size < HEAD_ITEMS)
        return CLR_MESSAGE_GARBLED;
    items = value.via.array;
    schema = schema_of(items.ptr[0].via.u64);
    memset(message, 0, sizeof *message);
    message->kind = (enum clr_message_kind)items.ptr[0].via.u64;
    message->careful = items.ptr[1].via.u64;
    message->sets_up = items.ptr[2].via.u64;
    message->portable = items.ptr[3].via.u64;
    message->pointers = (enum clr_pointer_trust)items.ptr[4].via.u64;
    items = (msgpack_object_array){.size = items.size - HEAD_ITEMS, .ptr = items.ptr + HEAD_ITEMS};
    if (!schema || !clr_unpack_fields(&items, schema, &message->fields, zone))
        return CLR_MESSAGE_GARBLED;
    g_byte_array_remove_range(bytes, 0, (guint)offset);
    return CLR_MESSAGE_WHOLE;
}

static void show_launch(struct clr_progress *progress, const char *kernel, uint64_t launch)
{
    progress->launch = launch;
    if (progress->kernel_copied != kernel)
        g_strlcpy(progress->kernel, kernel, sizeof progress->kernel);
    progress->kernel_copied = kernel;
}

void clr_progress_show(struct clr_progress *progress, const struct clr_op *op)
{
    progress->in_op = true;
    progress->awaits_callback = false;
    progress->function = 0;
    progress->op = op->kind;
    progress->record = op->record;
    if (op->kind == CLR_OP_LAUNCH)
        show_launch(progress, op->launch.kernel->name, op->launch.number);
    clr_progress_tick(progress, false);
}

void clr_progress_show_call(struct clr_progress *progress, const struct clr_function *function,
                            uint64_t record, const char *kernel, uint64_t launch)
{
    progress->in_op = true;
    progress->awaits_callback = false;
    progress->function = (uint32_t)(function - clr_functions) + 1;
    progress->op = kernel                           ? CLR_OP_LAUNCH
                   : function->effect == CLR_BUILDS ? CLR_OP_BUILD
                                                    : CLR_OP_MARKER;
    progress->record = record;
    if (kernel)
        show_launch(progress, kernel, launch);
    clr_progress_tick(progress, function->effect == CLR_BUILDS);
}

const char *clr_progress_function(const struct clr_progress *progress)
{
    return progress->in_op && progress->function && progress->function <= clr_function_count
               ? clr_functions[progress->function - 1].name
               : NULL;
}

char *clr_progress_describe(const struct clr_progress *progress)
{
    const char *function = clr_progress_function(progress);

    if (!progress->in_op)
        return g_strdup("its start-up");
    if (progress->op == CLR_OP_LAUNCH)
        return g_strdup_printf("launch %zu (kernel %.*s, record %zu)", progress->launch,
                               (int)sizeof progress->kernel, progress->kernel, progress->record);
    return g_strdup_printf("%s%s (record %zu)",
                           progress->awaits_callback ? "the wait for the callback of " : "",
                           function ? function : clr_op_name(progress->op), progress->record);
}

void clr_spin_until_readable(int socket, gint64 microseconds)
{
    struct pollfd readable = {.fd = socket, .events = POLLIN};
    gint64 end = g_get_monotonic_time() + microseconds;

    while (poll(&readable, 1, 0) == 0 && g_get_monotonic_time() < end)
        g_thread_yield();
}
