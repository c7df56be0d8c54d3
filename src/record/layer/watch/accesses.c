#include "record/layer/watch/accesses.h"

#include "record/layer/state/allocations.h"

_Atomic bool commands_are_watched;
struct lock watch_lock = {UNLOCKED, .is_held_in_waits = true};

/* A struct that is passed by value may hold pointers into allocations. */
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
        follows_pointers |=
            memory->root->is_fine_grained ||
            (memory->root->object.kind == OBJECT_ALLOCATION && recorder_options->windowed);
        visit(call, (struct access){.root = memory->root,
                                    .by_kernel = true,
                                    .writes = !kernel->function->params[i].is_read_only &&
                                              !(memory->flags & CL_MEM_READ_ONLY)});
    }
    call->follows_pointers |= follows_pointers;
    call->declares_pointers |= kernel->follows_pointers;
    if (!follows_pointers || !recorder_options->windowed)
        return;
    for (struct memory *memory = allocations; memory; memory = memory->next)
        visit(call,
              (struct access){.root = memory, .writes = true, .by_kernel = true, .indirect = true});
}

void visit_accesses(struct enqueue *call, void (*visit)(struct enqueue *call, struct access access))
{
    for (const struct use *use = call->uses; use < call->uses + call->use_count; use++) {
        if (use->from)
            visit(call, (struct access){.root = use->from->root, .ends_map = use->ends_map});
        if (use->to)
            visit(call, (struct access){
                            .root = use->to->root, .writes = true, .ends_map = use->ends_map});
        if (use->kernel)
            visit_launch(call, use->kernel, visit);
    }
}
