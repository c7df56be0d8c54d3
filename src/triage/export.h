/* Writes a trace as a C program that needs only OpenCL, with a report. */
#ifndef CLR_TRIAGE_EXPORT_H
#define CLR_TRIAGE_EXPORT_H

#include "triage/judge.h"

/* The report has what the judge's candidate makes of the trace, if it has a device. The folder must
 * be new or empty. Clear the verdict even after a failure. */
int clr_export(struct clr_judge *judge, const char *trace, const char *folder,
               struct clr_verdict *verdict, struct clr_error *err);

#endif
