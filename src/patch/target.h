/* Reads the left side of --set and --vary, by the table of the kinds of patches. */
#ifndef CLR_PATCH_TARGET_H
#define CLR_PATCH_TARGET_H

#include "patch/patch.h"

/* Splits TARGET=VALUE at its first = that has no backslash before it. Returns the target. */
char *clr_split_assignment(const char *text, const char **value, struct clr_error *err);

/* Checks the form of a TARGET=VALUE, for which it needs no trace. */
int clr_check_assignment(const char *text, struct clr_error *err);

char *clr_join_assignment(const char *target, const char *value);

bool clr_is_variable(const char *target);

/* Only the prefix decides. A text without one is a variable or an argument's target. */
const struct clr_patch_kind *clr_target_kind_of(const char *text);

static inline bool clr_targets_argument(const struct clr_patch_kind *kind)
{
    return !*kind->prefix && !kind->is_variable;
}

/* Returns a target to free, such as `local-size:*.x` for `local_size.x`, or NULL. */
char *clr_target_of_short_name(const char *name);

/* Clear the target even after a failure. */
int clr_target_parse(struct clr_target *target, const char *text, struct clr_error *err);
void clr_target_clear(struct clr_target *target);

#endif
