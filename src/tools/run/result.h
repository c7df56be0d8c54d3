/* What a run has found, gathered from the worker's answers, and as JSON. */
#ifndef CLR_TOOLS_RUN_RESULT_H
#define CLR_TOOLS_RUN_RESULT_H

#include "replay/session/session.h"

#include <jansson.h>

/* It starts as zeros. The objects are by name, since the second replay after a fault tells of the
 * same things again. */
struct clr_run_findings {
    json_t *differences, *calls, *times;
    char *backtrace;                   /* This is for report/backtrace.h. */
    const struct clr_wrapper *wrapper; /* It is NULL unless the run was under --wrap. */
};

struct clr_listener clr_run_findings_listener(struct clr_run_findings *findings);
void clr_run_findings_clear(struct clr_run_findings *findings);

int clr_run_exit_status(const struct clr_report_message *report);

/* These return one line to free. */
char *clr_run_json(const struct clr_report_message *report, const struct clr_run_findings *findings,
                   const struct clr_device_message *device);
char *clr_edit_json(const struct clr_report_message *report, const char *output,
                    const struct clr_device_message *device);

#endif
