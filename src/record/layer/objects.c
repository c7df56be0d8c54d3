#include "record/layer/objects.h"

static struct object *live;

/* Counts the handles that have gone, but for events, which are never cached. */
static _Atomic uint64_t departures;

/* Lets a thread that sets the same arguments over and over do so without the lock. */
static _Thread_local struct cached {
    const void *handle;
    struct object *object;
    uint64_t departures;
} cache[16];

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

/* Devices have no records: their ids only tell which build a queue's launches use. */
uint64_t device_id(cl_device_id device)
{
    static cl_device_id known[256];
    size_t index = 0;

    journal_lock();
    while (index + 1 < CLR_COUNT(known) && known[index] && known[index] != device)
        index++;
    known[index] = device;
    journal_unlock();
    return index + 1;
}

void *object_new(enum object_kind kind, size_t size, void (*clear)(struct object *))
{
    struct object *object = layer_allocate(size);

    object->id = kind == OBJECT_KERNEL || kind == OBJECT_COMMAND_BUFFER ? 0 : new_id();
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

static struct object *find_any_locked(const void *handle)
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
        departures++;
    object->handle = NULL;
}

void object_enter_locked(struct object *object, void *handle, struct object *parent)
{
    struct object *stale = find_any_locked(handle);

    if (stale)
        forget_handle_locked(stale);
    object->handle = handle;
    object->parent = parent;
    if (parent)
        parent->references++;
    HASH_ADD_PTR(live, handle, object);
}

void *object_created(void *object, void *handle, void *parent_handle, struct clr_ticket ticket,
                     cl_int status, cl_int *error)
{
    journal_end(ticket, status);
    if (error)
        *error = status;
    if (!handle) {
        destroy(object);
        return NULL;
    }
    journal_lock();
    object_enter_locked(object, handle, find_any_locked(parent_handle));
    journal_unlock();
    return handle;
}

void *object_find_locked(const void *handle, enum object_kind kind)
{
    struct object *object = find_any_locked(handle);

    return object && object->kind == kind ? object : NULL;
}

void *object_find(const void *handle, enum object_kind kind)
{
    struct cached *cached = &cache[HASH_POINTER(handle) % CLR_COUNT(cache)];
    struct object *object;

    if (cached->object && cached->handle == handle && cached->departures == departures)
        return cached->object->kind == kind ? cached->object : NULL;
    journal_lock();
    object = object_find_locked(handle, kind);
    if (object && kind != OBJECT_EVENT)
        *cached = (struct cached){handle, object, departures};
    journal_unlock();
    return object;
}

static uint64_t id_of_locked(const void *handle, enum object_kind kind)
{
    const struct object *object = object_find_locked(handle, kind);

    return object ? object->id : 0;
}

uint64_t id_of(const void *handle, enum object_kind kind)
{
    const struct object *object = object_find(handle, kind);

    return object ? object->id : 0;
}

struct clr_numbers event_ids_locked(cl_uint count, const cl_event *events)
{
    static uint64_t *ids;
    static size_t capacity;

    if (!events)
        count = 0;
    if (count > capacity) {
        free(ids);
        capacity = 2 * (size_t)count;
        ids = layer_allocate(capacity * sizeof *ids);
    }
    for (cl_uint i = 0; i < count; i++)
        ids[i] = id_of_locked(events[i], OBJECT_EVENT);
    return (struct clr_numbers){count, ids};
}

void object_release_locked(struct object *object)
{
    while (object && --object->references == 0) {
        struct object *parent = object->parent;

        if (object->id)
            journal_note_locked(RECORD(RELEASE, release, object->id), NULL);
        forget_handle_locked(object);
        destroy(object);
        object = parent;
    }
}

void object_retain(struct object *object)
{
    journal_lock();
    if (object)
        object->references++;
    journal_unlock();
}

void object_release(struct object *object)
{
    journal_lock();
    object_release_locked(object);
    journal_unlock();
}

static void retain(const void *handle, enum object_kind kind)
{
    struct object *object;

    journal_lock();
    object = object_find_locked(handle, kind);
    if (object)
        object->references++;
    journal_unlock();
}

/* Comes before the driver's release, after which another thread may be given the same handle. */
static void release(const void *handle, enum object_kind kind)
{
    journal_lock();
    object_release_locked(object_find_locked(handle, kind));
    journal_unlock();
}

#define COUNTED_OBJECTS(C) \
    C(Context, cl_context, OBJECT_CONTEXT) \
    C(CommandQueue, cl_command_queue, OBJECT_QUEUE) \
    C(MemObject, cl_mem, OBJECT_MEMORY) \
    C(Sampler, cl_sampler, OBJECT_SAMPLER) \
    C(Program, cl_program, OBJECT_PROGRAM) \
    C(Kernel, cl_kernel, OBJECT_KERNEL) \
    C(Event, cl_event, OBJECT_EVENT)

#define DEFINE_HOOKS(Name, type, kind) \
    static cl_int CL_API_CALL retain_##Name(type handle) \
    { \
        retain(handle, kind); \
        return next.clRetain##Name(handle); \
    } \
    static cl_int CL_API_CALL release_##Name(type handle) \
    { \
        release(handle, kind); \
        return next.clRelease##Name(handle); \
    }
COUNTED_OBJECTS(DEFINE_HOOKS)

void hook_objects(cl_icd_dispatch *table)
{
#define INSTALL_HOOKS(Name, type, kind) \
    table->clRetain##Name = retain_##Name; \
    table->clRelease##Name = release_##Name;
    COUNTED_OBJECTS(INSTALL_HOOKS)
}
