#include "replay/engine/memory.h"

static void drop_memory(void *handle)
{
    clReleaseMemObject(handle);
}

static void drop_sampler(void *handle)
{
    clReleaseSampler(handle);
}

static cl_mem create_image(cl_context context, const struct clr_image_record *image,
                           cl_mem_flags flags, cl_mem parent, void *contents, cl_int *status)
{
    const size_t *size = image->extent.size;
    cl_image_format format = {(cl_channel_order)image->order, (cl_channel_type)image->channel_type};
    cl_image_desc shape = {.image_type = (cl_mem_object_type)image->type,
                           .image_width = size[0],
                           .image_row_pitch = parent ? image->row_pitch : 0,
                           .buffer = parent};

    if (image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        shape.image_array_size = size[1];
    else if (image->type != CL_MEM_OBJECT_IMAGE1D && image->type != CL_MEM_OBJECT_IMAGE1D_BUFFER)
        shape.image_height = size[1];
    if (image->type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        shape.image_array_size = size[2];
    else if (image->type == CL_MEM_OBJECT_IMAGE3D)
        shape.image_depth = size[2];
    return clCreateImage(context, flags, &format, &shape, contents, status);
}

static cl_mem create_part(const struct clr_memory *whole, cl_mem_flags flags, size_t offset,
                          size_t size, cl_int *status)
{
    return clCreateSubBuffer(whole->object.handle, flags, CL_BUFFER_CREATE_TYPE_REGION,
                             &(cl_buffer_region){offset, size}, status);
}

static cl_mem create(const struct clr_device *device, struct clr_memory *memory, void *contents,
                     cl_int *status)
{
    cl_context context = device->context;
    /* The flags about the host are dropped: the replayer makes its own transfers. */
    cl_mem_flags flags =
        (memory->flags & (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) |
        (contents ? CL_MEM_COPY_HOST_PTR : 0);
    const struct clr_memory *owner = clr_memory_owner(memory);
    const struct clr_memory *parent = memory->parent;

    if (memory->image.type && parent && parent->padded && !parent->padding)
        parent = parent->padded;
    if (memory->image.type)
        return create_image(context, &memory->image, flags, parent ? parent->object.handle : NULL,
                            contents, status);
    if (memory->pipe.id)
        return clCreatePipe(context, 0, (cl_uint)memory->pipe.packet_size,
                            (cl_uint)memory->pipe.packets, NULL, status);
    /* Transfers reach an allocation through a buffer that has it as its storage. But for a CPU's,
     * that must start where the driver's allocation does. */
    if (owner->padded && !(owner->pointer && device->is_cpu))
        return create_part(owner->padded, flags, owner->padding + (memory->offset - owner->offset),
                           memory->size, status);
    if (owner->pointer)
        return clCreateBuffer(context, flags | CL_MEM_USE_HOST_PTR, memory->size,
                              (char *)owner->pointer + (memory->offset - owner->offset), status);
    if (parent)
        return create_part(parent, flags, memory->offset - parent->offset, memory->size, status);
    return clCreateBuffer(context, flags, memory->size, contents, status);
}

static const char *creating_call(const struct clr_memory *memory)
{
    if (memory->image.type)
        return "clCreateImage";
    if (memory->pipe.id)
        return "clCreatePipe";
    return memory->parent ? "clCreateSubBuffer" : "clCreateBuffer";
}

cl_mem clr_memory_handle(struct clr_device *device, struct clr_memory *memory, void *contents,
                         struct clr_error *err)
{
    struct clr_object *object = &memory->object;
    char action[64];
    cl_int status;

    if (object->handle)
        return object->handle;
    if (memory->released) {
        clr_error_set(err, CLR_CANNOT_RUN,
                      "record %zu uses a buffer or image that the program had released",
                      device->progress->record);
        return NULL;
    }
    if ((memory->parent && !clr_memory_handle(device, memory->parent, NULL, err)) ||
        (memory->padded && !clr_memory_handle(device, memory->padded, NULL, err)))
        return NULL;
    object->handle = create(device, memory, contents, &status);
    object->drop = drop_memory;
    if (!object->handle) {
        g_snprintf(action, sizeof action, "%s of %zu bytes",
                   memory->image.type ? "an image" : "a buffer", memory->size);
        clr_device_check_call(device, creating_call(memory), status, action, err);
    }
    return object->handle;
}

struct pinned {
    cl_command_queue queue;
    cl_mem buffer;
    void *bytes;
};

static void unpin(void *pointer)
{
    struct pinned *pinned = pointer;

    if (pinned->bytes) {
        clEnqueueUnmapMemObject(pinned->queue, pinned->buffer, pinned->bytes, 0, NULL, NULL);
        clFinish(pinned->queue);
    }
    if (pinned->buffer)
        clReleaseMemObject(pinned->buffer);
    clReleaseCommandQueue(pinned->queue);
    g_free(pinned);
}

void clr_pin_output(struct clr_device *device, struct clr_output *output)
{
    struct pinned pinned = {
        device->is_cpu ? NULL : clCreateCommandQueue(device->context, device->id, 0, NULL)};

    if (!pinned.queue)
        return;
    pinned.buffer =
        clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, output->size, NULL, NULL);
    if (pinned.buffer)
        pinned.bytes =
            clEnqueueMapBuffer(pinned.queue, pinned.buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                               output->size, 0, NULL, NULL, NULL);
    if (!pinned.bytes) {
        unpin(g_memdup2(&pinned, sizeof pinned));
        return;
    }
    output->bytes = pinned.bytes;
    output->lender = g_bytes_new_with_free_func(pinned.bytes, output->size, unpin,
                                                g_memdup2(&pinned, sizeof pinned));
}

cl_sampler clr_sampler_handle(struct clr_device *device, struct clr_sampler *sampler,
                              struct clr_error *err)
{
    const struct clr_sampler_record *settings = &sampler->settings;
    cl_int status;

    if (!sampler->object.handle) {
        sampler->object.handle = clCreateSampler(device->context, (cl_bool)settings->normalized,
                                                 (cl_addressing_mode)settings->addressing,
                                                 (cl_filter_mode)settings->filter, &status);
        sampler->object.drop = drop_sampler;
        clr_device_check_call(device, "clCreateSampler", status, "a sampler", err);
    }
    return sampler->object.handle;
}
