/* Which user events hold a command back, through its wait list or through its queue.
 *
 * A set keeps only the newest few of them. So a command may be held although its set says not, but
 * never the other way round. */
#ifndef CLR_RECORD_LAYER_WATCH_GATES_H
#define CLR_RECORD_LAYER_WATCH_GATES_H

#include "record/layer/state/command.h"
#include "record/layer/state/groups.h"

/* Call these when a user event has been made, and before it is set. */
void gate_open(struct event *event);
void gate_close(const struct event *event, cl_int outcome);

/* Returns those of a command that is not a marker. */
struct gates gates_of(const struct enqueue *call);
/* Hands a command's own on to its event and to the later commands of its queue. */
void gates_pass_on_locked(const struct enqueue *call, const struct clr_record *record);
/* Call it if the driver then rejects the command, which holds nothing back. */
void gates_forget_queue(cl_command_queue handle);

bool gates_have(const struct gates *gates, uint64_t event_id);
bool any_gate_is_open(const struct gates *gates);

/* A user event that is set to an error ends commands out of their turn, and drivers differ in what
 * they do with those behind them. From then on, neither a queue nor a gate tells what can run. */
bool any_gate_has_failed(void);
/* Returns the id of a user event that must be set before the command can start, or else 0. */
uint64_t newest_open_gate(const struct gates *gates);
/* The table has commands by those ids. Once this one is closed, it returns any that it held back,
 * or NULL. After a failure it returns any at all. */
void *first_behind_closed_gate(const struct group *table, uint64_t id);

#endif
