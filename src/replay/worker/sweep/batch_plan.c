#include "replay/worker/sweep/batch_plan.h"

#include "clc/batch_source.h"
#include "graph/access.h"
#include "replay/engine/memory_limit.h"

enum {
    MAX_DEPTH = 65535,   /* work-groups in dimension 2, on NVIDIA */
    CPU_BYTES = 1 << 20, /* a batch that stays in the caches */
    CPU_POINTS = 1024,
    GPU_BYTES = 32 << 20,
    GPU_POINTS = 4096,
};

struct builder {
    struct clr_batch_plan *batch;
    struct clr_batch_kernels *kernels;
    const struct clr_prepared_plan *prepared;
    GHashTable *wide; /* from a per-point buffer or sub-buffer to that for all points */
};

static size_t stride_of(const struct clr_prepared_plan *prepared, const struct clr_memory *memory)
{
    return clr_plan_is_per_point(&prepared->plan, memory)
               ? clr_batch_stride(prepared, memory->root->size)
               : 0;
}

static const char *obstacle(const struct clr_op *op)
{
    const struct clr_transfer *transfer = &op->transfer;

    struct clr_access access;

    CLR_EACH_ACCESS (op, access)
        if (access.root->is_address_space)
            return "may use shared virtual memory";
    if (clr_launch_of(op))
        return NULL;
    if ((transfer->from.memory && transfer->from.memory->image.type) ||
        (transfer->to.memory && transfer->to.memory->image.type))
        return "uses an image";
    return NULL;
}

/* What one point takes: the memory that it works on, and all that it needs. */
struct footprint {
    size_t working, total, largest, depth;
    size_t constant; /* the largest copy that a kernel takes as __constant */
};

static void add_footprint(struct footprint *footprint, const struct clr_prepared_plan *prepared,
                          GHashTable *seen, const struct clr_op *op)
{
    struct clr_access access;

    if (clr_launch_of(op))
        footprint->depth = MAX(footprint->depth, op->launch.range.global[2]);
    else
        footprint->total += clr_transfer_size(&op->transfer);
    for (size_t i = 0; i < clr_op_argument_count(op); i++)
        if (op->launch.kernel->params[i].address == CL_KERNEL_ARG_ADDRESS_CONSTANT &&
            op->launch.args[i].kind == CLR_VALUE_MEMORY)
            footprint->constant =
                MAX(footprint->constant, stride_of(prepared, op->launch.args[i].memory));
    CLR_EACH_ACCESS (op, access) {
        size_t stride = stride_of(prepared, access.root);

        if (stride && g_hash_table_add(seen, access.root)) {
            /* Wide guards pass through the caches, but only once. */
            footprint->working +=
                access.root->size + (prepared->runs_twice ? (stride - access.root->size) / 8 : 0);
            footprint->total += stride;
            footprint->largest = MAX(footprint->largest, stride);
        }
    }
}

int clr_batch_capacity(const struct clr_prepared_plan *prepared, size_t *points,
                       struct clr_error *err)
{
    const struct clr_device *device = prepared->device;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct footprint footprint = {.working = 1, .total = 1, .largest = 1, .depth = 1};

    for (guint i = 0; i < prepared->plan.body->len; i++) {
        const struct clr_op *op = prepared->plan.body->pdata[i];

        if (obstacle(op))
            return clr_fail(err, CLR_CANNOT_RUN, "%s (record %zu) %s", clr_op_name(op->kind),
                            op->record, obstacle(op));
        add_footprint(&footprint, prepared, seen, op);
    }
    *points = device->is_cpu ? CLAMP(CPU_BYTES / footprint.working, 2, CPU_POINTS)
                             : CLAMP(GPU_BYTES / footprint.working, 2, GPU_POINTS);
    *points = MIN(*points, MAX_DEPTH / footprint.depth);
    *points = MIN(*points, device->max_allocation / footprint.largest / 2);
    *points =
        MIN(*points, MIN(device->global_memory, clr_memory_allowed(device)) / footprint.total / 4);
    if (footprint.constant)
        *points = MIN(*points, MAX(clr_device_number(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE) /
                                       footprint.constant,
                                   1) -
                                   1);
    if (*points < 2)
        return clr_fail(err, CLR_CANNOT_RUN, "two points at once would not fit the device");
    return 0;
}

static struct clr_memory *widen(struct builder *builder, struct clr_memory *memory)
{
    struct clr_memory *wide = clr_plan_is_per_point(&builder->prepared->plan, memory)
                                  ? g_hash_table_lookup(builder->wide, memory)
                                  : memory;

    if (wide)
        return wide;
    if (memory == memory->root) {
        wide = clr_batch_guards_add(builder->batch->guards, memory);
    } else {
        struct clr_memory *root = widen(builder, memory->root);

        wide = clr_sub_buffer_new(0, root, memory->offset, root->size - memory->offset, 0);
    }
    g_hash_table_insert(builder->wide, memory, wide);
    return wide;
}

static struct clr_memory *table_of(const struct builder *builder, size_t slot)
{
    void **table = &builder->batch->tables->pdata[slot];

    if (!*table)
        *table = clr_buffer_new(
            0, clr_patches_slot_size(builder->prepared->patches, slot) * builder->batch->points, 0);
    return *table;
}

static void add_launch(struct builder *builder, const struct clr_op *op)
{
    const struct clr_launch *launch = &op->launch;
    struct clr_op *node = g_memdup2(op, sizeof *op);
    size_t next_stride = launch->kernel->count;

    node->launch.kernel = clr_ref(
        clr_batch_kernel(builder->kernels, launch, builder->batch->points, &node->launch.range));
    node->launch.args = g_new0(struct clr_value, node->launch.kernel->count);
    for (size_t i = 0; i < launch->kernel->count; i++) {
        const struct clr_value *arg = &launch->args[i];
        cl_ulong stride =
            arg->kind == CLR_VALUE_MEMORY ? stride_of(builder->prepared, arg->memory) : 0;

        if (arg->slot)
            node->launch.args[i] = clr_value_of_object(table_of(builder, arg->slot - 1U));
        else if (stride)
            node->launch.args[i] = clr_value_of_object(widen(builder, arg->memory));
        else
            node->launch.args[i] = clr_value_copy(arg);
        if (clr_param_is_buffer(&launch->kernel->params[i]))
            node->launch.args[next_stride++] = clr_value_of_bytes(&stride, sizeof stride);
    }
    g_ptr_array_add(builder->batch->body, node);
}

/* A span of a per-point allocation, as a rectangle with a row for each point. */
static struct clr_side rows_of(struct builder *builder, const struct clr_access *access)
{
    return (struct clr_side){
        widen(builder, access->root),
        {.origin = {access->span.begin}, .row_pitch = stride_of(builder->prepared, access->root)}};
}

/* A copy or fill from shared bytes. They are repeated once, into a buffer that each batch copies.
 */
static void add_broadcast(struct builder *builder, const struct clr_op *op,
                          const struct clr_access *to)
{
    const struct clr_batch_plan *batch = builder->batch;
    size_t width = to->span.end - to->span.begin;
    size_t total = width * batch->points;
    struct clr_memory *repeated = clr_buffer_new(0, total, 0);

    if (op->kind == CLR_OP_FILL)
        g_ptr_array_add(batch->setup, clr_fill_node(repeated, (struct clr_span){0, total},
                                                    op->transfer.data, op->record));
    else
        g_ptr_array_add(batch->setup, clr_copy_node(op->transfer.from, clr_side_at(repeated, 0),
                                                    op->transfer.extent, op->record));
    for (size_t done = width; op->kind == CLR_OP_COPY && done < total; done *= 2)
        g_ptr_array_add(batch->setup,
                        clr_copy_node(clr_side_at(repeated, 0), clr_side_at(repeated, done),
                                      (struct clr_extent){{MIN(done, total - done), 1, 1}},
                                      op->record));
    g_ptr_array_add(batch->body,
                    clr_copy_node(clr_side_at(repeated, 0), rows_of(builder, to),
                                  (struct clr_extent){{width, batch->points, 1}}, op->record));
    clr_unref(repeated);
}

static void add_read(const struct clr_batch_plan *batch, const struct clr_op *read)
{
    g_ptr_array_add(batch->body, clr_op_copy(read));
    g_ptr_array_add(batch->reads, batch->body->pdata[batch->body->len - 1]);
}

static void add_transfer(struct builder *builder, const struct clr_op *op)
{
    const struct clr_batch_plan *batch = builder->batch;
    struct clr_extent rows = {{clr_transfer_size(&op->transfer), batch->points, 1}};
    struct clr_access first;
    struct clr_access last;
    struct clr_op read = *op;
    size_t cursor = 0;

    clr_next_access(op, &cursor, &first);
    if (!clr_next_access(op, &cursor, &last))
        last = first;
    if (clr_read_of(op)) {
        if (clr_plan_is_per_point(&builder->prepared->plan, first.root)) {
            read.transfer.from = rows_of(builder, &first);
            read.transfer.extent = rows;
        }
        add_read(batch, &read);
    } else if (op->kind == CLR_OP_COPY &&
               clr_plan_is_per_point(&builder->prepared->plan, first.root)) {
        g_ptr_array_add(batch->body, clr_copy_node(rows_of(builder, &first),
                                                   rows_of(builder, &last), rows, op->record));
    } else {
        add_broadcast(builder, op, &last);
    }
}

static bool has_gaps(const struct clr_op *op)
{
    struct clr_access access;

    CLR_EACH_ACCESS (op, access)
        if (access.span.end - access.span.begin != clr_transfer_size(&op->transfer))
            return true;
    return false;
}

static struct clr_side side_of_point(struct builder *builder, struct clr_side side, size_t point)
{
    side.place.origin[0] += point * stride_of(builder->prepared, side.memory);
    side.memory = widen(builder, side.memory);
    return side;
}

/* A driver's rectangles have no dimension to spare, so each point gets a command of its own. */
static void add_rectangle(struct builder *builder, const struct clr_op *op)
{
    const struct clr_batch_plan *batch = builder->batch;
    const struct clr_transfer *transfer = &op->transfer;
    size_t size = clr_transfer_size(transfer);
    struct clr_memory *gathered =
        clr_read_of(op) ? clr_buffer_new(0, size * batch->points, 0) : NULL;
    struct clr_op read = *op;

    for (size_t point = 0; point < batch->points; point++)
        g_ptr_array_add(batch->body,
                        clr_copy_node(side_of_point(builder, transfer->from, point),
                                      gathered ? clr_side_at(gathered, point * size)
                                               : side_of_point(builder, transfer->to, point),
                                      transfer->extent, op->record));
    if (!gathered)
        return;
    read.transfer.from = clr_side_at(gathered, 0);
    read.transfer.extent = clr_whole_extent(gathered);
    add_read(batch, &read);
    clr_unref(gathered);
}

void clr_batch_plan_make(struct clr_batch_plan *batch, const struct clr_prepared_plan *prepared,
                         struct clr_batch_kernels *kernels, size_t points)
{
    g_autoptr(GHashTable) wide = g_hash_table_new_full(NULL, NULL, NULL, clr_unref);
    struct builder builder = {
        .batch = batch, .kernels = kernels, .prepared = prepared, .wide = wide};

    *batch = (struct clr_batch_plan){
        .points = points,
        .setup = g_ptr_array_new_with_free_func(clr_op_free),
        .body = g_ptr_array_new_with_free_func(clr_op_free),
        .reads = g_ptr_array_new(),
        .tables = g_ptr_array_new_with_free_func(clr_unref),
        .guards = clr_batch_guards_new(prepared, clr_batch_check_kernel(kernels), points),
    };
    g_ptr_array_set_size(batch->tables, (gint)clr_patches_slot_count(prepared->patches));
    for (guint i = 0; i < prepared->plan.body->len; i++) {
        const struct clr_op *op = prepared->plan.body->pdata[i];

        if (clr_launch_of(op))
            add_launch(&builder, op);
        else if (has_gaps(op))
            add_rectangle(&builder, op);
        else
            add_transfer(&builder, op);
    }
}

void clr_batch_plan_clear(struct clr_batch_plan *batch)
{
    g_clear_pointer(&batch->setup, g_ptr_array_unref);
    g_clear_pointer(&batch->body, g_ptr_array_unref);
    g_clear_pointer(&batch->reads, g_ptr_array_unref);
    g_clear_pointer(&batch->tables, g_ptr_array_unref);
    g_clear_pointer(&batch->guards, clr_batch_guards_free);
}
