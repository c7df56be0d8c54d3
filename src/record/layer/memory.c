/* Creation of buffers and pipes, and what all memory objects share. */
#include "record/layer/memory.h"

#include "record/layer/allocations.h"
#include "record/layer/host_arrays.h"
#include "record/layer/intercept.h"
#include "record/layer/zeros.h"
#include "trace/codec/geometry.h"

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

static void clear_memory(struct object *object)
{
    free_mappings(object);
    host_array_free(((struct memory *)object)->array);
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
    return memory;
}

struct creation begin_memory(void *parent, cl_mem_object_type type, struct clr_extent extent,
                             cl_mem_flags flags, void *host)
{
    struct memory *memory = memory_new(OBJECT_MEMORY, type, extent, flags);
    const struct memory *owner = object_find(parent, OBJECT_MEMORY);

    if (owner)
        memory->root = owner->root;
    return (struct creation){.memory = memory, .parent = parent, .flags = flags, .host = host};
}

/* The contents follow the call: only a size that the driver accepted is safe to read. */
cl_mem end_memory(const struct creation *call, cl_mem handle, cl_int *error)
{
    struct memory *memory = call->memory;
    struct clr_rows rows;

    if (!object_created(memory, handle, call->parent, call->ticket, call->status, error))
        return handle;
    zeros_finish(call, handle);
    if (!(memory->flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) ||
        !area_rows(&(struct area){.memory = memory, .extent = memory->extent}, call->host,
                   call->row_pitch, call->slice_pitch, &rows))
        return handle;
    memory->stale = journal_state() != JOURNAL_OPEN;
    if (!memory->stale)
        journal_note(RECORD(CONTENTS, contents, .memory = memory->object.id), &rows);
    if (memory->flags & CL_MEM_USE_HOST_PTR)
        host_array_created(memory, &rows);
    return handle;
}

static struct creation begin_part(void *parent, uint64_t parent_id, cl_mem_flags flags,
                                  cl_buffer_region region)
{
    struct creation call = begin_memory(parent, CL_MEM_OBJECT_BUFFER,
                                        (struct clr_extent){{region.size, 1, 1}}, 0, NULL);

    call.ticket = journal_begin(RECORD(SUB_BUFFER, sub_buffer, call.memory->object.id, parent_id,
                                       flags, region.origin, region.size),
                                NULL);
    return call;
}

static struct creation begin_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host)
{
    struct area shared = pointer_area(flags & CL_MEM_USE_HOST_PTR ? host : NULL, size);
    struct creation call;

    /* A buffer on SVM has that as its storage. */
    if (shared.memory) {
        call = begin_part(shared.memory->object.handle, shared.place.memory, flags,
                          (cl_buffer_region){shared.place.origin[0], size});
        call.memory->root = shared.memory;
        call.flags = flags;
        call.host = host;
        return call;
    }
    call =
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
    cl_mem handle;

    zeros_offer(&call, NULL);
    do
        handle = next.clCreateBuffer(context, call.flags, size, call.host, &call.status);
    while (zeros_refused(&call, handle));
    return end_memory(&call, handle, error);
}

/* Properties place memory, or import it; an acquire then records what is in it. */
static cl_mem CL_API_CALL create_buffer_with_properties(cl_context context,
                                                        const cl_mem_properties *properties,
                                                        cl_mem_flags flags, size_t size, void *host,
                                                        cl_int *error)
{
    struct creation call = begin_buffer(context, flags, size, host);
    cl_mem handle;

    zeros_offer(&call, properties);
    do
        handle = NEXT(clCreateBufferWithProperties)(context, properties, call.flags, size,
                                                    call.host, &call.status);
    while (zeros_refused(&call, handle));
    return end_memory(&call, handle, error);
}

static cl_mem CL_API_CALL create_nvidia_buffer(cl_context context, cl_mem_flags flags,
                                               cl_bitfield placement, size_t size, void *host,
                                               cl_int *error)
{
    struct creation call = begin_buffer(context, flags, size, host);
    cl_mem handle;

    zeros_offer(&call, NULL);
    do
        handle = NEXT_LIKE(create_nvidia_buffer)(context, call.flags, placement, size, call.host,
                                                 &call.status);
    while (zeros_refused(&call, handle));
    return end_memory(&call, handle, error);
}

static cl_mem CL_API_CALL create_sub_buffer(cl_mem parent, cl_mem_flags flags,
                                            cl_buffer_create_type type, const void *info,
                                            cl_int *error)
{
    bool has_region = info && type == CL_BUFFER_CREATE_TYPE_REGION;
    struct creation call =
        begin_part(parent, id_of(parent, OBJECT_MEMORY), flags,
                   has_region ? *(const cl_buffer_region *)info : (cl_buffer_region){0});

    return end_memory(&call, next.clCreateSubBuffer(parent, flags, type, info, &call.status),
                      error);
}

static cl_mem CL_API_CALL create_pipe(cl_context context, cl_mem_flags flags, cl_uint packet_size,
                                      cl_uint packets, const cl_pipe_properties *properties,
                                      cl_int *error)
{
    struct creation call =
        begin_memory(context, CL_MEM_OBJECT_PIPE, (struct clr_extent){{0}}, 0, NULL);

    call.ticket = journal_begin(RECORD(PIPE, pipe, call.memory->object.id,
                                       id_of(context, OBJECT_CONTEXT), flags, packet_size, packets),
                                NULL);
    return end_memory(
        &call, next.clCreatePipe(context, flags, packet_size, packets, properties, &call.status),
        error);
}

cl_mem adopt_memory(cl_context context, cl_mem handle)
{
    cl_mem_object_type type = 0;
    cl_mem_flags flags = 0;
    size_t size = 0;
    struct creation call;

    if (!handle)
        return NULL;
    next.clGetMemObjectInfo(handle, CL_MEM_TYPE, sizeof type, &type, NULL);
    next.clGetMemObjectInfo(handle, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    next.clGetMemObjectInfo(handle, CL_MEM_SIZE, sizeof size, &size, NULL);
    call = type == CL_MEM_OBJECT_BUFFER ? begin_buffer(context, flags, size, NULL)
                                        : begin_adopted_image(context, handle, type, flags);
    return end_memory(&call, handle, NULL);
}

void hook_memory(cl_icd_dispatch *table)
{
    table->clCreateBuffer = create_buffer;
    table->clCreateSubBuffer = create_sub_buffer;
    table->clCreatePipe = create_pipe;
    INTERCEPT(table, clCreateBufferWithProperties, create_buffer_with_properties);
    WRAP_EXTENSION(clCreateBufferWithPropertiesINTEL, create_buffer_with_properties);
    WRAP_EXTENSION(clCreateBufferNV, create_nvidia_buffer);
}
