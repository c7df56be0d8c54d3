/* Lets programs share a device, and gives it to a timed replay alone. */
#ifndef CLR_TOOLS_SWEEP_DEVICE_TURNS_H
#define CLR_TOOLS_SWEEP_DEVICE_TURNS_H

#include <glib.h>
#include <stdbool.h>

/* A zeroed one is free. A reader-writer lock would let new programs pass a replay that waits. */
struct clr_device_turns {
    GMutex lock; /* No other lock is taken under it. */
    GCond changed;
    unsigned users;
    unsigned claims; /* So many want the device alone, or have it. */
};

void clr_turn_begin(struct clr_device_turns *turns, bool is_alone);
void clr_turn_end(struct clr_device_turns *turns, bool is_alone);

#endif
