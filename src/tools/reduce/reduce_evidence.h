/* What the drivers compute for a scene, held against what they computed before it was changed. */
#ifndef CLR_TOOLS_REDUCE_REDUCE_EVIDENCE_H
#define CLR_TOOLS_REDUCE_REDUCE_EVIDENCE_H

#include "tools/derive/scene.h"
#include "tools/derive/workshop.h"
#include "verify/comparator.h"

enum clr_driver_side { CLR_RIGHT_DRIVER, CLR_WRONG_DRIVER, CLR_DRIVER_SIDES };

/* The results of each read, and the last contents of the memory of each launch. */
struct clr_evidence {
    GHashTable *numbers; /* from a read's output, or an owner, to its number in the observations */
    struct clr_observed *sides[CLR_DRIVER_SIDES]; /* either may be NULL */
};

struct clr_examiner {
    struct clr_workshop *workshop;
    struct clr_supervisor *supervisors[CLR_DRIVER_SIDES]; /* NULL for one that is not examined */
    struct clr_tolerances tolerances;
    size_t cut_bytes; /* the most that any buffer has lost */

    /* Of the scene before any change. */
    struct clr_evidence first, second;
    bool is_in_bounds;     /* as far as fences show; each later examination must then show it too */
    bool shows_difference; /* in a read */
};

/* Examines the unchanged scene, and gives up a side that does not replay it. Only a signal or a
 * file that cannot be written makes it fail. */
int clr_examiner_start(struct clr_examiner *examiner, const struct clr_scene *scene,
                       struct clr_error *err);
void clr_examiner_clear(struct clr_examiner *examiner);

/* Whether the changed scene still replays, stays in bounds if it did, and has no difference between
 * the drivers but those that it had. `err` may say why not. Clear the evidence in any case. */
bool clr_examine(const struct clr_examiner *examiner, const struct clr_scene *scene,
                 struct clr_evidence *evidence, struct clr_error *err);
void clr_evidence_clear(struct clr_evidence *evidence);

/* The start of a read, as far as the right driver still gives what it gave at first. */
struct clr_unchanged {
    struct clr_extent extent;
    size_t size;          /* may be 0 */
    unsigned char *bytes; /* to free */
    bool shows_difference;
};

struct clr_unchanged clr_unchanged_part(const struct clr_examiner *examiner,
                                        const struct clr_evidence *evidence,
                                        const struct clr_transfer *read);

#endif
