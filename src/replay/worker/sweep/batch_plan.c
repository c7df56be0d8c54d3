#include "replay/worker/sweep/batch_plan.h"

#include "clc/batch_source.h"
#include "graph/access.h"
#include "replay/worker/sweep/batch_loops.h"
#include "replay/worker/sweep/batch_obstacles.h"

struct builder {
    struct clr_batch_plan *batch;
    struct clr_batch_kernels *kernels;
    const struct clr_prepared_plan *prepared;
    GHashTable
        *single_layers;      /* It has an array of one layer for an image that all points share. */
    struct clr_memory *list; /* See clr_batch_head. It is NULL until a launch needs it. */
    GArray *loop;            /* It is NULL unless the body so far ends with looped ops. */
};

static bool is_per_point(const struct builder *builder, const struct clr_memory *memory)
{
    return clr_plan_is_per_point(&builder->prepared->plan, memory);
}

static struct clr_memory *widen(const struct builder *builder, struct clr_memory *memory)
{
    return clr_batch_wide(builder->batch->copies, memory);
}

static struct clr_memory *table_of(const struct builder *builder, size_t slot)
{
    void **table = &builder->batch->tables->pdata[slot];

    if (!*table)
        *table = clr_buffer_new(
            0, clr_patches_slot_size(builder->prepared->patches, slot) * builder->batch->points, 0);
    return *table;
}

static struct clr_memory *single_layer_of(struct builder *builder, struct clr_memory *image,
                                          uint64_t record)
{
    struct clr_memory *array = g_hash_table_lookup(builder->single_layers, image);

    if (array)
        return array;
    array = clr_image_array_like(image, 1);
    g_hash_table_insert(builder->single_layers, image, array);
    g_ptr_array_add(builder->batch->setup,
                    clr_copy_node(clr_side_at(image, 0), clr_side_at(array, 0),
                                  clr_whole_extent(image), record));
    return array;
}

static struct clr_value batched_argument(struct builder *builder, const struct clr_op *op,
                                         size_t index)
{
    const struct clr_value *arg = &op->launch.args[index];

    if (arg->slot) {
        struct clr_memory *table = table_of(builder, arg->slot - 1U);

        if (op->launch.kernel->params[index].address != CL_KERNEL_ARG_ADDRESS_LOCAL)
            return clr_value_of_object(table);
    }
    if (arg->kind == CLR_VALUE_MEMORY && is_per_point(builder, arg->memory))
        return clr_value_of_object(widen(builder, arg->memory));
    if (arg->kind == CLR_VALUE_MEMORY && clr_can_be_layer(arg->memory) &&
        clr_image_features(&builder->prepared->plan, &op->launch))
        return clr_value_of_object(single_layer_of(builder, arg->memory, op->record));
    return clr_value_copy(arg);
}

static void add_launch(struct builder *builder, const struct clr_op *op, struct clr_kernel *kernel)
{
    const struct clr_launch *launch = &op->launch;
    struct clr_op *node = g_memdup2(op, sizeof *op);
    struct clr_value *args = g_new0(struct clr_value, kernel->count);
    size_t next = launch->kernel->count;

    node->launch.kernel = clr_ref(kernel);
    node->launch.args = args;
    node->launch.range = clr_batch_point_range(builder->kernels, launch);
    for (size_t i = 0; i < launch->kernel->count; i++) {
        const struct clr_value *arg = &launch->args[i];
        cl_ulong stride =
            arg->kind == CLR_VALUE_MEMORY ? clr_stride_of(builder->prepared, arg->memory) : 0;

        args[i] = batched_argument(builder, op, i);
        if (clr_param_is_buffer(&launch->kernel->params[i]))
            args[next++] = clr_value_of_bytes(&stride, sizeof stride);
    }
    if (next == kernel->count) {
        node->launch.range.global[2] *= builder->batch->points;
    } else {
        if (!builder->list)
            builder->list = clr_buffer_new(0, builder->batch->points * sizeof(cl_uint), 0);
        args[next] = clr_value_of_object(builder->list);
    }
    g_ptr_array_add(builder->batch->body, node);
}

/* A span of a per-point allocation, as a rectangle with a row for each point. */
static struct clr_side rows_of(struct builder *builder, const struct clr_access *access)
{
    return (struct clr_side){widen(builder, access->root),
                             {.origin = {access->span.begin},
                              .row_pitch = clr_stride_of(builder->prepared, access->root)}};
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
        read.transfer.from = rows_of(builder, &first);
        read.transfer.extent = rows;
        add_read(batch, &read);
    } else if (op->kind == CLR_OP_COPY && is_per_point(builder, first.root)) {
        g_ptr_array_add(batch->body, clr_copy_node(rows_of(builder, &first),
                                                   rows_of(builder, &last), rows, op->record));
    } else if (op->kind == CLR_OP_WRITE) {
        struct clr_side table = clr_side_at(table_of(builder, op->transfer.slot - 1U), 0);

        g_ptr_array_add(batch->body,
                        clr_copy_node(table, rows_of(builder, &last), rows, op->record));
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

static void add_gathered_read(const struct builder *builder, const struct clr_op *op,
                              struct clr_memory *gathered)
{
    struct clr_op read = *op;

    read.transfer.from = clr_side_at(gathered, 0);
    read.transfer.extent = clr_whole_extent(gathered);
    add_read(builder->batch, &read);
}

static struct clr_memory *new_gathering(const struct builder *builder, const struct clr_op *read)
{
    return clr_buffer_new(0, clr_transfer_size(&read->transfer) * builder->batch->points, 0);
}

static bool is_layered(const struct builder *builder, const struct clr_side *side)
{
    return side->memory && clr_batch_is_layered(builder->batch->copies, side->memory);
}

static bool is_shared_image(const struct builder *builder, const struct clr_side *side)
{
    return side->memory && side->memory->image.type && !is_per_point(builder, side->memory);
}

/* A part of a shared image is repeated once, into an array that each batch copies. */
static struct clr_side repeated_layers(const struct builder *builder, const struct clr_op *op)
{
    const struct clr_batch_plan *batch = builder->batch;
    struct clr_side layer = op->transfer.to;

    layer.memory = clr_image_array_like(layer.memory, batch->points);
    for (size_t point = 0; point < batch->points; point++) {
        layer.place.origin[2] = point;
        g_ptr_array_add(batch->setup,
                        clr_copy_node(op->transfer.from, layer, op->transfer.extent, op->record));
    }
    /* The setup keeps it alive. */
    clr_unref(layer.memory);
    layer.place.origin[2] = 0;
    return layer;
}

/* A transfer in which all per-point sides are layered, so that one command covers all layers. */
static void add_layer_transfer(const struct builder *builder, const struct clr_op *op)
{
    const struct clr_batch_plan *batch = builder->batch;
    struct clr_memory *gathered = clr_read_of(op) ? new_gathering(builder, op) : NULL;
    struct clr_op wide = *op;

    wide.transfer.extent.size[2] = batch->points;
    if (op->kind == CLR_OP_WRITE) {
        wide.kind = CLR_OP_COPY;
        wide.transfer.from = clr_side_at(table_of(builder, op->transfer.slot - 1U), 0);
    } else if (is_shared_image(builder, &op->transfer.from)) {
        wide.transfer.from = repeated_layers(builder, op);
    } else if (op->transfer.from.memory) {
        wide.transfer.from.memory = widen(builder, op->transfer.from.memory);
    }
    if (!gathered) {
        wide.transfer.to.memory = widen(builder, op->transfer.to.memory);
        g_ptr_array_add(batch->body, clr_op_copy(&wide));
        return;
    }
    g_ptr_array_add(batch->body, clr_copy_node(wide.transfer.from, clr_side_at(gathered, 0),
                                               wide.transfer.extent, op->record));
    add_gathered_read(builder, op, gathered);
    clr_unref(gathered);
}

static void clear_looped_op(void *looped)
{
    clr_unref(((struct clr_looped_op *)looped)->gathered);
}

/* Makes all that the op will work on, since the guards must know all buffers before they are
 * filled.
 */
static void add_looped(struct builder *builder, const struct clr_op *op)
{
    const struct clr_batch_plan *batch = builder->batch;
    struct clr_looped_op looped = {.op = op,
                                   .gathered = clr_read_of(op) ? new_gathering(builder, op) : NULL};
    struct clr_memory *memory;

    if (!builder->loop) {
        struct clr_op *marker = clr_op_copy(&(struct clr_op){.kind = CLR_OP_MARKER});

        builder->loop = g_array_new(false, false, sizeof looped);
        g_array_set_clear_func(builder->loop, clear_looped_op);
        g_hash_table_insert(batch->loops, marker, builder->loop);
        g_ptr_array_add(batch->body, marker);
    }
    g_array_append_val(builder->loop, looped);
    CLR_EACH_MEMORY (op, memory)
        if (!memory->root->image.type)
            widen(builder, memory->root);
    for (size_t i = 0; i < clr_op_argument_count(op); i++)
        if (op->launch.args[i].slot)
            table_of(builder, op->launch.args[i].slot - 1U);
    if (op->kind == CLR_OP_WRITE)
        table_of(builder, op->transfer.slot - 1U);
    if (looped.gathered)
        add_gathered_read(builder, op, looped.gathered);
}

static bool faces_image(const struct clr_op *op)
{
    struct clr_memory *memory;

    CLR_EACH_MEMORY (op, memory)
        if (memory->image.type)
            return true;
    return false;
}

static bool covers_layers(const struct builder *builder, const struct clr_transfer *transfer)
{
    return (!transfer->to.memory || is_layered(builder, &transfer->to)) &&
           (!transfer->from.memory || is_layered(builder, &transfer->from) ||
            is_shared_image(builder, &transfer->from));
}

/* A driver's rectangles have no dimension to spare, so a transfer with gaps loops. */
static bool must_loop(const struct builder *builder, guint index, struct clr_span stateful)
{
    const struct clr_op *op = builder->prepared->plan.body->pdata[index];

    if (clr_launch_of(op))
        return !clr_batch_kernel(builder->kernels, index);
    if (index >= stateful.begin && index < stateful.end)
        return true;
    return faces_image(op) ? !covers_layers(builder, &op->transfer) : has_gaps(op);
}

static void add_op(struct builder *builder, guint index, struct clr_span stateful)
{
    const struct clr_op *op = builder->prepared->plan.body->pdata[index];

    if (clr_read_of(op) && !is_per_point(builder, op->transfer.from.memory)) {
        add_read(builder->batch, op);
        return;
    }
    if (must_loop(builder, index, stateful)) {
        add_looped(builder, op);
        return;
    }
    builder->loop = NULL;
    if (clr_launch_of(op))
        add_launch(builder, op, clr_batch_kernel(builder->kernels, index));
    else if (faces_image(op))
        add_layer_transfer(builder, op);
    else
        add_transfer(builder, op);
}

/* The transfers before a batched launch must know that its images are layered. */
static void make_layers(const struct builder *builder)
{
    const GPtrArray *body = builder->prepared->plan.body;
    struct clr_memory *memory;

    for (guint i = 0; i < body->len; i++) {
        if (!clr_batch_kernel(builder->kernels, i))
            continue;
        CLR_EACH_MEMORY (body->pdata[i], memory)
            if (memory->image.type)
                widen(builder, memory);
    }
}

void clr_batch_plan_make(struct clr_batch_plan *batch, const struct clr_prepared_plan *prepared,
                         struct clr_batch_kernels *kernels, size_t points)
{
    g_autoptr(GHashTable) single_layers = g_hash_table_new_full(NULL, NULL, NULL, clr_unref);
    struct builder builder = {
        .batch = batch, .kernels = kernels, .prepared = prepared, .single_layers = single_layers};
    struct clr_span stateful = clr_stateful_ops(prepared);

    *batch = (struct clr_batch_plan){
        .prepared = prepared,
        .points = points,
        .setup = g_ptr_array_new_with_free_func(clr_op_free),
        .body = g_ptr_array_new_with_free_func(clr_op_free),
        .loops = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .reads = g_ptr_array_new(),
        .tables = g_ptr_array_new_with_free_func(clr_unref),
        .guards = clr_batch_guards_new(prepared, clr_batch_check_kernel(kernels), points),
    };
    batch->copies = clr_batch_memory_new(prepared, batch->guards, points);
    g_ptr_array_set_size(batch->tables, (gint)clr_patches_slot_count(prepared->patches));
    make_layers(&builder);
    for (guint i = 0; i < prepared->plan.body->len; i++)
        add_op(&builder, i, stateful);
    clr_unref(builder.list);
}

void clr_batch_plan_clear(struct clr_batch_plan *batch)
{
    g_clear_pointer(&batch->setup, g_ptr_array_unref);
    g_clear_pointer(&batch->loops, g_hash_table_unref);
    g_clear_pointer(&batch->body, g_ptr_array_unref);
    g_clear_pointer(&batch->reads, g_ptr_array_unref);
    g_clear_pointer(&batch->tables, g_ptr_array_unref);
    g_clear_pointer(&batch->copies, clr_batch_memory_free);
    g_clear_pointer(&batch->guards, clr_batch_guards_free);
}

static bool has_slot(const struct clr_op *op)
{
    for (size_t i = 0; i < clr_op_argument_count(op); i++)
        if (op->launch.args[i].slot)
            return true;
    return false;
}

int clr_batch_plan_enqueue(const struct clr_batch_plan *batch, const GPtrArray *tables,
                           const GPtrArray *outputs, struct clr_error *err)
{
    struct clr_batch_run run = {.prepared = batch->prepared,
                                .copies = batch->copies,
                                .points = batch->points,
                                .tables = tables};
    guint reads = 0;
    int status = 0;

    for (guint i = 0; i < batch->body->len && status == 0; i++) {
        const struct clr_op *op = batch->body->pdata[i];
        struct clr_output *output = op->kind == CLR_OP_READ ? outputs->pdata[reads++] : NULL;

        if (run.is_refused && !output)
            continue;
        if (op->kind == CLR_OP_MARKER)
            status = clr_enqueue_loop(&run, g_hash_table_lookup(batch->loops, op), err);
        else if (has_slot(op))
            status = clr_enqueue_by_local_memory(&run, op, err);
        else
            status = clr_prepared_execute(batch->prepared, op, output, err);
    }
    g_free(run.list);
    if (status < 0 || (run.is_refused && clr_batch_guards_raise(batch->guards, err) < 0))
        return -1;
    return clr_executor_flush(batch->prepared->executor, err);
}
