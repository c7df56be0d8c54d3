/* Shrinks the ranges and the buffers. */
#include "replay/checker.h"
#include "triage/reducer.h"

#include <unistd.h>

enum { MAX_LAUNCHES = 8, MAX_BUFFERS = 16, GRAIN = 16 };

static bool try_range(struct clr_reducer *reducer, struct clr_range *range, size_t dimension,
                      size_t size)
{
    size_t old = range->global[dimension];

    range->global[dimension] = size;
    if (size < old && clr_reducer_try_scene(reducer))
        return true;
    range->global[dimension] = old;
    return false;
}

/* In whole work-groups: one, or else half as many while that works. */
void clr_reduce_ranges(struct clr_reducer *reducer)
{
    for (guint i = 0; i < reducer->scene.ops->len && reducer->scene.launches <= MAX_LAUNCHES; i++) {
        struct clr_op *op = clr_scene_op(&reducer->scene, i);
        struct clr_range *range = &op->launch.range;

        for (size_t d = 0; op->kind == CLR_OP_LAUNCH && d < range->dimensions; d++) {
            size_t group = MAX(range->local[d], 1);

            if (!try_range(reducer, range, d, group))
                while (range->global[d] / group > 3 &&
                       try_range(reducer, range, d, range->global[d] / group / 2 * group))
                    continue;
        }
    }
}

/* A buffer that has contents, and that else only launches use and reads take whole. */
struct buffer {
    struct clr_op *contents;
    struct clr_memory *memory;
    unsigned char *bytes;
};

static bool is_simple(const struct clr_scene *scene, const struct clr_op *contents)
{
    const struct clr_memory *memory = contents->transfer.to.memory;

    for (guint i = 0; i < scene->ops->len; i++) {
        const struct clr_op *op = clr_scene_op(scene, i);
        const struct clr_transfer *transfer =
            clr_op_has_transfer(op) && op != contents ? &op->transfer : NULL;

        for (size_t j = 0; op->kind == CLR_OP_LAUNCH && j < op->launch.kernel->count; j++)
            if (op->launch.args[j].kind == CLR_VALUE_MEMORY &&
                op->launch.args[j].memory != memory && op->launch.args[j].memory->root == memory)
                return false;
        if (transfer && ((transfer->to.memory && transfer->to.memory->root == memory) ||
                         (transfer->from.memory && transfer->from.memory->root == memory &&
                          (op->kind != CLR_OP_READ || transfer->from.memory != memory ||
                           transfer->extent.size[0] != memory->size))))
            return false;
    }
    return !memory->image.type && memory->root == memory;
}

/* All outputs of the reference driver, the last of which is the buffer, if its end holds `filler`.
 * That end is cut from each read of it. NULL if anything changes that end. */
static GByteArray *run_with_tail(struct clr_reducer *reducer, const struct buffer *buffer,
                                 size_t size, unsigned char filler)
{
    size_t whole = buffer->memory->size;
    g_autofree unsigned char *start = g_memdup2(buffer->bytes, whole);
    g_autofree char *path = clr_workshop_path(&reducer->workshop);
    g_autoptr(GPtrArray) loads = g_ptr_array_new();
    g_autoptr(GByteArray) outputs = g_byte_array_new();
    g_autofree char *fresh = NULL;
    struct clr_scene result = {0};
    struct clr_error err = {0};
    uint64_t id = 0;
    bool good;

    memset(start + size, filler, whole - size);
    clr_payload_assign(&buffer->contents->transfer.data, &(struct clr_payload){whole, start});
    g_ptr_array_add(loads, buffer->memory);
    good = clr_scene_write(&reducer->scene, loads, path, &err) == 0 &&
           (fresh = clr_workshop_refresh(&reducer->workshop, path, &err)) &&
           clr_scene_load(&result, fresh, &err) == 0;
    for (guint i = 0; good && i < result.ops->len; i++)
        if (clr_scene_op(&result, i)->kind == CLR_OP_READ)
            id = clr_scene_op(&result, i)->transfer.output->place.memory;
    for (guint i = 0; good && i < result.ops->len; i++) {
        const struct clr_op *op = clr_scene_op(&result, i);
        g_autofree unsigned char *bytes =
            op->kind == CLR_OP_RESULT ? clr_scene_bytes(&result, op, &err) : NULL;
        bool is_own = bytes && op->transfer.output->place.memory == id;

        good = !is_own || memcmp(bytes + size, start + size, whole - size) == 0;
        if (bytes)
            g_byte_array_append(outputs, bytes, (guint)(is_own ? size : op->transfer.data.size));
    }
    clr_reducer_note_error(reducer, &err);
    clr_scene_clear(&result);
    unlink(path);
    unlink(fresh ? fresh : path);
    return good ? g_steal_pointer(&outputs) : NULL;
}

/* Else the shrunk trace would go out of bounds, and its failure be its own fault. */
static bool is_unused_past(struct clr_reducer *reducer, const struct buffer *buffer, size_t size)
{
    g_autoptr(GByteArray) poisoned =
        clr_reducer_is_over(reducer) ? NULL : run_with_tail(reducer, buffer, size, CLR_POISON);
    g_autoptr(GByteArray) clean = poisoned ? run_with_tail(reducer, buffer, size, 0) : NULL;

    return clean && clean->len == poisoned->len &&
           memcmp(clean->data, poisoned->data, clean->len) == 0;
}

static void resize(const struct clr_scene *scene, const struct buffer *buffer, size_t size)
{
    buffer->memory->size = buffer->contents->transfer.extent.size[0] = size;
    clr_payload_assign(&buffer->contents->transfer.data,
                       &(struct clr_payload){size, buffer->bytes});
    for (guint i = 0; i < scene->ops->len; i++) {
        struct clr_op *op = clr_scene_op(scene, i);

        if (op->kind == CLR_OP_READ && op->transfer.from.memory == buffer->memory)
            op->transfer.extent.size[0] = op->transfer.output->size = size;
    }
}

/* Bisects over the halvings of its size. */
static void shrink(struct clr_reducer *reducer, const struct buffer *buffer)
{
    size_t whole = buffer->memory->size;
    unsigned good = 0;
    unsigned bad = 0;

    while (whole % ((size_t)GRAIN << bad) == 0 || whole >> bad > GRAIN * GRAIN)
        bad++;
    while (good + 1 < bad) {
        unsigned halvings = (good + bad) / 2;

        *(is_unused_past(reducer, buffer, ((whole >> halvings) + GRAIN - 1) / GRAIN * GRAIN)
              ? &good
              : &bad) = halvings;
    }
    resize(&reducer->scene, buffer, good ? ((whole >> good) + GRAIN - 1) / GRAIN * GRAIN : whole);
    if (good && !clr_reducer_try_scene(reducer))
        resize(&reducer->scene, buffer, whole);
}

void clr_reduce_buffers(struct clr_reducer *reducer)
{
    unsigned count = 0;

    for (guint i = 0; i < reducer->scene.ops->len && reducer->has_reference && count < MAX_BUFFERS;
         i++) {
        struct clr_op *op = clr_scene_op(&reducer->scene, i);
        struct buffer buffer = {op, op->transfer.to.memory};
        struct clr_error err;

        if (op->kind != CLR_OP_WRITE || !op->transfer.initial || !buffer.memory ||
            !is_simple(&reducer->scene, op) ||
            !(buffer.bytes = clr_scene_bytes(&reducer->scene, op, &err)))
            continue;
        shrink(reducer, &buffer);
        g_free(buffer.bytes);
        count++;
    }
}
