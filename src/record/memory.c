/* Creation of buffers and images, and their geometry. */
#include "record/memory.h"

#include "trace/geometry.h"

struct area buffer_area(cl_mem buffer, size_t offset, size_t size)
{
    return box_area(buffer, (size_t[]){offset, 0, 0}, (size_t[]){size, 1, 1}, 0, 0);
}

struct area box_area(cl_mem memory, const size_t *origin, const size_t *region, size_t row_pitch,
                     size_t slice_pitch)
{
    struct area area = {.memory = object_find(memory, OBJECT_MEMORY)};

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
    *rows = (struct clr_rows){host, size[0] * area->memory->pixel_size, size[1], size[2], 0, 0};
    rows->row_pitch = row_pitch ? row_pitch : rows->width;
    rows->slice_pitch = slice_pitch ? slice_pitch : rows->row_pitch * rows->height;
    return rows->row_pitch >= rows->width;
}

/* A creation under way. */
struct creation {
    struct memory *memory; /* NULL if the trace cannot hold it */
    struct clr_ticket ticket;
    void *parent;
    const void *host;
    size_t row_pitch, slice_pitch;
    cl_int status;
};

static struct creation begin_memory(void *parent, cl_mem_object_type type, struct clr_extent extent,
                                    cl_mem_flags flags, const void *host)
{
    struct memory *memory = object_new(OBJECT_MEMORY, sizeof *memory, free_mappings);
    bool has_contents = flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR);

    memory->type = type;
    memory->extent = extent;
    memory->pixel_size = 1;
    return (struct creation){
        .memory = memory, .parent = parent, .host = has_contents ? host : NULL};
}

/* The contents follow the call: only a size that the driver accepted is safe to read. */
static cl_mem end_memory(const struct creation *call, cl_mem handle, cl_int *error)
{
    struct clr_rows rows;

    if (!call->memory) {
        journal_name_call("clCreateImage from a buffer or in an unknown format", call->status);
        if (error)
            *error = call->status;
        return handle;
    }
    if (handle && area_rows(&(struct area){.memory = call->memory, .extent = call->memory->extent},
                            call->host, call->row_pitch, call->slice_pitch, &rows))
        journal_note(RECORD(CONTENTS, contents, .memory = call->memory->object.id), &rows);
    return object_created(call->memory, handle, call->parent, call->ticket, call->status, error);
}

static struct creation begin_buffer(cl_context context, cl_mem_flags flags, size_t size,
                                    const void *host)
{
    struct creation call =
        begin_memory(context, CL_MEM_OBJECT_BUFFER, (struct clr_extent){{size, 1, 1}}, flags, host);

    call.ticket = journal_begin(
        RECORD(BUFFER, buffer, call.memory->object.id, id_of(context, OBJECT_CONTEXT), flags, size),
        NULL);
    return call;
}

static cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, size_t size,
                                        void *host, cl_int *error)
{
    struct creation call = begin_buffer(context, flags, size, host);

    return end_memory(&call, next.clCreateBuffer(context, flags, size, host, &call.status), error);
}

static void name_properties(const cl_mem_properties *properties)
{
    if (properties && *properties)
        journal_name_call("properties of a buffer or image", CL_SUCCESS);
}

static cl_mem CL_API_CALL create_buffer_with_properties(cl_context context,
                                                        const cl_mem_properties *properties,
                                                        cl_mem_flags flags, size_t size, void *host,
                                                        cl_int *error)
{
    struct creation call = begin_buffer(context, flags, size, host);
    cl_mem buffer =
        next.clCreateBufferWithProperties(context, properties, flags, size, host, &call.status);

    name_properties(properties);
    return end_memory(&call, buffer, error);
}

static cl_mem CL_API_CALL create_sub_buffer(cl_mem parent, cl_mem_flags flags,
                                            cl_buffer_create_type type, const void *info,
                                            cl_int *error)
{
    cl_buffer_region region = {0};
    struct creation call;

    if (info && type == CL_BUFFER_CREATE_TYPE_REGION)
        region = *(const cl_buffer_region *)info;
    call = begin_memory(parent, CL_MEM_OBJECT_BUFFER, (struct clr_extent){{region.size, 1, 1}}, 0,
                        NULL);
    call.ticket =
        journal_begin(RECORD(SUB_BUFFER, sub_buffer, call.memory->object.id,
                             id_of(parent, OBJECT_MEMORY), flags, region.origin, region.size),
                      NULL);
    return end_memory(&call, next.clCreateSubBuffer(parent, flags, type, info, &call.status),
                      error);
}

/* As regions count it: an array's layers take the first dimension that its images do not use. */
static struct clr_extent image_extent(const cl_image_desc *shape)
{
    switch (shape->image_type) {
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
        return (struct clr_extent){{shape->image_width, shape->image_array_size, 1}};
    case CL_MEM_OBJECT_IMAGE2D:
        return (struct clr_extent){{shape->image_width, shape->image_height, 1}};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
        return (struct clr_extent){
            {shape->image_width, shape->image_height, shape->image_array_size}};
    case CL_MEM_OBJECT_IMAGE3D:
        return (struct clr_extent){{shape->image_width, shape->image_height, shape->image_depth}};
    default:
        return (struct clr_extent){{shape->image_width, 1, 1}};
    }
}

static struct creation begin_image(cl_context context, cl_mem_flags flags,
                                   const cl_image_format *format, const cl_image_desc *shape,
                                   const void *host)
{
    size_t pixel_size =
        format ? clr_pixel_size(format->image_channel_order, format->image_channel_data_type) : 0;
    struct creation call;

    if (!pixel_size || !shape || shape->buffer)
        return (struct creation){0};
    call = begin_memory(context, shape->image_type, image_extent(shape), flags, host);
    call.memory->pixel_size = pixel_size;
    call.row_pitch = shape->image_row_pitch;
    call.slice_pitch = shape->image_slice_pitch;
    call.ticket =
        journal_begin(RECORD(IMAGE, image, call.memory->object.id, id_of(context, OBJECT_CONTEXT),
                             flags, shape->image_type, format->image_channel_order,
                             format->image_channel_data_type, call.memory->extent),
                      NULL);
    return call;
}

static cl_mem CL_API_CALL create_image(cl_context context, cl_mem_flags flags,
                                       const cl_image_format *format, const cl_image_desc *shape,
                                       void *host, cl_int *error)
{
    struct creation call = begin_image(context, flags, format, shape, host);

    return end_memory(&call, next.clCreateImage(context, flags, format, shape, host, &call.status),
                      error);
}

static cl_mem CL_API_CALL create_image_with_properties(
    cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
    const cl_image_format *format, const cl_image_desc *shape, void *host, cl_int *error)
{
    struct creation call = begin_image(context, flags, format, shape, host);
    cl_mem image = next.clCreateImageWithProperties(context, properties, flags, format, shape, host,
                                                    &call.status);

    name_properties(properties);
    return end_memory(&call, image, error);
}

static cl_mem CL_API_CALL create_image_2d(cl_context context, cl_mem_flags flags,
                                          const cl_image_format *format, size_t width,
                                          size_t height, size_t row_pitch, void *host,
                                          cl_int *error)
{
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                           .image_width = width,
                           .image_height = height,
                           .image_row_pitch = row_pitch};
    struct creation call = begin_image(context, flags, format, &shape, host);
    cl_mem image =
        next.clCreateImage2D(context, flags, format, width, height, row_pitch, host, &call.status);

    return end_memory(&call, image, error);
}

static cl_mem CL_API_CALL create_image_3d(cl_context context, cl_mem_flags flags,
                                          const cl_image_format *format, size_t width,
                                          size_t height, size_t depth, size_t row_pitch,
                                          size_t slice_pitch, void *host, cl_int *error)
{
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE3D,
                           .image_width = width,
                           .image_height = height,
                           .image_depth = depth,
                           .image_row_pitch = row_pitch,
                           .image_slice_pitch = slice_pitch};
    struct creation call = begin_image(context, flags, format, &shape, host);
    cl_mem image = next.clCreateImage3D(context, flags, format, width, height, depth, row_pitch,
                                        slice_pitch, host, &call.status);

    return end_memory(&call, image, error);
}

void hook_memory(cl_icd_dispatch *table)
{
    table->clCreateBuffer = create_buffer;
    table->clCreateBufferWithProperties = create_buffer_with_properties;
    table->clCreateSubBuffer = create_sub_buffer;
    table->clCreateImage = create_image;
    table->clCreateImageWithProperties = create_image_with_properties;
    table->clCreateImage2D = create_image_2d;
    table->clCreateImage3D = create_image_3d;
}
