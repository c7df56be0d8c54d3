#include "record/layer/hooks/transfers.h"

#include "record/layer/live/uploads.h"
#include "record/layer/state/allocations.h"
#include "record/layer/watch/held_writes.h"
#include "record/layer/watch/unfinished_reads.h"

/* clang-format off */
const struct signature transfer_signatures[] = {
    {SLOT(clEnqueueReadBuffer, FROM, BLOCKING, FROM_OFFSET, SIZE, HOST), .kind = CLR_READ},
    {SLOT(clEnqueueReadBufferRect, FROM, BLOCKING, FROM_ORIGIN, HOST_ORIGIN, REGION, FROM_ROW,
          FROM_SLICE, HOST_ROW, HOST_SLICE, HOST), .kind = CLR_READ},
    {SLOT(clEnqueueReadImage, FROM, BLOCKING, FROM_ORIGIN, REGION, HOST_ROW, HOST_SLICE, HOST),
     .kind = CLR_READ},
    {SLOT(clEnqueueWriteBuffer, TO, BLOCKING, TO_OFFSET, SIZE, HOST), .kind = CLR_WRITE},
    {SLOT(clEnqueueWriteBufferRect, TO, BLOCKING, TO_ORIGIN, HOST_ORIGIN, REGION, TO_ROW, TO_SLICE,
          HOST_ROW, HOST_SLICE, HOST), .kind = CLR_WRITE},
    {SLOT(clEnqueueWriteImage, TO, BLOCKING, TO_ORIGIN, REGION, HOST_ROW, HOST_SLICE, HOST),
     .kind = CLR_WRITE},

    {SLOT(clEnqueueCopyBuffer, FROM, TO, FROM_OFFSET, TO_OFFSET, SIZE),
     .kind = CLR_COPY, .stored_name = "clCommandCopyBufferKHR"},
    {SLOT(clEnqueueCopyBufferRect, FROM, TO, FROM_ORIGIN, TO_ORIGIN, REGION, FROM_ROW, FROM_SLICE,
          TO_ROW, TO_SLICE), .kind = CLR_COPY, .stored_name = "clCommandCopyBufferRectKHR"},
    {SLOT(clEnqueueCopyImage, FROM, TO, FROM_ORIGIN, TO_ORIGIN, REGION),
     .kind = CLR_COPY, .stored_name = "clCommandCopyImageKHR"},
    {SLOT(clEnqueueCopyImageToBuffer, FROM, TO, FROM_ORIGIN, REGION, TO_OFFSET),
     .kind = CLR_COPY, .stored_name = "clCommandCopyImageToBufferKHR"},
    {SLOT(clEnqueueCopyBufferToImage, FROM, TO, FROM_OFFSET, TO_ORIGIN, REGION),
     .kind = CLR_COPY, .stored_name = "clCommandCopyBufferToImageKHR"},
    {SLOT(clEnqueueSVMMemcpy, BLOCKING, TO_POINTER, FROM_POINTER, SIZE),
     .kind = CLR_COPY, .stored_name = "clCommandSVMMemcpyKHR"},
    {EXTENSION(clEnqueueMemcpyINTEL, BLOCKING, TO_POINTER, FROM_POINTER, SIZE), .kind = CLR_COPY},

    {SLOT(clEnqueueFillBuffer, TO, PATTERN, PATTERN_SIZE, TO_OFFSET, SIZE),
     .kind = CLR_FILL, .stored_name = "clCommandFillBufferKHR"},
    {SLOT(clEnqueueFillImage, TO, COLOR, TO_ORIGIN, REGION),
     .kind = CLR_FILL, .stored_name = "clCommandFillImageKHR"},
    {SLOT(clEnqueueSVMMemFill, TO_POINTER, PATTERN, PATTERN_SIZE, SIZE),
     .kind = CLR_FILL, .stored_name = "clCommandSVMMemFillKHR"},
    {EXTENSION(clEnqueueMemFillINTEL, TO_POINTER, PATTERN, PATTERN_SIZE, SIZE), .kind = CLR_FILL},
    {EXTENSION(clEnqueueMemsetINTEL, TO_POINTER, BYTE, SIZE), .kind = CLR_FILL},

    {SLOT(clEnqueueMarkerWithWaitList, NO_MORE), .kind = CLR_MARKER},
    {SLOT(clEnqueueBarrierWithWaitList, NO_MORE), .kind = CLR_MARKER, .is_barrier = true},
    /* A replay uses one device, where migration and advice only order commands. */
    {SLOT(clEnqueueMigrateMemObjects, IGNORED, IGNORED, IGNORED), .kind = CLR_MARKER},
    {SLOT(clEnqueueSVMMigrateMem, IGNORED, IGNORED, IGNORED, IGNORED), .kind = CLR_MARKER},
    {EXTENSION(clEnqueueMigrateMemINTEL, IGNORED, IGNORED, IGNORED), .kind = CLR_MARKER},
    {EXTENSION(clEnqueueMemAdviseINTEL, IGNORED, IGNORED, IGNORED), .kind = CLR_MARKER},
};
/* clang-format on */
const size_t transfer_signature_count = CLR_COUNT(transfer_signatures);

/* `side` is FROM or TO. In a copy with an image, the buffer's area has a size of 0. */
static struct area area_of(const struct arguments *given, enum role side)
{
    enum role offset = side + (FROM_OFFSET - FROM);
    enum role origin = side + (FROM_ORIGIN - FROM);

    if (given->at[offset])
        return buffer_area(pointer_in(given, side), number_in(given, offset),
                           number_in(given, SIZE));
    if (given->at[origin])
        return rectangle_area(pointer_in(given, side), pointer_in(given, origin),
                              pointer_in(given, REGION), number_in(given, side + (FROM_ROW - FROM)),
                              number_in(given, side + (FROM_SLICE - FROM)));
    return pointer_area(pointer_in(given, side + (FROM_POINTER - FROM)), number_in(given, SIZE));
}

static const void *host_start(const struct arguments *given)
{
    const char *host = pointer_in(given, HOST);
    const size_t *origin = pointer_in(given, HOST_ORIGIN);
    const size_t *region = pointer_in(given, REGION);
    size_t row = number_in(given, HOST_ROW);
    size_t slice = number_in(given, HOST_SLICE);

    if (!given->at[HOST_ORIGIN])
        return host;
    if (!host || !origin || !region)
        return NULL;
    row = row ? row : region[0];
    slice = slice ? slice : region[1] * row;
    return host + origin[2] * slice + origin[1] * row + origin[0];
}

static struct clr_rows pattern_of(const struct arguments *given)
{
    const void *pattern = pointer_in(given, given->at[COLOR] ? COLOR : PATTERN);
    size_t size = number_in(given, PATTERN_SIZE);
    cl_image_format format = {0};

    /* The lowest byte of a word comes first. */
    if (given->at[BYTE])
        return clr_one_row(given->at[BYTE], 1);
    if (given->at[COLOR]) {
        next.clGetImageInfo(pointer_in(given, TO), CL_IMAGE_FORMAT, sizeof format, &format, NULL);
        size = format.image_channel_order == CL_DEPTH ? sizeof(cl_float) : sizeof(cl_uint4);
    }
    return clr_one_row(pattern, pattern && size <= MAX_PATTERN ? size : 0);
}

void describe_transfer(struct transfer *transfer, uintptr_t *words)
{
    const struct signature *signature = intercepted()->detail;
    const struct arguments *given = &transfer->arguments;
    struct area host;

    find_arguments(&transfer->arguments, signature, words);
    transfer->kind = signature->kind;
    transfer->from = area_of(given, FROM);
    transfer->to = area_of(given, TO);
    transfer->host = host_start(given);
    transfer->pattern = pattern_of(given);
    host = pointer_area(given->at[SIZE] ? transfer->host : NULL, number_in(given, SIZE));

    /* Fine-grained memory is a device's memory too, and an SVM pointer may be only the host's. */
    if (host.memory && host.memory->is_fine_grained) {
        *(transfer->kind == CLR_READ ? &transfer->to : &transfer->from) = host;
        transfer->kind = CLR_COPY;
    } else if (given->at[TO_POINTER] && !transfer->to.memory) {
        transfer->kind = transfer->from.memory ? CLR_READ : CLR_MARKER;
        transfer->host = pointer_in(given, TO_POINTER);
    } else if (given->at[FROM_POINTER] && !transfer->from.memory) {
        transfer->kind = CLR_WRITE;
        transfer->host = pointer_in(given, FROM_POINTER);
    }
}

struct clr_record copy_or_fill_record(const struct transfer *transfer)
{
    const struct area *from = &transfer->from;
    const struct area *to = &transfer->to;

    if (transfer->kind == CLR_FILL)
        return *RECORD(FILL, fill, .to = to->place, .extent = to->extent);
    return *RECORD(COPY, copy, .from = from->place, .to = to->place,
                   .extent = from->extent.size[0] ? from->extent : to->extent);
}

static bool host_rows(const struct transfer *transfer, const struct area *area,
                      struct clr_rows *rows)
{
    return area_rows(area, transfer->host, number_in(&transfer->arguments, HOST_ROW),
                     number_in(&transfer->arguments, HOST_SLICE), rows);
}

/* Calls the driver, with the event that the layer needs. */
static cl_int forward_enqueue(const struct enqueue *call, const struct transfer *transfer)
{
    transfer->arguments.rest[2] = (uintptr_t)call->event;
    return forward_for_status();
}

static cl_int enqueue_read(struct enqueue *call, const struct transfer *read)
{
    struct clr_record *record = RECORD(READ, read, .id = new_id(), .from = read->from.place,
                                       .extent = read->from.extent, .blocking = call->blocking);
    struct clr_rows rows;
    bool is_valid = host_rows(read, &read->from, &rows);
    cl_int status;

    if (is_valid)
        reads_make_way(call, &rows);
    if (!call->blocking)
        enqueue_need_event(call);
    enqueue_begin(call, record, NULL);
    status = forward_enqueue(call, read);
    if (status == CL_SUCCESS && is_valid)
        reads_add(call, record->read.id, &rows, 0);
    return enqueue_end(call, status);
}

/* The driver's pointer moves as far as the start of the rows does. */
static void patch_write(const struct enqueue *call, const struct transfer *write,
                        struct clr_record question, struct clr_rows *rows)
{
    uintptr_t *pointer = write->arguments.at[write->arguments.at[HOST] ? HOST : FROM_POINTER];
    const char *start;

    question.command.queue = id_of(call->handle, OBJECT_QUEUE);
    start = live_patch_upload(&question, rows, UPLOAD_FROM_COPY);
    *pointer += (uintptr_t)start - (uintptr_t)rows->start;
    rows->start = start;
}

static cl_int enqueue_write(struct enqueue *call, const struct transfer *write)
{
    bool blocking = call->blocking;
    struct clr_record *record = RECORD(WRITE, write, .id = new_id(), .to = write->to.place,
                                       .extent = write->to.extent, .blocking = blocking);
    struct clr_rows rows;
    bool is_valid = host_rows(write, &write->to, &rows);
    bool is_held;
    cl_int status;

    if (is_valid && live_may_patch_uploads())
        patch_write(call, write, *record, &rows);
    /* Unlike a blocking read, it needs no outputs recorded ahead of it. */
    call->blocking = false;
    enqueue_lock_upload(call, is_valid ? &rows : NULL);
    is_held = is_valid && !call->skipped && held_write_begin(call, record->write.id, &rows);
    enqueue_record_upload(call, record, is_valid ? &rows : NULL);
    call->blocking = blocking;
    if (blocking)
        enqueue_unlock(call);
    else if (is_held)
        enqueue_need_event(call);
    status = forward_enqueue(call, write);
    if (is_held)
        held_write_returned(record->write.id,
                            status == CL_SUCCESS && !blocking ? *call->event : NULL);
    return enqueue_end(call, status);
}

static cl_int CL_API_CALL enqueue_transfer(cl_command_queue queue)
{
    const struct signature *signature = intercepted()->detail;
    struct enqueue call = {.handle = queue};
    struct transfer transfer;
    struct clr_record record;

    describe_transfer(&transfer, intercepted_words() + 1);
    call.wait_count = (cl_uint)transfer.arguments.rest[0];
    call.waits = (const cl_event *)transfer.arguments.rest[1];
    call.event = (cl_event *)transfer.arguments.rest[2];
    call.blocking = (cl_bool)number_in(&transfer.arguments, BLOCKING);
    call.use = (struct use){.from = transfer.from.memory,
                            .to = transfer.to.memory,
                            .covers_all = stands_by && is_whole_area(&transfer.to)};
    if (transfer.kind == CLR_READ)
        return enqueue_read(&call, &transfer);
    if (transfer.kind == CLR_WRITE)
        return enqueue_write(&call, &transfer);
    if (transfer.kind == CLR_MARKER && signature->roles[0] == NO_MORE) {
        enqueue_begin_marker(&call, signature->is_barrier);
    } else if (transfer.kind == CLR_MARKER) {
        enqueue_begin_stand_in(&call);
    } else {
        record = copy_or_fill_record(&transfer);
        if (record.kind == CLR_COPY)
            record.copy.blocking = call.blocking;
        enqueue_begin(&call, &record, &transfer.pattern);
    }
    return enqueue_end(&call, forward_enqueue(&call, &transfer));
}

void hook_transfers(cl_icd_dispatch *table)
{
    hook_signatures(table, transfer_signatures, transfer_signature_count,
                    (any_function)enqueue_transfer);
}
