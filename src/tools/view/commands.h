/* The commands of a trace in the compact form that report/viewer/commands.js reads.
 *
 * Each command has a signature, which is its kernel or its kind of transfer. A signature has
 * fields, such as the arguments, and a command holds only those that differ from the signature's
 * previous command. Each distinct text is stored once. */
#ifndef CLR_TOOLS_VIEW_COMMANDS_H
#define CLR_TOOLS_VIEW_COMMANDS_H

#include "graph/op.h"
#include "report/json.h"

struct clr_command_table *clr_command_table_new(void);
void clr_command_table_free(struct clr_command_table *table);

/* These take each record, and then its ops. */
void clr_command_table_observe(struct clr_command_table *table, const struct clr_record *record);
void clr_command_table_follow(struct clr_command_table *table, const struct clr_op *op);

/* Gives the command of that record these times on the device, in nanoseconds. Several times are
 * joined. */
void clr_command_table_time(struct clr_command_table *table, uint64_t record, uint64_t start,
                            uint64_t end);
void clr_command_table_forget_times(struct clr_command_table *table);

/* Adds its blocks to the page, and its signatures and queues to the description. */
void clr_command_table_write(const struct clr_command_table *table, GString *page,
                             json_t *description);

#endif
