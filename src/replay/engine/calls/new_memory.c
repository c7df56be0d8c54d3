#include "replay/engine/calls/new_memory.h"

#include "replay/engine/calls/arguments.h"

#include <CL/cl_ext.h>

static const cl_mem_flags core_flags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY |
                                       CL_MEM_ALLOC_HOST_PTR | CL_MEM_HOST_READ_ONLY |
                                       CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;

bool clr_makes_empty_memory(const struct clr_call *call)
{
    const struct clr_memory *memory = call->memory;

    return memory && !memory->parent && !memory->pipe.id &&
           !(call->function->result == CLR_ROLE_MEMORY &&
             memory->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR));
}

/* The recording of an exact trace left the flags as they were, and so does its replay if it can. */
void clr_offer_zeros(struct clr_call_state *state, struct clr_invocation *invocation)
{
    const struct clr_call *call = invocation->call;
    int flags = clr_parameter_index(call->function, CLR_ROLE_MEMORY_FLAGS);
    int host = clr_parameter_index(call->function, CLR_ROLE_POINTER);
    void *zeros;

    if (call->function->result != CLR_ROLE_MEMORY || flags < 0 || host < 0 ||
        invocation->words[host] || invocation->words[flags] & ~core_flags ||
        clr_value_length(clr_call_value_of(call, CLR_ROLE_PROPERTIES)) ||
        (!clr_reader_header(state->replay->reader)->zeroed && invocation->may_wait))
        return;
    zeros = clr_array_new(&state->arrays, call->memory->size, true, &invocation->zeros);
    if (!zeros)
        return;
    invocation->words[flags] |= CL_MEM_COPY_HOST_PTR;
    invocation->words[host] = (uintptr_t)zeros;
    invocation->added_flag = true;
}

void clr_withdraw_zeros(struct clr_invocation *invocation)
{
    const struct clr_function *function = invocation->call->function;

    invocation->words[clr_parameter_index(function, CLR_ROLE_MEMORY_FLAGS)] &=
        ~(uintptr_t)CL_MEM_COPY_HOST_PTR;
    invocation->words[clr_parameter_index(function, CLR_ROLE_POINTER)] = 0;
    invocation->added_flag = false;
}

static void enqueue_fill(const struct clr_call_state *state,
                         const struct clr_invocation *invocation, cl_command_queue queue)
{
    static const cl_uint4 zeros;
    const struct clr_call *call = invocation->call;
    const struct clr_memory *memory = call->memory;
    size_t width = sizeof zeros;
    clEnqueueMemFillINTEL_fn fill_usm;

    while (memory->size % width)
        width /= 2;
    if (memory->image.type) {
        clEnqueueFillImage(queue, invocation->result, &zeros, (size_t[3]){0},
                           memory->image.extent.size, 0, NULL, NULL);
    } else if (call->function->result == CLR_ROLE_MEMORY) {
        clEnqueueFillBuffer(queue, invocation->result, &zeros, width, 0, memory->size, 0, NULL,
                            NULL);
    } else if (call->function->version) {
        clEnqueueSVMMemFill(queue, invocation->result, &zeros, 1, memory->size, 0, NULL, NULL);
    } else {
        fill_usm = __extension__(clEnqueueMemFillINTEL_fn) clGetExtensionFunctionAddressForPlatform(
            state->devices.platform, "clEnqueueMemFillINTEL");
        fill_usm(queue, invocation->result, &zeros, 1, memory->size, 0, NULL, NULL);
    }
}

/* The queue is the replay's own, so that nothing of the program's holds the fill back. */
static void fill_by_command(const struct clr_call_state *state,
                            const struct clr_invocation *invocation)
{
    cl_context context = (cl_context)invocation->words[0];
    cl_device_id devices[64] = {clr_argument_pointer(invocation, CLR_ROLE_DEVICE)};
    cl_command_queue queue;

    if (!devices[0])
        clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL);
    queue = clCreateCommandQueue(context, devices[0], 0, NULL);
    if (!queue)
        return;
    enqueue_fill(state, invocation, queue);
    clFinish(queue);
    clReleaseCommandQueue(queue);
}

/* Pages that read as zeros already are left alone, so that they take no memory. */
static void clear_in_place(char *bytes, size_t size)
{
    static const char zeros[CLR_PAGE];

    for (size_t at = 0; at < size; at += sizeof zeros)
        if (memcmp(bytes + at, zeros, MIN(sizeof zeros, size - at)) != 0)
            memset(bytes + at, 0, MIN(sizeof zeros, size - at));
}

void clr_fill_new_memory(const struct clr_call_state *state,
                         const struct clr_invocation *invocation)
{
    const struct clr_call *call = invocation->call;
    const struct clr_device *device = state->replay->device;

    if (call->function->result == CLR_ROLE_POINTER &&
        (call->memory->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER || device->uses_host_memory))
        clear_in_place(invocation->result, call->memory->size);
    else if (invocation->may_wait)
        fill_by_command(state, invocation);
}
