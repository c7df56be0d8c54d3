/* Compares a replay's outputs with the recording.
 *
 * In a replay new memory starts as zeros. If it did in the recording too, one pass judges each
 * byte. Otherwise a recorded byte may be, or depend on, what the recording's driver had left there.
 * An output that differs is then a suspect, and a second pass, on memory that starts as CLR_POISON,
 * shows whether it follows the filler. If it does, a third pass, on zeros again, tells which of its
 * bytes do. Those cannot be told from stores that a driver has dropped, so they are undecided. */
#ifndef CLR_REPLAY_WORKER_RUN_CHECKER_H
#define CLR_REPLAY_WORKER_RUN_CHECKER_H

#include "replay/engine/executor.h"
#include "replay/worker/run/differences.h"

enum clr_checker_pass { CLR_PASS_FIRST, CLR_PASS_DIRTY, CLR_PASS_LAST, CLR_PASSES_DONE };

struct clr_checker {
    struct clr_device *device;
    struct clr_reader *reader;
    struct clr_probe_cache *probes;
    const struct clr_run_message *request;
    struct clr_tolerances tolerances;
    struct clr_history history; /* if the request has one */
    enum clr_checker_pass pass;
    GHashTable *suspects; /* by output number */
    GHashTable *atomics;  /* see verify/atomics.h */

    /* These count outputs. */
    uint64_t checked, undecided;
    uint64_t untouched; /* checked ones that differ, in memory that no command has had */
    uint64_t differing; /* with those that a patch reaches */
    uint64_t ruled[CLR_RULINGS];

    uint64_t padding;       /* bytes that differ there */
    uint64_t unwritten;     /* bytes that differ, that nothing wrote, and that do not count */
    uint64_t tolerated;     /* elements */
    GPtrArray *differences; /* the first few of each ruling */
};

/* Clear it even after a failure. */
int clr_checker_init(struct clr_checker *checker, struct clr_device *device,
                     struct clr_reader *reader, struct clr_probe_cache *probes,
                     const struct clr_run_message *request, struct clr_error *err);
void clr_checker_clear(struct clr_checker *checker);

/* What new memory must be filled with in the current pass. */
unsigned char clr_checker_filler(const struct clr_checker *checker);

/* Takes a RESULT that has run. Returns whether its bytes are other than the host got, or -1. */
int clr_check_result(struct clr_checker *checker, const struct clr_transfer *result,
                     bool is_patched, struct clr_executor *executor, struct clr_error *err);

/* Ends a pass, and returns whether it needs another. */
bool clr_checker_next_pass(struct clr_checker *checker);

enum clr_outputs_verdict { CLR_OUTPUTS_MATCH, CLR_OUTPUTS_DIFFER, CLR_OUTPUTS_INCONCLUSIVE };

/* After the last pass, for the outputs that it was given. Those that a patch reaches do not count.
 */
enum clr_outputs_verdict clr_checker_verdict(const struct clr_checker *checker);

#endif
