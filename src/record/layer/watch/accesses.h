/* The memory that a command may read or write, and the lock under which that is watched. */
#ifndef CLR_RECORD_LAYER_WATCH_ACCESSES_H
#define CLR_RECORD_LAYER_WATCH_ACCESSES_H

#include "record/layer/state/command.h"

/* This is set once the program has fine-grained memory, a host array or a window. */
extern _Atomic bool commands_are_watched;

/* This lock guards the state of the window, of host arrays and of fine-grained memory. It is held
 * around each watched command, even while the layer waits for the device. Only the patch lock may
 * be held when it is taken. */
extern struct lock watch_lock;

struct access {
    struct memory *root;
    bool writes;
    bool by_kernel;
    bool indirect; /* it goes through a pointer that is stored somewhere, if it happens at all */
    bool ends_map;
};

/* It notes in the call whether that may reach all allocations. It visits each of those only if
 * there is a window, since a program may have thousands. */
void visit_accesses(struct enqueue *call,
                    void (*visit)(struct enqueue *call, struct access access));

#endif
