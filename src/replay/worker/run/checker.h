/* Compares a replay's outputs with the recording.
 *
 * In a replay, new memory starts as zeros. If it did in the recording too, one pass checks each
 * byte. Otherwise a recorded byte may be, or depend on, what the recording's driver had left there.
 * An output that differs is then a suspect. A second pass, in which new memory starts with the
 * filler CLR_POISON, shows whether the output changes with the filler. If it does, a third pass, on
 * zeros again, tells which of its bytes do. Those look like stores that a driver has dropped, so
 * they stay undecided. */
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
    struct clr_history history; /* It is empty unless the request names one. */
    struct clr_classifier classifier;
    enum clr_checker_pass pass;
    GHashTable *suspects;    /* These are by the number of their output. */
    GHashTable *atomics;     /* See verify/atomics.h. */
    GHashTable *raced_reads; /* The caller may lend it those of struct clr_survey. */

    /* These count outputs. */
    uint64_t checked, undecided;
    uint64_t untouched; /* These are checked and differ, in memory that no command has used. */
    uint64_t differing; /* This includes those that a patch reaches. */
    uint64_t ruled[CLR_RULINGS];

    uint64_t padding;       /* That many bytes differ in padding. */
    uint64_t unwritten;     /* That many differ where nothing wrote them, and do not count. */
    uint64_t tolerated;     /* That many elements differ within the tolerance. */
    GPtrArray *differences; /* It has the first few of each ruling. */
};

/* Clear it even after a failure. */
int clr_checker_init(struct clr_checker *checker, struct clr_device *device,
                     struct clr_reader *reader, struct clr_probe_cache *probes,
                     const struct clr_run_message *request, struct clr_error *err);
void clr_checker_clear(struct clr_checker *checker);

/* Returns the byte that new memory must start with in the current pass. */
unsigned char clr_checker_filler(const struct clr_checker *checker);

enum clr_result_match { CLR_RESULT_UNREADABLE = -1, CLR_RESULT_AS_RECORDED, CLR_RESULT_CHANGED };

struct clr_replayed_output {
    const void *bytes;
    bool is_patched;
    bool has_filled; /* The replay has made memory that the program gave no contents. */
    bool is_unused;  /* No command has had the memory that this output is of. */
};

/* Takes a RESULT that has run. One without recorded bytes counts as being as recorded. */
enum clr_result_match clr_check_result(struct clr_checker *checker,
                                       const struct clr_transfer *result,
                                       const struct clr_replayed_output *replayed,
                                       struct clr_error *err);

/* This does the same with what the executor has. */
enum clr_result_match clr_check_executed(struct clr_checker *checker,
                                         const struct clr_transfer *result, bool is_patched,
                                         const struct clr_executor *executor,
                                         struct clr_error *err);

/* Ends a pass, and returns whether it needs another. */
bool clr_checker_next_pass(struct clr_checker *checker);

enum clr_outputs_verdict { CLR_OUTPUTS_MATCH, CLR_OUTPUTS_DIFFER, CLR_OUTPUTS_INCONCLUSIVE };

/* Call it after the last pass. Outputs that a patch reaches do not count. */
enum clr_outputs_verdict clr_checker_verdict(const struct clr_checker *checker);

#endif
