/* Notes the stack of the calling thread in the worker's page, from within a signal handler. */
#ifndef CLR_REPLAY_WORKER_MAIN_STACK_NOTES_H
#define CLR_REPLAY_WORKER_MAIN_STACK_NOTES_H

#include "replay/protocol/stacks.h"

/* One thread at a time may call it. It adds a stack, which starts where the signal has come. */
void clr_note_stack(struct clr_stacks *stacks, const siginfo_t *info, ucontext_t *context);

/* A damaged stack can make that function fault. The handler of faults calls this first, and it
 * returns only if that is not the case. */
void clr_leave_failed_unwinding(void);

/* Loads the unwinder, which a broken heap would keep from being loaded later. Call it after the
 * driver has been loaded, which may bring a newer one than the system has. */
void clr_prepare_unwinding(void);

#endif
