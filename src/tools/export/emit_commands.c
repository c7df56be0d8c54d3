/* The statements of an exported program's commands. */
#include "graph/source/source.h"
#include "tools/export/c_literals.h"
#include "tools/export/c_program.h"
#include "trace/codec/geometry.h"

static char *byte_list(const unsigned char *bytes, size_t size)
{
    g_autofree char *items = clr_c_bytes(bytes, size);

    return g_strdup_printf("((unsigned char[]){%s})", items);
}

static void emit_argument(struct clr_c_program *out, const struct clr_launch *launch, size_t index)
{
    const struct clr_param *param = &launch->kernel->params[index];
    const struct clr_value *value = &launch->args[index];
    const char *kernel = clr_variable_of(out, launch->kernel);
    struct clr_type type = clr_guess_type(launch->kernel->program, param->type, value->size);
    g_autofree char *number = value->kind == CLR_VALUE_BYTES
                                  ? clr_c_literal(type, clr_value_bytes(value), value->size)
                                  : NULL;
    g_autofree char *bytes =
        value->kind == CLR_VALUE_BYTES ? byte_list(clr_value_bytes(value), value->size) : NULL;
    g_autofree char *name = clr_c_word(clr_argument_name(launch->kernel, index));

    if (number && !(launch->address_space && value->size >= sizeof(void *)))
        clr_emit(out, "SET(%s, %zu, cl_%s, %s); /* %s */", kernel, index, clr_type_name(type),
                 number, name);
    else if (bytes)
        clr_emit(out, "CHECK(clSetKernelArg(%s, %zu, %zu, relocate(%s, %zu))); /* %s */", kernel,
                 index, value->size, bytes, value->size, name);
    else if (value->kind == CLR_VALUE_LOCAL)
        clr_emit(out, "CHECK(clSetKernelArg(%s, %zu, %zu, NULL)); /* %s */", kernel, index,
                 value->size, name);
    else if (value->kind == CLR_VALUE_MEMORY && clr_memory_is_allocation(value->memory))
        clr_emit(out, "CHECK(clSetKernelArgSVMPointer(%s, %zu, %s_svm + %zu)); /* %s */", kernel,
                 index, clr_variable_of(out, value->memory), value->offset, name);
    else if (value->kind == CLR_VALUE_SAMPLER)
        clr_emit(out, "SET(%s, %zu, cl_sampler, %s); /* %s */", kernel, index,
                 clr_emit_sampler(out, value->sampler), name);
    else if (value->kind == CLR_VALUE_DEVICE_QUEUE)
        clr_emit(out, "SET(%s, %zu, cl_command_queue, device_queue); /* %s */", kernel, index,
                 name);
    else
        clr_emit(out, "SET(%s, %zu, cl_mem, %s); /* %s */", kernel, index,
                 value->kind == CLR_VALUE_MEMORY ? clr_variable_of(out, value->memory) : "NULL",
                 name);
}

static char *sizes(const size_t *values, size_t count)
{
    GString *text = g_string_new("SIZES(");

    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text, "%s%zu", i ? ", " : "", values[i]);
    return g_string_free(g_string_append_c(text, ')'), false);
}

static void emit_launch(struct clr_c_program *out, const struct clr_launch *launch,
                        const char *queue, const char *order)
{
    struct clr_kernel *kernel = launch->kernel;
    const struct clr_range *range = &launch->range;
    const char *name = clr_emit_kernel(out, kernel);
    g_autofree char *offset = sizes(range->offset, range->dimensions);
    g_autofree char *global = sizes(range->global, range->dimensions);
    g_autofree char *local = sizes(range->local, range->dimensions);
    GArray **values = clr_entry_of(out->arguments, kernel);
    struct clr_value *held;

    if (!*values)
        *values = clr_values_new(kernel->count);
    held = (void *)(*values)->data;
    for (size_t i = 0; i < kernel->count; i++)
        if (launch->args[i].kind == CLR_VALUE_MEMORY)
            clr_emit_memory(out, launch->args[i].memory, NULL);
    for (size_t i = 0; i < kernel->count; i++) {
        if (launch->args[i].kind == CLR_VALUE_UNSET || clr_value_equal(&held[i], &launch->args[i]))
            continue;
        emit_argument(out, launch, i);
        clr_value_clear(&held[i]);
        held[i] = clr_value_copy(&launch->args[i]);
    }
    if (launch->address_space)
        clr_emit(out, "share_all(%s);", name);
    clr_emit(out, "CHECK(clEnqueueNDRangeKernel(%s, %s, %zu, %s, %s, %s, %s)); /* launch %zu */",
             queue, name, range->dimensions,
             range->offset[0] || range->offset[1] || range->offset[2] ? offset : "NULL", global,
             range->local[0] ? local : "NULL", order, launch->number);
}

/* Returns the expression for the bytes of an upload. */
static char *data_of(struct clr_c_program *out, const struct clr_op *op)
{
    const struct clr_transfer *write = &op->transfer;
    g_autofree char *name = g_strdup_printf("data/upload_%u.bin", out->uploads++);
    g_autofree char *bytes = NULL;

    if (write->output) {
        clr_emit(out, "CHECK(clWaitForEvents(1, &%s_done));", clr_variable_of(out, write->output));
        return g_strdup_printf("%s + %zu", clr_variable_of(out, write->output),
                               write->output_offset);
    }
    bytes = out->failure.code ? NULL : clr_reader_load(out->reader, &write->data, &out->failure);
    if (!bytes || (!*bytes && memcmp(bytes, bytes + 1, write->data.size - 1) == 0))
        return g_strdup_printf("allocate(%zu, 0)", write->data.size);
    return g_strdup_printf("load(\"%s\")", clr_emit_file(out, name, bytes, write->data.size));
}

/* Whether it is one stretch of a buffer, from *offset. */
static bool is_linear(const struct clr_transfer *transfer, const struct clr_side *side,
                      size_t *offset)
{
    size_t end = 0;

    return !side->memory || (clr_buffer_span(&side->place, &transfer->extent, offset, &end) &&
                             end - *offset == clr_transfer_size(transfer));
}

static char *host_call(const struct clr_op *op, const char *queue, const struct clr_side *side,
                       const char *memory, const char *host)
{
    const char *verb = clr_read_of(op) ? "Read" : "Write";
    const char *blocking = op->blocking || op->direct ? "CL_TRUE" : "CL_FALSE";
    g_autofree char *origin = sizes(side->place.origin, 3);
    g_autofree char *extent = sizes(op->transfer.extent.size, 3);
    size_t offset = 0;

    if (side->memory && side->memory->image.type)
        return g_strdup_printf("%sImage(%s, %s, %s, %s, %s, 0, 0, %s", verb, queue, memory,
                               blocking, origin, extent, host);
    if (is_linear(&op->transfer, side, &offset))
        return g_strdup_printf("%sBuffer(%s, %s, %s, %zu, %zu, %s", verb, queue, memory, blocking,
                               offset, clr_transfer_size(&op->transfer), host);
    return g_strdup_printf("%sBufferRect(%s, %s, %s, %s, SIZES(0, 0, 0), %s, %zu, %zu, 0, 0, %s",
                           verb, queue, memory, blocking, origin, extent, side->place.row_pitch,
                           side->place.slice_pitch, host);
}

static char *copy_call(const struct clr_transfer *copy, const char *queue, const char *from,
                       const char *to)
{
    g_autofree char *here = sizes(copy->from.place.origin, 3);
    g_autofree char *there = sizes(copy->to.place.origin, 3);
    g_autofree char *extent = sizes(copy->extent.size, 3);
    size_t offsets[2] = {0, 0};
    bool linear = is_linear(copy, &copy->from, &offsets[0]);

    linear &= is_linear(copy, &copy->to, &offsets[1]);
    if (copy->from.memory->image.type && copy->to.memory->image.type)
        return g_strdup_printf("CopyImage(%s, %s, %s, %s, %s, %s", queue, from, to, here, there,
                               extent);
    if (copy->from.memory->image.type)
        return g_strdup_printf("CopyImageToBuffer(%s, %s, %s, %s, %s, %zu", queue, from, to, here,
                               extent, offsets[1]);
    if (copy->to.memory->image.type)
        return g_strdup_printf("CopyBufferToImage(%s, %s, %s, %zu, %s, %s", queue, from, to,
                               offsets[0], there, extent);
    if (linear)
        return g_strdup_printf("CopyBuffer(%s, %s, %s, %zu, %zu, %zu", queue, from, to, offsets[0],
                               offsets[1], clr_transfer_size(copy));
    return g_strdup_printf("CopyBufferRect(%s, %s, %s, %s, %s, %s, %zu, %zu, %zu, %zu", queue, from,
                           to, here, there, extent, copy->from.place.row_pitch,
                           copy->from.place.slice_pitch, copy->to.place.row_pitch,
                           copy->to.place.slice_pitch);
}

static char *fill_call(const struct clr_transfer *fill, const char *queue, const char *to)
{
    unsigned char colour[16] = {0};
    bool is_image = fill->to.memory->image.type;
    g_autofree char *origin = sizes(fill->to.place.origin, 3);
    g_autofree char *extent = sizes(fill->extent.size, 3);
    g_autofree char *pattern =
        is_image ? byte_list(memcpy(colour, fill->data.bytes, fill->data.size), sizeof colour)
                 : byte_list(fill->data.bytes, fill->data.size);

    if (is_image)
        return g_strdup_printf("FillImage(%s, %s, %s, %s, %s", queue, to, pattern, origin, extent);
    return g_strdup_printf("FillBuffer(%s, %s, %s, %zu, %zu, %zu", queue, to, pattern,
                           fill->data.size, fill->to.place.origin[0], fill->extent.size[0]);
}

static char *read_call(struct clr_c_program *out, const struct clr_op *op, const char *queue)
{
    const struct clr_transfer *read = &op->transfer;
    g_autofree char *stem = g_strdup_printf("read%zu", read->output->number);
    const char *from;
    const char *to;

    if (!clr_variable_of(out, clr_memory_owner(read->from.memory)))
        g_hash_table_add(out->untouched, GSIZE_TO_POINTER(read->output->number));
    from = clr_emit_memory(out, read->from.memory, NULL);
    to = clr_emit_variable(out, read->output, "unsigned char *", stem);
    g_string_append_printf(out->variables, "static cl_event %s_done;\n", to);
    clr_emit(out, "%s = allocate(%zu, 0);", to, read->output->size);
    return host_call(op, queue, &read->from, from, to);
}

/* Returns the call's name and its arguments up to the events, or NULL if it needs no call. */
static char *transfer_call(struct clr_c_program *out, const struct clr_op *op, const char *queue)
{
    const struct clr_transfer *transfer = &op->transfer;
    struct clr_memory *target = transfer->to.memory;
    g_autofree char *data = op->kind == CLR_OP_WRITE ? data_of(out, op) : NULL;
    const char *from;
    const char *to;

    if (clr_read_of(op))
        return read_call(out, op, queue);
    from = transfer->from.memory ? clr_emit_memory(out, transfer->from.memory, NULL) : NULL;
    if (transfer->initial && target->root == target && !clr_variable_of(out, target)) {
        clr_emit_memory(out, target, data);
        return NULL;
    }
    to = clr_emit_memory(out, target, clr_transfer_size(transfer) == target->size ? "" : NULL);
    if (data)
        return host_call(op, queue, &transfer->to, to, data);
    return from ? copy_call(transfer, queue, from, to) : fill_call(transfer, queue, to);
}

/* Returns the events to wait for, with their count, or NULL if there are none. */
static char *waits_of(const struct clr_c_program *out, const struct clr_op *op)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (size_t i = 0; i < op->wait_count; i++)
        if (clr_variable_of(out, op->waits[i]))
            g_string_append_printf(text, "%s%s", text->len ? ", " : "AFTER(",
                                   clr_variable_of(out, op->waits[i]));
    return text->len ? g_strconcat(text->str, ")", NULL) : NULL;
}

static void emit_command(struct clr_c_program *out, const struct clr_op *op)
{
    const char *queue = clr_emit_queue(out, op->queue);
    const char *event = op->event ? clr_emit_variable(out, op->event, "cl_event", "event") : NULL;
    g_autofree char *call = clr_op_has_transfer(op) ? transfer_call(out, op, queue) : NULL;
    g_autofree char *done =
        clr_read_of(op) ? g_strconcat(clr_variable_of(out, op->transfer.output), "_done", NULL)
                        : NULL;
    g_autofree char *waits = waits_of(out, op);
    g_autofree char *order = g_strconcat(
        waits ? waits : "0, NULL", event || done ? ", &" : ", NULL", done ? done : event, NULL);

    if (op->direct)
        g_string_append(out->code, out->finishes->str);
    if (clr_launch_of(op))
        emit_launch(out, &op->launch, queue, order);
    else if (op->kind == CLR_OP_MARKER)
        clr_emit(out, "CHECK(clEnqueue%sWithWaitList(%s, %s));", op->barrier ? "Barrier" : "Marker",
                 queue, order);
    else if (call)
        clr_emit(out, "CHECK(clEnqueue%s, %s));", call, order);
    if (done && event)
        clr_emit(out, "%s = %s;", event, done);
    /* A blocking write may return before another queue can see its bytes, and a wait on another
     * queue need not start this one. */
    if ((op->blocking || op->direct) && !done && (call || op->kind != CLR_OP_WRITE))
        clr_emit(out, "CHECK(clFinish(%s));", queue);
    else if (event)
        clr_emit(out, "CHECK(clFlush(%s));", queue);
}

static void emit_result(struct clr_c_program *out, const struct clr_transfer *result)
{
    const char *name = clr_variable_of(out, result->output);

    clr_emit(out, "CHECK(clWaitForEvents(1, &%s_done));", name);
    clr_emit_check(out, result, name, NULL);
}

int clr_emit_op(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct clr_c_program *out = context;
    const char *queue = clr_variable_of(out, op->queue);
    g_autofree char *waits = op->kind == CLR_OP_WAIT ? waits_of(out, op) : NULL;

    if (op->kind == CLR_OP_MISSING)
        return clr_op_fail_missing(op, err);
    if (clr_op_is_command(op))
        emit_command(out, op);
    else if (clr_result_of(op))
        emit_result(out, &op->transfer);
    else if (op->kind == CLR_OP_BUILD && !op->program->on_demand)
        clr_emit_program(out, op->program);
    else if (clr_allocation_of(op))
        clr_emit_memory(out, op->memory, NULL);
    else if (op->kind == CLR_OP_CREATE)
        clr_emit_queue(out, (struct clr_queue *)op->object);
    else if ((op->kind == CLR_OP_FLUSH || op->kind == CLR_OP_FINISH) && queue)
        clr_emit(out, "CHECK(cl%s(%s));", op->kind == CLR_OP_FLUSH ? "Flush" : "Finish", queue);
    else if (waits)
        clr_emit(out, "CHECK(clWaitForEvents(%s));", waits);
    else if (op->kind == CLR_OP_RELEASE && clr_variable_of(out, op->memory))
        clr_emit(out, "CHECK(clReleaseMemObject(%s));", clr_variable_of(out, op->memory));
    *err = out->failure.code ? out->failure : *err;
    return out->failure.code ? -1 : 0;
}
