/* Rules on memory that differs from the baseline's after a command, and names each culprit once. */
#ifndef CLR_REPLAY_WORKER_COMPARE_BLAME_H
#define CLR_REPLAY_WORKER_COMPARE_BLAME_H

#include "graph/calls/survey.h"
#include "graph/origins.h"
#include "replay/protocol/protocol.h"
#include "verify/classifier.h"

struct clr_blame {
    struct clr_probe_cache *probes;
    const struct clr_compare_message *job;
    const struct clr_survey *survey; /* The caller sets it if the calls are replayed. */
    struct clr_tolerances tolerances;
    struct clr_history history; /* It is empty unless the request names one. */
    struct clr_classifier classifier;
    struct clr_object_table *origins; /* The caller lets them follow each op. */
    GHashTable *named;                /* It has a text for each culprit that has been sent. */
    GHashTable *atomics;              /* See verify/atomics.h. */
    GPtrArray *evidence;              /* It stays empty unless the request measures. */
    uint64_t step;                    /* The caller counts the commands in it. */
    uint64_t tolerated;               /* So many elements differ within the bounds. */
    uint64_t padding;                 /* So many bytes differ in padding. */
};

/* Clear it even after a failure. */
int clr_blame_init(struct clr_blame *blame, struct clr_probe_cache *probes,
                   const struct clr_compare_message *job, struct clr_error *err);
void clr_blame_clear(struct clr_blame *blame);

/* Describes memory after the op as if it were an output. `index` is that of the launch's argument,
 * or SIZE_MAX. */
struct clr_output clr_view_of_written(const struct clr_object_table *origins,
                                      const struct clr_op *op, struct clr_memory *memory,
                                      size_t index);

void clr_blame_memory(struct clr_blame *blame, const struct clr_op *op, struct clr_memory *memory,
                      size_t index, const unsigned char *bytes, const unsigned char *expected);
void clr_blame_read(struct clr_blame *blame, const struct clr_output *output,
                    const unsigned char *bytes, const unsigned char *expected);

/* Whether races are judged by the history. The first replay, which has no suspects yet, comes
 * before the baseline has shown what varies, so it leaves only its doubts there. */
static inline bool clr_blame_judges_races(const struct clr_blame *blame)
{
    return *blame->job->history && blame->job->suspects.count;
}

/* After the last command: adds to the report, and saves the history. */
int clr_blame_finish(struct clr_blame *blame, struct clr_report_message *report,
                     struct clr_error *err);

#endif
