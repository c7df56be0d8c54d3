/* The worker's end of the protocol. */
#ifndef CLR_REPLAY_WORKER_CHANNEL_H
#define CLR_REPLAY_WORKER_CHANNEL_H

#include "graph/resolve/resolver.h"
#include "replay/protocol/stacks.h"

/* Returns NULL if no session has started this process. */
struct clr_worker_page *clr_channel_open(void);

/* Ends the process if the session is gone. */
void clr_channel_send(const struct clr_message *message);
/* Until the next report, messages are held back to go with it, since each wakes the host. */
void clr_channel_hold_messages(void);
/* Tells the watchdog that work without a device goes on. */
void clr_channel_tick(void);
void clr_channel_note(const char *format, ...) CLR_PRINTF(1);

void clr_channel_note_text(const char *text);
void clr_channel_send_time(const struct clr_time_message *time);

/* What kernels print goes nowhere until the request ends, when the server restores it. */
void clr_channel_silence_kernels(void);
void clr_channel_restore_output(void);

/* Tells the user what the trace lacks. Call it before any command runs, which may crash on that. */
void clr_channel_note_gaps(const struct clr_summary *summary);

/* Waits for a message, which lives as long as the zone. Returns false once the session has ended.
 * For `spins`, see clr_spin_until_readable. */
bool clr_channel_next(struct clr_message *message, msgpack_zone *zone, bool spins);

#endif
