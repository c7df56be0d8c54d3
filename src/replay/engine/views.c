#include "replay/engine/views.h"

#include "trace/codec/geometry.h"

/* A view drains the device, which costs more than a smaller copy does. */
enum { MIN_VIEW = 8 << 20 };

bool clr_is_worth_a_view(const struct clr_device *device, const struct clr_transfer *read)
{
    const struct clr_memory *memory = read->from.memory;
    size_t begin;
    size_t end;

    return device->uses_host_memory && clr_transfer_size(read) >= MIN_VIEW && !memory->image.type &&
           !memory->root->is_address_space &&
           clr_buffer_span(&read->from.place, &read->extent, &begin, &end) &&
           end - begin == clr_transfer_size(read);
}

/* NULL if the memory is not on the device yet, or the driver refuses. */
static GBytes *map(struct clr_executor *executor, const struct clr_transfer *read)
{
    const struct clr_storage *storage = clr_executor_storage(executor, read->from.memory);
    size_t begin;
    size_t end;

    if (!storage->is_ready || !clr_buffer_span(&read->from.place, &read->extent, &begin, &end))
        return NULL;
    return clr_mapped_bytes(clr_executor_device(executor), storage->handle, CL_MAP_READ,
                            (struct clr_span){begin, end});
}

GBytes *clr_view(struct clr_executor *executor, const struct clr_transfer *read,
                 struct clr_error *err)
{
    GBytes *mapped;
    void *copy;

    if (clr_executor_finish(executor, err) < 0)
        return NULL;
    mapped = clr_is_worth_a_view(clr_executor_device(executor), read) ? map(executor, read) : NULL;
    if (mapped)
        return mapped;
    copy = clr_executor_fetch_part(executor, read->from, read->extent, err);
    return copy ? g_bytes_new_take(copy, clr_transfer_size(read)) : NULL;
}
