/* Asks for one replay of a trace, and finds the cause of a fault. */
#ifndef CLR_TOOLS_RUN_RUN_H
#define CLR_TOOLS_RUN_RUN_H

#include "replay/session/session.h"

/* Whether the driver has refused a call for no reason that it states. That is a failure found. */
static inline bool clr_report_has_refusal(const struct clr_report_message *report)
{
    return report->refused_call && *report->refused_call;
}

/* After a crash, hang or driver error it replays again, with a wait after each command, to name
 * the command at fault. The report's status is empty if the input was bad. */
int clr_run(struct clr_session *session, const struct clr_message *request,
            struct clr_listener listener, struct clr_report_message *report, struct clr_error *err);

/* This does the same for a request that has been sent. */
int clr_finish_run(struct clr_session *session, const struct clr_message *request,
                   struct clr_listener listener, struct clr_report_message *report,
                   struct clr_error *err);

#endif
