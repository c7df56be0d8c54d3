/* Finds out by replay whether a changed copy of a trace computes what the trace does: in its reads,
 * and in the memory that its kernels write. Padding does not count. */
#ifndef CLR_TOOLS_DERIVE_SAMENESS_H
#define CLR_TOOLS_DERIVE_SAMENESS_H

#include "tools/derive/workshop.h"

struct clr_sameness {
    struct clr_workshop *workshop;
    const char *trace;

    /* The rest starts zeroed. */
    struct clr_observed *first, *second; /* of the trace */
    struct clr_observed *copy;           /* of the latest copy */
    bool is_unknown;
};

enum clr_sameness_outcome {
    CLR_COPY_SAME,
    CLR_COPY_SAME_IF_STABLE, /* it differs only where the trace differs from run to run */
    CLR_COPY_OTHER,
    CLR_COPY_UNKNOWN, /* the trace itself does not replay to its end */
    CLR_COPY_STOPPED, /* by a signal, which is in the error */
};

enum clr_sameness_outcome clr_sameness_check(struct clr_sameness *sameness, const char *copy,
                                             struct clr_error *err);
void clr_sameness_clear(struct clr_sameness *sameness);

#endif
