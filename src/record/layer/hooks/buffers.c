#include "record/layer/hooks/buffers.h"

#include "record/layer/live/uploads.h"
#include "record/layer/state/allocations.h"
#include "record/layer/watch/host_arrays.h"

struct creation begin_memory(void *parent, cl_mem_object_type type, struct clr_extent extent,
                             cl_mem_flags flags, void *host)
{
    struct memory *memory = memory_new(OBJECT_MEMORY, type, extent, flags);
    const struct memory *owner = object_find(parent, OBJECT_MEMORY);

    if (owner)
        memory->root = owner->root;
    return (struct creation){.memory = memory, .parent = parent, .flags = flags, .host = host};
}

/* The contents are recorded after the call: only a size that the driver accepted is safe to read.
 */
cl_mem end_memory(const struct creation *call, cl_int *error)
{
    struct memory *memory = call->memory;
    struct area whole = whole_area(memory);
    struct clr_rows rows;

    memory->object.status = call->status;
    if (!object_created(memory, call->handle, call->parent, error))
        return NULL;
    zeros_finish(call);
    if (!(memory->flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) ||
        !area_rows(&whole, call->host, call->row_pitch, call->slice_pitch, &rows))
        return call->handle;
    memory->stale = recorder_state != RECORDER_ON;
    if (!memory->stale)
        record_now(RECORD(CONTENTS, contents, .memory = memory->object.id), &rows);
    if (memory->flags & CL_MEM_USE_HOST_PTR)
        host_array_created(memory, &rows);
    return call->handle;
}

static struct creation begin_sub_buffer(void *parent, uint64_t parent_id, cl_mem_flags flags,
                                        cl_buffer_region region)
{
    struct creation call = begin_memory(parent, CL_MEM_OBJECT_BUFFER,
                                        (struct clr_extent){{region.size, 1, 1}}, 0, NULL);

    call.memory->object.entry = record_begin(
        RECORD(SUB_BUFFER, sub_buffer, .id = call.memory->object.id, .parent = parent_id,
               .flags = flags, .offset = region.origin, .size = region.size),
        NULL);
    return call;
}

struct creation begin_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host)
{
    struct area shared = pointer_area(flags & CL_MEM_USE_HOST_PTR ? host : NULL, size);
    struct creation call;

    /* A buffer whose host pointer is in an allocation shares that storage. */
    if (shared.memory) {
        call = begin_sub_buffer(shared.memory->object.handle, shared.place.memory, flags,
                                (cl_buffer_region){shared.place.origin[0], size});
        call.memory->root = shared.memory;
        call.flags = flags;
        call.host = host;
        return call;
    }
    call =
        begin_memory(context, CL_MEM_OBJECT_BUFFER, (struct clr_extent){{size, 1, 1}}, flags, host);
    call.memory->object.entry = record_begin(RECORD(BUFFER, buffer, .id = call.memory->object.id,
                                                    .context = id_of(context, OBJECT_CONTEXT),
                                                    .flags = flags, .size = size),
                                             NULL);
    return call;
}

static void patch_contents(struct creation *call)
{
    const struct memory *memory = call->memory;
    struct area whole = whole_area(call->memory);
    struct clr_rows rows;

    if (memory->flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR) &&
        area_rows(&whole, call->host, call->row_pitch, call->slice_pitch, &rows))
        call->host = (void *)live_patch_upload(
            RECORD(CONTENTS, contents, .memory = memory->object.id), &rows,
            memory->flags & CL_MEM_USE_HOST_PTR ? UPLOAD_IN_PLACE : UPLOAD_FROM_COPY);
}

cl_int *forward_creation(struct creation *call, const struct arguments *given)
{
    cl_int *error = (cl_int *)*given->rest;

    if (live_may_patch_uploads())
        patch_contents(call);
    zeros_offer(call, pointer_in(given, PROPERTIES));
    *given->rest = (uintptr_t)&call->status;
    do {
        *given->at[FLAGS] = call->flags;
        *given->at[HOST] = (uintptr_t)call->host;
        call->handle = forward();
    } while (zeros_were_refused(call));
    return error;
}

static cl_mem CL_API_CALL create_buffer(cl_context context)
{
    struct arguments given;
    struct creation call;

    find_arguments(&given, intercepted()->detail, intercepted_words() + 1);
    call = begin_buffer(context, number_in(&given, FLAGS), number_in(&given, SIZE),
                        pointer_in(&given, HOST));
    return end_memory(&call, forward_creation(&call, &given));
}

static cl_mem CL_API_CALL create_sub_buffer(cl_mem parent, cl_mem_flags flags,
                                            cl_buffer_create_type type, const void *info,
                                            cl_int *error)
{
    bool has_region = info && type == CL_BUFFER_CREATE_TYPE_REGION;
    struct creation call =
        begin_sub_buffer(parent, id_of(parent, OBJECT_MEMORY), flags,
                         has_region ? *(const cl_buffer_region *)info : (cl_buffer_region){0});

    call.handle = next.clCreateSubBuffer(parent, flags, type, info, &call.status);
    return end_memory(&call, error);
}

static cl_mem CL_API_CALL create_pipe(cl_context context, cl_mem_flags flags, cl_uint packet_size,
                                      cl_uint packets, const cl_pipe_properties *properties,
                                      cl_int *error)
{
    struct creation call =
        begin_memory(context, CL_MEM_OBJECT_PIPE, (struct clr_extent){{0}}, 0, NULL);

    call.memory->object.entry = record_begin(
        RECORD(PIPE, pipe, .id = call.memory->object.id, .context = id_of(context, OBJECT_CONTEXT),
               .flags = flags, .packet_size = packet_size, .packets = packets),
        NULL);
    call.handle = next.clCreatePipe(context, flags, packet_size, packets, properties, &call.status);
    return end_memory(&call, error);
}

void hook_buffers(cl_icd_dispatch *table)
{
    static const struct signature calls[] = {
        {SLOT(clCreateBuffer, FLAGS, SIZE, HOST)},
        {SLOT(clCreateBufferWithProperties, PROPERTIES, FLAGS, SIZE, HOST)},
        {EXTENSION(clCreateBufferWithPropertiesINTEL, PROPERTIES, FLAGS, SIZE, HOST)},
        {EXTENSION(clCreateBufferNV, FLAGS, IGNORED, SIZE, HOST)},
    };

    hook_signatures(table, calls, CLR_COUNT(calls), (any_function)create_buffer);
    table->clCreateSubBuffer = create_sub_buffer;
    table->clCreatePipe = create_pipe;
}
