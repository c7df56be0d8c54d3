#include "record/layer/watch/block.h"

#include "record/layer/state/allocations.h"
#include "record/layer/watch/fine_grained.h"
#include "record/layer/watch/host_arrays.h"
#include "record/layer/watch/snapshots.h"
#include "record/layer/watch/unfinished_reads.h"
#include "record/layer/watch/waits.h"

static uint64_t first_id; /* Objects with lower ids are older than the block. */
static uint64_t kernel_writes;
static uint64_t outputs_at_last_launch;

static void release_all(struct object **objects)
{
    for (struct object **object = objects; *object; object++)
        object_release(*object);
    free(objects);
}

static bool await_all_queues(void)
{
    struct object **queues = objects_of_kinds(1U << OBJECT_QUEUE);
    bool have_ended = true;

    for (struct object **queue = queues; *queue; queue++)
        if (!((struct queue *)*queue)->is_on_device &&
            !await_queue((*queue)->handle, open_user_events ? AWAIT_BRIEFLY : AWAIT_ALL))
            have_ended = false;
    release_all(queues);
    return have_ended;
}

static void name_earlier_commands(void)
{
    record_missing("commands before the block that a user event or callback holds back");
}

bool block_begin(const char *folder)
{
    bool has_begun;

    lock_take(&watch_lock);
    first_id = new_id();
    has_begun = recorder_open_block(folder);
    host_arrays_renew_allowance();
    if (has_begun && !await_all_queues())
        name_earlier_commands();
    lock_release(&watch_lock);
    return has_begun;
}

/* An older event may be a user event, or of a queue that the program has released. */
static void await_older_events(const struct enqueue *call)
{
    for (cl_uint i = 0; call->waits && i < call->wait_count; i++)
        if (id_of(call->waits[i], OBJECT_EVENT) < first_id &&
            !await_event(call->waits[i], AWAIT_BRIEFLY))
            name_earlier_commands();
}

static void meet_memory(struct enqueue *call, struct access access)
{
    struct memory *memory = access.root;

    (void)call;
    if (memory->block == current_block)
        return;
    memory->block = current_block;
    memory->stale = true;
    memory->last_kernel_write = 0;
    if (memory->array)
        memory->array->bytes_hashed = 0;
}

static void meet_program(const struct enqueue *call, struct program *program)
{
    if (!program || program->block == current_block)
        return;
    program->block = current_block;
    if (program->has_run && program_has_variables(program, queue_device(call->handle)))
        record_missing("program-scope variables at the start of the block");
}

/* This comes before the delta of a launch is taken, since it may end a frame. */
static void describe_objects(const struct enqueue *call)
{
    uint64_t queue = id_of(call->handle, OBJECT_QUEUE);

    recorder_lock();
    recorder_describe_locked(queue);
    for (const struct use *use = call->uses; use < call->uses + call->use_count; use++) {
        if (use->from)
            recorder_describe_locked(use->from->object.id);
        if (use->to)
            recorder_describe_locked(use->to->object.id);
        if (use->kernel)
            kernel_name_objects(use->kernel, recorder_describe_locked);
    }
    recorder_unlock();
}

/* A snapshot of what is about to be overwritten would pass for an input of the block. */
static bool replaces_memory(const struct use *use)
{
    const struct memory *to = use->to;

    return use->covers_all && to->root == to && !to->array && !to->is_fine_grained &&
           (!use->from || use->from->root != to);
}

bool block_admits(struct enqueue *call)
{
    if (recorder_state != RECORDER_ON)
        return false;
    await_older_events(call);
    describe_objects(call);
    visit_accesses(call, meet_memory);
    if (replaces_memory(&call->use) && !open_user_events)
        call->use.to->stale = false;
    for (const struct use *use = call->uses; use < call->uses + call->use_count; use++)
        if (use->kernel)
            meet_program(call, (struct program *)use->kernel->object.parent);
    return true;
}

static void note_write(struct enqueue *call, struct access access)
{
    (void)call;
    if (access.writes && access.by_kernel)
        access.root->last_kernel_write = ++kernel_writes;
}

static void note_run(const struct kernel *kernel)
{
    struct program *program = kernel ? (struct program *)kernel->object.parent : NULL;

    if (program)
        atomic_store_explicit(&program->has_run, true, memory_order_relaxed);
}

void block_after_command(struct enqueue *call, bool enqueued)
{
    if (!enqueued && replaces_memory(&call->use))
        call->use.to->stale = true;
    if (!enqueued || !call->has_launch)
        return;
    for (const struct use *use = call->uses; use < call->uses + call->use_count; use++)
        note_run(use->kernel);
    if (call->skipped)
        return;
    visit_accesses(call, note_write);
    outputs_at_last_launch = reads_output_count();
}

static int compare_writes(const void *one, const void *other)
{
    uint64_t first = (*(struct memory *const *)one)->last_kernel_write;
    uint64_t second = (*(struct memory *const *)other)->last_kernel_write;

    return (first > second) - (first < second);
}

/* Nothing is held for this: a loop may make and release a large buffer for each launch. */
static void record_written_memory(void)
{
    struct object **objects = objects_of_kinds(1U << OBJECT_MEMORY | 1U << OBJECT_ALLOCATION);
    size_t count = 0;

    while (objects[count])
        count++;
    qsort(objects, count, sizeof(struct object *), compare_writes);
    for (struct object **object = objects; *object; object++) {
        struct memory *memory = (struct memory *)*object;

        if (memory->block != current_block || !memory->last_kernel_write || memory->is_freed ||
            memory->is_fine_grained || memory->open_maps || memory->type == CL_MEM_OBJECT_PIPE)
            continue;
        if (memory->array)
            host_array_check(NULL, (struct access){.root = memory});
        snapshot_output(memory, context_of(&memory->object)->device);
    }
    release_all(objects);
}

void block_end(void)
{
    bool have_ended;

    lock_take(&watch_lock);
    have_ended = await_all_queues();
    if (!have_ended)
        record_missing("the end of commands that a user event or callback holds back");
    reads_record_finished();
    fine_grained_record_outputs();
    host_arrays_hash_finished();
    /* Otherwise `last` is what the program has read last, as in a trace of a whole program. */
    if (have_ended && outputs_at_last_launch == reads_output_count())
        record_written_memory();
    for (const struct memory *memory = allocations; memory; memory = memory->next)
        if (memory->is_fine_grained)
            fine_grained_drop_shadow(memory);
    recorder_state = RECORDER_PAUSED;
    lock_release(&watch_lock);
    recorder_close_block();
}

static cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                 const size_t *offset, const size_t *global, const size_t *local,
                                 WAITS)
{
    cl_int status;

    if (current_block)
        return recorded.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                               wait_count, waits, event);
    note_run(object_find(kernel, OBJECT_KERNEL));
    status = next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                         wait_count, waits, event);
    /* Another thread has begun a block meanwhile, and may not have waited for this launch. */
    if (status == CL_SUCCESS && current_block && !await_queue(queue, AWAIT_ALL))
        name_earlier_commands();
    return status;
}

void hook_launches_between_blocks(cl_icd_dispatch *table)
{
    table->clEnqueueNDRangeKernel = launch;
}
