/* Maps. A map for reading is an output, and a map for writing becomes an upload at its unmap. */
#include "record/layer/hooks/enqueue.h"
#include "record/layer/hooks/zeros.h"
#include "record/layer/live/uploads.h"
#include "record/layer/state/allocations.h"
#include "record/layer/watch/held_writes.h"
#include "record/layer/watch/unfinished_reads.h"

#include <utlist.h>

static void keep_mapping(const struct mapping *mapping)
{
    struct mapping *kept = layer_allocate(sizeof *kept);
    struct memory *memory = mapping->area.memory;

    *kept = *mapping;
    recorder_lock();
    LL_PREPEND(memory->mappings, kept);
    memory->root->open_maps++;
    recorder_unlock();
}

/* The result's id is 0 if the pointer is not mapped. */
static struct mapping take_mapping(struct memory *memory, const void *pointer)
{
    struct mapping taken = {0};
    struct mapping *found = NULL;

    recorder_lock();
    if (memory)
        LL_SEARCH_SCALAR(memory->mappings, found, rows.start, pointer);
    if (found) {
        taken = *found;
        LL_DELETE(memory->mappings, found);
        memory->root->open_maps--;
        free(found);
    }
    recorder_unlock();
    return taken;
}

static struct mapping begin_map(struct enqueue *call, struct area area, cl_bool blocking,
                                cl_map_flags flags)
{
    /* Drivers read flags of 0 as both. */
    struct mapping mapping = {
        .id = new_id(), .flags = flags ? flags : CL_MAP_READ | CL_MAP_WRITE, .area = area};

    call->blocking = blocking;
    call->use.from = area.memory;
    if (!blocking)
        enqueue_need_event(call);
    enqueue_begin(call,
                  RECORD(MAP, map, .id = mapping.id, .from = area.place, .extent = area.extent,
                         .blocking = blocking, .flags = mapping.flags),
                  NULL);
    return mapping;
}

static void *end_map(struct enqueue *call, struct mapping *mapping, void *pointer,
                     const size_t pitches[2], cl_int status, cl_int *error)
{
    if (status == CL_SUCCESS && mapping->area.memory &&
        area_rows(&mapping->area, pointer, pitches[0], pitches[1], &mapping->rows)) {
        keep_mapping(mapping);
        reads_add(call, mapping->id, &mapping->rows, mapping->flags);
    }
    enqueue_end(call, status);
    if (error)
        *error = status;
    return pointer;
}

static void *CL_API_CALL map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                    cl_map_flags flags, size_t offset, size_t size, WAITS,
                                    cl_int *error)
{
    struct enqueue call = ENQUEUE(queue);
    struct mapping mapping = begin_map(&call, buffer_area(buffer, offset, size), blocking, flags);
    cl_int status = CL_SUCCESS;
    void *pointer = next.clEnqueueMapBuffer(queue, buffer, blocking,
                                            zeros_map_flags(mapping.area.memory, flags), offset,
                                            size, PASS_WAITS(call), &status);

    return end_map(&call, &mapping, pointer, (size_t[2]){0}, status, error);
}

static void *CL_API_CALL map_image(cl_command_queue queue, cl_mem image, cl_bool blocking,
                                   cl_map_flags flags, const size_t *origin, const size_t *region,
                                   size_t *row_pitch, size_t *slice_pitch, WAITS, cl_int *error)
{
    struct enqueue call = ENQUEUE(queue);
    struct mapping mapping =
        begin_map(&call, rectangle_area(image, origin, region, 0, 0), blocking, flags);
    cl_int status = CL_SUCCESS;
    void *pointer =
        next.clEnqueueMapImage(queue, image, blocking, zeros_map_flags(mapping.area.memory, flags),
                               origin, region, row_pitch, slice_pitch, PASS_WAITS(call), &status);
    size_t pitches[2] = {pointer && row_pitch ? *row_pitch : 0,
                         pointer && slice_pitch ? *slice_pitch : 0};

    return end_map(&call, &mapping, pointer, pitches, status, error);
}

static cl_int CL_API_CALL map_svm(cl_command_queue queue, cl_bool blocking, cl_map_flags flags,
                                  void *pointer, size_t size, WAITS)
{
    struct enqueue call = ENQUEUE(queue);
    struct area area = pointer_area(pointer, size);
    struct mapping mapping = {0};
    cl_int status;

    /* The host can use fine-grained memory at any time: a map of it is just a wait. */
    call.blocking = blocking;
    if (area.memory && !area.memory->is_fine_grained)
        mapping = begin_map(&call, area, blocking, flags);
    else
        enqueue_begin_stand_in(&call);
    status = next.clEnqueueSVMMap(queue, blocking, zeros_map_flags(mapping.area.memory, flags),
                                  pointer, size, PASS_WAITS(call));
    end_map(&call, &mapping, pointer, (size_t[2]){0}, status, &status);
    return status;
}

static void patch_map(const struct enqueue *call, const struct mapping *mapping, bool has_finished)
{
    struct clr_record *question = RECORD(UNMAP, unmap, .to = mapping->area.place,
                                         .extent = mapping->area.extent, .flags = mapping->flags);

    question->command.queue = id_of(call->handle, OBJECT_QUEUE);
    live_patch_upload(question, &mapping->rows, has_finished ? UPLOAD_IN_PLACE : UPLOAD_TOO_EARLY);
}

static struct mapping begin_unmap(struct enqueue *call, struct memory *memory, const void *pointer)
{
    struct mapping mapping = take_mapping(memory, pointer);
    bool is_for_writing = mapping.id && mapping.flags != CL_MAP_READ;
    bool has_finished = mapping.id && reads_detach_map(mapping.id);
    const struct clr_rows *rows = is_for_writing ? &mapping.rows : NULL;

    if (is_for_writing && live_may_patch_uploads())
        patch_map(call, &mapping, has_finished);
    call->use = (struct use){
        .from = mapping.area.memory, .to = is_for_writing ? memory : NULL, .ends_map = true};
    enqueue_lock_upload(call, has_finished ? rows : NULL);
    /* Meanwhile a callback may have got the map, filled it and set its event. */
    has_finished = has_finished || (mapping.id && reads_detach_map(mapping.id));
    if (mapping.id && !held_unmap_begin(call, &mapping, has_finished))
        reads_end_map(mapping.id);
    enqueue_record_upload(call,
                          RECORD(UNMAP, unmap, .id = mapping.id, .to = mapping.area.place,
                                 .extent = mapping.area.extent, .flags = mapping.flags),
                          has_finished ? rows : NULL);
    if (has_finished && rows)
        reads_abandon(rows);
    return mapping;
}

static cl_int end_unmap(struct enqueue *call, const struct mapping *mapping, cl_int status)
{
    if (status != CL_SUCCESS && mapping->area.memory) {
        held_unmap_rejected(mapping->id);
        keep_mapping(mapping);
    }
    return enqueue_end(call, status);
}

static cl_int CL_API_CALL unmap(cl_command_queue queue, cl_mem handle, void *pointer, WAITS)
{
    struct enqueue call = ENQUEUE(queue);
    struct mapping mapping = begin_unmap(&call, object_find(handle, OBJECT_MEMORY), pointer);

    return end_unmap(&call, &mapping,
                     next.clEnqueueUnmapMemObject(queue, handle, pointer, PASS_WAITS(call)));
}

static cl_int CL_API_CALL unmap_svm(cl_command_queue queue, void *pointer, WAITS)
{
    struct enqueue call = ENQUEUE(queue);
    struct mapping mapping = begin_unmap(&call, pointer_area(pointer, 0).memory, pointer);

    return end_unmap(&call, &mapping, next.clEnqueueSVMUnmap(queue, pointer, PASS_WAITS(call)));
}

void hook_maps(cl_icd_dispatch *table)
{
    table->clEnqueueMapBuffer = map_buffer;
    table->clEnqueueMapImage = map_image;
    table->clEnqueueUnmapMemObject = unmap;
    table->clEnqueueSVMMap = map_svm;
    table->clEnqueueSVMUnmap = unmap_svm;
}
