/* A call names a kernel object, and a `kernel` record stands for all objects of one function. This
 * finds the function of each object and of each launch in a command buffer, from the calls that
 * make them. */
#ifndef CLR_TOOLS_SCRUB_KERNEL_OBJECTS_H
#define CLR_TOOLS_SCRUB_KERNEL_OBJECTS_H

#include "graph/resolve/resolver.h"

struct clr_kernel_objects {
    GHashTable *by_id;
    GHashTable *by_name; /* This has the latest kernel of each program and name. */
    GHashTable *calls;   /* This has each thread's open call, if that makes kernel objects. */
    uint64_t thread;
};

void clr_kernel_objects_init(struct clr_kernel_objects *objects);
void clr_kernel_objects_clear(struct clr_kernel_objects *objects);

/* The resolver must have taken the record. */
void clr_kernel_objects_take(struct clr_kernel_objects *objects, struct clr_resolver *resolver,
                             const struct clr_record *record);

/* Gets the bytes that a call gives to an argument, and may change them. */
typedef void (*clr_argument_visitor)(void *context, const struct clr_kernel *kernel, size_t index,
                                     unsigned char *bytes, size_t size);

/* Returns the index of the value in which the call has bytes for arguments, or -1. */
int clr_arguments_index(const struct clr_call_record *call);

/* Makes that value a copy, and visits the arguments in it. Returns the copy's memory, to free.
 * Objects stay known after their release, so this also serves a later pass. */
void *clr_visit_arguments(const struct clr_kernel_objects *objects,
                          const struct clr_call_record *call, struct clr_call_value *value,
                          clr_argument_visitor visit, void *context);

#endif
