/* Retains and releases. Only the last release of an object is recorded. */
#include "record/layer/hooks/hooks.h"
#include "record/layer/watch/accesses.h"

static void retain(const void *handle, enum object_kind kind)
{
    struct object *object;

    recorder_lock();
    object = object_find_locked(handle, kind);
    if (object)
        object->references++;
    recorder_unlock();
}

/* This comes before the driver's release, after which another thread may get the same handle. */
static void release(const void *handle, enum object_kind kind)
{
    /* The start and the end of a block use the queues and the memory that they find. */
    bool may_be_in_use = stands_by && (kind == OBJECT_QUEUE || kind == OBJECT_MEMORY);

    if (may_be_in_use)
        lock_take(&watch_lock);
    recorder_lock();
    object_release_locked(object_find_locked(handle, kind));
    recorder_unlock();
    if (may_be_in_use)
        lock_release(&watch_lock);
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

void hook_references(cl_icd_dispatch *table)
{
#define INSTALL_HOOKS(Name, type, kind) \
    table->clRetain##Name = retain_##Name; \
    table->clRelease##Name = release_##Name;
    COUNTED_OBJECTS(INSTALL_HOOKS)
}
