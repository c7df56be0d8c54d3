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

/* The calls of OpenCL 1.1 take sizes in place of a description. */
static cl_mem CL_API_CALL create_image(cl_context context)
{
    struct clr_record record;
    struct arguments given;
    struct creation call;
    cl_image_desc sizes;

    find_arguments(&given, intercepted()->detail, intercepted_words() + 1);
    sizes = (cl_image_desc){.image_type =
                                given.at[DEPTH] ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D,
                            .image_width = number_in(&given, WIDTH),
                            .image_height = number_in(&given, HEIGHT),
                            .image_depth = number_in(&given, DEPTH),
                            .image_row_pitch = number_in(&given, HOST_ROW),
                            .image_slice_pitch = number_in(&given, HOST_SLICE)};
    call =
        begin_image(&record, context, number_in(&given, FLAGS), pointer_in(&given, FORMAT),
                    given.at[SHAPE] ? pointer_in(&given, SHAPE) : &sizes, pointer_in(&given, HOST));
    return end_image(&call, &record, forward_creation(&call, &given));
}

void hook_images(cl_icd_dispatch *table)
{
    static const struct signature calls[] = {
        {SLOT(clCreateImage, FLAGS, FORMAT, SHAPE, HOST)},
        {SLOT(clCreateImageWithProperties, PROPERTIES, FLAGS, FORMAT, SHAPE, HOST)},
        {SLOT(clCreateImage2D, FLAGS, FORMAT, WIDTH, HEIGHT, HOST_ROW, HOST)},
        {SLOT(clCreateImage3D, FLAGS, FORMAT, WIDTH, HEIGHT, DEPTH, HOST_ROW, HOST_SLICE, HOST)},
    };

    hook_signatures(table, calls, CLR_COUNT(calls), (any_function)create_image);
}
