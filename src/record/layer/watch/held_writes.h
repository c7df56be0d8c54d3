/* Writes and unmaps that are held back while the host can go on filling their memory: until it sets
 * a user event, or in a native kernel ahead of them. The bytes recorded at the call may then not be
 * the ones that the device gets. */
#ifndef CLR_RECORD_LAYER_WATCH_HELD_WRITES_H
#define CLR_RECORD_LAYER_WATCH_HELD_WRITES_H

#include "record/layer/state/command.h"

/* Returns false if nothing could hold back a write that is enqueued now. It needs no lock. */
bool writes_may_be_held(void);

/* Call these two under reads_lock and before the record takes the bytes, so that no store of
 * another thread is missed. They return whether they follow the command. A write's call must then
 * have an event, unless it blocks. */
bool held_write_begin(const struct enqueue *call, uint64_t id, const struct clr_rows *rows);
bool held_unmap_begin(const struct enqueue *call, const struct mapping *mapping, bool has_finished);

/* Call these once the driver has returned. `event` is NULL if the write failed or has ended. */
void held_write_returned(uint64_t id, cl_event event);
void held_unmap_rejected(uint64_t id);

/* Notes what finished reads have delivered for writes to take, before the host can change it. */
void held_writes_hash_relays(void);

/* Before a user event is set, records again each upload whose bytes have changed. */
void held_writes_before_user_event(const struct event *event, cl_int outcome);

/* Call the first before a native kernel is enqueued, and the second when it has run or failed. */
void held_writes_expect_native_kernel(void);
void held_writes_after_native_kernel(void);

#endif
