/* What an exported program does on the device: as its REPORT.md, and as the command's result. */
#ifndef CLR_REPORT_EXPORT_REPORT_H
#define CLR_REPORT_EXPORT_REPORT_H

#include "graph/resolve/resolver.h"
#include "report/sides.h"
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

/* What an exported program expects. */
struct clr_export_facts {
    const struct clr_summary *summary;
    bool makes_calls;   /* They are the recorded program's own, and not portable ones. */
    const char *source; /* This describes the device that gave the expected values. */
    char *unchecked;    /* This is a Markdown list of what the program does not check. */
    size_t doubts;      /* So many of those are recorded values that a replay contradicts. */

    struct clr_side_facts baseline, candidate; /* These have no device. */
    bool has_baseline_program; /* baseline.c has that side's patches and variables. */
    char *baseline_failure;    /* It is NULL if that program has run, and passed. */
};

/* Whether a program sets that one of its variables: no later one has its name, and it has no path
 * of this machine. */
bool clr_variable_is_exported(struct clr_texts variables, size_t index);

char *clr_export_markdown(const struct clr_export_facts *facts, const struct clr_exported_run *run);

void clr_report_export(struct clr_tool_result *result, const char *folder,
                       const struct clr_export_facts *facts, const struct clr_exported_run *run);

#endif
