#include "record/layer/hooks/images.h"

#include "trace/codec/geometry.h"

/* As in a region, an array's layers take the first dimension that its images do not use. */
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

/* Only the driver knows the size of a pixel in its own formats. An image in one of those is
 * recorded after the call, by end_image, from the same `record`. */
static struct creation begin_image(struct clr_record *record, cl_context context,
                                   cl_mem_flags flags, const cl_image_format *format,
                                   const cl_image_desc *shape, void *host)
{
    static const cl_image_format no_format;
    static const cl_image_desc no_shape;
    struct creation call;

    format = format ? format : &no_format;
    shape = shape ? shape : &no_shape;
    call = begin_memory(shape->buffer ? (void *)shape->buffer : context, shape->image_type,
                        image_extent(shape), flags, host);
    call.row_pitch = shape->image_row_pitch;
    call.slice_pitch = shape->image_slice_pitch;
    call.memory->pixel_size =
        clr_pixel_size(format->image_channel_order, format->image_channel_data_type);
    *record = *RECORD(
        IMAGE, image, .id = call.memory->object.id, .context = id_of(context, OBJECT_CONTEXT),
        .flags = flags, .type = shape->image_type, .order = format->image_channel_order,
        .channel_type = format->image_channel_data_type, .extent = call.memory->extent,
        .pixel_size = call.memory->pixel_size, .parent = id_of(shape->buffer, OBJECT_MEMORY),
        .row_pitch = shape->buffer ? shape->image_row_pitch : 0);
    if (call.memory->pixel_size)
        call.memory->object.entry = record_begin(record, NULL);
    if (shape->num_mip_levels > 1 || shape->num_samples > 1)
        record_missing("mipmaps and multisample images");
    return call;
}

static cl_mem end_image(const struct creation *call, struct clr_record *record, cl_int *error)
{
    size_t *size = &call->memory->pixel_size;

    if (!*size) {
        if (call->handle)
            next.clGetImageInfo(call->handle, CL_IMAGE_ELEMENT_SIZE, sizeof *size, size, NULL);
        record->image.pixel_size = *size;
        call->memory->object.entry = record_begin(record, NULL);
    }
    return end_memory(call, error);
}

cl_mem adopt_image(cl_context context, cl_mem handle, cl_mem_object_type type, cl_mem_flags flags)
{
    cl_image_desc shape = {.image_type = type};
    cl_image_format format = {0};
    struct clr_record record;
    struct creation call;

    next.clGetImageInfo(handle, CL_IMAGE_FORMAT, sizeof format, &format, NULL);
    next.clGetImageInfo(handle, CL_IMAGE_WIDTH, sizeof(size_t), &shape.image_width, NULL);
    next.clGetImageInfo(handle, CL_IMAGE_HEIGHT, sizeof(size_t), &shape.image_height, NULL);
    next.clGetImageInfo(handle, CL_IMAGE_DEPTH, sizeof(size_t), &shape.image_depth, NULL);
    next.clGetImageInfo(handle, CL_IMAGE_ARRAY_SIZE, sizeof(size_t), &shape.image_array_size, NULL);
    call = begin_image(&record, context, flags, &format, &shape, NULL);
    call.handle = handle;
    return end_image(&call, &record, NULL);
}

static cl_mem CL_API_CALL create_image(cl_context context, cl_mem_flags flags,
                                       const cl_image_format *format, const cl_image_desc *shape,
                                       void *host, cl_int *error)
{
    struct clr_record record;
    struct creation call =
        with_zeros(begin_image(&record, context, flags, format, shape, host), NULL);

    do
        call.handle =
            next.clCreateImage(context, call.flags, format, shape, call.host, &call.status);
    while (zeros_were_refused(&call));
    return end_image(&call, &record, error);
}

static cl_mem CL_API_CALL create_image_with_properties(
    cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
    const cl_image_format *format, const cl_image_desc *shape, void *host, cl_int *error)
{
    struct clr_record record;
    struct creation call =
        with_zeros(begin_image(&record, context, flags, format, shape, host), properties);

    do
        call.handle = next.clCreateImageWithProperties(context, properties, call.flags, format,
                                                       shape, call.host, &call.status);
    while (zeros_were_refused(&call));
    return end_image(&call, &record, error);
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
    struct clr_record record;
    struct creation call =
        with_zeros(begin_image(&record, context, flags, format, &shape, host), NULL);

    do
        call.handle = next.clCreateImage2D(context, call.flags, format, width, height, row_pitch,
                                           call.host, &call.status);
    while (zeros_were_refused(&call));
    return end_image(&call, &record, error);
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
    struct clr_record record;
    struct creation call =
        with_zeros(begin_image(&record, context, flags, format, &shape, host), NULL);

    do
        call.handle = next.clCreateImage3D(context, call.flags, format, width, height, depth,
                                           row_pitch, slice_pitch, call.host, &call.status);
    while (zeros_were_refused(&call));
    return end_image(&call, &record, error);
}

void hook_images(cl_icd_dispatch *table)
{
    table->clCreateImage = create_image;
    table->clCreateImageWithProperties = create_image_with_properties;
    table->clCreateImage2D = create_image_2d;
    table->clCreateImage3D = create_image_3d;
}
