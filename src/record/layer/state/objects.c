#include "record/layer/state/objects.h"

#include "record/layer/state/history.h"

#include <unistd.h>

static struct object *live;

/* Counts the handles that have left the table, but for events, which are never cached. */
static _Atomic uint64_t removals;

/* With this cache, a thread that names the same handles over and over needs no lock to find them.
 * An entry holds until any handle is removed. */
struct cached {
    const void *handle;
    struct object *object;
    uint64_t removals;
};
static _Thread_local struct cached thread_cache[64];

/* In a library that is loaded late, a thread's own variable costs a call, which takes as long as
 * the rest of a lookup. So the main thread has a plain one. */
static struct cached main_cache[CLR_COUNT(thread_cache)];
static const void *main_thread;

__attribute__((constructor)) static void find_main_thread(void)
{
    if (gettid() == getpid())
        main_thread = __builtin_thread_pointer();
}

uint64_t new_id(void)
{
    static _Atomic uint64_t last;

    return ++last;
}

const struct context *context_of(const struct object *object)
{
    while (object && object->kind != OBJECT_CONTEXT)
        object = object->parent;
    return (const struct context *)object;
}

void *object_new(enum object_kind kind, size_t size, void (*clear)(struct object *))
{
    struct object *object = layer_allocate(size);

    if (records_calls || (kind != OBJECT_KERNEL && kind < OBJECT_COMMAND_BUFFER))
        object->id = new_id();
    object->kind = kind;
    object->references = 1;
    object->clear = clear;
    return object;
}

static void destroy(struct object *object)
{
    if (object->clear)
        object->clear(object);
    free(object);
}

struct object *object_find_any_locked(const void *handle)
{
    struct object *object;

    HASH_FIND_PTR(live, &handle, object);
    return object;
}

static void forget_handle_locked(struct object *object)
{
    if (object->handle)
        HASH_DEL(live, object);
    if (object->kind != OBJECT_EVENT)
        removals++;
    object->handle = NULL;
}

void object_enter_locked(struct object *object, void *handle, struct object *parent)
{
    struct object *earlier = object_find_any_locked(handle);

    if (earlier)
        forget_handle_locked(earlier);
    object->handle = handle;
    object->parent = parent;
    if (parent)
        parent->references++;
    HASH_ADD_PTR(live, handle, object);
}

void *object_created(void *object, void *handle, void *parent_handle, cl_int *error)
{
    struct object *created = object;

    record_end(created->entry, created->status);
    if (error)
        *error = created->status;
    if (!handle && stands_by) {
        recorder_lock();
        history_forget_locked(created->id, NULL);
        recorder_unlock();
    }
    if (!handle) {
        destroy(created);
        return NULL;
    }
    recorder_lock();
    object_enter_locked(created, handle, object_find_any_locked(parent_handle));
    recorder_unlock();
    return handle;
}

void *object_find_locked(const void *handle, enum object_kind kind)
{
    struct object *object = object_find_any_locked(handle);

    return object && object->kind == kind ? object : NULL;
}

/* This is kept apart, so that the common case below is short and saves no registers. */
__attribute__((noinline)) static void *find_and_cache(const void *handle, enum object_kind kind,
                                                      struct cached *cached)
{
    struct object *object;

    recorder_lock();
    object = object_find_locked(handle, kind);
    if (object && kind != OBJECT_EVENT)
        *cached = (struct cached){.handle = handle, .object = object, .removals = removals};
    recorder_unlock();
    return object;
}

/* The compiler would otherwise find that address before it knows whether it is needed. */
__attribute__((noinline)) static struct cached *cache_of_other_thread(void)
{
    return thread_cache;
}

void *object_find(const void *handle, enum object_kind kind)
{
    struct cached *cache =
        __builtin_thread_pointer() == main_thread ? main_cache : cache_of_other_thread();
    struct cached *cached = &cache[HASH_POINTER(handle) % CLR_COUNT(main_cache)];
    struct object *object = cached->object;

    if (!object || cached->handle != handle || cached->removals != removals)
        return find_and_cache(handle, kind, cached);
    return object->kind == kind ? object : NULL;
}

uint64_t id_of(const void *handle, enum object_kind kind)
{
    const struct object *object = object_find(handle, kind);

    return object ? object->id : 0;
}

struct object **objects_of_kinds(unsigned kinds)
{
    struct object **list;
    size_t count = 0;

    recorder_lock();
    list = layer_allocate((HASH_COUNT(live) + 1) * sizeof(struct object *));
    for (struct object *object = live; object; object = object->hh.next) {
        if (kinds & 1U << object->kind) {
            object->references++;
            list[count++] = object;
        }
    }
    recorder_unlock();
    return list;
}

struct clr_numbers event_ids_locked(cl_uint count, const cl_event *events)
{
    static uint64_t *ids;
    static size_t capacity;

    if (!events)
        count = 0;
    if (count > capacity) {
        capacity = count;
        ids = layer_resize(ids, capacity * sizeof *ids);
    }
    for (cl_uint i = 0; i < count; i++) {
        const struct object *event = object_find_locked(events[i], OBJECT_EVENT);

        ids[i] = event ? event->id : 0;
    }
    return (struct clr_numbers){count, ids};
}

void object_release_locked(struct object *object)
{
    while (object && --object->references == 0) {
        struct object *parent = object->parent;

        if (object->id)
            record_now_locked(RECORD(RELEASE, release, object->id), NULL);
        forget_handle_locked(object);
        destroy(object);
        object = parent;
    }
}

void object_retain(struct object *object)
{
    recorder_lock();
    if (object)
        object->references++;
    recorder_unlock();
}

void object_release(struct object *object)
{
    recorder_lock();
    object_release_locked(object);
    recorder_unlock();
}
