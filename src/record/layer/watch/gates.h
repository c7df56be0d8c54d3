/* Which user events hold a command back, through its wait list or through its queue.
 *
 * A set keeps only the newest few of them. So a command may be held although its set says not, but
 * never the other way round. */
#ifndef CLR_RECORD_LAYER_WATCH_GATES_H
#define CLR_RECORD_LAYER_WATCH_GATES_H

#include "record/layer/state/command.h"

/* Call these when a user event has been made, and before it is set. */
void gate_open(struct event *event);
void gate_close(const struct event *event);

/* Returns those of a command that is not a marker. */
struct gates gates_of(const struct enqueue *call);
/* Hands a command's own on to its event and to the later commands of its queue. */
void gates_pass_on_locked(const struct enqueue *call, const struct clr_record *record);
/* Call it if the driver then rejects the command, which holds nothing back. */
void gates_forget_queue(cl_command_queue handle);

bool gates_have(const struct gates *gates, uint64_t event_id);
bool any_gate_is_open(const struct gates *gates);

#endif
