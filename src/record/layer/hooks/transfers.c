#include "record/layer/hooks/transfers.h"

#include "record/layer/state/allocations.h"
#include "record/layer/watch/held_writes.h"
#include "record/layer/watch/unfinished_reads.h"
#include "record/layer/watch/waits.h"
#include "record/layer/watch/watch.h"

void begin_read(struct transfer *read, struct area from, cl_bool blocking, const void *host,
                size_t row_pitch, size_t slice_pitch)
{
    read->id = new_id();
    read->call.use.from = from.memory;
    read->call.blocking = blocking;
    read->watches_rows = area_rows(&from, host, row_pitch, slice_pitch, &read->rows);
    if (read->watches_rows)
        reads_abandon(&read->rows);
    enqueue_need_event(&read->call);
    enqueue_begin(&read->call,
                  RECORD(READ, read, .id = read->id, .from = from.place, .extent = from.extent,
                         .blocking = blocking),
                  NULL);
}

cl_int end_read(struct transfer *read, cl_int status)
{
    if (status == CL_SUCCESS && read->watches_rows)
        reads_add(&read->call, read->id, &read->rows, CL_MAP_READ);
    return enqueue_end(&read->call, status);
}

/* A blocking write stays one: some drivers return from it before the command has run. */
void begin_write(struct transfer *write, struct area to, cl_bool blocking, const void *host,
                 size_t row_pitch, size_t slice_pitch)
{
    bool valid = area_rows(&to, host, row_pitch, slice_pitch, &write->rows);
    bool may_be_held = !blocking && open_user_events;
    bool has_bytes;

    write->id = new_id();
    write->call.use.to = to.memory;
    if (may_be_held)
        enqueue_need_event(&write->call);
    has_bytes = enqueue_begin_upload(&write->call,
                                     RECORD(WRITE, write, .id = write->id, .to = to.place,
                                            .extent = to.extent, .blocking = blocking),
                                     valid ? &write->rows : NULL);
    write->watches_rows = has_bytes && may_be_held;
    if (blocking)
        enqueue_unlock(&write->call);
}

cl_int end_write(struct transfer *write, cl_bool blocking, cl_int status)
{
    if (status == CL_SUCCESS && write->watches_rows)
        held_write_add(&write->call, write->id, &write->rows);
    if (blocking)
        completion_seen();
    return enqueue_end(&write->call, status);
}

static const void *rectangle_start(const void *host, const size_t *origin, const size_t *region,
                                   size_t row_pitch, size_t slice_pitch)
{
    if (!host || !origin || !region)
        return NULL;
    row_pitch = row_pitch ? row_pitch : region[0];
    slice_pitch = slice_pitch ? slice_pitch : region[1] * row_pitch;
    return (const char *)host + origin[2] * slice_pitch + origin[1] * row_pitch + origin[0];
}

/* Fine-grained memory is a device's memory too, so a transfer to or from it is recorded as a copy.
 */
static struct area fine_grained_area(const void *host, size_t size)
{
    struct area area = pointer_area(host, size);

    return area.memory && area.memory->is_fine_grained ? area : (struct area){0};
}

static cl_int CL_API_CALL read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                      size_t offset, size_t size, void *host, WAITS)
{
    struct transfer read = {.call = ENQUEUE(queue)};
    struct area from = buffer_area(buffer, offset, size);
    struct area to = fine_grained_area(host, size);

    read.call.blocking = blocking;
    if (to.memory)
        begin_copy(&read.call, from, to);
    else
        begin_read(&read, from, blocking, host, 0, 0);
    return end_read(&read, next.clEnqueueReadBuffer(queue, buffer, CL_FALSE, offset, size, host,
                                                    PASS_WAITS(read.call)));
}

static cl_int CL_API_CALL write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                       size_t offset, size_t size, const void *host, WAITS)
{
    struct transfer write = {.call = ENQUEUE(queue)};
    struct area to = buffer_area(buffer, offset, size);
    struct area from = fine_grained_area(host, size);

    if (from.memory) {
        write.call.blocking = blocking;
        blocking = CL_FALSE;
        begin_copy(&write.call, from, to);
    } else {
        begin_write(&write, to, blocking, host, 0, 0);
    }
    return end_write(&write, blocking,
                     next.clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, host,
                                               PASS_WAITS(write.call)));
}

static cl_int CL_API_CALL read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                         const size_t *origin, const size_t *host_origin,
                                         const size_t *region, size_t row, size_t slice,
                                         size_t host_row, size_t host_slice, void *host, WAITS)
{
    struct transfer read = {.call = ENQUEUE(queue)};

    begin_read(&read, rectangle_area(buffer, origin, region, row, slice), blocking,
               rectangle_start(host, host_origin, region, host_row, host_slice), host_row,
               host_slice);
    return end_read(&read, next.clEnqueueReadBufferRect(queue, buffer, CL_FALSE, origin,
                                                        host_origin, region, row, slice, host_row,
                                                        host_slice, host, PASS_WAITS(read.call)));
}

static cl_int CL_API_CALL write_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                          const size_t *origin, const size_t *host_origin,
                                          const size_t *region, size_t row, size_t slice,
                                          size_t host_row, size_t host_slice, const void *host,
                                          WAITS)
{
    struct transfer write = {.call = ENQUEUE(queue)};

    begin_write(&write, rectangle_area(buffer, origin, region, row, slice), blocking,
                rectangle_start(host, host_origin, region, host_row, host_slice), host_row,
                host_slice);
    return end_write(&write, blocking,
                     next.clEnqueueWriteBufferRect(queue, buffer, blocking, origin, host_origin,
                                                   region, row, slice, host_row, host_slice, host,
                                                   PASS_WAITS(write.call)));
}

static cl_int CL_API_CALL read_image(cl_command_queue queue, cl_mem image, cl_bool blocking,
                                     const size_t *origin, const size_t *region, size_t row,
                                     size_t slice, void *host, WAITS)
{
    struct transfer read = {.call = ENQUEUE(queue)};

    begin_read(&read, image_area(image, origin, region), blocking, host, row, slice);
    return end_read(&read, next.clEnqueueReadImage(queue, image, CL_FALSE, origin, region, row,
                                                   slice, host, PASS_WAITS(read.call)));
}

static cl_int CL_API_CALL write_image(cl_command_queue queue, cl_mem image, cl_bool blocking,
                                      const size_t *origin, const size_t *region, size_t row,
                                      size_t slice, const void *host, WAITS)
{
    struct transfer write = {.call = ENQUEUE(queue)};

    begin_write(&write, image_area(image, origin, region), blocking, host, row, slice);
    return end_write(&write, blocking,
                     next.clEnqueueWriteImage(queue, image, blocking, origin, region, row, slice,
                                              host, PASS_WAITS(write.call)));
}

void hook_transfers(cl_icd_dispatch *table)
{
    table->clEnqueueReadBuffer = read_buffer;
    table->clEnqueueWriteBuffer = write_buffer;
    table->clEnqueueReadBufferRect = read_rectangle;
    table->clEnqueueWriteBufferRect = write_rectangle;
    table->clEnqueueReadImage = read_image;
    table->clEnqueueWriteImage = write_image;
}
