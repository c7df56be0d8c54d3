/* Names a trace's objects, and spells the arguments of its kernels. */
#ifndef CLR_TOOLS_LOG_OBJECT_NAMES_H
#define CLR_TOOLS_LOG_OBJECT_NAMES_H

#include "tools/log/entry.h"
#include "tools/scrub/kernel_objects.h"

struct clr_object_names {
    struct clr_resolver *resolver;
    struct clr_kernel_objects kernel_objects;
    GHashTable *kernels; /* It has what has been found out about each live kernel, by its id. */
    char *
        *parameters[256]; /* These are by a function's place in its table, once they are needed. */
};

void clr_object_names_init(struct clr_object_names *names, struct clr_resolver *resolver);
void clr_object_names_clear(struct clr_object_names *names);
/* The resolver must have taken the record. */
void clr_object_names_take(struct clr_object_names *names, const struct clr_record *record);

/* Takes the id of a kernel object or of a `kernel` record. Returns NULL if it is neither. */
struct clr_kernel *clr_kernel_of(const struct clr_object_names *names, uint64_t id);
/* Both need no escapes. */
const char *clr_plain_kernel_name(struct clr_object_names *names, struct clr_kernel *kernel);
const char *clr_plain_argument_name(struct clr_object_names *names, struct clr_kernel *kernel,
                                    size_t index);

/* Puts a name such as "buffer#6". With CLR_ROLE_NOTHING, the object may be of any kind. */
void clr_put_object(GString *text, struct clr_object_names *names, enum clr_role role, uint64_t id);

/* Puts bytes as a value of the argument's type, as a patch takes it. */
void clr_put_argument_bytes(GString *text, struct clr_object_names *names,
                            struct clr_kernel *kernel, size_t index, const void *bytes,
                            size_t size);
void clr_put_argument(GString *text, struct clr_object_names *names, struct clr_kernel *kernel,
                      size_t index, const struct clr_value *value);

/* Gives the entry the kernel's name, and all the arguments that it has now. */
void clr_describe_kernel(struct clr_log_entry *entry, struct clr_object_names *names,
                         struct clr_kernel *kernel);

#endif
