/* Memory changes in ways that no call shows: the host stores into SVM and into the arrays of
 * USE_HOST_PTR, and commands outside a window are not recorded. Once a program has any of
 * those, each command passes through here, which records such changes to the memory it uses. */
#ifndef CLR_RECORD_LAYER_USES_H
#define CLR_RECORD_LAYER_USES_H

#include "record/layer/enqueue.h"
#include "record/layer/memory.h"

extern _Atomic bool uses_are_watched;

/* Held around each watched command. Recursive, and taken before all other locks. */
void uses_lock(void);
void uses_unlock(void);

/* Takes the lock, and decides whether the command is skipped. */
void uses_begin(struct enqueue *call);
void uses_end(struct enqueue *call, bool enqueued);
/* Call it wherever the program can learn of a completion. */
void uses_settle(void);

static inline const struct use *use_at(const struct enqueue *call, size_t index)
{
    if (call->uses)
        return index < call->use_count ? &call->uses[index] : NULL;
    return index ? NULL : &call->use;
}

/* How a command uses one root. */
struct access {
    struct memory *root;
    bool writes;
    bool by_kernel;
    bool indirect; /* only through a pointer that is stored somewhere, if at all */
    bool declared; /* by clSetKernelExecInfo */
    bool ends_map;
};

void uses_visit(struct enqueue *call, void (*visit)(struct enqueue *call, struct access access));

#endif
