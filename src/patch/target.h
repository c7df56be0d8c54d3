/* The left side of --set and --vary: [PROGRAM/]KERNEL[@LAUNCHES].ARGUMENT */
#ifndef CLR_PATCH_TARGET_H
#define CLR_PATCH_TARGET_H

#include "graph/objects.h"

struct clr_target {
    bool any_program;
    uint64_t program;
    char *kernel;
    bool all_launches;
    uint64_t first, last, step; /* counting that kernel's launches from 0 */
    char *argument;             /* a name or an index */
};

/* Splits TARGET=VALUE at its first = that has no backslash before it. Returns the target. */
char *clr_split_assignment(const char *text, const char **value, struct clr_error *err);

/* Clear the target even after a failure. */
int clr_target_parse(struct clr_target *target, const char *text, struct clr_error *err);
void clr_target_clear(struct clr_target *target);

bool clr_target_names(const struct clr_target *target, const struct clr_kernel *kernel);
bool clr_target_selects(const struct clr_target *target, uint64_t launch);
bool clr_target_find_argument(const struct clr_target *target, const struct clr_kernel *kernel,
                              size_t *index);

#endif
