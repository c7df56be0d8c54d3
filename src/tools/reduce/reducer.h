/* What the passes of `reduce` share: the smallest trace so far, and the test that it must pass. */
#ifndef CLR_TOOLS_REDUCE_REDUCER_H
#define CLR_TOOLS_REDUCE_REDUCER_H

#include "report/reduction_report.h"
#include "tools/reduce/failure.h"
#include "tools/reduce/judges.h"
#include "tools/reduce/side_patches.h"

struct clr_reducer {
    const char *trace, *output;
    struct clr_comparison *comparison;
    struct clr_workspace workspace; /* It is on the driver that is right, if one is. */
    struct clr_failure failure;
    struct clr_result_check check;
    struct clr_side_patches patches; /* Between tries, they are aimed at the best trace. */

    bool keeps_kernels;
    char *cvise; /* This is its path, or NULL. */
    struct clr_judges judges;
    struct clr_shrinking shrinking;

    char *best;                   /* This is the smallest trace so far that fails. */
    GPtrArray *kept;              /* This has a line for each private thing in the best trace. */
    bool is_delivered;            /* The output is a copy of the best trace. */
    struct clr_editable editable; /* Between tries, it does what the best trace does. */
    unsigned tries;
    struct clr_error fatal; /* Once it has a code, no try succeeds. */
};

/* Both return whether the trace still fails in the same way, which makes it the best. The first
 * takes the path, which may be NULL. The second tries the editable trace. */
bool clr_reducer_try(struct clr_reducer *reducer, char *trace);
bool clr_reducer_try_edit(struct clr_reducer *reducer);

/* This tries the editable trace, of which the drivers have given that readback. */
bool clr_reducer_try_readback(struct clr_reducer *reducer, const struct clr_readback *readback);

/* Shows the number of the try that is running, and how far the sources have got. */
void clr_reducer_show_stage(const struct clr_reducer *reducer, size_t try);

/* This tries a scrubbed copy of the trace, and leaves the trace itself alone. */
bool clr_reducer_try_scrubbed(struct clr_reducer *reducer, const char *trace);

/* Each read keeps only the part for which the right driver still gives what it gave at first, and
 * expects that. If no driver is right, the trace expects nothing of any kernel. */
int clr_write_reduced(const struct clr_reducer *reducer, const struct clr_readback *readback,
                      const char *path, struct clr_error *err);

/* Takes the path, and writes the output too unless that can be written only once. */
void clr_reducer_set_best(struct clr_reducer *reducer, char *trace);

bool clr_reducer_is_over(const struct clr_reducer *reducer);

/* Ends the reduction, since the whole trace has not failed again. */
void clr_reducer_give_up(struct clr_reducer *reducer);

/* Keeps an error that must end the reduction: a signal, or the end of the time. */
void clr_reducer_note_error(struct clr_reducer *reducer, const struct clr_error *err);

/* Delta debugging. `attempt` gets stretches of the items that are left, from all of them down to
 * one at a time, and returns whether it has got rid of those. */
void clr_reduce_items(struct clr_reducer *reducer, GPtrArray *items,
                      bool (*attempt)(struct clr_reducer *reducer, void *context, void **items,
                                      size_t count),
                      void *context);

/* This pass works on the best trace's file, and leaves the editable trace behind. */
void clr_cut_launches(struct clr_reducer *reducer);

/* These passes work on the editable trace. */
void clr_drop_commands(struct clr_reducer *reducer);
void clr_prune_sources(struct clr_reducer *reducer);
void clr_shrink_ranges(struct clr_reducer *reducer);
/* It edits nothing. If kernels are to shrink, the judges must pass each try from then on. */
void clr_engage_judges(struct clr_reducer *reducer);
void clr_shrink_buffers(struct clr_reducer *reducer);
void clr_zero_uploads(struct clr_reducer *reducer);

/* Returns whether a source has changed. The result check must start anew before another edit. */
bool clr_shrink_kernels(struct clr_reducer *reducer);

#endif
