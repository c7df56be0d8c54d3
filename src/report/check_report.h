/* The findings of `check` as text and JSON. Those that return a text have added it to the result's,
 * and it lasts until the next such call. */
#ifndef CLR_REPORT_CHECK_REPORT_H
#define CLR_REPORT_CHECK_REPORT_H

#include "replay/protocol/protocol.h"
#include "report/tool_result.h"

void clr_report_check_start(struct clr_tool_result *result);
const char *clr_report_finding(struct clr_tool_result *result,
                               const struct clr_finding_message *finding);
const char *clr_report_waste(struct clr_tool_result *result, const struct clr_waste_message *waste);
void clr_report_skipped(struct clr_tool_result *result, const char *rules, const char *reason);
/* Notes that the rules that need Oclgrind have run. */
void clr_report_simulation(struct clr_tool_result *result);
const char *clr_report_check_end(struct clr_tool_result *result);

#endif
