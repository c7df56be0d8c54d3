/* The REPORT.md beside an exported program. */
#ifndef CLR_TRIAGE_EXPORT_REPORT_H
#define CLR_TRIAGE_EXPORT_REPORT_H

#include "graph/resolver.h"
#include "triage/export.h"

/* `checks` is a Markdown list of the outputs that are not checked. */
char *clr_export_report(const struct clr_header *header, const struct clr_summary *summary,
                        const char *checks, const struct clr_export_result *result);

#endif
