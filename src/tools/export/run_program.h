/* Compiles an exported program, and runs it on the device. */
#ifndef CLR_TOOLS_EXPORT_RUN_PROGRAM_H
#define CLR_TOOLS_EXPORT_RUN_PROGRAM_H

#include "tools/compare/comparison.h"
#include "tools/derive/workspace.h"

struct clr_exported_run {
    char *why_not;      /* NULL if it has run; the rest is set only then */
    const char *device; /* in words; interned */
    int exit_status;
    char *printed;
    /* The program's. Its culprits are those of a replay, if that has ended in the same way. */
    struct clr_verdict verdict;
    const char *other_verdict; /* NULL, or the name of a replay's verdict that is not the same */
};

/* `folder` has the program for the trace. The comparison's candidate is the workspace's device.
 * Clear the run even after a failure. */
int clr_run_exported(struct clr_workspace *workspace, struct clr_comparison *comparison,
                     const char *trace, const char *folder, struct clr_exported_run *run,
                     struct clr_error *err);
void clr_exported_run_clear(struct clr_exported_run *run);

#endif
