#include "record/layer/hooks/copies.h"

struct clr_record copy_record(struct area from, struct area to)
{
    return *RECORD(COPY, copy, .from = from.place, .to = to.place,
                   .extent = from.extent.size[0] ? from.extent : to.extent);
}

void begin_copy(struct enqueue *call, struct area from, struct area to)
{
    struct clr_record record = copy_record(from, to);

    record.copy.blocking = call->blocking;
    call->use = (struct use){.from = from.memory, .to = to.memory};
    enqueue_begin(call, &record, NULL);
}

void begin_fill(struct enqueue *call, struct area to, const void *pattern, size_t size)
{
    struct clr_rows rows = clr_one_row(pattern, pattern && size <= MAX_PATTERN ? size : 0);

    call->use.to = to.memory;
    enqueue_begin(call, RECORD(FILL, fill, .to = to.place, .extent = to.extent), &rows);
}

size_t color_size(cl_mem image)
{
    cl_image_format format = {0};

    next.clGetImageInfo(image, CL_IMAGE_FORMAT, sizeof format, &format, NULL);
    return format.image_channel_order == CL_DEPTH ? sizeof(cl_float) : sizeof(cl_uint4);
}

static cl_int CL_API_CALL copy_buffer(cl_command_queue queue, cl_mem source, cl_mem target,
                                      size_t source_offset, size_t target_offset, size_t size,
                                      WAITS)
{
    struct enqueue call = ENQUEUE(queue);

    begin_copy(&call, buffer_area(source, source_offset, size),
               buffer_area(target, target_offset, size));
    return enqueue_end(&call, next.clEnqueueCopyBuffer(queue, source, target, source_offset,
                                                       target_offset, size, PASS_WAITS(call)));
}

static cl_int CL_API_CALL copy_rectangle(cl_command_queue queue, cl_mem source, cl_mem target,
                                         const size_t *source_origin, const size_t *target_origin,
                                         const size_t *region, size_t source_row,
                                         size_t source_slice, size_t target_row,
                                         size_t target_slice, WAITS)
{
    struct enqueue call = ENQUEUE(queue);

    begin_copy(&call, rectangle_area(source, source_origin, region, source_row, source_slice),
               rectangle_area(target, target_origin, region, target_row, target_slice));
    return enqueue_end(&call,
                       next.clEnqueueCopyBufferRect(queue, source, target, source_origin,
                                                    target_origin, region, source_row, source_slice,
                                                    target_row, target_slice, PASS_WAITS(call)));
}

static cl_int CL_API_CALL copy_image(cl_command_queue queue, cl_mem source, cl_mem target,
                                     const size_t *source_origin, const size_t *target_origin,
                                     const size_t *region, WAITS)
{
    struct enqueue call = ENQUEUE(queue);

    begin_copy(&call, image_area(source, source_origin, region),
               image_area(target, target_origin, region));
    return enqueue_end(&call, next.clEnqueueCopyImage(queue, source, target, source_origin,
                                                      target_origin, region, PASS_WAITS(call)));
}

static cl_int CL_API_CALL copy_image_to_buffer(cl_command_queue queue, cl_mem image, cl_mem buffer,
                                               const size_t *origin, const size_t *region,
                                               size_t offset, WAITS)
{
    struct enqueue call = ENQUEUE(queue);

    begin_copy(&call, image_area(image, origin, region), buffer_area(buffer, offset, 0));
    return enqueue_end(&call, next.clEnqueueCopyImageToBuffer(queue, image, buffer, origin, region,
                                                              offset, PASS_WAITS(call)));
}

static cl_int CL_API_CALL copy_buffer_to_image(cl_command_queue queue, cl_mem buffer, cl_mem image,
                                               size_t offset, const size_t *origin,
                                               const size_t *region, WAITS)
{
    struct enqueue call = ENQUEUE(queue);

    begin_copy(&call, buffer_area(buffer, offset, 0), image_area(image, origin, region));
    return enqueue_end(&call, next.clEnqueueCopyBufferToImage(queue, buffer, image, offset, origin,
                                                              region, PASS_WAITS(call)));
}

static cl_int CL_API_CALL fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                                      size_t pattern_size, size_t offset, size_t size, WAITS)
{
    struct enqueue call = ENQUEUE(queue);

    begin_fill(&call, buffer_area(buffer, offset, size), pattern, pattern_size);
    return enqueue_end(&call, next.clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset,
                                                       size, PASS_WAITS(call)));
}

static cl_int CL_API_CALL fill_image(cl_command_queue queue, cl_mem image, const void *color,
                                     const size_t *origin, const size_t *region, WAITS)
{
    struct enqueue call = ENQUEUE(queue);

    begin_fill(&call, image_area(image, origin, region), color, color_size(image));
    return enqueue_end(
        &call, next.clEnqueueFillImage(queue, image, color, origin, region, PASS_WAITS(call)));
}

void hook_copies(cl_icd_dispatch *table)
{
    table->clEnqueueCopyBuffer = copy_buffer;
    table->clEnqueueCopyBufferRect = copy_rectangle;
    table->clEnqueueCopyImage = copy_image;
    table->clEnqueueCopyImageToBuffer = copy_image_to_buffer;
    table->clEnqueueCopyBufferToImage = copy_buffer_to_image;
    table->clEnqueueFillBuffer = fill_buffer;
    table->clEnqueueFillImage = fill_image;
}
