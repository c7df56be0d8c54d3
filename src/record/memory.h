#ifndef CLR_RECORD_MEMORY_H
#define CLR_RECORD_MEMORY_H

#include "record/objects.h"

struct mapping;

struct memory {
    struct object object;
    cl_mem_object_type type;
    struct clr_extent extent;
    size_t pixel_size; /* 1 for a buffer */
    struct mapping *mappings;
};

/* A part of a buffer or image, as a call names it. */
struct area {
    const struct memory *memory; /* NULL if the trace does not hold it */
    struct clr_place place;
    struct clr_extent extent;
};

struct area buffer_area(cl_mem buffer, size_t offset, size_t size);

/* For images, and for rectangles in buffers. */
struct area box_area(cl_mem memory, const size_t *origin, const size_t *region, size_t row_pitch,
                     size_t slice_pitch);

/* The host memory that an area is copied from or to. False if the driver will reject the call:
 * then that memory need not exist. */
bool area_rows(const struct area *area, const void *host, size_t row_pitch, size_t slice_pitch,
               struct clr_rows *rows);

void free_mappings(struct object *memory);

#endif
