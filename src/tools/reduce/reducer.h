/* What the passes of `reduce` share: the smallest trace so far, and the test that it must pass. */
#ifndef CLR_TOOLS_REDUCE_REDUCER_H
#define CLR_TOOLS_REDUCE_REDUCER_H

#include "tools/reduce/reduce.h"
#include "tools/reduce/result_check.h"

struct clr_reducer {
    const struct clr_reduction_request *request;
    struct clr_comparison *comparison;
    struct clr_workspace workspace; /* on the driver that is right, if one is */

    /* The failure to keep. Of a difference, what the next replay repeats must stay too. */
    struct clr_verdict failure;
    bool keeps_element, keeps_value;
    int test_status;

    char *best;
    struct clr_verdict verdict;   /* of the best, once a try has held */
    bool is_delivered;            /* the output is the best */
    struct clr_editable editable; /* of the best, or of a trace that has been changed to equal it */
    struct clr_result_check check;
    unsigned tries;
    struct clr_error fatal; /* once it has a code, no try succeeds */
};

/* Both return whether the trace still fails in the same way; it is then the best. The first takes
 * the path, which may be NULL. */
bool clr_reducer_try(struct clr_reducer *reducer, char *trace);
bool clr_reducer_try_edit(struct clr_reducer *reducer);

/* Takes the path, and writes the output too unless that can be written only once. */
void clr_reducer_set_best(struct clr_reducer *reducer, char *trace);

/* The culprit in the verdict that is that of the failure; NULL if there is none. */
const struct clr_difference_message *clr_reducer_culprit(const struct clr_reducer *reducer,
                                                         const struct clr_verdict *verdict);

bool clr_reducer_is_over(const struct clr_reducer *reducer);

/* Keeps an error that must end the reduction: a signal, which the end of the time is too. */
void clr_reducer_note_error(struct clr_reducer *reducer, const struct clr_error *err);

/* Delta debugging. `attempt` gets stretches of the items that are left, from all of them down to
 * one at a time, and returns whether it has got rid of those. */
void clr_reduce_items(struct clr_reducer *reducer, GPtrArray *items,
                      bool (*attempt)(struct clr_reducer *reducer, void *context, void **items,
                                      size_t count),
                      void *context);

/* Works on the best trace, and leaves the editable behind. */
void clr_reduce_launches(struct clr_reducer *reducer);

/* The passes over the editable. */
void clr_reduce_commands(struct clr_reducer *reducer);
void clr_reduce_sources(struct clr_reducer *reducer);
void clr_reduce_ranges(struct clr_reducer *reducer);
void clr_reduce_buffers(struct clr_reducer *reducer);
void clr_reduce_data(struct clr_reducer *reducer);

#endif
