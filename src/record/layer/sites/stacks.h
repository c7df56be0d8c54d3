/* Tells the calling thread's stack from all others, and unwinds it only if it is new. Only one
 * thread at a time may be here. */
#ifndef CLR_RECORD_LAYER_SITES_STACKS_H
#define CLR_RECORD_LAYER_SITES_STACKS_H

#include "record/layer/sites/modules.h"

/* A known stack is a chain of steps, each of which has read one word of it. */
struct step {
    uintptr_t word;
    const uintptr_t *next_slot;  /* The next step reads this. It is NULL in the last step. */
    const struct module *module; /* It is NULL unless the word is a return address. */
    struct step *inner;          /* This step came before. It is NULL in the first. */
    struct step *latest_outer, *same_bucket;
    bool checks_module;
    /* The last step has these. */
    bool ends_in_interpreter;
    uint16_t site;
};

/* Returns the last step, which is valid until the next call, or NULL. `frame` is the frame pointer
 * of the caller. A stack ends where it enters the interpreter from another module, if that is not
 * NULL. */
struct step *stack_find(const uintptr_t *frame, const struct module *interpreter);

#endif
