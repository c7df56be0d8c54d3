/* Finds out by replay whether a changed copy of a trace computes what the trace does: in its reads,
 * and in the memory that its kernels write. Padding does not count. */
#ifndef CLR_TOOLS_SCRUB_COPY_CHECK_H
#define CLR_TOOLS_SCRUB_COPY_CHECK_H

#include "tools/derive/workspace.h"

struct clr_copy_check {
    struct clr_workspace *workspace;
    const char *trace;

    /* The rest starts zeroed. */
    struct clr_device_results *first, *second; /* These are from two replays of the trace. */
    struct clr_device_results *copy;           /* These are from the latest copy. */
    bool is_unknown;
};

enum clr_copy_outcome {
    CLR_COPY_SAME,
    CLR_COPY_SAME_IF_STABLE, /* It differs only where the trace differs from run to run. */
    CLR_COPY_OTHER,
    CLR_COPY_UNKNOWN, /* The trace itself does not replay to its end. */
    CLR_COPY_STOPPED, /* A signal came, which is in the error. */
};

enum clr_copy_outcome clr_check_copy(struct clr_copy_check *check, const char *copy,
                                     struct clr_error *err);
void clr_copy_check_clear(struct clr_copy_check *check);

#endif
