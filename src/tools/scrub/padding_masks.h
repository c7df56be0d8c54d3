/* Which bytes of a kernel argument's type are padding. */
#ifndef CLR_TOOLS_SCRUB_PADDING_MASKS_H
#define CLR_TOOLS_SCRUB_PADDING_MASKS_H

#include "graph/source/probe_cache.h"

struct clr_padding_mask {
    size_t period;          /* the size of the type; 0 if its layout could not be had */
    unsigned char *is_used; /* by byte; NULL if none is known to be padding */
};

struct clr_padding_masks {
    struct clr_probe_cache *probes; /* may be NULL */
    GHashTable *known;              /* by program and type */
    GHashTable *declared; /* the types that only the source tells, by program, kernel and index */
};

void clr_padding_masks_init(struct clr_padding_masks *masks, struct clr_probe_cache *probes);
void clr_padding_masks_clear(struct clr_padding_masks *masks);

/* For the argument's type, or for what it points to. */
const struct clr_padding_mask *clr_padding_mask_of(struct clr_padding_masks *masks,
                                                   const struct clr_kernel *kernel, size_t index);

bool clr_padding_masks_equal(const struct clr_padding_mask *one,
                             const struct clr_padding_mask *other);

/* `phase` is the place of the first byte in its element. Returns whether any byte has changed. */
bool clr_padding_mask_apply(const struct clr_padding_mask *mask, size_t phase, unsigned char *bytes,
                            size_t size);

#endif
