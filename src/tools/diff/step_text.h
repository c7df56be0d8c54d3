/* A step and its parts in words. Each function returns a text to free. */
#ifndef CLR_TOOLS_DIFF_STEP_TEXT_H
#define CLR_TOOLS_DIFF_STEP_TEXT_H

#include "tools/diff/steps.h"

/* Examples are "launch 7" and "write3". */
char *clr_step_place(const struct clr_step *step);
/* Lists the places of the steps that it waits for. */
char *clr_awaited_text(const struct clr_steps *steps, const struct clr_step *step);
char *clr_queue_text(uint64_t properties);

char *clr_region_text(const struct clr_step_transfer *transfer);
char *clr_pattern_text(const struct clr_step_transfer *transfer);
/* Says by which kind of call the program has made it. */
char *clr_manner_text(const struct clr_step_transfer *transfer);

#endif
