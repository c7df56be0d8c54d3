/* The outputs that a run is asked for, as files or in shared memory. They are delivered only after
 * a whole replay. */
#ifndef CLR_REPLAY_WORKER_RUN_SAVES_H
#define CLR_REPLAY_WORKER_RUN_SAVES_H

#include "patch/patches.h"
#include "replay/worker/server.h"

GPtrArray *clr_saves_new(void);

/* Call the first before the patches are ready, and the second after. */
int clr_saves_choose(GPtrArray *saves, const struct clr_run_message *request,
                     struct clr_patches *patches, struct clr_error *err);
int clr_saves_find_types(GPtrArray *saves, struct clr_patches *patches, struct clr_error *err);

/* Whether the program read them all itself. It has so many outputs. */
bool clr_saves_were_read(const GPtrArray *saves, size_t outputs);

/* Keeps the output if it is wanted, and says so. */
bool clr_saves_offer(GPtrArray *saves, struct clr_output *output);

/* Keeps the bytes of an output that is wanted, once they are there. */
void clr_saves_take_result(GPtrArray *saves, const struct clr_output *output, GBytes *bytes);

int clr_saves_deliver(GPtrArray *saves, struct clr_server *server, struct clr_error *err);

#endif
