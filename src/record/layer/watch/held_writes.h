/* Writes that a user event may hold back. The program can go on filling their memory until it sets
 * the event, so the bytes recorded at the call may not be the ones that the device gets. */
#ifndef CLR_RECORD_LAYER_WATCH_HELD_WRITES_H
#define CLR_RECORD_LAYER_WATCH_HELD_WRITES_H

#include "record/layer/state/command.h"

/* The call must have an event. */
void held_write_add(const struct enqueue *call, uint64_t id, const struct clr_rows *rows);

/* Before a user event is set, records again each write whose bytes have changed. If that is the
 * last open one, no write is held any longer. */
void held_writes_record_changes(bool is_last_event);

#endif
