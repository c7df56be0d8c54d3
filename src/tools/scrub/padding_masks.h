/* Which bytes of a kernel argument's type are padding. */
#ifndef CLR_TOOLS_SCRUB_PADDING_MASKS_H
#define CLR_TOOLS_SCRUB_PADDING_MASKS_H

#include "graph/source/probe_cache.h"

struct clr_padding_mask {
    size_t period;          /* This is the type's size, or 0 if its layout is not known. */
    unsigned char *is_used; /* This has a flag for each byte. It is NULL without padding. */
};

struct clr_padding_masks {
    struct clr_probe_cache *probes; /* It is NULL without a device. */
    GHashTable *known;              /* This has the masks so far, by program and type. */
    GHashTable *declared; /* This has the types that only the source tells, by argument. */
};

void clr_padding_masks_init(struct clr_padding_masks *masks, struct clr_probe_cache *probes);
void clr_padding_masks_clear(struct clr_padding_masks *masks);

/* Returns the mask of the argument's type, or of what it points to. */
const struct clr_padding_mask *clr_padding_mask_of(struct clr_padding_masks *masks,
                                                   const struct clr_kernel *kernel, size_t index);

bool clr_padding_masks_equal(const struct clr_padding_mask *one,
                             const struct clr_padding_mask *other);

/* `phase` is the place of the first byte in its element. Returns whether any byte has changed. */
bool clr_padding_mask_apply(const struct clr_padding_mask *mask, size_t phase, unsigned char *bytes,
                            size_t size);

#endif
