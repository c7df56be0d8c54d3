#include "record/layer/fine.h"

#include "record/layer/allocations.h"
#include "record/layer/await.h"
#include "record/layer/gated.h"
#include "record/layer/pending.h"
#include "record/layer/snapshots.h"

#include <utlist.h>

enum { BLOCK = 256 }; /* changes that are closer than this become one record */

/* The commands that were not waited for to their end. */
static struct unfinished {
    cl_event event;
    struct unfinished *next;
} * unfinished;

static _Atomic bool ever_created;
static bool has_threads; /* more than one has used fine-grained memory */

static void note_thread(void)
{
    static pthread_t first;

    if (!ever_created)
        first = pthread_self();
    has_threads |= !pthread_equal(first, pthread_self());
}

void fine_created(void)
{
    note_thread();
    ever_created = uses_are_watched = true;
}

bool fine_is_used(void)
{
    return ever_created;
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

/* To whole numbers and pointers of any size. A replay narrows it to those that have changed. */
static void widen(const struct memory *memory, size_t *begin, size_t *end)
{
    *begin -= *begin % sizeof(cl_long);
    *end += -*end % sizeof(cl_long);
    *end = *end < memory->extent.size[0] ? *end : memory->extent.size[0];
}

static void report(struct memory *memory)
{
    struct clr_rows rows = clr_one_row(memory->shadow, memory->extent.size[0]);

    if (!memory->unreported || !memory->shadow)
        return;
    memory->unreported = false;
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
    record_host_store(
        &(struct area){.place = {memory->object.id, {begin}}, .extent = {{size, 1, 1}}}, &before,
        &after);
    free(old);
}

static void start_shadow(struct memory *memory)
{
    size_t size = memory->extent.size[0];
    struct clr_rows rows;

    memory->shadow = memcpy(layer_allocate(size), bytes_of(memory), size);
    rows = clr_one_row(memory->shadow, size);
    record_host_store(&(struct area){.place = {memory->object.id}, .extent = memory->extent}, NULL,
                      &rows);
}

static void take_host_stores(void)
{
    for (struct memory *memory = allocations; memory; memory = memory->next) {
        struct clr_rows whole = clr_one_row(bytes_of(memory), memory->extent.size[0]);

        if (memory->fine)
            pending_await(&whole);
        if (memory->fine && !memory->shadow) {
            start_shadow(memory);
        } else if (memory->fine) {
            for (size_t begin = 0, end; next_change(memory, &begin, &end); begin = end) {
                widen(memory, &begin, &end);
                record_store(memory, begin, end);
            }
        }
    }
}

static void take_device_stores(void)
{
    for (struct memory *memory = allocations; memory; memory = memory->next) {
        for (size_t begin = 0, end;
             memory->expects_change && memory->shadow && next_change(memory, &begin, &end);
             begin = end) {
            memcpy(memory->shadow + begin, bytes_of(memory) + begin, end - begin);
            memory->unreported = true;
        }
        memory->expects_change &= unfinished != NULL;
    }
}

/* Returns whether any command is still running. One that has not started is behind a user event. */
static bool catch_up(bool wait)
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
        take_device_stores();
    return running;
}

static void name_overlap(void)
{
    journal_name_call("host stores to fine-grained memory during a kernel of over 5 seconds",
                      CL_SUCCESS);
}

void fine_before(struct enqueue *call)
{
    note_thread();
    enqueue_need_event(call);
    if (!catch_up(!gated_possible()))
        take_host_stores();
}

/* With threads, what else has changed meanwhile is more likely another thread's own work. */
void fine_expect_change(struct access access)
{
    access.root->expects_change |= !access.indirect || !has_threads || access.declared;
    access.root->unreported |= !access.indirect;
}

void fine_after(const struct enqueue *call)
{
    struct unfinished *command = layer_allocate(sizeof *command);
    bool behind_others = unfinished && gated_possible();

    command->event = *call->event;
    next.clRetainEvent(command->event);
    LL_APPEND(unfinished, command);
    if (catch_up(!behind_others))
        name_overlap();
}

void fine_before_gate(void)
{
    if (!ever_created)
        return;
    uses_lock();
    if (unfinished && !catch_up(false))
        take_host_stores();
    uses_unlock();
}

void fine_after_gate(void)
{
    if (!ever_created)
        return;
    uses_lock();
    if (catch_up(true))
        name_overlap();
    uses_unlock();
}

void fine_report(void)
{
    if (!ever_created || catch_up(false))
        return;
    for (struct memory *memory = allocations; memory; memory = memory->next)
        if (!memory->expects_change)
            report(memory);
}

void fine_forget(struct memory *memory)
{
    if (!memory->expects_change)
        report(memory);
    free(memory->shadow);
    memory->shadow = NULL;
}
