/* Looks for portability faults, from the supervisor's side. Each part has a worker of its own, so
 * that a crash costs only its rules. */
#ifndef CLR_TOOLS_CHECK_CHECK_H
#define CLR_TOOLS_CHECK_CHECK_H

#include "replay/session/session.h"

enum clr_check_part {
    CLR_CHECK_RECORDS,
    CLR_CHECK_BUILDS,
    CLR_CHECK_UNWRITTEN,
    CLR_CHECK_RACES,
    CLR_CHECK_OTHER_BUILDS, /* on each further driver */
};

struct clr_check {
    const char *trace;
    struct clr_session_options options;
    struct clr_texts
        also; /* drivers to build on beside the installed ones, as --device takes them */

    void (*finding)(const struct clr_finding_message *finding);
    void (*waste)(const struct clr_waste_message *waste);
    void (*skipped)(const char *rules, const char *reason);
};

int clr_check(const struct clr_check *check, struct clr_error *err);

#endif
