/* Many calls take the same things in another order. A signature lists what each argument of a call
 * is, so that one hook serves them all, and a new call is one row of a table. */
#ifndef CLR_RECORD_LAYER_HOOKS_SIGNATURES_H
#define CLR_RECORD_LAYER_HOOKS_SIGNATURES_H

#include "record/layer/hooks/intercept.h"

/* clang-format off */
enum role {
    NO_MORE,
    IGNORED,
    /* These name a source and a target: a memory object and a place in it, or an SVM pointer. */
    FROM, FROM_OFFSET, FROM_ORIGIN, FROM_ROW, FROM_SLICE, FROM_POINTER,
    TO, TO_OFFSET, TO_ORIGIN, TO_ROW, TO_SLICE, TO_POINTER,
    HOST, HOST_ORIGIN, HOST_ROW, HOST_SLICE,
    SIZE, REGION, BLOCKING,
    PATTERN, PATTERN_SIZE, COLOR, BYTE,
    PROPERTIES, FLAGS, FORMAT, SHAPE, WIDTH, HEIGHT, DEPTH,
    ROLES
};
/* clang-format on */

struct signature {
    const char *name;
    size_t slot; /* its offset in the dispatch table, or 0 for an extension function */
    /* These are the arguments after the queue or context, and before the wait list or the error. */
    enum role roles[12];
    const char *stored_name; /* the call that adds the same command to a command buffer */
    enum clr_kind kind;      /* the record of a command */
    bool is_barrier;
};

#define SLOT(call, ...) \
    .name = #call, .slot = offsetof(cl_icd_dispatch, call), .roles = {__VA_ARGS__}
#define EXTENSION(call, ...) .name = #call, .roles = {__VA_ARGS__}

/* Puts one hook on all these calls. It finds the signature in intercepted()->detail. */
void hook_signatures(cl_icd_dispatch *table, const struct signature *signatures, size_t count,
                     any_function hook);

/* These point into the words of a call, through which a hook can change them. */
struct arguments {
    uintptr_t *at[ROLES]; /* NULL for a role that the call does not have */
    uintptr_t *rest;
};

void find_arguments(struct arguments *arguments, const struct signature *signature,
                    uintptr_t *words);

/* These give 0 or NULL for a role that the call does not have. */
static inline size_t number_in(const struct arguments *arguments, enum role role)
{
    return arguments->at[role] ? *arguments->at[role] : 0;
}

#define pointer_in(arguments, role) ((void *)number_in(arguments, role))

#endif
