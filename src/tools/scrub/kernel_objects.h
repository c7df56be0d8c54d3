/* A call names a kernel object, and a `kernel` record stands for all objects of one function. This
 * finds the function of each object, from the calls that make them. */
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

/* The bytes that a clSetKernelArg gives to an argument. */
struct clr_set_bytes {
    const struct clr_kernel *kernel; /* It is NULL for any other record. */
    size_t index;
    size_t value; /* This is the place of the bytes among the record's values. */
};

/* Objects stay known after their release, so this also serves a later pass. */
struct clr_set_bytes clr_bytes_set_by(const struct clr_kernel_objects *objects,
                                      const struct clr_record *record);

#endif
