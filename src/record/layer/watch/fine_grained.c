#include "record/layer/watch/fine_grained.h"

#include "record/layer/state/allocations.h"
#include "record/layer/watch/snapshots.h"
#include "record/layer/watch/unfinished_reads.h"
#include "record/layer/watch/waits.h"

#include <utlist.h>

enum { BLOCK = 256 }; /* changes that are closer than this become one record */

/* These commands use fine-grained memory, and had not ended when the layer last looked. */
static struct unfinished {
    cl_event event;
    struct unfinished *next;
} * unfinished;

static int blocked_calls; /* these use it too, but have no event until they return */
static _Atomic bool is_used;
static bool has_several_threads;

static void note_thread(void)
{
    static pthread_t first;

    if (!is_used)
        first = pthread_self();
    has_several_threads |= !pthread_equal(first, pthread_self());
}

void fine_grained_created(void)
{
    note_thread();
    is_used = commands_are_watched = true;
}

bool fine_grained_is_used(void)
{
    return is_used;
}

static const unsigned char *bytes_of(const struct memory *memory)
{
    return (const unsigned char *)memory->address;
}

/* Finds the next stretch, from `begin` on, that differs from the shadow. */
static bool next_change(const struct memory *memory, size_t *begin, size_t *end)
{
    const unsigned char *now = bytes_of(memory);
    const unsigned char *before = memory->shadow;
    size_t size = memory->extent.size[0];

    while (size - *begin > BLOCK && memcmp(now + *begin, before + *begin, BLOCK) == 0)
        *begin += BLOCK;
    while (*begin < size && now[*begin] == before[*begin])
        ++*begin;
    *end = *begin;
    while (size - *end > BLOCK && memcmp(now + *end, before + *end, BLOCK) != 0)
        *end += BLOCK;
    *end = size - *end > BLOCK ? *end : size;
    while (*end > *begin && now[*end - 1] == before[*end - 1])
        --*end;
    return *begin < *end;
}

/* Widens a change to whole numbers and pointers of any size. A replay narrows it again. */
static void widen(const struct memory *memory, size_t *begin, size_t *end)
{
    *begin -= *begin % sizeof(cl_long);
    *end += -*end % sizeof(cl_long);
    *end = *end < memory->extent.size[0] ? *end : memory->extent.size[0];
}

static void record_if_output(struct memory *memory)
{
    struct clr_rows rows = clr_one_row(memory->shadow, memory->extent.size[0]);

    if (!memory->is_unrecorded_output || !memory->shadow)
        return;
    memory->is_unrecorded_output = false;
    record_output(memory, &rows);
}

/* Another thread may go on storing, so the trace and the shadow must get the same bytes. */
static void record_store(struct memory *memory, size_t begin, size_t end)
{
    size_t size = end - begin;
    void *old = memcpy(layer_allocate(size), memory->shadow + begin, size);
    struct clr_rows before = clr_one_row(old, size);
    struct clr_rows after = clr_one_row(memory->shadow + begin, size);

    memcpy(memory->shadow + begin, bytes_of(memory) + begin, size);
    record_host_store((struct area){.place = {.memory = memory->object.id, .origin = {begin}},
                                    .extent = {{size, 1, 1}}},
                      &before, &after);
    free(old);
}

static void start_shadow(struct memory *memory)
{
    size_t size = memory->extent.size[0];
    struct clr_rows rows;

    memory->shadow = memcpy(layer_allocate(size), bytes_of(memory), size);
    rows = clr_one_row(memory->shadow, size);
    record_host_store(whole_area(memory), NULL, &rows);
}

static void record_host_stores(void)
{
    for (struct memory *memory = allocations; memory; memory = memory->next) {
        struct clr_rows whole = clr_one_row(bytes_of(memory), memory->extent.size[0]);

        if (!memory->is_fine_grained)
            continue;
        reads_await(&whole);
        if (!memory->shadow) {
            start_shadow(memory);
            continue;
        }
        for (size_t begin = 0, end; next_change(memory, &begin, &end); begin = end) {
            widen(memory, &begin, &end);
            record_store(memory, begin, end);
        }
    }
}

static void copy_device_stores(void)
{
    for (struct memory *memory = allocations; memory; memory = memory->next) {
        for (size_t begin = 0, end;
             memory->expects_change && memory->shadow && next_change(memory, &begin, &end);
             begin = end) {
            memcpy(memory->shadow + begin, bytes_of(memory) + begin, end - begin);
            memory->is_unrecorded_output = true;
        }
        if (!unfinished)
            memory->expects_change = false;
    }
}

/* Updates the shadows if a command has ended. Returns whether any is still running; one that has
 * not started is behind a user event. */
static bool collect_ended(bool wait)
{
    struct unfinished *command;
    struct unfinished *following;
    bool running = false;
    bool ended = false;

    LL_FOREACH_SAFE (unfinished, command, following) {
        cl_int status;

        wait = wait && await_event(command->event, AWAIT_BRIEFLY);
        status = event_status(command->event);
        running |= status == CL_RUNNING;
        if (status > CL_COMPLETE)
            continue;
        ended = true;
        LL_DELETE(unfinished, command);
        next.clReleaseEvent(command->event);
        free(command);
    }
    if (ended)
        copy_device_stores();
    return running;
}

static void record_long_kernel(void)
{
    record_missing("host stores to fine-grained memory during a kernel of over 5 seconds");
}

void fine_grained_before(struct enqueue *call)
{
    note_thread();
    enqueue_need_event(call);
    if (!collect_ended(!open_user_events))
        record_host_stores();
}

/* With several threads, a change to memory that a kernel does not name is more likely the work of
 * another thread. */
void fine_grained_expect_change(struct access access)
{
    access.root->expects_change |= !access.indirect || !has_several_threads || access.declared;
    access.root->is_unrecorded_output |= !access.indirect;
}

void fine_grained_after(const struct enqueue *call)
{
    struct unfinished *command = layer_allocate(sizeof *command);
    bool may_be_held = unfinished && open_user_events;

    command->event = *call->event;
    next.clRetainEvent(command->event);
    LL_APPEND(unfinished, command);
    if (collect_ended(!may_be_held))
        record_long_kernel();
}

void fine_grained_count_blocked(int change)
{
    blocked_calls += change;
}

void fine_grained_before_user_event(void)
{
    if (!is_used)
        return;
    lock_take(&watch_lock);
    if ((unfinished || blocked_calls) && !collect_ended(false))
        record_host_stores();
    lock_release(&watch_lock);
}

void fine_grained_after_user_event(void)
{
    if (!is_used)
        return;
    lock_take(&watch_lock);
    if (collect_ended(true))
        record_long_kernel();
    lock_release(&watch_lock);
}

void fine_grained_record_outputs(void)
{
    if (!is_used || collect_ended(false))
        return;
    for (struct memory *memory = allocations; memory; memory = memory->next)
        if (!memory->expects_change)
            record_if_output(memory);
}

void fine_grained_forget(struct memory *memory)
{
    if (!memory->expects_change)
        record_if_output(memory);
    free(memory->shadow);
    memory->shadow = NULL;
}
