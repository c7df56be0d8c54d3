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
/* It can be used again afterwards. */
void clr_exported_run_clear(struct clr_exported_run *run);

/* Runs the folder's program from `source` on the workspace's device, where it is to pass. It sets
 * `log`, unless that is NULL, if it has run at all, and `why_not` unless it has passed. Free both.
 */
int clr_run_reference(struct clr_workspace *workspace, const char *trace, const char *folder,
                      const char *source, GBytes **log, char **why_not, struct clr_error *err);

#endif
