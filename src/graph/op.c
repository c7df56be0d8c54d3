#include "graph/op.h"

static void clear_payload(struct clr_payload *payload)
{
    g_free((void *)payload->bytes);
    g_free((void *)payload->runs.items);
}

static struct clr_payload copy_payload(const struct clr_payload *payload)
{
    const struct clr_numbers *runs = &payload->runs;

    return (struct clr_payload){
        payload->size,
        g_memdup2(payload->bytes, payload->size),
        {runs->count, g_memdup2(runs->items, runs->count * sizeof *runs->items)},
    };
}

void clr_payload_assign(struct clr_payload *owned, const struct clr_payload *payload)
{
    clear_payload(owned);
    *owned = copy_payload(payload);
}

size_t clr_payload_footprint(const struct clr_payload *payload)
{
    return payload->bytes ? payload->size : payload->runs.count * sizeof *payload->runs.items;
}

/* Applies clr_ref or clr_unref to all that the op points to, but for its arguments. */
static void count_references(const struct clr_op *op, void (*count)(void *))
{
    count(op->queue);
    count(op->event);
    count(op->shown.root);
    for (size_t i = 0; i < op->wait_count; i++)
        count(op->waits[i]);
    if (clr_launch_of(op)) {
        count(op->launch.kernel);
        count(op->launch.address_space);
    } else if (clr_op_is(op, CLR_TRAIT_OBJECT)) {
        count(op->object);
    } else if (clr_op_has_transfer(op)) {
        count(op->transfer.from.memory);
        count(op->transfer.to.memory);
        count(op->transfer.output);
        count(op->transfer.reworked);
    }
}

static void add_reference(void *object)
{
    clr_ref(object);
}

struct clr_op *clr_op_copy(const struct clr_op *op)
{
    struct clr_op *copy = g_memdup2(op, sizeof *op);

    count_references(op, add_reference);
    copy->waits = g_memdup2(op->waits, op->wait_count * sizeof(void *));
    if (clr_launch_of(op)) {
        copy->launch.args = g_new(struct clr_value, op->launch.kernel->count);
        for (size_t i = 0; i < op->launch.kernel->count; i++)
            copy->launch.args[i] = clr_value_copy(&op->launch.args[i]);
    } else if (clr_op_has_transfer(op)) {
        copy->transfer.data = copy_payload(&op->transfer.data);
    }
    return copy;
}

void clr_op_free(void *op)
{
    struct clr_op *owned = op;

    if (!owned)
        return;
    for (size_t i = 0; i < clr_op_argument_count(owned); i++)
        clr_value_clear(&owned->launch.args[i]);
    if (clr_launch_of(owned))
        g_free(owned->launch.args);
    else if (clr_op_has_transfer(owned))
        clear_payload(&owned->transfer.data);
    count_references(owned, clr_unref);
    g_free(owned->waits);
    g_free(owned);
}

size_t clr_op_size(const struct clr_op *op)
{
    size_t size = sizeof *op + op->wait_count * sizeof(void *);

    for (size_t i = 0; i < clr_op_argument_count(op); i++)
        size += sizeof(struct clr_value) +
                (op->launch.args[i].kind == CLR_VALUE_BYTES ? op->launch.args[i].size : 0);
    return size + (clr_op_has_transfer(op) ? clr_payload_footprint(&op->transfer.data) : 0);
}

struct clr_memory *clr_next_memory(const struct clr_op *op, size_t *cursor)
{
    while (*cursor < clr_op_argument_count(op)) {
        const struct clr_value *value = &op->launch.args[(*cursor)++];

        if (value->kind == CLR_VALUE_MEMORY)
            return value->memory;
    }
    while (clr_op_has_transfer(op) && *cursor < 2) {
        struct clr_memory *memory = (*cursor)++ ? op->transfer.to.memory : op->transfer.from.memory;

        if (memory)
            return memory;
    }
    return (*cursor)++ ? NULL : clr_allocation_of(op);
}

int clr_ignore_op(void *context, const struct clr_op *op, struct clr_error *err)
{
    (void)context, (void)op, (void)err;
    return 0;
}

const char *clr_op_name(enum clr_op_kind kind)
{
#define NAME(KIND, text, traits) text,
    static const char *const names[] = {CLR_OP_KINDS(NAME)};

    return kind < CLR_OP_KIND_COUNT ? names[kind] : "a command";
}

bool clr_launch_is_patched(const struct clr_launch *launch)
{
    bool patched = launch->range_patched || launch->kernel->program->patches;

    for (size_t i = 0; i < launch->kernel->count; i++)
        patched |= launch->args[i].patched;
    return patched;
}

int clr_op_fail_missing(const struct clr_op *op, struct clr_error *err)
{
    return clr_fail(err, CLR_CANNOT_RUN,
                    "record %zu cannot be replayed: it uses %s; `clreplay info` lists the calls "
                    "that were not recorded",
                    op->record, op->missing);
}

struct clr_side clr_side_at(struct clr_memory *memory, size_t offset)
{
    return (struct clr_side){memory, {.origin = {offset}}};
}

struct clr_extent clr_whole_extent(const struct clr_memory *memory)
{
    return memory->image.type ? memory->image.extent : (struct clr_extent){{memory->size, 1, 1}};
}

size_t clr_whole_size(const struct clr_memory *memory)
{
    const size_t *size = memory->image.extent.size;

    return memory->image.type ? size[0] * size[1] * size[2] * memory->pixel_size : memory->size;
}

struct clr_transfer clr_whole_upload(struct clr_memory *memory, const void *bytes)
{
    return (struct clr_transfer){.to = {.memory = memory},
                                 .extent = clr_whole_extent(memory),
                                 .data = {.size = clr_whole_size(memory), .bytes = bytes}};
}

size_t clr_transfer_size(const struct clr_transfer *transfer)
{
    const size_t *size = transfer->extent.size;
    size_t from = transfer->from.memory ? transfer->from.memory->pixel_size : 1;
    size_t to = transfer->to.memory ? transfer->to.memory->pixel_size : 1;

    return size[0] * size[1] * size[2] * MAX(from, to);
}
