/* Compares a replay's outputs with the recording.
 *
 * Bytes that nothing wrote hold whatever the recording driver left there, and must not count.
 * Which bytes a kernel writes is unknown, so a first pass starts memory as zeros and compares all.
 * An output that differs only where it is zero is a suspect. A second pass, on memory that starts
 * as CLR_POISON, settles it: bytes that follow the filler were never written. A digest cannot leave
 * bytes out, so an output that follows the filler is then not checked at all. */
#ifndef CLR_REPLAY_CHECKER_H
#define CLR_REPLAY_CHECKER_H

#include "patch/oracle.h"
#include "replay/differences.h"
#include "replay/executor.h"
#include "replay/tolerance.h"

enum { CLR_POISON = 0xa5 };

struct clr_checker {
    struct clr_reader *reader;
    struct clr_oracle *oracle;
    const struct clr_job_message *job; /* has the tolerances; the caller sets it */
    bool second_pass;

    uint64_t checked;
    uint64_t differing;   /* outputs, those that a patch reaches too */
    uint64_t unexplained; /* the others */
    uint64_t undecided;   /* outputs whose digest covers unwritten bytes */
    uint64_t masked;      /* bytes */
    uint64_t tolerated;   /* elements */
    GHashTable *suspects; /* from output numbers to hashes of their first pass */

    GPtrArray *differences; /* the first few */
};

void clr_checker_init(struct clr_checker *checker, struct clr_reader *reader,
                      struct clr_oracle *oracle);
void clr_checker_clear(struct clr_checker *checker);

/* As what an output is compared. A typedef costs a build. */
struct clr_type clr_compared_type(struct clr_oracle *oracle, const struct clr_tolerance *tolerance,
                                  const struct clr_output *output);

/* Takes a RESULT that has run. Returns whether its bytes are other than the host got, or -1. */
int clr_check_result(struct clr_checker *checker, const struct clr_transfer *result,
                     struct clr_executor *executor, struct clr_error *err);

#endif
