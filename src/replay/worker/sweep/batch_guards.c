#include "replay/worker/sweep/batch_guards.h"

enum {
    ALIGNMENT = 128, /* of long16, and a multiple of every fill pattern */
    MIN_GAP = 256,
    GPU_LANES = 64, /* the work-items for one guard */
    FAR_ROW = 4096,
};

/* Guards of one length, at equal distances in the padded storage of a buffer. */
struct rows {
    const struct clr_memory *buffer;
    cl_ulong first, length, stride, count;
    bool is_far; /* they keep the usual value */
};

struct clr_batch_guards {
    const struct clr_prepared_plan *prepared;
    struct clr_kernel *check;
    size_t points;
    GPtrArray *buffers;
    GArray *rows;
    struct clr_memory *flag;
    GPtrArray *reads;
    enum clr_guard_value value;
};

struct clr_batch_guards *clr_batch_guards_new(const struct clr_prepared_plan *prepared,
                                              struct clr_kernel *check, size_t points)
{
    struct clr_batch_guards guards = {
        .prepared = prepared,
        .check = check,
        .points = points,
        .buffers = g_ptr_array_new_with_free_func(clr_unref),
        .rows = g_array_new(false, false, sizeof(struct rows)),
        .flag = clr_buffer_new(0, sizeof(cl_uint), 0),
        .reads = g_ptr_array_new_with_free_func(clr_op_free),
    };
    struct clr_op read = {
        .kind = CLR_OP_READ,
        .transfer = {.from = {guards.flag}, .extent = clr_whole_extent(guards.flag)}};

    g_ptr_array_add(guards.reads, clr_op_copy(&read));
    return g_memdup2(&guards, sizeof guards);
}

void clr_batch_guards_free(struct clr_batch_guards *guards)
{
    if (!guards)
        return;
    g_ptr_array_unref(guards->buffers);
    g_array_unref(guards->rows);
    g_ptr_array_unref(guards->reads);
    clr_unref(guards->flag);
    g_free(guards);
}

/* Points that all touch the same bytes go out of bounds alike, which the plain executor's samples
 * show. So only points that may differ in that need guards as wide as that executor's. */
size_t clr_batch_stride(const struct clr_prepared_plan *prepared, size_t size)
{
    size_t alignment = MAX(
        ALIGNMENT, clr_device_number(prepared->device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / CHAR_BIT);
    size_t gap = clr_near_guard(size);

    /* The extra keeps the copies from sharing the sets of a cache. */
    gap = prepared->runs_twice ? gap + MIN_GAP : CLAMP(size / 64, MIN_GAP, gap);
    return (size + gap + alignment - 1) / alignment * alignment;
}

static void add_far_rows(struct clr_batch_guards *guards, const struct clr_memory *buffer,
                         size_t first, size_t end)
{
    struct rows rows = {.buffer = buffer,
                        .first = first,
                        .length = FAR_ROW,
                        .stride = FAR_ROW,
                        .count = (end - first) / FAR_ROW,
                        .is_far = true};

    g_array_append_val(guards->rows, rows);
}

static struct clr_storage *storage_of(const struct clr_batch_guards *guards,
                                      const struct clr_memory *buffer)
{
    return clr_executor_storage(guards->prepared->executor, buffer);
}

struct clr_memory *clr_batch_guards_add(struct clr_batch_guards *guards,
                                        const struct clr_memory *model)
{
    size_t size = model->size;
    size_t stride = clr_batch_stride(guards->prepared, size);
    /* One more, for drivers that check a rectangle as if its last row were a whole pitch. */
    struct clr_memory *buffer = clr_buffer_new(0, stride * (guards->points + 1), 0);
    struct clr_storage *storage = storage_of(guards, buffer);
    const struct clr_storage *single = storage_of(guards, model);
    size_t width = single->padded ? single->padded->size - single->padding - size : 0;
    size_t padding = (width + stride - size + FAR_ROW - 1) / FAR_ROW * FAR_ROW;
    struct rows gaps = {.buffer = buffer,
                        .first = padding - (stride - size),
                        .length = stride - size,
                        .stride = stride,
                        .count = guards->points + 1};

    if (!single->padded)
        return buffer;
    clr_pad_buffer(guards->prepared->executor, buffer, padding, padding, 0);
    storage->guard_byte = single->guard_byte;
    storage->defined = true;
    g_ptr_array_add(guards->buffers, clr_ref(buffer));
    g_array_append_val(guards->rows, gaps);
    if (guards->prepared->runs_twice) {
        add_far_rows(guards, buffer, 0, gaps.first);
        add_far_rows(guards, buffer, padding + stride * guards->points, storage->padded->size);
    }
    return buffer;
}

static int fill(const struct clr_batch_guards *guards, struct clr_memory *buffer, cl_uint word,
                struct clr_error *err)
{
    struct clr_op op = {.kind = CLR_OP_FILL,
                        .transfer = {.to = {buffer},
                                     .extent = clr_whole_extent(buffer),
                                     .data = {.size = sizeof word, .bytes = &word}}};

    return clr_execute(guards->prepared->executor, &op, err);
}

static cl_uint word_of(const struct clr_storage *buffer, enum clr_guard_value value)
{
    return (buffer->guard_byte ^ value) * 0x01010101U;
}

int clr_batch_guards_fill(struct clr_batch_guards *guards, struct clr_error *err)
{
    guards->value = CLR_GUARD_USUAL;
    for (guint i = 0; i < guards->buffers->len; i++) {
        const struct clr_storage *buffer = storage_of(guards, guards->buffers->pdata[i]);

        if (fill(guards, buffer->padded, word_of(buffer, guards->value), err) < 0)
            return -1;
    }
    return fill(guards, guards->flag, 0, err);
}

int clr_batch_guards_raise(struct clr_batch_guards *guards, struct clr_error *err)
{
    return fill(guards, guards->flag, 1, err);
}

enum clr_guard_value clr_batch_guards_value(const struct clr_batch_guards *guards)
{
    return guards->value;
}

static int check_rows(const struct clr_batch_guards *guards, const struct rows *rows,
                      enum clr_guard_value next, struct clr_error *err)
{
    struct clr_progress *progress = guards->prepared->device->progress;
    size_t lanes = guards->prepared->device->is_cpu ? 1 : GPU_LANES;
    const struct clr_storage *buffer = storage_of(guards, rows->buffer);
    cl_uint words[] = {word_of(buffer, rows->is_far ? CLR_GUARD_USUAL : guards->value),
                       word_of(buffer, rows->is_far ? CLR_GUARD_USUAL : next)};
    struct clr_value args[] = {
        {.kind = CLR_VALUE_MEMORY, .memory = buffer->padded},
        {.kind = CLR_VALUE_MEMORY, .memory = guards->flag},
        clr_value_of_bytes(&rows->first, sizeof rows->first),
        clr_value_of_bytes(&rows->length, sizeof rows->length),
        clr_value_of_bytes(&rows->stride, sizeof rows->stride),
        clr_value_of_bytes(&words[0], sizeof *words),
        clr_value_of_bytes(&words[1], sizeof *words),
    };
    struct clr_op launch = {
        .kind = CLR_OP_LAUNCH,
        .launch = {
            .kernel = guards->check,
            .args = args,
            .range = {.dimensions = 2, .global = {lanes, rows->count}, .local = {lanes, 1}}}};
    uint64_t launches = progress->launches;
    int status = clr_execute(guards->prepared->executor, &launch, err);

    /* The count is of the trace's own work. */
    progress->launches = launches;
    return status;
}

int clr_batch_guards_check(struct clr_batch_guards *guards, enum clr_guard_value next,
                           struct clr_error *err)
{
    for (guint i = 0; i < guards->rows->len; i++)
        if (check_rows(guards, &g_array_index(guards->rows, struct rows, i), next, err) < 0)
            return -1;
    guards->value = next;
    return 0;
}

const GPtrArray *clr_batch_guards_reads(const struct clr_batch_guards *guards)
{
    return guards->reads;
}
