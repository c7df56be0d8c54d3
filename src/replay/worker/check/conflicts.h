/* Pairs of commands that have no order between them and may use the same bytes, one to write. A
 * kernel may use all of each buffer that it takes, so many pairs are harmless. */
#ifndef CLR_REPLAY_WORKER_CHECK_CONFLICTS_H
#define CLR_REPLAY_WORKER_CHECK_CONFLICTS_H

#include "replay/worker/check/findings.h"

struct clr_party {
    uint64_t record;
    enum clr_op_kind kind;
    const char *kernel, *argument; /* A launch has these interned names. */
    struct clr_span span;
    bool writes;
    bool exact; /* It uses each byte of the span. */
};

struct clr_conflict {
    uint64_t root; /* It is the memory's id, or 0 for SVM and a program's variables. */
    struct clr_party parties[2];
};

/* Adds the first few pairs for each two kernels or kinds of command. */
int clr_find_conflicts(struct clr_inspection *inspection, GArray *conflicts, struct clr_error *err);

#endif
