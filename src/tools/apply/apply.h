/* Runs a program with the winners of earlier sweeps, as <clreplay/apply.h> describes it. */
#ifndef CLR_TOOLS_APPLY_APPLY_H
#define CLR_TOOLS_APPLY_APPLY_H

#include <clreplay/apply.h>

struct clr_apply_result *clr_apply_winners(const struct clr_apply_options *options,
                                           struct clr_error *err);

#endif
