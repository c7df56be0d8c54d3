/* Lets a call learn of SIGINT without taking the signal from the process's own handler. An
 * interpreter's handler only leaves a note for when the call has returned, so the call must end. */
#ifndef CLR_REPLAY_SESSION_INTERRUPTS_H
#define CLR_REPLAY_SESSION_INTERRUPTS_H

#include "base/error.h"

#include <stdbool.h>

struct clr_interrupt_watch {
    bool hears_signal;
    unsigned earlier;          /* This many signals had come before the watch began. */
    _Atomic bool is_cancelled; /* This has the effect of a signal, for this call alone. */
};

/* These go around a call. A process that has no handler for SIGINT is left as it is. */
void clr_interrupt_watch_begin(struct clr_interrupt_watch *watch);
void clr_interrupt_watch_end(const struct clr_interrupt_watch *watch);

/* Any thread may ask. */
bool clr_was_interrupted(const struct clr_interrupt_watch *watch);

/* This is for long work that waits for no worker. */
int clr_fail_if_interrupted(const struct clr_interrupt_watch *watch, struct clr_error *err);

#endif
