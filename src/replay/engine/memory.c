#include "replay/engine/memory.h"

void clr_storage_drop_handle(struct clr_storage *storage)
{
    g_clear_pointer(&storage->handle, clReleaseMemObject);
    g_clear_pointer(&storage->whole, clReleaseMemObject);
    storage->is_ready = false;
}

static void clear_storage(void *storage)
{
    clr_storage_drop_handle(storage);
    clr_unref(((struct clr_storage *)storage)->padded);
}

struct clr_object_table *clr_storages_new(void)
{
    return clr_object_table_new(CLR_OBJECT_MEMORY, sizeof(struct clr_storage), clear_storage);
}

struct clr_storage *clr_storage_of(struct clr_object_table *storages,
                                   const struct clr_memory *memory)
{
    struct clr_storage *storage = clr_entry_of(storages, memory);

    storage->memory = (struct clr_memory *)memory;
    return storage;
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

static cl_mem create_part(const struct clr_storage *whole, cl_mem_flags flags, size_t offset,
                          size_t size, cl_int *status)
{
    return clCreateSubBuffer(whole->handle, flags, CL_BUFFER_CREATE_TYPE_REGION,
                             &(cl_buffer_region){offset, size}, status);
}

static cl_mem create(struct clr_device *device, struct clr_object_table *storages,
                     struct clr_memory *memory, void *contents, cl_int *status)
{
    cl_context context = clr_device_context(device);
    /* The flags about the host are dropped: the replayer makes its own transfers. */
    cl_mem_flags flags =
        (memory->flags & (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) |
        (contents ? CL_MEM_COPY_HOST_PTR : 0);
    const struct clr_storage *owner = clr_storage_of(storages, clr_memory_owner(memory));
    const struct clr_storage *parent =
        memory->parent ? clr_storage_of(storages, memory->parent) : NULL;
    size_t offset = memory->offset - owner->memory->offset;

    if (memory->image.type && parent && parent->padded && !parent->padding)
        parent = clr_storage_of(storages, parent->padded);
    if (memory->image.type)
        return create_image(context, &memory->image, flags, parent ? parent->handle : NULL,
                            contents, status);
    if (memory->pipe.id)
        return clCreatePipe(context, 0, (cl_uint)memory->pipe.packet_size,
                            (cl_uint)memory->pipe.packets, NULL, status);
    /* Transfers reach an allocation through a buffer that has it as its storage. But for a CPU's,
     * that must start where the driver's allocation does. */
    if (owner->padded && !(owner->pointer && device->is_cpu))
        return create_part(clr_storage_of(storages, owner->padded), flags, owner->padding + offset,
                           memory->size, status);
    if (owner->pointer)
        return clCreateBuffer(context, flags | CL_MEM_USE_HOST_PTR, memory->size,
                              (char *)owner->pointer + offset, status);
    if (parent)
        return create_part(parent, flags, memory->offset - memory->parent->offset, memory->size,
                           status);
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

cl_mem clr_memory_handle(struct clr_device *device, struct clr_object_table *storages,
                         const struct clr_memory *memory, void *contents, struct clr_error *err)
{
    struct clr_storage *storage = clr_storage_of(storages, memory);
    char action[64];
    cl_int status;

    if (storage->handle)
        return storage->handle;
    if (storage->released) {
        clr_error_set(err, CLR_CANNOT_RUN,
                      "record %zu uses a buffer or image that the program had released",
                      device->progress->record);
        return NULL;
    }
    if ((memory->parent && !clr_memory_handle(device, storages, memory->parent, NULL, err)) ||
        (storage->padded && !clr_memory_handle(device, storages, storage->padded, NULL, err)))
        return NULL;
    storage->handle = create(device, storages, storage->memory, contents, &status);
    if (!storage->handle) {
        g_snprintf(action, sizeof action, "%s of %zu bytes",
                   memory->image.type ? "an image" : "a buffer", memory->size);
        clr_device_check_call(device, creating_call(memory), status, action, err);
    } else if (memory->parent || storage->padded) {
        /* Storages go in any order, and NVIDIA crashes if a part outlives a sub-buffer around it.
         */
        storage->whole =
            clr_storage_of(storages, memory->parent ? memory->parent : storage->padded)->handle;
        clRetainMemObject(storage->whole);
    }
    return storage->handle;
}

struct mapping {
    cl_command_queue queue;
    cl_mem buffer;
    void *bytes;
};

static void unmap(void *pointer)
{
    struct mapping *mapping = pointer;

    if (mapping->bytes) {
        clEnqueueUnmapMemObject(mapping->queue, mapping->buffer, mapping->bytes, 0, NULL, NULL);
        clFinish(mapping->queue);
    }
    clReleaseMemObject(mapping->buffer);
    clReleaseCommandQueue(mapping->queue);
    g_free(mapping);
}

GBytes *clr_mapped_bytes(struct clr_device *device, cl_mem buffer, cl_map_flags flags,
                         struct clr_span span)
{
    cl_command_queue queue = clCreateCommandQueue(clr_device_context(device), device->id, 0, NULL);
    size_t size = span.end - span.begin;
    struct mapping *mapping;

    if (!queue)
        return NULL;
    clRetainMemObject(buffer);
    mapping = g_new(struct mapping, 1);
    *mapping = (struct mapping){.queue = queue,
                                .buffer = buffer,
                                .bytes = clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags,
                                                            span.begin, size, 0, NULL, NULL, NULL)};
    if (mapping->bytes)
        return g_bytes_new_with_free_func(mapping->bytes, size, unmap, mapping);
    unmap(mapping);
    return NULL;
}

GBytes *clr_pinned_bytes(struct clr_device *device, size_t size)
{
    cl_mem buffer = device->is_cpu ? NULL
                                   : clCreateBuffer(clr_device_context(device),
                                                    CL_MEM_ALLOC_HOST_PTR, size, NULL, NULL);
    GBytes *bytes;

    if (!buffer)
        return NULL;
    bytes =
        clr_mapped_bytes(device, buffer, CL_MAP_READ | CL_MAP_WRITE, (struct clr_span){0, size});
    clReleaseMemObject(buffer);
    return bytes;
}
