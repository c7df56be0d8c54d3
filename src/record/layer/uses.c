#include "record/layer/uses.h"

#include "record/layer/allocations.h"
#include "record/layer/await.h"
#include "record/layer/fine.h"
#include "record/layer/host_arrays.h"
#include "record/layer/kernels.h"
#include "record/layer/window.h"

_Atomic bool uses_are_watched;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static unsigned depth; /* of that recursion */

void uses_lock(void)
{
    if (callbacks_in_this_thread)
        blocked_callbacks++;
    pthread_mutex_lock(&lock);
    if (callbacks_in_this_thread)
        blocked_callbacks--;
    depth++;
}

void uses_unlock(void)
{
    depth--;
    pthread_mutex_unlock(&lock);
}

/* As a struct of pointers, passed by value, does. */
static bool holds_pointer(const struct value *value)
{
    const void *pointer;

    for (size_t at = 0; value->form == CLR_ARG_BYTES && at + sizeof pointer <= value->number;
         at += sizeof pointer) {
        memcpy(&pointer, value_bytes(value) + at, sizeof pointer);
        if (pointer_area(pointer, 0).memory)
            return true;
    }
    return false;
}

static void visit_launch(struct enqueue *call, const struct kernel *kernel,
                         void (*visit)(struct enqueue *, struct access))
{
    bool follows_pointers = kernel->follows_pointers;

    for (cl_uint i = 0; i < kernel->function->count; i++) {
        const struct object *object = value_object(&kernel->values[i]);
        const struct memory *memory = (const struct memory *)object;

        follows_pointers |= holds_pointer(&kernel->values[i]);
        if (!object || object->kind == OBJECT_SAMPLER)
            continue;
        /* Programs for CPUs seldom declare the pointers that they store. */
        follows_pointers |= memory->root->fine || (memory->root->object.kind == OBJECT_ALLOCATION &&
                                                   journal_options()->windowed);
        visit(call, (struct access){.root = memory->root,
                                    .by_kernel = true,
                                    .writes = !kernel->function->read_only[i] &&
                                              !(memory->flags & CL_MEM_READ_ONLY)});
    }
    for (struct memory *memory = allocations; memory && follows_pointers; memory = memory->next)
        visit(call, (struct access){.root = memory,
                                    .writes = true,
                                    .by_kernel = true,
                                    .indirect = true,
                                    .declared = kernel->follows_pointers});
}

void uses_visit(struct enqueue *call, void (*visit)(struct enqueue *call, struct access access))
{
    const struct use *use;

    for (size_t i = 0; (use = use_at(call, i)); i++) {
        if (use->from)
            visit(call, (struct access){.root = use->from->root, .ends_map = use->ends_map});
        if (use->to)
            visit(call, (struct access){
                            .root = use->to->root, .writes = true, .ends_map = use->ends_map});
        if (use->kernel)
            visit_launch(call, use->kernel, visit);
    }
}

static bool has_launch(const struct enqueue *call)
{
    const struct use *use;

    for (size_t i = 0; (use = use_at(call, i)); i++)
        if (use->kernel)
            return true;
    return false;
}

/* A launch takes all allocations in one go. */
static bool is_single_array(const struct enqueue *call, const struct memory *root)
{
    return root->array && !(root->address && has_launch(call));
}

static void prepare(struct enqueue *call, struct access access)
{
    call->uses_fine |= access.root->fine;
    if (is_single_array(call, access.root))
        host_array_check(call, access);
    if (access.root->stale)
        window_refresh(access.root, call->handle);
}

static void follow(struct enqueue *call, struct access access)
{
    if (is_single_array(call, access.root))
        host_array_follow(call, access);
    if (access.root->fine && access.writes)
        fine_expect_change(access);
}

void uses_begin(struct enqueue *call)
{
    uses_lock();
    call->watched = call->holds_uses = true;
    call->skipped = !window_admits(call);
    if (call->skipped)
        return;
    /* Now and not at its wait, so that `last` is what the program has asked to read. */
    if (call->blocking)
        fine_report();
    if (has_launch(call))
        host_arrays_before_launch(call);
    uses_visit(call, prepare);
    if (call->uses_fine)
        fine_before(call);
}

void uses_end(struct enqueue *call, bool enqueued)
{
    if (!call->holds_uses)
        uses_lock();
    if (enqueued && !call->skipped) {
        if (has_launch(call))
            host_arrays_after_launch(call);
        uses_visit(call, follow);
        if (call->uses_fine)
            fine_after(call);
    }
    window_follow(call, enqueued);
    call->holds_uses = false;
    uses_unlock();
}

/* A driver's own thread may get here, and must not block while another waits for the driver. */
void uses_settle(void)
{
    if (!uses_are_watched || pthread_mutex_trylock(&lock) != 0)
        return;
    if (++depth == 1) {
        fine_report();
        host_arrays_settle();
    }
    uses_unlock();
}
