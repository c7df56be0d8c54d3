/* What a host has asked of its device, in a form that can be held against another run: the
 * structure as a list of digests, and apart from that the numbers that a patch could change.
 *
 * Waits, events, releases and the ids of objects are left out, since they change from run to run
 * and shape no result. */
#ifndef CLR_INFER_HOST_CALLS_H
#define CLR_INFER_HOST_CALLS_H

#include "patch/patches.h"

enum clr_series_kind { CLR_SERIES_ARGUMENT, CLR_SERIES_FILL, CLR_SERIES_MACRO };

/* The values of one argument over a kernel's launches, of the fills with patterns of one size, or
 * of a macro over a program's builds. A macro's value is a double. */
struct clr_value_series {
    enum clr_series_kind kind;
    struct clr_kernel *kernel;
    size_t index;      /* of the argument */
    const char *macro; /* It is interned. */
    size_t program;
    bool is_float, is_integer; /* See struct clr_numeric_macro. */
    size_t size;               /* of one value */
    GArray *numbers;           /* For each value, a uint64_t has the N of its target's @N. */
    GByteArray *bytes;
};

struct clr_host_calls {
    GArray *steps;
    GPtrArray *series; /* Runs with the same steps have the same series, in the same order. */
    uint64_t launches;
};

/* `patches` may be NULL. A live run replaces a buffer by other commands than a replay does. So with
 * `skips_buffers`, it does not count which buffers there are, and how they get their contents. */
struct clr_host_calls *clr_host_calls_read(struct clr_reader *reader, struct clr_patches *patches,
                                           bool skips_buffers, struct clr_error *err);
void clr_host_calls_free(struct clr_host_calls *calls);

/* Returns NULL if only their series differ, and else a phrase to free. */
char *clr_host_calls_difference(const struct clr_host_calls *expected,
                                const struct clr_host_calls *found);

#endif
