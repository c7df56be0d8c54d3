/* Judges memory that differs from the baseline's after a command, and names each culprit once. */
#ifndef CLR_TRIAGE_BLAME_H
#define CLR_TRIAGE_BLAME_H

#include "graph/op.h"
#include "patch/oracle.h"
#include "replay/protocol.h"

struct clr_blame {
    struct clr_oracle *oracle;
    const struct clr_job_message *job; /* has the tolerances */
    GHashTable *named;                 /* kernels and kinds of command, interned */
    uint64_t tolerated;                /* elements */
};

/* Both overwrite `expected`. `index` is that of the launch's argument, or SIZE_MAX. */
void clr_blame_memory(struct clr_blame *blame, const struct clr_op *op,
                      const struct clr_memory *memory, size_t index, const unsigned char *bytes,
                      unsigned char *expected);
void clr_blame_read(struct clr_blame *blame, const struct clr_output *output,
                    unsigned char *expected);

#endif
