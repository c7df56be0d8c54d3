/* One patch, bound to the kernels that it names. Private to this folder. */
#ifndef CLR_PATCH_PATCH_H
#define CLR_PATCH_PATCH_H

#include "patch/slot.h"
#include "patch/target.h"

struct clr_binding {
    struct clr_slot slot;
    struct clr_value value;
    GBytes *contents; /* for a new buffer; NULL means zeros */
    /* The buffers that hold those contents now: the new one, or the program's own. */
    GPtrArray *loaded;
};

struct clr_patch {
    struct clr_target target;
    GPtrArray *bindings;
    uint64_t launches_seen;
};

/* Its bindings have no values yet. Fails with the names that the user could have meant. */
struct clr_patch *clr_patch_bind(const struct clr_catalog *catalog, const char *target,
                                 struct clr_error *err);
void clr_patch_free(void *patch);

#endif
