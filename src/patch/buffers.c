#include "patch/buffers.h"

#include "graph/access.h"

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
    if (binding->contents)
        op.transfer.data.bytes = g_bytes_get_data(binding->contents, &op.transfer.data.size);
    return next.take(next.context, &op, err);
}

int clr_load_buffer(struct clr_patches *patches, struct clr_binding *binding,
                    const struct clr_op *recorded, struct clr_op *op, struct clr_sink next,
                    struct clr_error *err)
{
    const struct clr_kernel *kernel = op->launch.kernel;
    size_t index = binding->item;
    const struct clr_value *old =
        binding->role == CLR_ROLE_BUFFER ? &recorded->launch.args[index] : NULL;
    struct clr_value *arg = old ? &op->launch.args[index] : NULL;
    struct clr_memory *replaced = old && old->kind == CLR_VALUE_MEMORY ? old->memory : NULL;
    struct clr_memory *buffer = old && arg->kind == CLR_VALUE_MEMORY ? arg->memory : NULL;

    if (!old || binding->patch->use != CLR_PATCH_FIXED || buffer != binding->value.memory)
        return 0;
    /* A kernel that works in place must leave its result where the program reads it. */
    if (replaced && buffer && buffer->size == replaced->size && !old->offset &&
        clr_param_looks_written(&kernel->params[index]) && !(replaced->flags & CL_MEM_READ_ONLY)) {
        clr_value_clear(arg);
        *arg = clr_value_copy(old);
        arg->patched = true;
        return load(patches, binding, replaced, op, next, err);
    }
    if (replaced && buffer && buffer->size < replaced->size)
        clr_patches_note(
            patches,
            "argument %zu of %s gets %zu bytes in place of %zu; the kernel must stay inside them",
            index, kernel->name, buffer->size, replaced->size);
    /* That the launch no longer writes the recorded buffer is an effect of the patch too. */
    if (replaced && clr_may_write(kernel, index, replaced))
        clr_spans_add(&replaced->root->patched, clr_memory_span(replaced));
    return buffer ? load(patches, binding, buffer, op, next, err) : 0;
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
}

int clr_tap_buffer(const struct clr_binding *binding, const struct clr_op *launch,
                   struct clr_sink next, struct clr_error *err)
{
    const struct clr_value *arg = &launch->launch.args[binding->item];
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
    output->number = binding->patch->number;
    output->size = clr_transfer_size(&read.transfer);
    status = next.take(next.context, &read, err) < 0 ? -1 : next.take(next.context, &result, err);
    clr_unref(output);
    return status;
}
