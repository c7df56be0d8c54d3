/* One argument of one kernel as the target of a patch: what it is, and which values it takes. */
#ifndef CLR_PATCH_SLOT_H
#define CLR_PATCH_SLOT_H

#include "graph/catalog.h"

enum clr_slot_role { CLR_SLOT_VALUE, CLR_SLOT_LOCAL, CLR_SLOT_BUFFER };

struct clr_slot {
    struct clr_kernel *kernel; /* the catalog's */
    size_t index;
    enum clr_slot_role role;
    struct clr_type type; /* of the value, or of a buffer's elements */
    size_t size;          /* of the value, as the program set it */
    size_t axis;          /* which --vary gives its values, if one does */
};

/* Fails for images and samplers. */
int clr_slot_init(struct clr_slot *slot, const struct clr_kernel_entry *entry, size_t index,
                  struct clr_error *err);

/* Asks the oracle for a typedef's meaning, if `text` needs it. */
int clr_slot_learn_type(struct clr_slot *slot, const char *text,
                        const struct clr_type_oracle *oracle, struct clr_error *err);

/* Whether the text is `null`, `zeros:` or `file:`, which change what depends on what. */
bool clr_is_buffer_value(const char *text);

/* Makes the argument's value. For `zeros:` and `file:` that is a new buffer, and a file's bytes
 * come back in *contents, which may be NULL for other slots. */
int clr_slot_parse(const struct clr_slot *slot, const char *text, struct clr_value *value,
                   GBytes **contents, struct clr_error *err);

#endif
