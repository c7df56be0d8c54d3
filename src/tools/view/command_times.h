/* When each row of a table of commands starts and ends, by one clock. */
#ifndef CLR_TOOLS_VIEW_COMMAND_TIMES_H
#define CLR_TOOLS_VIEW_COMMAND_TIMES_H

#include <glib.h>
#include <stdint.h>

GArray *clr_command_times_new(void);

/* A row that has times already comes to span both. */
void clr_command_times_add(GArray *times, guint row, uint64_t start, uint64_t end);

/* Adds a block, in which a row has 0 for no times, or else 1 + its duration and then the step from
 * the previous end to its start. */
void clr_command_times_write(const GArray *times, GString *page, const char *id);

#endif
