#include "replay/engine/fences.h"

#include <sys/mman.h>
#include <unistd.h>

/* On each side of a buffer. They take only addresses. */
static const size_t least_forbidden = (size_t)1 << 30;

struct fenced {
    cl_mem handle;
    size_t size;
    /* With pages: all that is mapped, the part that may be touched, and the buffer in that. */
    unsigned char *mapping, *room, *start;
    size_t mapping_size, room_size;
};

struct clr_fences {
    struct clr_device *device;
    struct clr_executor *executor;
    struct clr_fence fence;
    size_t margin;
    GArray *buffers; /* These are struct fenced. */
};

static void clear_fenced(void *pointer)
{
    struct fenced *fenced = pointer;

    if (fenced->handle)
        clReleaseMemObject(fenced->handle);
    if (fenced->mapping)
        munmap(fenced->mapping, fenced->mapping_size);
}

struct clr_fences *clr_fences_new(struct clr_executor *executor, struct clr_fence fence,
                                  size_t margin)
{
    struct clr_fences fences = {.device = clr_executor_device(executor),
                                .executor = executor,
                                .fence = fence,
                                .margin = margin,
                                .buffers = g_array_new(false, false, sizeof(struct fenced))};

    g_array_set_clear_func(fences.buffers, clear_fenced);
    return g_memdup2(&fences, sizeof fences);
}

void clr_fences_free(struct clr_fences *fences)
{
    if (!fences)
        return;
    g_array_unref(fences->buffers);
    g_free(fences);
}

static size_t round_up(size_t size, size_t step)
{
    return (size + step - 1) / step * step;
}

static cl_int make_with_margin(const struct clr_fences *fences, struct fenced *fenced,
                               cl_mem_flags flags)
{
    g_autofree unsigned char *bytes = g_try_malloc0(fenced->size + fences->margin);
    cl_int status = CL_OUT_OF_HOST_MEMORY;

    if (!bytes)
        return status;
    memset(bytes + fenced->size, fences->fence.pattern, fences->margin);
    fenced->handle =
        clCreateBuffer(clr_device_context(fences->device), flags | CL_MEM_COPY_HOST_PTR,
                       fenced->size + fences->margin, bytes, &status);
    return status;
}

static cl_int make_between_pages(const struct clr_fences *fences, struct fenced *fenced,
                                 cl_mem_flags flags)
{
    size_t page = (size_t)getpagesize();
    size_t forbidden = round_up(MAX(least_forbidden, fences->margin), page);
    cl_int status = CL_OUT_OF_HOST_MEMORY;
    void *mapping;

    fenced->room_size = round_up(fenced->size, page);
    fenced->mapping_size = fenced->room_size + 2 * forbidden;
    mapping = mmap(NULL, fenced->mapping_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return status;
    fenced->mapping = mapping;
    fenced->start = fenced->room = fenced->mapping + forbidden;
    if (mprotect(fenced->room, fenced->room_size, PROT_READ | PROT_WRITE) < 0)
        return status;
    if (fences->fence.kind == CLR_FENCE_PAGES_AFTER)
        fenced->start += fenced->room_size - round_up(fenced->size, CLR_FENCE_ALIGNMENT);
    memset(fenced->room, fences->fence.pattern, fenced->room_size);
    memset(fenced->start, 0, fenced->size);
    fenced->handle = clCreateBuffer(clr_device_context(fences->device), flags | CL_MEM_USE_HOST_PTR,
                                    fenced->size, fenced->start, &status);
    return status;
}

static int prepare(struct clr_fences *fences, const struct clr_memory *owner, struct clr_error *err)
{
    struct clr_storage *storage = clr_executor_storage(fences->executor, owner);
    struct fenced fenced;
    cl_mem_flags flags;
    cl_int status;

    if (storage->handle || storage->released || owner->image.type || owner->pipe.id ||
        clr_memory_is_allocation(owner))
        return 0;
    fenced = (struct fenced){.size = owner->size};
    flags = owner->flags & (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    status = fences->fence.kind == CLR_FENCE_MARGIN ? make_with_margin(fences, &fenced, flags)
                                                    : make_between_pages(fences, &fenced, flags);
    g_array_append_val(fences->buffers, fenced);
    if (clr_device_check(fences->device, status, "a buffer with a margin", err) < 0)
        return -1;
    clRetainMemObject(fenced.handle);
    storage->handle = fenced.handle;
    storage->defined = true;
    return 0;
}

int clr_fences_prepare(struct clr_fences *fences, const struct clr_op *op, struct clr_error *err)
{
    struct clr_memory *memory;

    CLR_EACH_MEMORY (op, memory)
        if (prepare(fences, clr_memory_owner(memory), err) < 0)
            return -1;
    return 0;
}

static bool has_pattern(const struct clr_fences *fences, const unsigned char *begin,
                        const unsigned char *end)
{
    while (begin < end && *begin == fences->fence.pattern)
        begin++;
    return begin == end;
}

static bool is_intact(const struct clr_fences *fences, const struct fenced *fenced,
                      cl_command_queue queue)
{
    g_autofree unsigned char *margin = fenced->mapping ? NULL : g_malloc(fences->margin);

    if (fenced->mapping)
        return has_pattern(fences, fenced->room, fenced->start) &&
               has_pattern(fences, fenced->start + fenced->size, fenced->room + fenced->room_size);
    return clEnqueueReadBuffer(queue, fenced->handle, CL_TRUE, fenced->size, fences->margin, margin,
                               0, NULL, NULL) == CL_SUCCESS &&
           has_pattern(fences, margin, margin + fences->margin);
}

int clr_fences_check(const struct clr_fences *fences, struct clr_error *err)
{
    struct clr_device *device = fences->device;
    cl_int status;
    cl_command_queue queue =
        clCreateCommandQueue(clr_device_context(device), device->id, 0, &status);
    bool intact = true;

    if (clr_device_check(device, status, "a queue", err) < 0)
        return -1;
    for (guint i = 0; intact && i < fences->buffers->len; i++)
        intact = is_intact(fences, &g_array_index(fences->buffers, struct fenced, i), queue);
    clReleaseCommandQueue(queue);
    return intact ? 0 : clr_fail(err, CLR_FAILED, "a kernel writes outside its buffer");
}
