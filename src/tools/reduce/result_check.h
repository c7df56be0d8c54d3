/* Holds what the drivers compute for an edited trace against what they computed before any edit. */
#ifndef CLR_TOOLS_REDUCE_RESULT_CHECK_H
#define CLR_TOOLS_REDUCE_RESULT_CHECK_H

#include "tools/derive/workspace.h"
#include "tools/reduce/editable_trace.h"
#include "verify/comparator.h"

/* This much is watched after a buffer, beyond what has been cut off it. */
enum { CLR_LEAST_MARGIN = 4096 };

enum clr_driver_side { CLR_RIGHT_DRIVER, CLR_WRONG_DRIVER, CLR_DRIVER_SIDES };

/* The results of each read, and the last contents of the memory of each launch. */
struct clr_readback {
    GHashTable *numbers; /* This has the number of each read's output and of each memory's owner. */
    struct clr_device_results *sides[CLR_DRIVER_SIDES]; /* Either may be NULL. */
};

/* Writes the trace with the reads of such a readback, whose numbers it sets. Returns the path. */
char *clr_write_readback(struct clr_workspace *workspace, const struct clr_editable *editable,
                         struct clr_readback *readback, struct clr_error *err);
void clr_readback_clear(struct clr_readback *readback);

struct clr_result_check {
    struct clr_workspace *workspace;
    struct clr_session *sessions[CLR_DRIVER_SIDES]; /* A side that is not checked has NULL. */
    struct clr_tolerances tolerances;
    size_t cut_bytes; /* No buffer has lost more than this. */

    /* These are about the trace before any edit. Each edit must keep the last two. */
    struct clr_readback first, second;
    bool is_in_bounds;
    bool shows_difference; /* The drivers differ in a read, and not only in memory. */
};

/* Replays the trace twice on each side, and gives up a side that does not get to the end. Only a
 * signal or a file that cannot be written makes it fail. */
int clr_result_check_start(struct clr_result_check *check, const struct clr_editable *editable,
                           struct clr_error *err);
void clr_result_check_clear(struct clr_result_check *check);

/* Drops the results from before any edit, so that each later one counts as unchanged. */
void clr_result_check_forget(struct clr_result_check *check);

/* Replays a readback's trace on one side. NULL if that fails, or no longer stays in bounds. */
struct clr_device_results *clr_observe_side(const struct clr_result_check *check, size_t side,
                                            const char *path, struct clr_error *err);

/* Whether the drivers differ in the unchanged part of a read. */
bool clr_reads_differ(const struct clr_result_check *check, const struct clr_editable *editable,
                      const struct clr_readback *readback);

/* Whether the edited trace still replays, stays in bounds if it did, and has no new difference
 * between the drivers. `err` may say why not. Clear the readback in any case. */
bool clr_check_results(const struct clr_result_check *check, const struct clr_editable *editable,
                       struct clr_readback *readback, struct clr_error *err);

/* The start of a read, as far as the right driver still gives what it gave at first. */
struct clr_unchanged {
    struct clr_extent extent;
    size_t size;          /* It may be 0. */
    unsigned char *bytes; /* The caller frees them. */
    bool shows_difference;
};

struct clr_unchanged clr_unchanged_part(const struct clr_result_check *check,
                                        const struct clr_readback *readback,
                                        const struct clr_transfer *read);

#endif
