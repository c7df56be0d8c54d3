#include "graph/resolve/commands.h"

#include "graph/access.h"
#include "graph/resolve/programs.h"
#include "trace/codec/geometry.h"

#include <CL/cl.h>

/* The resolver keeps one copy of an argument, and a catalog keeps its samples. */
enum { ARGUMENT_COPIES = 6 };

static struct clr_value object_value(struct clr_resolver *resolver, uint64_t id,
                                     const struct clr_value *previous)
{
    void *object = clr_resolver_find(resolver, id, CLR_OBJECT_MEMORY);

    if (!object)
        object = clr_resolver_find(resolver, id, CLR_OBJECT_SAMPLER);
    if (!object && clr_resolver_find(resolver, id, CLR_OBJECT_QUEUE))
        return (struct clr_value){.kind = CLR_VALUE_DEVICE_QUEUE, .size = id};
    /* A frame repeats all arguments, also one whose object the program has released. */
    if (!object && (previous->kind == CLR_VALUE_MEMORY || previous->kind == CLR_VALUE_SAMPLER) &&
        previous->object->id == id)
        object = previous->object;
    return object ? clr_value_of_object(object)
                  : (struct clr_value){.kind = CLR_VALUE_UNKNOWN, .size = id};
}

/* Unlike a released buffer, a dangling pointer is harmless until the kernel follows it. */
static struct clr_value pointer_value(struct clr_resolver *resolver, const struct clr_arg *arg)
{
    struct clr_memory *memory = clr_resolver_find(resolver, arg->number, CLR_OBJECT_MEMORY);
    struct clr_value value = {.kind = memory ? CLR_VALUE_UNKNOWN : CLR_VALUE_NULL};

    if (memory && clr_memory_is_allocation(memory) && arg->offset <= memory->size) {
        value = clr_value_of_object(memory);
        value.offset = arg->offset;
    }
    return value;
}

/* NVIDIA takes (0, NULL) and keeps the previous buffer. From format 3 on, the layer stores that. */
static bool was_ignored(const struct clr_resolver *resolver, const struct clr_arg *arg)
{
    return !arg->number && resolver->reader &&
           strcmp(clr_reader_header(resolver->reader)->platform, CLR_NVIDIA_PLATFORM) == 0 &&
           clr_reader_header(resolver->reader)->format < 3;
}

static struct clr_value resolve_arg(struct clr_resolver *resolver, const struct clr_kernel *kernel,
                                    const struct clr_arg *arg, const struct clr_value *previous)
{
    uint64_t address = kernel->params[arg->index].address;

    switch (arg->form) {
    case CLR_ARG_UNSET:
        return (struct clr_value){.kind = CLR_VALUE_UNSET};
    case CLR_ARG_BYTES:
        return clr_value_of_bytes(arg->bytes, arg->number);
    case CLR_ARG_OBJECT:
        return object_value(resolver, arg->number, previous);
    case CLR_ARG_POINTER:
        return pointer_value(resolver, arg);
    case CLR_ARG_NO_POINTER:
        if (previous->kind == CLR_VALUE_MEMORY && was_ignored(resolver, arg))
            return clr_value_copy(previous);
        if (address == CL_KERNEL_ARG_ADDRESS_GLOBAL || address == CL_KERNEL_ARG_ADDRESS_CONSTANT)
            return (struct clr_value){.kind = CLR_VALUE_NULL};
        return (struct clr_value){.kind = CLR_VALUE_LOCAL, .size = arg->number};
    default:
        return (struct clr_value){.kind = CLR_VALUE_UNKNOWN};
    }
}

static struct clr_kernel_setting *setting_of(struct clr_resolver *resolver,
                                             const struct clr_kernel *kernel)
{
    struct clr_kernel_state *state = kernel ? clr_find_entry(resolver->kernels, kernel) : NULL;

    return state ? &state->setting : NULL;
}

/* Most deltas change a number, which is quickest to do where it lies. */
static bool update_in_place(struct clr_value *value, const struct clr_arg *arg)
{
    if (arg->form != CLR_ARG_BYTES || value->kind != CLR_VALUE_BYTES ||
        value->size != arg->number || !value->size || value->size > sizeof value->small)
        return false;
    value->changed |= memcmp(value->small, arg->bytes, value->size) != 0;
    memcpy(value->small, arg->bytes, value->size);
    return true;
}

bool clr_resolve_delta(struct clr_resolver *resolver, const struct clr_record *record)
{
    const struct clr_launch_record *launch = &record->launch;
    struct clr_kernel *kernel = clr_resolver_find(resolver, launch->kernel, CLR_OBJECT_KERNEL);
    struct clr_kernel_state *state = kernel ? clr_find_entry(resolver->kernels, kernel) : NULL;
    struct clr_kernel_setting *setting;
    bool repeats;

    resolver->summary->arguments_stored += launch->args.count;
    if (!state)
        return false;
    setting = &state->setting;
    repeats = state->repeated_queue && state->repeated_queue == record->command.queue;
    for (size_t i = 0; i < launch->args.count; i++) {
        const struct clr_arg *arg = &launch->args.items[i];
        struct clr_value value;
        struct clr_value *current;

        if (arg->index >= kernel->count || update_in_place(&setting->args[arg->index], arg))
            continue;
        repeats = false;
        current = &setting->args[arg->index];
        value = resolve_arg(resolver, kernel, arg, current);
        value.changed = current->changed || !clr_value_equal(current, &value);
        if (value.kind == CLR_VALUE_BYTES && value.size > sizeof value.small &&
            (current->kind != CLR_VALUE_BYTES || current->size < value.size))
            clr_quota_use(&resolver->quotas, CLR_QUOTA_TEXT, ARGUMENT_COPIES * (int64_t)value.size);
        clr_value_clear(current);
        *current = value;
    }
    if (launch->range.dimensions) {
        repeats = false;
        setting->range_changed |=
            memcmp(&setting->range, &launch->range, sizeof launch->range) != 0;
        setting->range = launch->range;
    }
    /* A launch that is rejected or held back has not shown what it needs. */
    state->repeated_queue = record->status || resolver->gates.held ? 0 : record->command.queue;
    return repeats && state->repeated_queue && !record->command.event;
}

static const char *what_launch_lacks(const struct clr_kernel *kernel,
                                     const struct clr_kernel_setting *setting)
{
    if (!kernel || !kernel->program)
        return "a kernel whose program the trace does not hold";
    if (setting->range.dimensions < 1 || setting->range.dimensions > 3)
        return "an NDRange that the trace does not hold";
    for (size_t i = 0; i < kernel->count; i++)
        if (setting->args[i].kind == CLR_VALUE_UNKNOWN)
            return "a kernel argument that the trace does not hold, or that was released";
    return NULL;
}

static int launch(struct clr_resolver *resolver, struct clr_op *op, uint64_t id,
                  struct clr_error *err)
{
    struct clr_kernel *kernel = clr_resolver_find(resolver, id, CLR_OBJECT_KERNEL);
    struct clr_kernel_setting *setting = setting_of(resolver, kernel);
    const char *lack = what_launch_lacks(kernel, setting);
    uint64_t number = resolver->summary->launches++;
    int status;

    if (lack)
        return clr_resolver_missing(resolver, lack, err);
    op->kind = CLR_OP_LAUNCH;
    op->launch = (struct clr_launch){
        .kernel = clr_kernel_on_device(resolver, kernel, op->queue->device),
        .args = setting->args,
        .range = setting->range,
        .number = number,
        .range_changed = setting->range_changed,
        .address_space = resolver->live_allocations ? resolver->address_space : NULL,
    };
    status = clr_resolver_emit(resolver, op, err);
    for (size_t i = 0; i < kernel->count; i++)
        setting->args[i].changed = false;
    setting->range_changed = false;
    return status;
}

static bool holds_data(const struct clr_op *op)
{
    const struct clr_transfer *transfer = &op->transfer;
    const struct clr_output *relay = transfer->output;
    size_t size = clr_transfer_size(transfer);

    if (op->kind == CLR_OP_FILL)
        return transfer->data.bytes && transfer->data.size &&
               (!transfer->to.memory->image.type || transfer->data.size <= sizeof(cl_uint4));
    if (op->kind != CLR_OP_WRITE)
        return true;
    if (!relay)
        return transfer->data.size == size || transfer->awaits_bytes;
    return transfer->output_offset <= relay->size && size <= relay->size - transfer->output_offset;
}

/* Fills in the sides; `from` or `to` is NULL for the host. */
static const char *what_transfer_lacks(struct clr_resolver *resolver, struct clr_op *op,
                                       const struct clr_place *from, const struct clr_place *to)
{
    struct clr_transfer *transfer = &op->transfer;
    const struct clr_place *places[] = {from, to};
    struct clr_side *sides[] = {&transfer->from, &transfer->to};
    size_t size;

    for (int i = 0; i < 2; i++) {
        if (!places[i])
            continue;
        sides[i]->place = *places[i];
        sides[i]->memory = clr_resolver_find(resolver, places[i]->memory, CLR_OBJECT_MEMORY);
        if (!sides[i]->memory)
            return "a buffer or image that the trace does not hold";
    }
    for (int i = 0; i < 2; i++)
        if (places[i] &&
            (!clr_extent_bytes(&transfer->extent, sides[i]->memory->pixel_size, &size) ||
             !clr_side_is_inside(transfer, sides[i])))
            return "a range outside its buffer or image";
    return holds_data(op) ? NULL : "bytes that the trace does not hold";
}

static void add_output(struct clr_resolver *resolver, struct clr_transfer *read, uint64_t id)
{
    struct clr_output *output = clr_resolver_enter(resolver, clr_object_new(CLR_OBJECT_OUTPUT, id));
    struct clr_memory *memory = read->from.memory;
    const struct clr_memory *owner = memory->image.type ? memory : clr_memory_owner(memory);

    output->number = resolver->summary->outputs++;
    output->size = clr_transfer_size(read);
    output->normalized = clr_image_is_normalized(memory);
    output->place = read->from.place;
    output->place.memory = owner->object.id;
    output->place.origin[0] += memory->offset - owner->offset;
    output->extent = read->extent;
    output->pixel_size = memory->image.type ? memory->pixel_size : 0;
    output->channel_order = memory->image.order;
    clr_origin_assign(&output->origin, clr_origin_of(resolver->origins, memory));
    read->output = output;
}

static int marker(struct clr_resolver *resolver, struct clr_op *op, struct clr_error *err)
{
    op->kind = CLR_OP_MARKER;
    return op->event || op->wait_count || op->barrier || op->blocking || op->shown.root
               ? clr_resolver_emit(resolver, op, err)
               : 0;
}

int clr_resolve_marker(struct clr_resolver *resolver, struct clr_op *op, struct clr_error *err)
{
    op->stands_in = true;
    return marker(resolver, op, err);
}

static int transfer(struct clr_resolver *resolver, struct clr_op *op, const struct clr_place *from,
                    const struct clr_place *to, uint64_t read_id, struct clr_error *err)
{
    const size_t *size = op->transfer.extent.size;
    const char *lack;

    /* Some drivers accept an empty transfer. */
    if (!size[0] || !size[1] || !size[2])
        return clr_resolve_marker(resolver, op, err);
    lack = what_transfer_lacks(resolver, op, from, to);
    if (lack)
        return clr_resolver_missing(resolver, lack, err);
    if (op->kind == CLR_OP_READ)
        add_output(resolver, &op->transfer, read_id);
    if (op->transfer.way)
        op->transfer.input = (uint32_t)resolver->summary->inputs++;
    return clr_resolver_emit(resolver, op, err);
}

int clr_resolve_read(struct clr_resolver *resolver, struct clr_op *op,
                     const struct clr_read_record *read, struct clr_error *err)
{
    op->kind = CLR_OP_READ;
    op->blocking = read->blocking;
    op->transfer.extent = read->extent;
    return transfer(resolver, op, &read->from, NULL, read->id, err);
}

int clr_resolve_write(struct clr_resolver *resolver, struct clr_op *op,
                      const struct clr_write_record *write, struct clr_error *err)
{
    op->kind = CLR_OP_WRITE;
    op->blocking = write->blocking;
    op->transfer.extent = write->extent;
    op->transfer.data = write->data;
    op->transfer.write_id = write->id;
    op->transfer.output = clr_resolver_find(resolver, write->relay, CLR_OBJECT_OUTPUT);
    op->transfer.output_offset = write->relay_offset;
    return transfer(resolver, op, NULL, &write->to, 0, err);
}

int clr_resolve_input(struct clr_resolver *resolver, enum clr_input_way way,
                      const struct clr_unmap_record *unmap, struct clr_error *err)
{
    struct clr_op op = {.kind = CLR_OP_INPUT,
                        .transfer = {.extent = unmap->extent, .data = unmap->data, .way = way}};

    return transfer(resolver, &op, NULL, &unmap->to, 0, err);
}

int clr_resolve_command(struct clr_resolver *resolver, struct clr_op *op,
                        const struct clr_record *record, struct clr_error *err)
{
    switch (record->kind) {
    case CLR_LAUNCH:
        return launch(resolver, op, record->launch.kernel, err);
    case CLR_WRITE:
        op->transfer.way = CLR_INPUT_BY_WRITE;
        return clr_resolve_write(resolver, op, &record->write, err);
    case CLR_READ:
        return clr_resolve_read(resolver, op, &record->read, err);
    case CLR_COPY:
        op->kind = CLR_OP_COPY;
        op->blocking = record->copy.blocking;
        op->transfer.extent = record->copy.extent;
        return transfer(resolver, op, &record->copy.from, &record->copy.to, 0, err);
    case CLR_FILL:
        op->kind = CLR_OP_FILL;
        op->transfer.extent = record->fill.extent;
        op->transfer.data = record->fill.pattern;
        return transfer(resolver, op, NULL, &record->fill.to, 0, err);
    default:
        op->barrier = record->marker.barrier;
        op->blocking = record->marker.blocking;
        op->stands_in = record->marker.stands_in;
        return marker(resolver, op, err);
    }
}

int clr_resolve_host_access(struct clr_resolver *resolver, const struct clr_record *record,
                            struct clr_error *err)
{
    const struct clr_load_record *load = &record->load;
    struct clr_op op = {.direct = record->kind == CLR_LOAD,
                        .transfer = {.initial = record->kind == CLR_CONTENTS},
                        .blocking = true};
    const struct clr_memory *memory;

    if (record->kind == CLR_LOAD) {
        op.kind = CLR_OP_READ;
        op.transfer.extent = load->extent;
        return transfer(resolver, &op, &load->from, NULL, load->id, err);
    }
    memory = clr_resolver_find(resolver, record->contents.memory, CLR_OBJECT_MEMORY);
    if (!memory)
        return 0;
    op.kind = CLR_OP_WRITE;
    op.transfer.way = CLR_INPUT_BY_CREATION;
    op.transfer.extent = clr_whole_extent(memory);
    op.transfer.data = record->contents.data;
    return transfer(resolver, &op, NULL, &(struct clr_place){.memory = memory->object.id}, 0, err);
}
