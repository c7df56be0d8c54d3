#include "record/layer/watch/window.h"

#include "record/layer/watch/fine_grained.h"
#include "record/layer/watch/host_arrays.h"
#include "record/layer/watch/snapshots.h"
#include "record/layer/watch/unfinished_reads.h"
#include "record/layer/watch/waits.h"

#include <utlist.h>

/* An item holds a reference to its queue. */
struct item {
    cl_command_queue queue;
    struct memory *memory;
    struct item *prev, *next;
};

static struct item *queues;  /* these have had commands since the window last opened or closed */
static struct item *outputs; /* this memory may have been written by the window's kernels */
static uint64_t launches_seen;
static bool must_close; /* the window closes as soon as its commands can end */

static void add_item(struct item **list, cl_command_queue queue, struct memory *memory)
{
    struct item *item = layer_allocate(sizeof *item);

    *item = (struct item){.queue = queue, .memory = memory};
    next.clRetainCommandQueue(queue);
    DL_APPEND(*list, item);
}

static void drop_first_item(struct item **list)
{
    struct item *item = *list;

    DL_DELETE(*list, item);
    next.clReleaseCommandQueue(item->queue);
    free(item);
}

static bool await_queues(enum wait_limit limit)
{
    while (queues && await_queue(queues->queue, limit))
        drop_first_item(&queues);
    return !queues;
}

static uint64_t count_launches(const struct enqueue *call)
{
    const char *name = recorder_options->kernel;
    uint64_t count = 0;

    for (const struct use *use = call->uses; use < call->uses + call->use_count; use++)
        if (use->kernel && (!*name || strcmp(use->kernel->function->name, name) == 0))
            count++;
    return count;
}

static void open_window(void)
{
    if (!await_queues(AWAIT_ALL))
        record_missing("commands before the window that a user event or callback holds back");
    recorder_state = RECORDER_ON;
}

/* The buffer is retained in the driver too: programs release theirs right after the launch. */
static void hold_output(struct memory *memory, cl_command_queue queue)
{
    memory->is_output = true;
    object_retain(&memory->object);
    if (!memory->address)
        next.clRetainMemObject(memory->object.handle);
    add_item(&outputs, queue, memory);
}

static void record_first_output(void)
{
    struct memory *memory = outputs->memory;
    cl_mem handle = memory->address ? NULL : memory->object.handle;
    bool is_gone;

    /* Once the program has released a buffer, it may have freed the buffer's array. */
    recorder_lock();
    is_gone = memory->is_freed || (memory->array && memory->object.references == 1);
    recorder_unlock();
    if (memory->array && !is_gone)
        host_array_check(NULL, (struct access){.root = memory});
    if (!is_gone && !memory->open_maps)
        snapshot_output(memory, queue_device(outputs->queue));
    memory->is_output = false;
    object_release(&memory->object);
    if (handle)
        next.clReleaseMemObject(handle);
    drop_first_item(&outputs);
}

static void close_window(void)
{
    if (!await_queues(open_user_events ? AWAIT_BRIEFLY : AWAIT_ALL))
        return;
    reads_record_finished();
    fine_grained_record_outputs();
    host_arrays_hash_finished();
    while (outputs)
        record_first_output();
    must_close = false;
    recorder_state =
        launches_seen > recorder_options->last_launch ? RECORDER_STOPPED : RECORDER_PAUSED;
}

/* OpenCL has no way to read a program's variables, so no snapshot can have them. */
static void check_program_variables(const struct enqueue *call)
{
    for (const struct use *use = call->uses; use < call->uses + call->use_count; use++) {
        struct program *program = use->kernel ? (struct program *)use->kernel->object.parent : NULL;

        if (program && program->ran_outside_window && !call->skipped &&
            program_has_variables(program, queue_device(call->handle)))
            record_missing("program-scope variables at the start of the window");
        if (program)
            program->ran_outside_window = call->skipped;
    }
}

bool window_admits(struct enqueue *call)
{
    uint64_t count;

    if (!recorder_options->windowed)
        return true;
    if (must_close)
        close_window();
    count = count_launches(call);
    if (count && launches_seen + count > recorder_options->first_launch &&
        recorder_state == RECORDER_PAUSED)
        open_window();
    return recorder_state == RECORDER_ON;
}

void window_snapshot_stale(struct memory *stale, cl_command_queue queue)
{
    stale->stale = false;
    if (stale->is_fine_grained)
        fine_grained_drop_shadow(stale);
    else
        snapshot_input(stale, queue_device(queue));
}

static void note_write(struct enqueue *call, struct access access)
{
    struct memory *memory = access.root;

    /* `const` can be cast away, but a snapshot too many only costs time: it is stored once. */
    if (call->skipped)
        memory->stale |= access.writes || access.by_kernel;
    else if (access.writes && access.by_kernel && !memory->is_output && !memory->is_fine_grained &&
             memory->type != CL_MEM_OBJECT_PIPE)
        hold_output(memory, call->handle);
}

void window_after_command(struct enqueue *call, bool enqueued)
{
    uint64_t count;
    struct item *item;

    if (!recorder_options->windowed || recorder_state == RECORDER_STOPPED)
        return;
    count = count_launches(call);
    if (enqueued) {
        launches_seen += count;
        visit_accesses(call, note_write);
        check_program_variables(call);
        LL_SEARCH_SCALAR(queues, item, queue, call->handle);
        if (!item)
            add_item(&queues, call->handle, NULL);
    }
    if (call->skipped || !count ||
        (!*recorder_options->kernel && launches_seen <= recorder_options->last_launch))
        return;
    must_close = true;
    close_window();
}
