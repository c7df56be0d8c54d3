#include "record/layer/window.h"

#include "record/layer/await.h"
#include "record/layer/fine.h"
#include "record/layer/gated.h"
#include "record/layer/host_arrays.h"
#include "record/layer/kernels.h"
#include "record/layer/pending.h"
#include "record/layer/snapshots.h"

#include <utlist.h>

/* A queue that has had commands since the window last opened or closed, or memory that the
 * window's kernels may have written, with such a queue. Both are retained. */
struct item {
    cl_command_queue queue;
    struct memory *memory;
    struct item *next;
};

static struct item *queues;
static struct item *outputs;
static uint64_t seen; /* launches that count */
static bool closing;  /* as soon as its commands can end */

static void add_item(struct item **list, cl_command_queue queue, struct memory *memory)
{
    struct item *item = layer_allocate(sizeof *item);

    *item = (struct item){queue, memory, NULL};
    next.clRetainCommandQueue(queue);
    LL_APPEND(*list, item);
}

static void drop_first_item(struct item **list)
{
    struct item *item = *list;

    *list = item->next;
    next.clReleaseCommandQueue(item->queue);
    free(item);
}

static bool await_queues(enum patience patience)
{
    while (queues && await_queue(queues->queue, patience))
        drop_first_item(&queues);
    return !queues;
}

static uint64_t count_launches(const struct enqueue *call)
{
    const char *name = journal_options()->kernel;
    const struct use *use;
    uint64_t count = 0;

    for (size_t i = 0; (use = use_at(call, i)); i++)
        count += use->kernel && (!*name || strcmp(use->kernel->function->name, name) == 0);
    return count;
}

static void open_window(void)
{
    if (!await_queues(AWAIT_ALL))
        journal_name_call("commands before the window that a user event or callback holds back",
                          CL_SUCCESS);
    journal_set_state(JOURNAL_OPEN);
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

    /* With a buffer, the program may have freed its array. */
    bool is_gone = memory->is_freed || (memory->array && memory->object.references == 1);

    if (memory->array && !is_gone)
        host_array_check(NULL, (struct access){.root = memory});
    if (!is_gone && !memory->open_maps)
        snapshot_output(memory, outputs->queue);
    memory->is_output = false;
    object_release(&memory->object);
    if (handle)
        next.clReleaseMemObject(handle);
    drop_first_item(&outputs);
}

static void close_window(void)
{
    if (!await_queues(gated_possible() ? AWAIT_BRIEFLY : AWAIT_ALL))
        return;
    pending_drain();
    fine_report();
    host_arrays_settle();
    while (outputs)
        record_first_output();
    closing = false;
    journal_set_state(seen > journal_options()->last_launch ? JOURNAL_CLOSED : JOURNAL_PAUSED);
}

static bool has_variables(cl_program program, cl_command_queue queue)
{
    cl_device_id device = queue_device(queue);
    size_t size = 0;

    next.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
                               sizeof size, &size, NULL);
    return size;
}

/* OpenCL has no way to read a program's variables. */
static void follow_programs(const struct enqueue *call)
{
    const struct use *use;

    for (size_t i = 0; (use = use_at(call, i)); i++) {
        struct program *program = use->kernel ? (struct program *)use->kernel->object.parent : NULL;

        if (program && program->ran_unseen && !call->skipped &&
            has_variables(program->object.handle, call->handle))
            journal_name_call("program-scope variables at the start of the window", CL_SUCCESS);
        if (program)
            program->ran_unseen = call->skipped;
    }
}

bool window_admits(struct enqueue *call)
{
    const struct clr_spool_options *options = journal_options();
    uint64_t count;

    if (!options->windowed)
        return true;
    if (closing)
        close_window();
    count = count_launches(call);
    if (count && seen + count > options->first_launch && journal_state() == JOURNAL_PAUSED)
        open_window();
    return journal_state() == JOURNAL_OPEN;
}

void window_refresh(struct memory *stale, cl_command_queue queue)
{
    stale->stale = false;
    if (stale->fine)
        fine_forget(stale);
    else
        snapshot_input(stale, queue);
}

static void note_write(struct enqueue *call, struct access access)
{
    struct memory *memory = access.root;

    /* `const` can be cast away, but a snapshot too many only costs time: it is stored once. */
    if (call->skipped)
        memory->stale |= access.writes || access.by_kernel;
    else if (access.writes && access.by_kernel && !memory->is_output && !memory->fine &&
             memory->type != CL_MEM_OBJECT_PIPE)
        hold_output(memory, call->handle);
}

void window_follow(struct enqueue *call, bool enqueued)
{
    const struct clr_spool_options *options = journal_options();
    uint64_t count;
    struct item *item;

    if (!options->windowed || journal_state() == JOURNAL_CLOSED)
        return;
    count = count_launches(call);
    if (enqueued) {
        seen += count;
        uses_visit(call, note_write);
        follow_programs(call);
        LL_SEARCH_SCALAR(queues, item, queue, call->handle);
        if (!item)
            add_item(&queues, call->handle, NULL);
    }
    if (call->skipped || !count || (!*options->kernel && seen <= options->last_launch))
        return;
    closing = true;
    close_window();
}
