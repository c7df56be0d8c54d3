/* Shrinks the ranges and the buffers. */
#include "graph/source/source.h"
#include "tools/reduce/reducer.h"

enum { MAX_LAUNCHES = 8, MAX_BUFFERS = 16 };

static bool try_range(struct clr_reducer *reducer, struct clr_range *range, size_t dimension,
                      size_t size)
{
    size_t old = range->global[dimension];

    range->global[dimension] = size;
    if (size < old && clr_reducer_try_edit(reducer))
        return true;
    range->global[dimension] = old;
    return false;
}

/* Tries one work-group, or else half as many while that works. */
static void shrink_range(struct clr_reducer *reducer, struct clr_range *range)
{
    for (size_t d = 0; d < range->dimensions; d++) {
        size_t group = MAX(range->local[d], 1);

        if (!try_range(reducer, range, d, group))
            while (range->global[d] / group > 3 &&
                   try_range(reducer, range, d, range->global[d] / group / 2 * group))
                continue;
    }
}

/* Whether the work-items that stay in a smaller range must do just what they did. */
static bool ignores_range(const struct clr_launch *launch)
{
    static const char *const sizes[] = {
        "get_global_size", "get_num_groups", "linear_id", "atom", "include", NULL};
    static const char *const groups[] = {"get_local", "group", NULL};
    const struct clr_program *program = launch->kernel->program;

    return program->form == CLR_FORM_SOURCE && !clr_source_mentions(program, sizes) &&
           (launch->range.local[0] || !clr_source_mentions(program, groups));
}

/* Unless the result check shows bounds, only the last launch can shrink, and not one that hangs:
 * its work-items could wait for those that are gone. */
void clr_shrink_ranges(struct clr_reducer *reducer)
{
    g_autoptr(GPtrArray) ops = clr_editable_kept(&reducer->editable);
    g_autoptr(GPtrArray) launches = g_ptr_array_new();

    for (guint i = 0; i < ops->len; i++)
        if (clr_launch_of(ops->pdata[i]))
            g_ptr_array_add(launches, &((struct clr_op *)ops->pdata[i])->launch);
    for (guint i = 0; i < launches->len && launches->len <= MAX_LAUNCHES; i++) {
        struct clr_launch *launch = launches->pdata[i];

        if (reducer->check.is_in_bounds ||
            (i + 1 == launches->len && reducer->failure.first.status != CLR_VERDICT_HUNG &&
             ignores_range(launch)))
            shrink_range(reducer, &launch->range);
    }
}

/* A buffer that only launches use, besides transfers of all of it from and to the host. */
struct buffer {
    struct clr_memory *memory;
    GPtrArray *transfers;
    GPtrArray *uploads; /* This has each transfer's first bytes, or NULL for a read. */
};

/* Whether the op takes the buffer, or a part or view of it, or uploads what was read from it. */
static bool uses(const struct clr_op *op, const struct clr_memory *buffer)
{
    struct clr_memory *memory;

    CLR_EACH_MEMORY (op, memory)
        if (memory->root == buffer)
            return true;
    return clr_relayed_output(op) && op->transfer.output->place.memory == buffer->object.id;
}

/* Whether the op would mean the same at any size of the buffer. */
static bool takes_whole(const struct clr_op *op, const struct clr_memory *buffer)
{
    struct clr_memory *memory;

    CLR_EACH_MEMORY (op, memory)
        if (memory->root == buffer && memory != buffer)
            return false;
    if (!clr_op_has_transfer(op))
        return true;
    return op->transfer.extent.size[0] == buffer->size &&
           (clr_read_of(op) || (op->kind == CLR_OP_WRITE && !clr_relayed_output(op)));
}

/* Returns false if the buffer has another use. */
static bool find_transfers(const struct clr_editable *editable, const GPtrArray *ops,
                           const struct buffer *buffer)
{
    for (guint i = 0; i < ops->len; i++) {
        struct clr_op *op = ops->pdata[i];
        void *bytes;

        if (!uses(op, buffer->memory))
            continue;
        if (!takes_whole(op, buffer->memory))
            return false;
        if (!clr_op_has_transfer(op))
            continue;
        bytes = clr_editable_upload(editable, op);
        if (!bytes && !clr_read_of(op))
            return false;
        g_ptr_array_add(buffer->transfers, op);
        g_ptr_array_add(buffer->uploads, bytes);
    }
    return true;
}

static void resize(const struct buffer *buffer, size_t size)
{
    buffer->memory->size = size;
    for (guint i = 0; i < buffer->transfers->len; i++) {
        struct clr_transfer *transfer = &((struct clr_op *)buffer->transfers->pdata[i])->transfer;

        transfer->extent.size[0] = size;
        if (transfer->output)
            transfer->output->size = size;
        else
            clr_payload_assign(&transfer->data,
                               &(struct clr_payload){size, buffer->uploads->pdata[i]});
    }
}

/* At such a size, the first byte past the end is one that a CPU driver cannot touch. */
static size_t halved(size_t size, unsigned halvings)
{
    size_t blocks = ((size >> halvings) + CLR_FENCE_ALIGNMENT - 1) / CLR_FENCE_ALIGNMENT;

    return MIN(size, blocks * CLR_FENCE_ALIGNMENT);
}

/* Bisects over the halvings of its size. */
static void shrink_buffer(struct clr_reducer *reducer, const struct buffer *buffer)
{
    size_t whole = buffer->memory->size;
    size_t cut_before = reducer->check.cut_bytes;
    unsigned good = 0;
    unsigned bad = 1;

    while (halved(whole, bad - 1) > CLR_FENCE_ALIGNMENT)
        bad++;
    while (good + 1 < bad && !clr_reducer_is_over(reducer)) {
        unsigned halvings = (good + bad) / 2;

        resize(buffer, halved(whole, halvings));
        reducer->check.cut_bytes = MAX(cut_before, whole - buffer->memory->size);
        if (clr_reducer_try_edit(reducer))
            good = halvings;
        else
            bad = halvings;
    }
    resize(buffer, halved(whole, good));
    reducer->check.cut_bytes = MAX(cut_before, whole - buffer->memory->size);
}

static void add_buffers(GPtrArray *buffers, const struct clr_op *launch)
{
    struct clr_memory *memory;

    CLR_EACH_MEMORY (launch, memory)
        if (buffers->len < MAX_BUFFERS && memory->root == memory && !memory->image.type &&
            !memory->pipe.id && !g_ptr_array_find(buffers, memory, NULL))
            g_ptr_array_add(buffers, memory);
}

void clr_shrink_buffers(struct clr_reducer *reducer)
{
    g_autoptr(GPtrArray) ops = clr_editable_kept(&reducer->editable);
    g_autoptr(GPtrArray) buffers = g_ptr_array_new();

    for (guint i = 0; i < ops->len && reducer->check.is_in_bounds; i++)
        if (clr_launch_of(ops->pdata[i]))
            add_buffers(buffers, ops->pdata[i]);
    for (guint i = 0; i < buffers->len; i++) {
        g_autoptr(GPtrArray) transfers = g_ptr_array_new();
        g_autoptr(GPtrArray) uploads = g_ptr_array_new_with_free_func(g_free);
        struct buffer buffer = {
            .memory = buffers->pdata[i], .transfers = transfers, .uploads = uploads};

        if (find_transfers(&reducer->editable, ops, &buffer))
            shrink_buffer(reducer, &buffer);
    }
}
