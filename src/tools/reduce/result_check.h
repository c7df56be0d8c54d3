/* What the drivers compute for a editable, held against what they computed before it was changed.
 */
#ifndef CLR_TOOLS_REDUCE_RESULT_CHECK_H
#define CLR_TOOLS_REDUCE_RESULT_CHECK_H

#include "tools/derive/workspace.h"
#include "tools/reduce/editable_trace.h"
#include "verify/comparator.h"

enum clr_driver_side { CLR_RIGHT_DRIVER, CLR_WRONG_DRIVER, CLR_DRIVER_SIDES };

/* The results of each read, and the last contents of the memory of each launch. */
struct clr_readback {
    GHashTable *numbers; /* from a read's output, or an owner, to its number in the observations */
    struct clr_device_results *sides[CLR_DRIVER_SIDES]; /* either may be NULL */
};

struct clr_result_check {
    struct clr_workspace *workspace;
    struct clr_session *sessions[CLR_DRIVER_SIDES]; /* NULL for one that is not examined */
    struct clr_tolerances tolerances;
    size_t cut_bytes; /* the most that any buffer has lost */

    /* Of the editable before any change. */
    struct clr_readback first, second;
    bool is_in_bounds;     /* as far as fences show; each later examination must then show it too */
    bool shows_difference; /* in a read */
};

/* Examines the unchanged editable, and gives up a side that does not replay it. Only a signal or a
 * file that cannot be written makes it fail. */
int clr_result_check_start(struct clr_result_check *check, const struct clr_editable *editable,
                           struct clr_error *err);
void clr_result_check_clear(struct clr_result_check *check);

/* Whether the changed editable still replays, stays in bounds if it did, and has no difference
 * between the drivers but those that it had. `err` may say why not. Clear the readback in any case.
 */
bool clr_check_results(const struct clr_result_check *check, const struct clr_editable *editable,
                       struct clr_readback *readback, struct clr_error *err);
void clr_readback_clear(struct clr_readback *readback);

/* The start of a read, as far as the right driver still gives what it gave at first. */
struct clr_unchanged {
    struct clr_extent extent;
    size_t size;          /* may be 0 */
    unsigned char *bytes; /* to free */
    bool shows_difference;
};

struct clr_unchanged clr_unchanged_part(const struct clr_result_check *check,
                                        const struct clr_readback *readback,
                                        const struct clr_transfer *read);

#endif
