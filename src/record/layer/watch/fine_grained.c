#include "record/layer/watch/fine_grained.h"

#include "record/layer/watch/snapshots.h"
#include "record/layer/watch/unfinished_reads.h"
#include "record/layer/watch/waits.h"

#include <utlist.h>

enum { BLOCK = 256 }; /* changes that are closer than this become one record */

enum { FETCHED_AHEAD = 8, CACHE_LINE = 64 };

/* Each command goes through all of these twice, so they are small and lie side by side, oldest
 * first. The entry of a freed allocation is all zeros, until the gaps are closed. */
static struct shadow {
    const unsigned char *now;
    unsigned char *before; /* NULL before the first use */
    size_t size;
    struct memory *memory;
    bool expects_change;       /* a command may have changed it since `before` was updated */
    bool is_unrecorded_output; /* the device may have changed it since the program last waited */
} * shadows;
static size_t shadow_count, shadow_room, gap_count;

/* These commands use fine-grained memory, and had not ended when the layer last looked. */
static struct unfinished {
    cl_event event;
    struct unfinished *prev, *next;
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

void fine_grained_add(struct memory *memory)
{
    if (shadow_count == shadow_room) {
        struct shadow *old = shadows;

        shadow_room = 2 * shadow_room + 1;
        shadows = layer_allocate(shadow_room * sizeof *shadows);
        if (old)
            memcpy(shadows, old, shadow_count * sizeof *shadows);
        free(old);
    }
    memory->shadow_index = shadow_count;
    shadows[shadow_count++] = (struct shadow){.now = (const unsigned char *)memory->address,
                                              .size = memory->extent.size[0],
                                              .memory = memory};
    note_thread();
    is_used = commands_are_watched = true;
}

static void close_gaps(void)
{
    size_t kept = 0;

    for (size_t i = 0; i < shadow_count; i++) {
        if (!shadows[i].memory)
            continue;
        shadows[i].memory->shadow_index = kept;
        shadows[kept++] = shadows[i];
    }
    shadow_count = kept;
    gap_count = 0;
}

void fine_grained_remove(const struct memory *memory)
{
    free(shadows[memory->shadow_index].before);
    shadows[memory->shadow_index] = (struct shadow){0};
    if (2 * ++gap_count > shadow_count)
        close_gaps();
}

bool fine_grained_exists(void)
{
    return shadow_count > gap_count;
}

bool fine_grained_is_used(void)
{
    return is_used;
}

/* The callers go through the shadows in order. Small ones lie apart, where the processor would not
 * fetch them ahead by itself. */
static bool has_changed(const struct shadow *shadow)
{
    if ((size_t)(shadow - shadows) + FETCHED_AHEAD < shadow_count) {
        const struct shadow *later = shadow + FETCHED_AHEAD;

        for (size_t at = 0; later->before && at < BLOCK && at < later->size; at += CACHE_LINE) {
            __builtin_prefetch(later->now + at);
            __builtin_prefetch(later->before + at);
        }
    }
    return memcmp(shadow->now, shadow->before, shadow->size) != 0;
}

/* Finds the next stretch, from `begin` on, that differs from the shadow. */
static bool next_change(const struct shadow *shadow, size_t *begin, size_t *end)
{
    const unsigned char *now = shadow->now;
    const unsigned char *before = shadow->before;
    size_t size = shadow->size;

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
static void widen(const struct shadow *shadow, size_t *begin, size_t *end)
{
    *begin -= *begin % sizeof(cl_long);
    *end += -*end % sizeof(cl_long);
    *end = *end < shadow->size ? *end : shadow->size;
}

static void record_if_output(struct shadow *shadow)
{
    struct clr_rows rows;

    if (!shadow->is_unrecorded_output || !shadow->before || shadow->expects_change)
        return;
    rows = clr_one_row(shadow->before, shadow->size);
    shadow->is_unrecorded_output = false;
    record_output(shadow->memory, &rows);
}

/* Another thread may go on storing, so the trace and the shadow must get the same bytes. */
static void record_store(struct shadow *shadow, size_t begin, size_t end)
{
    size_t size = end - begin;
    void *old = memcpy(layer_allocate(size), shadow->before + begin, size);
    struct clr_rows before = clr_one_row(old, size);
    struct clr_rows after = clr_one_row(shadow->before + begin, size);
    struct clr_place place = {.memory = shadow->memory->object.id, .origin = {begin}};

    memcpy(shadow->before + begin, shadow->now + begin, size);
    record_host_store((struct area){.place = place, .extent = {{size, 1, 1}}}, &before, &after);
    free(old);
}

static void start_shadow(struct shadow *shadow)
{
    struct clr_rows rows;

    shadow->before = memcpy(layer_allocate(shadow->size), shadow->now, shadow->size);
    rows = clr_one_row(shadow->before, shadow->size);
    record_host_store(whole_area(shadow->memory), NULL, &rows);
}

static void await_reads(void)
{
    for (size_t i = 0; i < shadow_count && reads_fill_allocations(); i++) {
        struct clr_rows whole = clr_one_row(shadows[i].now, shadows[i].size);

        if (shadows[i].memory)
            reads_await(&whole);
    }
}

static void record_host_stores(void)
{
    await_reads();
    for (size_t i = 0; i < shadow_count; i++) {
        struct shadow *shadow = &shadows[i];

        if (!shadow->before && shadow->memory)
            start_shadow(shadow);
        if (!shadow->before || !has_changed(shadow))
            continue;
        for (size_t begin = 0, end; next_change(shadow, &begin, &end); begin = end) {
            widen(shadow, &begin, &end);
            record_store(shadow, begin, end);
        }
    }
}

static void copy_device_stores(void)
{
    for (size_t i = 0; i < shadow_count; i++) {
        struct shadow *shadow = &shadows[i];

        if (shadow->expects_change && shadow->before && has_changed(shadow)) {
            for (size_t begin = 0, end; next_change(shadow, &begin, &end); begin = end)
                memcpy(shadow->before + begin, shadow->now + begin, end - begin);
            shadow->is_unrecorded_output = true;
        }
        if (!unfinished)
            shadow->expects_change = false;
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

    DL_FOREACH_SAFE (unfinished, command, following) {
        cl_int status;

        wait = wait && await_event(command->event, AWAIT_BRIEFLY);
        status = event_status(command->event);
        running |= status == CL_RUNNING;
        if (status > CL_COMPLETE)
            continue;
        ended = true;
        DL_DELETE(unfinished, command);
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

void fine_grained_expect_change(const struct memory *memory)
{
    /* A kernel's argument may point into memory that has been freed since. */
    if (memory->is_freed)
        return;
    shadows[memory->shadow_index].expects_change = true;
    shadows[memory->shadow_index].is_unrecorded_output = true;
}

/* With several threads, a change to memory that a kernel does not name is more likely the work of
 * another thread. */
static void expect_indirect_changes(const struct enqueue *call)
{
    if (!call->follows_pointers || (has_several_threads && !call->declares_pointers))
        return;
    for (size_t i = 0; i < shadow_count; i++)
        shadows[i].expects_change = true;
}

void fine_grained_after(const struct enqueue *call)
{
    struct unfinished *command = layer_allocate(sizeof *command);
    bool may_be_held = unfinished && open_user_events;

    expect_indirect_changes(call);
    command->event = *call->event;
    next.clRetainEvent(command->event);
    DL_APPEND(unfinished, command);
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
    for (size_t i = 0; i < shadow_count; i++)
        record_if_output(&shadows[i]);
}

void fine_grained_drop_shadow(const struct memory *memory)
{
    struct shadow *shadow;

    if (memory->is_freed)
        return;
    shadow = &shadows[memory->shadow_index];
    record_if_output(shadow);
    free(shadow->before);
    shadow->before = NULL;
}
