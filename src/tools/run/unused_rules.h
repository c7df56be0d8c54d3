/* Tells the user of rules that match nothing. That is no error, since one file serves many traces,
 * and also what `reduce` leaves of them. */
#ifndef CLR_TOOLS_RUN_UNUSED_RULES_H
#define CLR_TOOLS_RUN_UNUSED_RULES_H

#include "replay/session/session.h"

/* `text` has valid rules, or is NULL. There are no notes if a trace cannot be read. */
void clr_note_unused_rules(const char *text, const char *const *traces, size_t count,
                           struct clr_notes notes);

#endif
