/* Compares a replay's outputs with the recording.
 *
 * Bytes that nothing wrote hold whatever the recording driver left there, and must not count.
 * Which bytes a kernel writes is unknown, so a first pass starts memory as zeros and compares all.
 * An output that differs only where it is zero is a suspect. A second pass, on memory that starts
 * as CLR_POISON, settles it: bytes that follow the filler were never written. */
#ifndef CLR_REPLAY_CHECKER_H
#define CLR_REPLAY_CHECKER_H

#include "graph/objects.h"

enum { CLR_POISON = 0xa5 };

/* Starts zeroed. */
struct clr_checker {
    uint64_t checked;
    uint64_t differing;   /* outputs, those that a patch reaches too */
    uint64_t unexplained; /* the others */
    uint64_t masked;      /* bytes */
    GHashTable *suspects; /* output numbers; NULL if there are none */
};

void clr_checker_clear(struct clr_checker *checker);

/* `filled` says that the pass has used memory that nothing wrote. Returns whether the bytes differ.
 */
bool clr_check_output(struct clr_checker *checker, const struct clr_output *output,
                      const unsigned char *recorded, bool filled);

/* For the second pass. */
bool clr_is_suspect(const struct clr_checker *checker, const struct clr_output *output);
void clr_check_suspect(struct clr_checker *checker, const struct clr_output *output,
                       const unsigned char *recorded);

#endif
