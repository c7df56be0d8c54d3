/* Replays a program's own calls: each on its thread, in the recorded order, and overlapping where
 * they overlapped. */
#ifndef CLR_REPLAY_ENGINE_CALLS_PLAYER_H
#define CLR_REPLAY_ENGINE_CALLS_PLAYER_H

#include "replay/engine/calls/hooks.h"

/* Returns NULL if the device can take the trace's calls. Else it says why not, in a text to free.
 */
char *clr_why_not_calls(const struct clr_device *device, struct clr_reader *reader,
                        const struct clr_survey *survey);

/* What it has made stays, as it did when the program ended. After a failure some threads may stay
 * in the driver, so the worker must end soon. */
struct clr_player *clr_player_new(struct clr_call_replay *replay);
int clr_player_run(struct clr_player *player, struct clr_error *err);

/* Makes room for another replay in this process. */
void clr_player_release_memory(struct clr_player *player);

#endif
