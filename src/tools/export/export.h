/* Writes a trace as a C program that needs only OpenCL, with a report. */
#ifndef CLR_TOOLS_EXPORT_EXPORT_H
#define CLR_TOOLS_EXPORT_EXPORT_H

#include "tools/export/run_program.h"

struct clr_export_result {
    struct clr_exported_run run;
    GPtrArray *kept; /* a line for each private thing that could not be taken out */
};

/* The report has what the program does on the comparison's candidate, if it can be run. The folder
 * must be new or empty. Clear the result even after a failure. */
int clr_export(struct clr_comparison *comparison, const char *trace, const char *folder,
               struct clr_export_result *result, struct clr_error *err);
void clr_export_result_clear(struct clr_export_result *result);

#endif
