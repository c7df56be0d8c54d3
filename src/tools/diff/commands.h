/* The differences between two traces' commands, with their arguments and data. */
#ifndef CLR_TOOLS_DIFF_COMMANDS_H
#define CLR_TOOLS_DIFF_COMMANDS_H

#include "report/trace_differences.h"
#include "tools/diff/steps.h"

/* It also fills the facts that are about pairs. */
int clr_diff_commands(const struct clr_steps *sides, const size_t *partners,
                      struct clr_trace_differences *differences, struct clr_diff_facts *facts,
                      struct clr_error *err);

#endif
