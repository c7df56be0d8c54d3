/* Writes a trace as a C program that needs only OpenCL, with a report. */
#ifndef CLR_TOOLS_EXPORT_EXPORT_H
#define CLR_TOOLS_EXPORT_EXPORT_H

#include "tools/compare/compare.h"

/* The report has what the program does on the comparison's candidate, if it can be run. The folder
 * must be new or empty. */
int clr_export(struct clr_comparison *comparison, const char *trace, const char *folder,
               struct clr_tool_result *result, struct clr_error *err);

#endif
