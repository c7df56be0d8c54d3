/* The process's spool, and the lock that orders it. */
#ifndef CLR_RECORD_LAYER_JOURNAL_H
#define CLR_RECORD_LAYER_JOURNAL_H

#include "record/layer/layer.h"

#define RECORD(KIND, name, ...) (&(struct clr_record){.kind = CLR_##KIND, .name = {__VA_ARGS__}})

/* False if `clreplay record` did not start this process. */
bool journal_connect(void);
const struct clr_spool_options *journal_options(void);
const char *journal_folder(void);

/* Outside a window, objects are still recorded, but no commands or waits; past it, nothing. */
enum journal_state { JOURNAL_OPEN, JOURNAL_PAUSED, JOURNAL_CLOSED };
enum journal_state journal_state(void);
void journal_set_state(enum journal_state state);

/* Guards the spool and all objects. It is the innermost lock: never call the driver under it.
 * A name that ends in _locked means that the caller holds it. */
void journal_lock(void);
void journal_unlock(void);

/* Commits a record before its call; journal_end gives it the call's status and returns that. */
struct clr_ticket journal_begin(struct clr_record *record, const struct clr_rows *data);
struct clr_ticket journal_begin_locked(struct clr_record *record, const struct clr_rows *data);
cl_int journal_end(struct clr_ticket ticket, cl_int status);

/* Commits a record of something that has happened already. */
void journal_note(struct clr_record *record, const struct clr_rows *data);
void journal_note_locked(struct clr_record *record, const struct clr_rows *data);

/* Names a call that has no record of its own: as rejected if it failed, else as unrecorded. */
cl_int journal_name_call(const char *call, cl_int status);

/* Records what an output gave the host; with NULL, that the host never saw it. */
void journal_note_result(uint64_t read, const struct clr_rows *rows);

/* The frame that the next record goes to. Deltas restart when it changes. */
uint64_t journal_frame_locked(void);

/* Has `record` clear the padding of arguments once the trace is written. */
void journal_expect_padding(void);

/* Counts a clSetKernelArg call. */
void journal_count_set(void);

#endif
