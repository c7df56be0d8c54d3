#include "replay/engine/transfers.h"

#include "trace/codec/geometry.h"

#define ORDER(order) (order)->wait_count, (order)->waits, (order)->event

/* One side of a transfer, as the driver's calls take it. */
struct end {
    cl_mem handle;
    bool is_image;
    bool is_linear; /* It is a stretch of a buffer with no gaps, from `offset`. */
    size_t offset;
    struct clr_place place;
};

/* OpenCL wants equal pitches for a copy inside one buffer, but not between its sub-buffers. */
static bool needs_own_handles(const struct clr_transfer *transfer)
{
    const struct clr_side *from = &transfer->from;
    const struct clr_side *to = &transfer->to;

    return from->memory && to->memory && from->memory != to->memory &&
           from->memory->root == to->memory->root && from->place.row_pitch != to->place.row_pitch;
}

static struct end end_of(struct clr_object_table *storages, const struct clr_transfer *transfer,
                         const struct clr_side *side)
{
    struct end end = {.place = side->place, .is_linear = true};
    const struct clr_storage *owner =
        side->memory ? clr_storage_of(storages, clr_memory_owner(side->memory)) : NULL;
    size_t last;

    if (!owner)
        return end;
    end.handle = clr_storage_of(storages, side->memory)->handle;
    end.is_image = side->memory->image.type;
    /* PoCL 3.1 crashes on rectangles of a sub-buffer, which a buffer with padding is. */
    if (owner->padded && !owner->pointer && !end.is_image && !needs_own_handles(transfer)) {
        end.handle = clr_storage_of(storages, owner->padded)->handle;
        end.place.origin[0] += owner->padding + side->memory->offset;
    }
    end.is_linear = clr_buffer_span(&end.place, &transfer->extent, &end.offset, &last) &&
                    last - end.offset == clr_transfer_size(transfer);
    return end;
}

static const size_t host_origin[3];

static cl_int write_memory(struct end to, const size_t *extent, size_t size, const void *host,
                           const struct clr_enqueue_args *order)
{
    if (to.is_image)
        return clEnqueueWriteImage(order->queue, to.handle, CL_FALSE, to.place.origin, extent, 0, 0,
                                   host, ORDER(order));
    if (to.is_linear)
        return clEnqueueWriteBuffer(order->queue, to.handle, CL_FALSE, to.offset, size, host,
                                    ORDER(order));
    return clEnqueueWriteBufferRect(order->queue, to.handle, CL_FALSE, to.place.origin, host_origin,
                                    extent, to.place.row_pitch, to.place.slice_pitch, 0, 0, host,
                                    ORDER(order));
}

static cl_int read_memory(struct end from, const size_t *extent, size_t size, void *host,
                          const struct clr_enqueue_args *order)
{
    if (from.is_image)
        return clEnqueueReadImage(order->queue, from.handle, CL_FALSE, from.place.origin, extent, 0,
                                  0, host, ORDER(order));
    if (from.is_linear)
        return clEnqueueReadBuffer(order->queue, from.handle, CL_FALSE, from.offset, size, host,
                                   ORDER(order));
    return clEnqueueReadBufferRect(order->queue, from.handle, CL_FALSE, from.place.origin,
                                   host_origin, extent, from.place.row_pitch,
                                   from.place.slice_pitch, 0, 0, host, ORDER(order));
}

static cl_int copy_memory(struct end from, struct end to, const size_t *extent, size_t size,
                          const struct clr_enqueue_args *order)
{
    if (from.is_image && to.is_image)
        return clEnqueueCopyImage(order->queue, from.handle, to.handle, from.place.origin,
                                  to.place.origin, extent, ORDER(order));
    if (from.is_image)
        return clEnqueueCopyImageToBuffer(order->queue, from.handle, to.handle, from.place.origin,
                                          extent, to.offset, ORDER(order));
    if (to.is_image)
        return clEnqueueCopyBufferToImage(order->queue, from.handle, to.handle, from.offset,
                                          to.place.origin, extent, ORDER(order));
    if (from.is_linear && to.is_linear)
        return clEnqueueCopyBuffer(order->queue, from.handle, to.handle, from.offset, to.offset,
                                   size, ORDER(order));
    return clEnqueueCopyBufferRect(order->queue, from.handle, to.handle, from.place.origin,
                                   to.place.origin, extent, from.place.row_pitch,
                                   from.place.slice_pitch, to.place.row_pitch, to.place.slice_pitch,
                                   ORDER(order));
}

static cl_int fill_memory(struct end to, const size_t *extent, const struct clr_payload *pattern,
                          const struct clr_enqueue_args *order)
{
    cl_uint4 color = {0};

    if (!to.is_image)
        return clEnqueueFillBuffer(order->queue, to.handle, pattern->bytes, pattern->size,
                                   to.offset, extent[0], ORDER(order));
    memcpy(&color, pattern->bytes, pattern->size);
    return clEnqueueFillImage(order->queue, to.handle, &color, to.place.origin, extent,
                              ORDER(order));
}

cl_int clr_enqueue_transfer(struct clr_object_table *storages, const struct clr_op *op, void *host,
                            const struct clr_enqueue_args *order)
{
    const struct clr_transfer *transfer = &op->transfer;
    struct end from = end_of(storages, transfer, &transfer->from);
    struct end to = end_of(storages, transfer, &transfer->to);
    const size_t *extent = transfer->extent.size;
    size_t size = clr_transfer_size(transfer);

    switch (op->kind) {
    case CLR_OP_WRITE:
        return write_memory(to, extent, size, host, order);
    case CLR_OP_READ:
        return read_memory(from, extent, size, host, order);
    case CLR_OP_COPY:
        return copy_memory(from, to, extent, size, order);
    default:
        return fill_memory(to, extent, &transfer->data, order);
    }
}
