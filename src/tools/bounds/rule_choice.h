/* Chooses the tightest rules that allow what one argument's evidence shows, with a margin. */
#ifndef CLR_TOOLS_BOUNDS_RULE_CHOICE_H
#define CLR_TOOLS_BOUNDS_RULE_CHOICE_H

#include "verify/evidence.h"

/* What varies from run to run gets this many times the margin. */
enum { CLR_VARYING_MARGIN = 4 };

/* Returns an array of struct clr_rule, which is empty if no bound would mean anything. */
GArray *clr_choose_rules(const struct clr_evidence *evidence, double margin);

/* A name from a trace may hold anything, and must stay one word of the file. It is interned. */
const char *clr_pattern_for(const char *name);

/* Returns what was measured and the margin, in words, to free. */
char *clr_describe_spread(const struct clr_evidence *evidence, const GArray *rules, double margin);

#endif
