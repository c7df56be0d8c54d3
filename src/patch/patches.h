/* The patches of one run or sweep: checked against the catalog, then applied to the op stream. */
#ifndef CLR_PATCH_PATCHES_H
#define CLR_PATCH_PATCHES_H

#include "patch/slot.h"

struct clr_patches;

/* The catalog and the oracle must outlive the patches, which serve one pass over the trace. */
struct clr_patches *clr_patches_new(const struct clr_catalog *catalog,
                                    const struct clr_type_oracle *oracle);
void clr_patches_free(struct clr_patches *patches);

/* Where two patches meet, the later one wins. */
int clr_patches_set(struct clr_patches *patches, const char *target, const char *value,
                    struct clr_error *err);

/* The same for each TARGET=VALUE of --set. */
int clr_patches_set_all(struct clr_patches *patches, struct clr_texts assignments,
                        struct clr_error *err);

/* Leaves the value open: each such argument carries the number of its slot. */
int clr_patches_vary(struct clr_patches *patches, const char *target, size_t axis,
                     struct clr_error *err);
size_t clr_patches_slot_count(const struct clr_patches *patches);
struct clr_slot *clr_patches_slot(const struct clr_patches *patches, size_t index);

/* Passes the op on, patched, after any uploads that its patches need. */
int clr_patches_apply(struct clr_patches *patches, const struct clr_op *op, struct clr_sink sink,
                      struct clr_error *err);

/* What the user should know about patches that applied; NULL if nothing. */
const char *clr_patches_warning(const struct clr_patches *patches);

#endif
