#include "graph/calls/launch_calls.h"

static gpointer find_function(gpointer name)
{
    return (gpointer)clr_function_find(name);
}

static struct clr_call_value kept_list(struct clr_call *call, const uint64_t *items, size_t count)
{
    struct clr_call_value list = clr_list_value(items, count);

    return clr_call_keep(call, &list);
}

struct clr_call *clr_implied_set(uint64_t object, size_t index, const struct clr_value *value)
{
    static GOnce once = G_ONCE_INIT;
    struct clr_call *call = clr_call_new(g_once(&once, find_function, "clSetKernelArg"));
    struct clr_call_value bytes;

    call->values[0].number = object;
    call->values[1].number = index;
    call->values[2].number = sizeof(void *);
    switch (value->kind) {
    case CLR_VALUE_BYTES:
        bytes = clr_bytes_value(clr_value_bytes(value), value->size);
        call->values[2].number = value->size;
        call->values[3] = clr_call_keep(call, &bytes);
        break;
    case CLR_VALUE_LOCAL:
        call->values[2].number = value->size;
        break;
    case CLR_VALUE_MEMORY:
    case CLR_VALUE_SAMPLER:
        call->values[3] = kept_list(call, &value->object->id, 1);
        break;
    case CLR_VALUE_DEVICE_QUEUE:
    case CLR_VALUE_UNKNOWN:
        call->values[3] = kept_list(call, &value->size, 1);
        break;
    default:
        break;
    }
    return call;
}

struct clr_call *clr_implied_launch(const struct clr_record *record, const struct clr_range *range)
{
    enum { QUEUE, KERNEL, DIMENSIONS, OFFSET, GLOBAL, LOCAL, WAIT_COUNT, WAITS, EVENT };
    static GOnce once = G_ONCE_INIT;
    struct clr_call *call = clr_call_new(g_once(&once, find_function, "clEnqueueNDRangeKernel"));
    const struct clr_numbers *waits = &record->command.waits;
    size_t dimensions = MIN(range->dimensions, 3);

    call->status = record->status;
    call->values[QUEUE].number = record->command.queue;
    call->values[KERNEL].number = record->launch.object;
    call->values[DIMENSIONS].number = dimensions;
    if (record->launch.has_offset)
        call->values[OFFSET] = kept_list(call, range->offset, dimensions);
    call->values[GLOBAL] = kept_list(call, range->global, dimensions);
    if (range->local[0])
        call->values[LOCAL] = kept_list(call, range->local, dimensions);
    call->values[WAIT_COUNT].number = waits->count;
    if (waits->count)
        call->values[WAITS] = kept_list(call, waits->items, waits->count);
    call->values[EVENT].number = record->command.event != 0;
    return call;
}
