/* The rules that evidence leads to, and the file that holds them. */
#ifndef CLR_TOOLS_BOUNDS_PROPOSAL_H
#define CLR_TOOLS_BOUNDS_PROPOSAL_H

#include "verify/evidence.h"

/* One argument's part of the file. */
struct clr_proposed {
    const struct clr_evidence *evidence;
    GArray *rules;  /* These are struct clr_rule. There are none if it cannot be bounded. */
    char *measured; /* This says in words what the bounds come from. */
};

/* Returns an array of struct clr_proposed, which points into the list. It leaves out what is wrong,
 * what has no kind, and the outputs that the rules for commands serve. */
GArray *clr_propose(const GPtrArray *evidence, double margin);

/* Appends a comment of one line, whatever the words hold. */
void clr_append_comment(GString *text, const char *format, ...) CLR_PRINTF(2);

/* The first appends the rules alone, and the second with the comments that give their evidence. */
void clr_append_proposed_rules(GString *text, const GArray *proposal);
void clr_append_proposal(GString *text, const GArray *proposal);

#endif
