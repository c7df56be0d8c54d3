/* Writes this process's records to the spool. */
#ifndef CLR_RECORD_LAYER_STATE_RECORDER_H
#define CLR_RECORD_LAYER_STATE_RECORDER_H

#include "record/layer/state/driver.h"
#include "trace/codec/spool_writer.h"

#define RECORD(KIND, name, ...) (&(struct clr_record){.kind = CLR_##KIND, .name = {__VA_ARGS__}})

/* Returns false unless `clreplay record` or `apply` started this process, or the layer stands by.
 */
bool recorder_connect(void);
/* Connects the recorder of a process that records itself. Returns false if it has a spool. */
bool recorder_stand_by(void);

/* These four do not change once it is connected. A window or a patch leaves out the calls. */
extern const struct clr_spool_options *recorder_options;
extern const char *spool_folder;
extern bool records_calls;
/* Objects go to history.h, and other records only to a block's spool. `apply` opens no block. */
extern bool stands_by;

/* This is the number of the block that is open, from 1, or else 0: see watch/block.h. */
extern _Atomic uint64_t current_block;

static inline bool is_between_blocks(void)
{
    return stands_by && !current_block;
}

/* The first returns false and sets errno on failure. The second waits a moment for the calls of
 * other threads, and so is called with no lock held. */
bool recorder_open_block(const char *folder);
void recorder_close_block(void);
/* Stores what the open block lacks of an object's history. */
void recorder_describe_locked(uint64_t id);

/* Outside the window of launches to keep, the recorder is paused: it records objects, but no
 * commands or waits. Past the window it is stopped. */
enum recorder_state { RECORDER_ON, RECORDER_PAUSED, RECORDER_STOPPED };
extern _Atomic enum recorder_state recorder_state;

/* This lock guards the spool and the tables of objects. Only the lock of the pieces comes after it
 * in the order of locks.h: never call the driver under it. A function whose name ends in _locked
 * needs its caller to hold it. */
void recorder_lock(void);
void recorder_unlock(void);

/* Stores a record before its call is made, so that it survives a crash in the driver. record_end
 * gives it the call's status, and returns that. The entry is NULL if nothing was stored. */
struct clr_spool_entry *record_begin(struct clr_record *record, const struct clr_rows *data);
struct clr_spool_entry *record_begin_locked(struct clr_record *record, const struct clr_rows *data);
cl_int record_end(struct clr_spool_entry *entry, cl_int status);

/* record_begin copies a large payload before it takes the lock. These two are its halves, for a
 * caller that takes the lock itself. The first gives a size of 0 if it has left the data to the
 * second. The caller frees the `runs`. */
struct clr_stored_payload record_prepare_data(const struct clr_rows *data);
struct clr_spool_entry *record_begin_stored_locked(struct clr_record *record,
                                                   const struct clr_rows *data,
                                                   const struct clr_stored_payload *stored);

/* Stores a record of something that has happened already. */
void record_now(struct clr_record *record, const struct clr_rows *data);
void record_now_locked(struct clr_record *record, const struct clr_rows *data);
/* This is record_now for data that may have been prepared. */
void record_now_stored(struct clr_record *record, const struct clr_rows *data,
                       const struct clr_stored_payload *stored);

/* Stores a record that belongs to no thread of the program, if the process has a trace. */
void record_threadless_locked(struct clr_record *record, const struct clr_rows *data);

/* A process has no trace until it stores a record of the kinds above, or this is called. */
void recorder_start_locked(void);
bool recorder_has_started(void);
/* Stores a record about calls, which has no payload and starts no trace. */
void record_done_locked(struct clr_record *record, int32_t status);
/* This is record_begin_locked for a set that joins the undecided ones: see open_calls.h. */
struct clr_spool_entry *record_undecided_locked(struct clr_record *record);

/* Stores a new site, and starts no trace. */
void record_site_locked(const struct clr_spool_site *site);

/* Stores the `thread` record that this thread's next record needs, if any. That may end a frame, so
 * it must come before a delta is taken. */
void recorder_switch_thread_locked(void);

/* Names something that the trace lacks. The user sees the text under `unrecorded`. */
void record_missing(const char *what);
/* Names a call that has no record of its own: as missing if it worked, else as rejected. */
cl_int record_call_name(const char *call, cl_int status);

/* Records what an output gave the host. With no rows, it records that the host never saw it. */
void record_result(uint64_t read, const struct clr_rows *rows);

/* Returns the number of the frame that the next record goes to. Deltas restart when it changes. */
uint64_t recorder_frame_locked(void);

/* Has `clreplay record` clear the padding in arguments once the trace is written. */
void recorder_expect_padding(void);

/* Counts a clSetKernelArg call. */
void recorder_count_set(void);

#endif
