/* Reads and maps whose host memory the driver has yet to fill.
 *
 * Their bytes are recorded on the program's own threads, before it can learn that they are there.
 * A callback of the layer's own would race with the program's reuse of the memory. */
#ifndef CLR_RECORD_LAYER_WATCH_UNFINISHED_READS_H
#define CLR_RECORD_LAYER_WATCH_UNFINISHED_READS_H

#include "record/layer/state/command.h"
#include "record/layer/state/groups.h"

/* Adds a command that the driver has accepted. A read has no flags. Unless the call
 * was a blocking one, it must have an event. */
void reads_add(const struct enqueue *call, uint64_t id, const struct clr_rows *rows,
               cl_map_flags map_flags);

/* So many of those that were added give an output. */
uint64_t reads_output_count(void);

/* Records the result of each one that has ended. */
void reads_record_finished(void);

/* Whether any may go into an allocation. */
bool reads_fill_allocations(void);
/* Waits for the reads into `rows`, and records them. */
void reads_await(const struct clr_rows *rows);
/* Gives up the reads into `rows`, which are about to be unmapped or freed. */
void reads_abandon(const struct clr_rows *rows);
/* The same for a new read into them. If a user event holds that back, an earlier read into the same
 * bytes may stay. */
void reads_make_way(const struct enqueue *call, const struct clr_rows *rows);
/* Call it after gate_close, and before the event is set. It ends such earlier reads in time. */
void reads_before_user_event(uint64_t id);
/* Records the reads from memory that is being destroyed, whatever their events say so far. */
void reads_end_with_memory(uint64_t id);

/* At its unmap, a map stops counting as a read into its memory. This returns false if it has not
 * finished, so that the memory holds nothing; it then stays until it does, or until reads_end_map.
 */
bool reads_detach_map(uint64_t id);
bool reads_have_map(uint64_t id);
void reads_end_map(uint64_t id);

/* A program may upload bytes that an unfinished read has yet to deliver. The record of the upload
 * then names that read as its relay, in place of the bytes. */
struct relay {
    uint64_t read; /* 0 if there is none */
    uint64_t offset;
    cl_event event; /* NULL if the read is known to have ended */
};

/* Waits for the reads into `rows`, but for one that can be their relay. */
void reads_await_all_but_relay(const struct clr_rows *rows);
/* The caller holds the lock, which keeps the relay's result from being recorded. */
struct relay reads_find_relay(const struct clr_rows *rows);
/* Keeps a member until the relay is recorded, before which the program cannot have seen its bytes.
 * The second then returns its owner, until it leaves its group. The caller holds the lock. */
void reads_follow_relay(uint64_t read, struct member *member, void *owner);
void *reads_first_of_recorded_relays(void);
void reads_lock(void);
void reads_unlock(void);

#endif
