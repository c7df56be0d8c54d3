/* Turns the arguments and the results of a call into the values that a trace holds. */
#ifndef CLR_RECORD_LAYER_CALLS_VALUES_H
#define CLR_RECORD_LAYER_CALLS_VALUES_H

#include "record/layer/state/objects.h"
#include "trace/codec/functions.h"

struct call {
    const struct clr_function *function;
    uintptr_t *words; /* These are the arguments. */
    size_t count;
    struct clr_call_value values[CLR_MAX_ARGUMENTS];

    /* The items of lists are here, or else in the blocks. */
    uint64_t room[64];
    size_t used;
    void *blocks[2 * CLR_MAX_ARGUMENTS];
    size_t block_count;
};

/* Reads the arguments, before the driver sees them. */
void call_describe(struct call *call, const struct clr_function *function, uintptr_t *words);
void call_clear(struct call *call);

/* Returns zeroed room that lasts until the call is cleared. */
uint64_t *call_allocate(struct call *call, size_t count);

/* Returns the argument with this role, or 0 if the call has none. */
uintptr_t call_word(const struct call *call, enum clr_role role);

/* Returns 0 for NULL, and CLR_UNKNOWN_ID for a handle that the trace does not hold. */
uint64_t handle_id(enum clr_role role, const void *handle);

#endif
