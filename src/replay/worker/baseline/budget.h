/* Chooses the commands whose inputs and results a stored baseline keeps in full.
 *
 * Those are the first of each kernel, its first with each of a few sets of arguments, and all of a
 * kernel that varies between runs. Of the rest it keeps as many as a share of the memory that
 * launches have changed pays for, so the file grows with the work and no pass must measure that. */
#ifndef CLR_REPLAY_WORKER_BASELINE_BUDGET_H
#define CLR_REPLAY_WORKER_BASELINE_BUDGET_H

#include "replay/protocol/protocol.h"

struct clr_budget {
    const struct clr_keep_message *request;
    GHashTable *kinds; /* It has an entry for each kernel, and for each other kind of command. */
    uint64_t changed;  /* Launches have changed so many bytes. */
    uint64_t spent;    /* The caller counts the bytes of the file in it. */
    size_t wanted;     /* A command of this cost has found too little left since one was kept. */
    size_t largest;    /* No command has changed more. */
};

void clr_budget_init(struct clr_budget *budget, const struct clr_keep_message *request);
void clr_budget_clear(struct clr_budget *budget);

bool clr_budget_varies(const struct clr_budget *budget, const struct clr_op *op);

enum clr_keeping { CLR_KEEP_FEW_SAMPLES, CLR_KEEP_MANY_SAMPLES, CLR_KEEP_VALUES };

/* So many bytes of the op's memory have changed since they were last kept. */
enum clr_keeping clr_budget_choose(struct clr_budget *budget, const struct clr_op *op,
                                   uint64_t step, size_t unkept);
/* Afterwards: the op itself has changed so many. */
void clr_budget_note_change(struct clr_budget *budget, const struct clr_op *op, size_t changed);

#endif
