/* The REPORT.md beside an exported program. */
#ifndef CLR_TOOLS_EXPORT_EXPORT_REPORT_H
#define CLR_TOOLS_EXPORT_EXPORT_REPORT_H

#include "graph/resolve/resolver.h"
#include "tools/export/export.h"

/* `checks` is a Markdown list of the outputs that are not checked. */
char *clr_export_report(const struct clr_header *header, const struct clr_summary *summary,
                        const char *checks, const struct clr_export_result *result);

#endif
