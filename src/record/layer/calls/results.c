#include "record/layer/calls/results.h"

#include "record/layer/state/allocations.h"
#include "record/layer/state/devices.h"
#include "record/layer/state/kernels.h"
#include "trace/codec/queries.h"

static const struct clr_call_value not_held = {.form = CLR_IS_NUMBER, .number = 1};

/* The answers of vendors' queries may be addresses, or identify the machine, as a UUID does. */
static bool is_core_fact(cl_uint query)
{
    if (query == CL_DEVICE_PLATFORM || query == CL_DEVICE_PARENT_DEVICE ||
        (query >= CL_DEVICE_UUID_KHR && query <= CL_DEVICE_NODE_MASK_KHR))
        return false;
    return (query >= CL_PLATFORM_PROFILE && query <= CL_PLATFORM_EXTENSIONS_WITH_VERSION) ||
           (query >= CL_DEVICE_TYPE && query <= CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED);
}

/* Returns how many bytes or items the driver has for the output at `index`. Its room is the
 * argument before it, and the place for this number is the one after. */
static size_t length_of(const struct call *call, size_t index, repeat_function repeat)
{
    bool is_count = call->function->roles[index + 1] == CLR_ROLE_COUNT_OUT;
    size_t room = is_count ? (cl_uint)call->words[index - 1] : call->words[index - 1];
    uintptr_t words[CLR_MAX_ARGUMENTS];
    size_t length = 0; /* A count fills its low bytes. */

    if (call->words[index + 1]) {
        memcpy(&length, (const void *)call->words[index + 1],
               is_count ? sizeof(cl_uint) : sizeof(size_t));
    } else {
        memcpy(words, call->words, sizeof words);
        words[index - 1] = words[index] = 0;
        words[index + 1] = (uintptr_t)&length;
        repeat(words);
    }
    return length < room ? length : room;
}

static struct clr_call_value ids_value(struct call *call, enum clr_role role, void *const *handles,
                                       size_t count)
{
    uint64_t *ids = call_allocate(call, count);

    for (size_t i = 0; i < count; i++) {
        if (call->function->effect == CLR_SPLITS_DEVICE)
            device_forget(handles[i]);
        /* A wrong answer is no handle to pass back to the driver. */
        ids[i] = role == CLR_ROLE_DEVICE && call->function->effect != CLR_ASKS
                     ? device_seen(handles[i])
                     : handle_id(role, handles[i]);
    }
    return clr_list_value(ids, count);
}

static struct clr_call_value host_offset_value(struct call *call, const void *answer)
{
    uint64_t *offset = call_allocate(call, 1);

    return clr_host_offset(next.clGetMemObjectInfo, (cl_mem)call->words[0], answer, offset)
               ? clr_bytes_value(offset, sizeof *offset)
               : not_held;
}

static struct clr_call_value answer_value(struct call *call, size_t index, repeat_function repeat)
{
    cl_uint number = (cl_uint)call_word(call, CLR_ROLE_QUERY);
    const struct clr_query *query = clr_query_find(number);
    void *answer = (void *)call->words[index];
    size_t size = query ? clr_answer_size(query) : 0;

    if (query ? query->role == CLR_ROLE_NOTHING : !is_core_fact(number))
        return not_held;
    if (number == CL_MEM_HOST_PTR)
        return size <= call->words[index - 1] ? host_offset_value(call, answer) : not_held;
    if (!size || size > call->words[index - 1])
        size = length_of(call, index, repeat);
    if (size > CLR_MAX_VALUE_BYTES)
        return not_held;
    if (query && query->role == CLR_ROLE_DEVICES)
        return ids_value(call, CLR_ROLE_DEVICE, answer, size / sizeof answer);
    if (query && clr_role_is_handle(query->role))
        return ids_value(call, query->role, answer, size / sizeof answer);
    return clr_bytes_value(answer, size);
}

/* Drivers list kernels in orders of their own, so each comes with the record that has its name. */
static struct clr_call_value kernels_value(struct call *call, const cl_kernel *handles,
                                           size_t count)
{
    uint64_t *ids = call_allocate(call, 2 * count);

    for (size_t i = 0; i < count; i++) {
        const struct kernel *kernel = object_find(handles[i], OBJECT_KERNEL);

        ids[2 * i] = kernel ? kernel->object.id : 0;
        ids[2 * i + 1] = kernel ? kernel->function->id : 0;
    }
    return clr_list_value(ids, 2 * count);
}

static size_t made_count(const struct call *call, size_t index, repeat_function repeat)
{
    size_t count = length_of(call, index, repeat);

    return count < CLR_MAX_LIST ? count : CLR_MAX_LIST;
}

static struct clr_call_value output_value(struct call *call, size_t index, repeat_function repeat)
{
    void *output = (void *)call->words[index];

    switch (output ? call->function->roles[index] : CLR_ROLE_NOTHING) {
    case CLR_ROLE_ANSWER:
        return answer_value(call, index, repeat);
    case CLR_ROLE_ANSWER_SIZE:
        return clr_number_value(*(const size_t *)output);
    case CLR_ROLE_COUNT_OUT:
    case CLR_ROLE_NEW_SYNC_POINT:
        return clr_number_value(*(const cl_uint *)output);
    case CLR_ROLE_DEVICES_OUT:
        return ids_value(call, CLR_ROLE_DEVICE, output, made_count(call, index, repeat));
    case CLR_ROLE_KERNELS_OUT:
        return kernels_value(call, output, made_count(call, index, repeat));
    case CLR_ROLE_NEW_COMMAND:
        return clr_number_value(handle_id(CLR_ROLE_COMMAND_BUFFER, *(void **)output));
    default:
        return clr_number_value(0);
    }
}

void describe_results(struct results *results, struct call *call, cl_int status, void *returned,
                      repeat_function repeat)
{
    const struct clr_function *function = call->function;
    bool has_outputs = false;
    uint64_t made = 0;

    if (clr_role_is_handle(function->result))
        made = handle_id(function->result, returned);
    else if (function->result == CLR_ROLE_POINTER && !clr_function_enqueues(function))
        made = pointer_area(returned, 0).place.memory;
    results->items[0] = clr_number_value(made);
    results->count = 1;
    for (size_t i = 0; status == CL_SUCCESS && i < call->count; i++) {
        if (!clr_role_is_recorded_output(function->roles[i]))
            continue;
        results->items[results->count++] = output_value(call, i, repeat);
        has_outputs |= call->words[i] != 0;
    }
    if (!made && !has_outputs)
        results->count = 0;
}
