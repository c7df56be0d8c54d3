/* Finds the commands that have ended, without asking about each. In an in-order queue, none has
 * ended that comes after an unfinished one. */
#ifndef CLR_RECORD_LAYER_WATCH_POLLING_H
#define CLR_RECORD_LAYER_WATCH_POLLING_H

#include "record/layer/state/command.h"
#include "record/layer/state/groups.h"

/* Commands join a table of groups under this key, in the order in which the driver got them. It is
 * 0 for those that may end in any order. */
uint64_t polling_key(const struct enqueue *call);

/* `end` returns false if its command has not ended, and otherwise takes it out of the table. */
void poll_commands(struct group *table, bool (*end)(void *command));

#endif
