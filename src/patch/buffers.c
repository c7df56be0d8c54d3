#include "patch/buffers.h"

#include "graph/access.h"
#include "patch/slots.h"

#include <CL/cl.h>

int clr_choose_buffer(struct clr_binding *binding, const struct clr_input *inputs,
                      const struct clr_value *recorded, struct clr_value *value,
                      struct clr_error *err)
{
    size_t size = binding->size;

    if (binding->patch->formula &&
        clr_binding_compute_size(binding, inputs,
                                 recorded->kind == CLR_VALUE_MEMORY ? recorded->memory->size : 0,
                                 &size, err) < 0)
        return -1;
    if (size && (binding->value.kind != CLR_VALUE_MEMORY || binding->value.memory->size != size)) {
        struct clr_memory *buffer = clr_buffer_new(0, size, 0);

        clr_value_clear(&binding->value);
        binding->value = clr_value_of_object(buffer);
        clr_unref(buffer);
    }
    clr_value_clear(value);
    *value = size ? clr_value_copy(&binding->value) : (struct clr_value){.kind = CLR_VALUE_NULL};
    return 0;
}

/* A command on the launch's queue that waits for what the launch does. */
static struct clr_op beside(const struct clr_op *launch, enum clr_op_kind kind)
{
    return (struct clr_op){.kind = kind,
                           .blocking = true,
                           .record = launch->record,
                           .queue = launch->queue,
                           .wait_count = launch->wait_count,
                           .waits = launch->waits};
}

static int load(struct clr_patches *patches, struct clr_binding *binding, struct clr_memory *buffer,
                const struct clr_op *launch, struct clr_sink next, struct clr_error *err)
{
    static const char zero;
    struct clr_op op = beside(launch, binding->contents ? CLR_OP_WRITE : CLR_OP_FILL);

    if (g_ptr_array_find(binding->loaded, buffer, NULL))
        return 0;
    g_ptr_array_add(binding->loaded, clr_ref(buffer));
    if (!g_ptr_array_find(patches->loaders, binding, NULL))
        g_ptr_array_add(patches->loaders, binding);
    op.transfer = (struct clr_transfer){.to = clr_side_at(buffer, 0),
                                        .extent = clr_whole_extent(buffer),
                                        .data = {.size = 1, .bytes = &zero},
                                        .patched = true};
    if (binding->patch->opens_contents) {
        op.transfer.data = (struct clr_payload){0};
        if (clr_slot_of_contents(patches, binding, &op.transfer.slot, err) < 0)
            return -1;
    } else if (binding->contents) {
        op.transfer.data.bytes = g_bytes_get_data(binding->contents, &op.transfer.data.size);
    }
    return next.take(next.context, &op, err);
}

/* An argument that has the binding's own buffer. */
struct exchange {
    struct clr_memory *buffer;   /* It is NULL if the patch gives null, or a later patch won. */
    struct clr_memory *replaced; /* It is NULL if the program gave no buffer. */
    size_t offset, room;         /* The program's pointer starts there, with so many bytes. */
    bool in_place;               /* The program expects a result in its own buffer. */
};

static struct exchange exchange_of(const struct clr_binding *binding, const struct clr_op *recorded,
                                   const struct clr_op *op)
{
    struct exchange exchange = {0};
    const struct clr_value *old;
    const struct clr_value *arg;

    if (binding->role != CLR_ROLE_BUFFER || binding->patch->use != CLR_PATCH_FIXED)
        return exchange;
    old = &recorded->launch.args[binding->index];
    arg = &op->launch.args[binding->index];
    if (arg->kind == CLR_VALUE_MEMORY && arg->memory == binding->value.memory)
        exchange.buffer = arg->memory;
    if (old->kind != CLR_VALUE_MEMORY)
        return exchange;
    exchange.replaced = old->memory;
    exchange.offset = old->offset;
    exchange.room = old->memory->size - old->offset;
    exchange.in_place = exchange.buffer && exchange.room &&
                        clr_param_looks_written(&op->launch.kernel->params[binding->index]) &&
                        !(old->memory->flags & CL_MEM_READ_ONLY);
    return exchange;
}

enum direction { TO_PATCH, TO_PROGRAM };

/* Copies as much as both buffers have. */
static int copy(const struct exchange *exchange, enum direction direction,
                const struct clr_op *launch, struct clr_sink next, struct clr_error *err)
{
    struct clr_side patch = clr_side_at(exchange->buffer, 0);
    struct clr_side program = clr_side_at(exchange->replaced, exchange->offset);
    struct clr_op op = beside(launch, CLR_OP_COPY);

    op.direct = true;
    op.transfer = (struct clr_transfer){
        .from = direction == TO_PATCH ? program : patch,
        .to = direction == TO_PATCH ? patch : program,
        .extent = {{MIN(exchange->buffer->size, exchange->room), 1, 1}},
        .patched = true,
    };
    return next.take(next.context, &op, err);
}

/* The first launch gets the patch's contents, and each later one what the program has made of them.
 */
static int load_beside_recorded(struct clr_patches *patches, struct clr_binding *binding,
                                const struct exchange *exchange, const struct clr_op *op,
                                struct clr_sink next, struct clr_error *err)
{
    bool was_loaded = g_ptr_array_find(binding->loaded, exchange->replaced, NULL);

    if (!was_loaded) {
        g_ptr_array_remove(binding->loaded, exchange->buffer);
        g_ptr_array_add(binding->loaded, clr_ref(exchange->replaced));
    }
    if (load(patches, binding, exchange->buffer, op, next, err) < 0)
        return -1;
    return was_loaded ? copy(exchange, TO_PATCH, op, next, err) : 0;
}

static int refuse_live(const struct clr_binding *binding, const struct exchange *exchange,
                       struct clr_error *err)
{
    bool is_smaller = exchange->buffer->size < exchange->room;

    return clr_fail(err, CLR_BAD_INPUT,
                    "%s: it gives %zu bytes in place of %zu, and in a live program %s; give the "
                    "same size, or record without it and use `clreplay run` or `clreplay edit`",
                    binding->patch->label, exchange->buffer->size, exchange->room,
                    is_smaller ? "nothing can show that the kernel stays inside them"
                               : "the kernel's result would not reach the program's own buffer");
}

int clr_load_buffer(struct clr_patches *patches, struct clr_binding *binding,
                    const struct clr_op *recorded, struct clr_op *op, struct clr_sink next,
                    struct clr_error *err)
{
    struct exchange exchange = exchange_of(binding, recorded, op);
    struct clr_memory *replaced = exchange.replaced;
    struct clr_memory *buffer = exchange.buffer;

    if (exchange.in_place && buffer->size == replaced->size && !exchange.offset) {
        struct clr_value *arg = &op->launch.args[binding->index];

        clr_value_clear(arg);
        *arg = clr_value_of_object(replaced);
        arg->patched = true;
        return load(patches, binding, replaced, op, next, err);
    }
    /* That the launch no longer writes the recorded buffer is an effect of the patch too. */
    if (replaced && clr_may_write(op->launch.kernel, binding->index, replaced) &&
        next.take(next.context,
                  &(struct clr_op){.kind = CLR_OP_BYPASS, .record = op->record, .memory = replaced},
                  err) < 0)
        return -1;
    if (!buffer)
        return 0;
    if (!patches->tools.catalog && (exchange.in_place || buffer->size < exchange.room))
        return refuse_live(binding, &exchange, err);
    if (MAX(buffer->size, clr_patches_size_before_shrinking(patches, buffer)) < exchange.room)
        g_hash_table_insert(patches->shrunk, clr_ref(buffer), GSIZE_TO_POINTER(exchange.room));
    if (exchange.in_place)
        return load_beside_recorded(patches, binding, &exchange, op, next, err);
    return load(patches, binding, buffer, op, next, err);
}

int clr_unload_buffer(const struct clr_binding *binding, const struct clr_op *recorded,
                      const struct clr_op *op, struct clr_sink next, struct clr_error *err)
{
    struct exchange exchange = exchange_of(binding, recorded, op);

    return exchange.in_place ? copy(&exchange, TO_PROGRAM, op, next, err) : 0;
}

size_t clr_patches_size_before_shrinking(const struct clr_patches *patches,
                                         const struct clr_memory *buffer)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(patches->shrunk, buffer));
}

static bool ends_contents(const struct clr_op *op, const struct clr_memory *buffer)
{
    struct clr_access access;

    CLR_EACH_ACCESS (op, access)
        if (access.root == buffer->root && !access.reads &&
            clr_span_covers(access.span, clr_memory_span(buffer)))
            return true;
    return op->kind == CLR_OP_RELEASE && op->memory == buffer;
}

void clr_forget_loads(const struct clr_patches *patches, const struct clr_op *op)
{
    for (guint i = 0; i < patches->loaders->len; i++) {
        GPtrArray *loaded = ((struct clr_binding *)patches->loaders->pdata[i])->loaded;

        for (guint j = loaded->len; j > 0; j--)
            if (ends_contents(op, loaded->pdata[j - 1]))
                g_ptr_array_remove_index_fast(loaded, j - 1);
    }
}

void clr_drop_buffers(struct clr_patches *patches)
{
    for (guint i = 0; i < patches->loaders->len; i++) {
        struct clr_binding *binding = patches->loaders->pdata[i];

        g_ptr_array_set_size(binding->loaded, 0);
        clr_value_clear(&binding->value);
    }
    g_ptr_array_set_size(patches->loaders, 0);
    g_hash_table_remove_all(patches->shrunk);
}

int clr_read_back_buffer(const struct clr_binding *binding, const struct clr_op *launch,
                         uint64_t count, struct clr_sink next, struct clr_error *err)
{
    const struct clr_target *target = &binding->patch->target;
    const struct clr_value *arg = &launch->launch.args[binding->index];
    struct clr_op read = beside(launch, CLR_OP_READ);
    struct clr_op result = {.kind = CLR_OP_RESULT, .record = launch->record};
    struct clr_output *output;
    int status;

    if (arg->kind != CLR_VALUE_MEMORY || arg->offset == arg->memory->size)
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s is null in that launch; give it a buffer with --set %s=zeros:BYTES",
                        binding->patch->spelling, binding->patch->spelling);
    output = clr_object_new(CLR_OBJECT_OUTPUT, 0);
    read.direct = true;
    read.transfer = (struct clr_transfer){.from = clr_side_at(arg->memory, arg->offset),
                                          .extent = clr_whole_extent(arg->memory),
                                          .output = output};
    read.transfer.extent.size[0] -= arg->offset;
    result.transfer = (struct clr_transfer){.output = output};
    output->number =
        binding->patch->number + (count - target->first) / target->step * CLR_READBACK_STRIDE;
    output->size = clr_transfer_size(&read.transfer);
    output->extent = read.transfer.extent;
    output->pixel_size = arg->memory->image.type ? arg->memory->pixel_size : 0;
    output->channel_order = arg->memory->image.order;
    status = next.take(next.context, &read, err) < 0 ? -1 : next.take(next.context, &result, err);
    clr_unref(output);
    return status;
}
