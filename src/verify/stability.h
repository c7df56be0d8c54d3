/* Tells a wrong result from one that changes from run to run, element by element.
 *
 * One driver is trusted: the baseline or, against a recording, the candidate itself. An element is
 * unstable once it has been seen to vary there, and only such elements are excused. But an element
 * of a racy buffer can repeat by chance in any number of runs. So a steady difference in such a
 * buffer is called wrong only if the race cannot well explain it, and is otherwise undecided. */
#ifndef CLR_VERIFY_STABILITY_H
#define CLR_VERIFY_STABILITY_H

#include "verify/comparator.h"
#include "verify/history.h"

/* What a difference amounts to, with the gravest first. */
enum clr_ruling {
    CLR_RULED_WRONG,
    CLR_RULED_UNDECIDED,
    CLR_RULED_UNSTABLE,
    CLR_RULED_OCCASIONAL, /* The candidate is right at times, and the baseline never varied. */
    CLR_RULINGS
};

#define CLR_CANNOT_BE_JUDGED "there are differences that cannot be judged"
#define CLR_ONLY_CANDIDATE_VARIES \
    "the kernel has atomic operations, and its result changes between runs of the candidate but " \
    "not of the baseline"

/* Arrays that the comparator has found to differ. */
struct clr_observation {
    struct clr_location location;
    const struct clr_comparator *comparator;
    struct clr_arrays arrays;
    unsigned char *wrong; /* It comes from clr_compare_arrays. */
    bool against_recording;
    bool uses_atomics; /* The kernel that wrote the arrays uses atomic operations. */
};

/* Takes a difference between two runs of the baseline. */
void clr_note_instability(struct clr_history *history, const struct clr_observation *observation);

/* Takes a difference of the candidate. Unless it is ruled unstable or occasional, `wrong` is left
 * with only the bytes that stand against the candidate. If it is undecided, `cause` says why. */
enum clr_ruling clr_rule_on_difference(struct clr_history *history,
                                       const struct clr_observation *observation,
                                       const char **cause);

#endif
