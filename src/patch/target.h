/* The left side of --set and --vary. */
#ifndef CLR_PATCH_TARGET_H
#define CLR_PATCH_TARGET_H

#include "base/error.h"
#include "graph/objects.h"

enum clr_target_kind {
    CLR_TARGET_ARGUMENT,
    CLR_TARGET_LOCAL_SIZE,
    CLR_TARGET_GLOBAL_SIZE,
    /* Those of a program apply in this order. */
    CLR_TARGET_SOURCE,
    CLR_TARGET_TEXT,
    CLR_TARGET_OPTIONS,
    CLR_TARGET_MORE_OPTIONS,
    CLR_TARGET_DEFINE,
    CLR_TARGET_CONSTANT,
};

struct clr_target {
    enum clr_target_kind kind;
    bool any_program;
    uint64_t program;
    char *kernel; /* a glob; NULL for a program's targets */
    bool all_launches;
    uint64_t first, last, step; /* counting that kernel's launches from 0 */
    char *name;                 /* a glob or an argument's index; or the text to replace */
    char *path;                 /* as in `.weights[2].x`, or a define's parameters; or "" */
};

/* Splits TARGET=VALUE at its first = that has no backslash before it. Returns the target. */
char *clr_split_assignment(const char *text, const char **value, struct clr_error *err);

char *clr_join_assignment(const char *target, const char *value);

/* From its prefix alone. */
enum clr_target_kind clr_target_kind_of(const char *text);

static inline bool clr_targets_program(enum clr_target_kind kind)
{
    return kind >= CLR_TARGET_SOURCE;
}

/* Whether its value is any text, which may be empty. */
static inline bool clr_target_takes_text(enum clr_target_kind kind)
{
    return kind >= CLR_TARGET_TEXT && kind <= CLR_TARGET_DEFINE;
}

/* Clear the target even after a failure. */
int clr_target_parse(struct clr_target *target, const char *text, struct clr_error *err);
void clr_target_clear(struct clr_target *target);

bool clr_target_covers(const struct clr_target *target, const struct clr_program *program);
bool clr_target_names(const struct clr_target *target, const struct clr_kernel *kernel);
bool clr_target_selects(const struct clr_target *target, uint64_t launch);
bool clr_target_names_argument(const struct clr_target *target, const struct clr_kernel *kernel,
                               size_t index);

#endif
