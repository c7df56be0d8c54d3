/* Rules on bytes that are not a stored baseline's, by what the file has of those.
 *
 * With the baseline's values, and from the baseline's inputs, a command is judged as in lockstep.
 * Without values the candidate cannot take the baseline's bytes, so its memory goes *astray*.
 * Nothing that is computed from such memory is called wrong: the fault may be an earlier command's,
 * or just its rounding. */
#ifndef CLR_REPLAY_WORKER_COMPARE_STORED_EVIDENCE_H
#define CLR_REPLAY_WORKER_COMPARE_STORED_EVIDENCE_H

#include "baseline/index.h"
#include "replay/worker/compare/blame.h"

/* Where several meet, the last of these holds. */
enum clr_straying {
    CLR_IN_STEP,
    CLR_ASTRAY_UNJUDGED, /* The difference may be within the tolerance. */
    CLR_ASTRAY_NAMED,    /* A culprit has been sent for it. */
};

struct clr_stray {
    enum clr_straying state;
    uint64_t launch; /* It began with this launch, or with the next command after it. */
};

struct clr_stored_judge {
    struct clr_blame *blame;
    const struct clr_baseline_file *file;
    bool has_racy_outputs; /* They vary between the baseline's runs at full speed. */
    bool needs_values;     /* No output will show what comes of a difference, or the user asks. */
    GHashTable *named;     /* It has a text for each culprit that has been sent. */
    uint64_t launch;       /* The caller keeps the number of the latest launch in it. */
    uint64_t sampled_step; /* This is the latest step at which values were lacking. */
    uint64_t sampled;      /* There have been so many such steps. */
};

void clr_stored_judge_init(struct clr_stored_judge *judge, struct clr_blame *blame,
                           const struct clr_baseline_file *file,
                           const struct clr_baseline_index *index);
void clr_stored_judge_clear(struct clr_stored_judge *judge);

/* Counts the current step among those that cannot be judged as in lockstep. */
void clr_stored_count_unjudged(struct clr_stored_judge *judge);

/* The candidate's bytes, whose digest is not the entry's. */
struct clr_stored_case {
    const struct clr_entry *entry;
    const struct clr_op *op; /* With `memory` and `index`, it is as clr_blame_memory takes it. */
    struct clr_memory *memory;
    size_t index;
    const struct clr_output *output; /* A read has this in place of those three. */
    const unsigned char *bytes;
    uint64_t digest;
    const unsigned char *expected; /* It is NULL if the file does not keep the values. */
    struct clr_stray inputs;
};

/* Sends any culprit. Returns the state of the memory, once it has got any expected bytes. */
struct clr_stray clr_judge_stored(struct clr_stored_judge *judge,
                                  const struct clr_stored_case *found);

#endif
