/* What gdb finds in a worker, by names that even a stripped one has. Its commands are in
 * session/wrapper.c. */
#ifndef CLR_REPLAY_ENGINE_DEBUGGER_H
#define CLR_REPLAY_ENGINE_DEBUGGER_H

#include "replay/engine/device.h"

/* Gdb stores here the signal for which it has stopped the worker. */
CLR_API extern _Atomic int *clreplay_signal;

/* Gdb has a breakpoint in this function, and prints the text there. */
CLR_API void clreplay_stop(void);
CLR_API extern char clreplay_stop_text[];

/* Call this just before the driver gets `count` launches from that number on. */
void clr_offer_stop(struct clr_device *device, uint64_t launch, uint64_t count);

/* A driver's file of the source is gone before gdb could show it. So under gdb, for a build with
 * -g, this saves the text and returns one to build in its place, to free, which names the saved
 * file. Otherwise it returns NULL. */
char *clr_source_for_debugger(const char *source, const char *options);

#endif
