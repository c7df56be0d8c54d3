/* What the passes of `reduce` share: the smallest trace so far, and the test that it must pass. */
#ifndef CLR_TRIAGE_REDUCER_H
#define CLR_TRIAGE_REDUCER_H

#include "triage/reduce.h"
#include "triage/scene.h"
#include "triage/workshop.h"

struct clr_reducer {
    const struct clr_reduction_request *request;
    struct clr_judge *judge;
    struct clr_workshop workshop; /* on the driver that is right, if one is */
    bool has_reference;           /* one is */
    struct clr_verdict failure;
    int test_status;
    char *best;
    struct clr_scene scene; /* of `best`, or of a trace that has since been changed to equal it */
    gint64 deadline;
    unsigned tries;
    struct clr_error fatal; /* once it has a code, no try succeeds */
};

/* Both return whether the trace still fails in the same way; it is then the best. */
bool clr_reducer_try(struct clr_reducer *reducer, char *trace);
bool clr_reducer_try_scene(struct clr_reducer *reducer);

bool clr_reducer_is_over(const struct clr_reducer *reducer);

/* Keeps an error that must end the reduction: a signal, or a file that cannot be written. */
void clr_reducer_note_error(struct clr_reducer *reducer, const struct clr_error *err);

/* Delta debugging. `attempt` gets stretches of the items that are left, from all of them down to
 * `finest` at a time, and returns whether it has got rid of those. */
void clr_reduce_items(struct clr_reducer *reducer, GPtrArray *items, size_t finest,
                      bool (*attempt)(struct clr_reducer *reducer, void *context, void **items,
                                      size_t count),
                      void *context);

/* The passes over the scene. */
void clr_reduce_commands(struct clr_reducer *reducer);
void clr_reduce_sources(struct clr_reducer *reducer);
void clr_reduce_ranges(struct clr_reducer *reducer);
void clr_reduce_buffers(struct clr_reducer *reducer);
void clr_reduce_data(struct clr_reducer *reducer);

#endif
