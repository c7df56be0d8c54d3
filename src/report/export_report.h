/* What an exported program does on the device: as its REPORT.md, and as the command's result. */
#ifndef CLR_REPORT_EXPORT_REPORT_H
#define CLR_REPORT_EXPORT_REPORT_H

#include "graph/resolve/resolver.h"
#include "report/tool_result.h"
#include "report/verdict.h"

struct clr_exported_run {
    char *why_not;      /* It is NULL if the program has run. Only then is the rest set. */
    const char *device; /* This description is interned. */
    int exit_status;
    char *printed;
    /* Its culprits are those of a replay, if that has ended in the same way as the program. */
    struct clr_verdict verdict;
    const char *other_verdict; /* This names a replay's verdict if that is not the same. */
};

/* `unchecked` is a Markdown list of the outputs that the program does not check. */
char *clr_export_markdown(const struct clr_header *header, const struct clr_summary *summary,
                          const char *unchecked, const struct clr_exported_run *run);

void clr_report_export(struct clr_tool_result *result, const char *folder,
                       const struct clr_exported_run *run);

#endif
