/* The patches and variables that set the baseline and the candidate apart. */
#ifndef CLR_TOOLS_COMPARE_SIDES_H
#define CLR_TOOLS_COMPARE_SIDES_H

#include "report/comparison_report.h"
#include "tools/compare/comparison.h"

/* Checks the baseline's lists, which may be NULL, and gives them to the call. If either side has
 * any and *baseline is NULL, that becomes the candidate's device, or "" for the default one. */
int clr_take_sides(struct clr_tool_call *call, const char **baseline, const char *const *patches,
                   const char *const *environment, struct clr_error *err);

/* The device is NULL until the role's session is open. */
struct clr_side_facts clr_side_of(const struct clr_comparison *comparison,
                                  enum clr_comparison_role role);

/* Adds each side's patches and variables to the name of its device. */
void clr_name_sides(const struct clr_comparison *comparison, struct clr_compared *compared);

/* Saves the builds of each side that has a device, in FOLDER/SIDE/TRACE. */
int clr_save_builds_of_sides(const struct clr_comparison *comparison, const char *trace,
                             const char *folder, struct clr_error *err);

/* Whether neither side has a patch or a variable. */
bool clr_sides_are_plain(const struct clr_tool_call *call);
/* Whether both have the same ones. */
bool clr_sides_are_alike(const struct clr_tool_call *call);

/* Whether the patches of both sides keep the commands: see patch/effects.h. */
bool clr_sides_allow_bisection(const struct clr_tool_call *call);

/* Returns the command that makes this comparison of a trace, to free. */
char *clr_comparison_command(const struct clr_comparison *comparison, const char *trace);

#endif
