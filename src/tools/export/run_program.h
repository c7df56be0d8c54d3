/* Compiles an exported program, and runs it on the device. */
#ifndef CLR_TOOLS_EXPORT_RUN_PROGRAM_H
#define CLR_TOOLS_EXPORT_RUN_PROGRAM_H

#include "report/export_report.h"
#include "tools/compare/compare_trace.h"
#include "tools/derive/workspace.h"

/* `folder` has the program for the trace, and the comparison's candidate is the workspace's device.
 * The run must start zeroed. Clear it even after a failure. */
int clr_run_exported(struct clr_workspace *workspace, struct clr_comparison *comparison,
                     const char *trace, const char *folder, struct clr_exported_run *run,
                     struct clr_error *err);
void clr_exported_run_clear(struct clr_exported_run *run);

#endif
