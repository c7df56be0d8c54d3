/* A sweep's progress bar, and the line about other long commands, on a terminal only. */
#ifndef CLR_CLI_PROGRESS_H
#define CLR_CLI_PROGRESS_H

#include <clreplay/sweep.h>

void show_progress(void *unused, const struct clr_sweep_result *totals);
/* NULL clears the line. */
void show_activity(void *unused, const char *text);
void clear_progress(void);
/* What show_progress got last; zeros before that. */
const struct clr_sweep_result *latest_progress(void);

#endif
