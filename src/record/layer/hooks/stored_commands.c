/* The commands that a command buffer can hold. Where their arguments start depends on the version
 * of the extension, so each hook copies the words of its call into a struct. */
#include "record/layer/hooks/command_buffers.h"
#include "record/layer/hooks/intercept.h"
#include "record/layer/state/allocations.h"

#define TAKE_WORDS(arguments, buffer) memcpy(&(arguments), command_words(buffer), sizeof(arguments))

static cl_int store_copy(const void *buffer, struct area from, struct area to)
{
    return command_store(buffer, &(struct stored_command){.record = copy_record(from, to)},
                         (struct use){.from = from.memory, .to = to.memory});
}

static cl_int store_fill(const void *buffer, struct area to, const void *pattern, size_t size)
{
    struct stored_command command = {
        .record = *RECORD(FILL, fill, .to = to.place, .extent = to.extent),
        .pattern_size = pattern && size <= MAX_PATTERN ? size : 0,
    };

    if (command.pattern_size)
        memcpy(command.pattern, pattern, size);
    return command_store(buffer, &command, (struct use){.to = to.memory});
}

static cl_int CL_API_CALL copy_buffer(const void *buffer)
{
    struct {
        cl_mem source, target;
        size_t source_offset, target_offset, size;
    } call;

    TAKE_WORDS(call, buffer);
    return store_copy(buffer, buffer_area(call.source, call.source_offset, call.size),
                      buffer_area(call.target, call.target_offset, call.size));
}

struct box_copy {
    cl_mem source, target;
    const size_t *source_origin, *target_origin, *region;
    size_t source_row, source_slice, target_row, target_slice; /* an image copy has none of these */
};

static cl_int store_box_copy(const void *buffer, const struct box_copy *call)
{
    return store_copy(buffer,
                      rectangle_area(call->source, call->source_origin, call->region,
                                     call->source_row, call->source_slice),
                      rectangle_area(call->target, call->target_origin, call->region,
                                     call->target_row, call->target_slice));
}

static cl_int CL_API_CALL copy_rectangle(const void *buffer)
{
    struct box_copy call;

    TAKE_WORDS(call, buffer);
    return store_box_copy(buffer, &call);
}

static cl_int CL_API_CALL copy_image(const void *buffer)
{
    struct box_copy call = {0};

    memcpy(&call, command_words(buffer), offsetof(struct box_copy, source_row));
    return store_box_copy(buffer, &call);
}

static cl_int CL_API_CALL copy_buffer_to_image(const void *buffer)
{
    struct {
        cl_mem source, image;
        size_t offset;
        const size_t *origin, *region;
    } call;

    TAKE_WORDS(call, buffer);
    return store_copy(buffer, buffer_area(call.source, call.offset, 0),
                      image_area(call.image, call.origin, call.region));
}

static cl_int CL_API_CALL copy_image_to_buffer(const void *buffer)
{
    struct {
        cl_mem image, target;
        const size_t *origin, *region;
        size_t offset;
    } call;

    TAKE_WORDS(call, buffer);
    return store_copy(buffer, image_area(call.image, call.origin, call.region),
                      buffer_area(call.target, call.offset, 0));
}

static cl_int CL_API_CALL copy_svm(const void *buffer)
{
    struct {
        const void *target, *source;
        size_t size;
    } call;
    struct area from;
    struct area to;

    TAKE_WORDS(call, buffer);
    from = pointer_area(call.source, call.size);
    to = pointer_area(call.target, call.size);
    if (!from.memory || !to.memory)
        return record_call_name("clCommandSVMMemcpyKHR with host memory", forward_for_status());
    return store_copy(buffer, from, to);
}

static cl_int CL_API_CALL fill_buffer(const void *buffer)
{
    struct {
        cl_mem target;
        const void *pattern;
        size_t pattern_size, offset, size;
    } call;

    TAKE_WORDS(call, buffer);
    return store_fill(buffer, buffer_area(call.target, call.offset, call.size), call.pattern,
                      call.pattern_size);
}

static cl_int CL_API_CALL fill_image(const void *buffer)
{
    struct {
        cl_mem image;
        const void *color;
        const size_t *origin, *region;
    } call;

    TAKE_WORDS(call, buffer);
    return store_fill(buffer, image_area(call.image, call.origin, call.region), call.color,
                      color_size(call.image));
}

static cl_int CL_API_CALL fill_svm(const void *buffer)
{
    struct {
        const void *target, *pattern;
        size_t pattern_size, size;
    } call;

    TAKE_WORDS(call, buffer);
    return store_fill(buffer, pointer_area(call.target, call.size), call.pattern,
                      call.pattern_size);
}

/* A launch has had properties in every version. */
static cl_int CL_API_CALL launch(const void *buffer, cl_command_queue queue, const void *properties,
                                 cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                                 const size_t *global, const size_t *local)
{
    struct stored_command command = {.record.kind = CLR_LAUNCH};

    (void)queue, (void)properties;
    range_of(dimensions, offset, global, local, &command.record.launch.range);
    return command_store(buffer, &command,
                         (struct use){.kernel = object_find(kernel, OBJECT_KERNEL)});
}

void hook_stored_commands(cl_icd_dispatch *table)
{
    (void)table;
    /* The commands are replayed in order, which satisfies any barrier or sync point. */
    WRAP_EXTENSION(clCommandBarrierWithWaitListKHR, forward);
    WRAP_EXTENSION(clCommandNDRangeKernelKHR, launch);
    WRAP_EXTENSION(clCommandCopyBufferKHR, copy_buffer);
    WRAP_EXTENSION(clCommandCopyBufferRectKHR, copy_rectangle);
    WRAP_EXTENSION(clCommandCopyImageKHR, copy_image);
    WRAP_EXTENSION(clCommandCopyBufferToImageKHR, copy_buffer_to_image);
    WRAP_EXTENSION(clCommandCopyImageToBufferKHR, copy_image_to_buffer);
    WRAP_EXTENSION(clCommandSVMMemcpyKHR, copy_svm);
    WRAP_EXTENSION(clCommandFillBufferKHR, fill_buffer);
    WRAP_EXTENSION(clCommandFillImageKHR, fill_image);
    WRAP_EXTENSION(clCommandSVMMemFillKHR, fill_svm);
}
