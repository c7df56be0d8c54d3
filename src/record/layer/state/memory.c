#include "record/layer/state/memory.h"

#include "trace/codec/geometry.h"

#include <utlist.h>

static void clear_memory(struct object *object)
{
    struct memory *memory = (struct memory *)object;
    struct mapping *mapping;
    struct mapping *following;

    LL_FOREACH_SAFE (memory->mappings, mapping, following)
        free(mapping);
    if (memory->array)
        free(memory->array->copy);
    free(memory->array);
}

struct memory *memory_new(enum object_kind kind, cl_mem_object_type type, struct clr_extent extent,
                          cl_mem_flags flags)
{
    struct memory *memory = object_new(kind, sizeof *memory, clear_memory);

    memory->type = type;
    memory->extent = extent;
    memory->pixel_size = 1;
    memory->flags = flags;
    memory->root = memory;
    memory->block = current_block;
    return memory;
}

struct area whole_area(struct memory *memory)
{
    return (struct area){
        .memory = memory, .place.memory = memory->object.id, .extent = memory->extent};
}

bool is_whole_area(const struct area *area)
{
    const size_t *origin = area->place.origin;

    return area->memory && !origin[0] && !origin[1] && !origin[2] &&
           memcmp(&area->extent, &area->memory->extent, sizeof area->extent) == 0;
}

struct area buffer_area(cl_mem buffer, size_t offset, size_t size)
{
    return rectangle_area(buffer, (size_t[]){offset, 0, 0}, (size_t[]){size, 1, 1}, 0, 0);
}

struct area rectangle_area(cl_mem buffer, const size_t *origin, const size_t *region,
                           size_t row_pitch, size_t slice_pitch)
{
    struct area area = {.memory = object_find(buffer, OBJECT_MEMORY)};

    area.place.memory = area.memory ? area.memory->object.id : 0;
    area.place.row_pitch = row_pitch;
    area.place.slice_pitch = slice_pitch;
    if (origin && region) {
        memcpy(area.place.origin, origin, sizeof area.place.origin);
        memcpy(area.extent.size, region, sizeof area.extent.size);
    }
    return area;
}

static bool is_inside(const struct area *area)
{
    const size_t *limit = area->memory->extent.size;
    const size_t *origin = area->place.origin;
    const size_t *size = area->extent.size;
    size_t begin;
    size_t end;

    if (!size[0] || !size[1] || !size[2])
        return false;
    if (area->memory->type == CL_MEM_OBJECT_BUFFER)
        return clr_buffer_span(&area->place, &area->extent, &begin, &end) && end <= limit[0];
    for (int i = 0; i < 3; i++)
        if (origin[i] > limit[i] || size[i] > limit[i] - origin[i])
            return false;
    return true;
}

bool area_rows(const struct area *area, const void *host, size_t row_pitch, size_t slice_pitch,
               struct clr_rows *rows)
{
    const size_t *size = area->extent.size;

    if (!host || !area->memory || !is_inside(area))
        return false;
    /* The layers of a 1D array count as its rows, but are a slice apart. */
    if (area->memory->type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch)
        row_pitch = slice_pitch;
    *rows = (struct clr_rows){.start = host,
                              .width = size[0] * area->memory->pixel_size,
                              .height = size[1],
                              .depth = size[2]};
    rows->row_pitch = row_pitch ? row_pitch : rows->width;
    rows->slice_pitch = slice_pitch ? slice_pitch : rows->row_pitch * rows->height;
    return rows->row_pitch >= rows->width;
}
