#include "replay/worker/sweep/batch_memory.h"

struct clr_batch_memory {
    const struct clr_prepared_plan *prepared;
    struct clr_batch_guards *guards;
    size_t points;
    GHashTable *wide;   /* It leads from per-point memory to that for all points. */
    GHashTable *slices; /* It leads from per-point memory to an array with that of each point. */
};

struct clr_batch_memory *clr_batch_memory_new(const struct clr_prepared_plan *prepared,
                                              struct clr_batch_guards *guards, size_t points)
{
    struct clr_batch_memory copies = {
        .prepared = prepared,
        .guards = guards,
        .points = points,
        .wide = g_hash_table_new_full(NULL, NULL, NULL, clr_unref),
        .slices = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
    };

    return g_memdup2(&copies, sizeof copies);
}

void clr_batch_memory_free(struct clr_batch_memory *copies)
{
    if (!copies)
        return;
    g_hash_table_unref(copies->slices);
    g_hash_table_unref(copies->wide);
    g_free(copies);
}

size_t clr_stride_of(const struct clr_prepared_plan *prepared, const struct clr_memory *memory)
{
    if (!clr_plan_is_per_point(&prepared->plan, memory))
        return 0;
    return memory->root->image.type ? memory->root->size
                                    : clr_batch_stride(prepared, memory->root->size);
}

struct clr_memory *clr_image_array_like(const struct clr_memory *image, size_t layers)
{
    struct clr_memory *array = clr_memory_like(image);

    array->image.type = CL_MEM_OBJECT_IMAGE2D_ARRAY;
    array->image.extent.size[2] = layers;
    array->size = clr_whole_size(image) * layers;
    return array;
}

struct clr_memory *clr_batch_wide(struct clr_batch_memory *copies, struct clr_memory *memory)
{
    struct clr_memory *wide = clr_plan_is_per_point(&copies->prepared->plan, memory)
                                  ? g_hash_table_lookup(copies->wide, memory)
                                  : memory;

    if (wide)
        return wide;
    if (memory->image.type) {
        wide = clr_image_array_like(memory, copies->points);
    } else if (memory == memory->root) {
        wide = clr_batch_guards_add(copies->guards, memory);
    } else {
        struct clr_memory *root = clr_batch_wide(copies, memory->root);

        wide = clr_sub_buffer_new(0, root, memory->offset, root->size - memory->offset, 0);
    }
    g_hash_table_insert(copies->wide, memory, wide);
    return wide;
}

bool clr_batch_is_layered(const struct clr_batch_memory *copies, const struct clr_memory *memory)
{
    return memory->image.type && g_hash_table_contains(copies->wide, memory);
}

static struct clr_memory *new_slice(struct clr_batch_memory *copies, struct clr_memory *memory,
                                    size_t point)
{
    if (memory->image.type)
        return clr_memory_like(memory);
    return clr_sub_buffer_new(0, clr_batch_wide(copies, memory->root),
                              point * clr_stride_of(copies->prepared, memory) + memory->offset,
                              memory->size, 0);
}

struct clr_memory *clr_batch_slice(struct clr_batch_memory *copies, struct clr_memory *memory,
                                   size_t point)
{
    GPtrArray *slices;

    if (!clr_plan_is_per_point(&copies->prepared->plan, memory))
        return memory;
    slices = g_hash_table_lookup(copies->slices, memory);
    if (!slices) {
        slices = g_ptr_array_new_with_free_func(clr_unref);
        g_hash_table_insert(copies->slices, memory, slices);
    }
    while (slices->len <= point)
        g_ptr_array_add(slices, new_slice(copies, memory, slices->len));
    return slices->pdata[point];
}

struct clr_side clr_batch_side(struct clr_batch_memory *copies, struct clr_side side, size_t point)
{
    if (!side.memory->image.type) {
        side.place.origin[0] += point * clr_stride_of(copies->prepared, side.memory);
        side.memory = clr_batch_wide(copies, side.memory);
    } else if (clr_batch_is_layered(copies, side.memory)) {
        side.place.origin[2] = point;
        side.memory = clr_batch_wide(copies, side.memory);
    } else {
        side.memory = clr_batch_slice(copies, side.memory, point);
    }
    return side;
}
