/* The outputs that --save asks for. Files are written only after a whole replay. */
#ifndef CLR_REPLAY_WORKER_RUN_SAVES_H
#define CLR_REPLAY_WORKER_RUN_SAVES_H

#include "patch/patches.h"
#include "replay/engine/executor.h"

/* An array to free with g_ptr_array_unref; NULL on failure. Call it before the patches are ready,
 * and the next one after. */
GPtrArray *clr_saves_parse(struct clr_texts assignments, struct clr_patches *patches,
                           struct clr_error *err);
int clr_saves_find_types(GPtrArray *saves, struct clr_patches *patches, struct clr_error *err);

/* Keeps the output if it is wanted, and says so. */
bool clr_saves_offer(GPtrArray *saves, struct clr_output *output);

/* At its result: keeps the bytes of an output that is wanted. */
void clr_saves_take_result(GPtrArray *saves, const struct clr_output *output,
                           const struct clr_executor *executor);

int clr_saves_write(GPtrArray *saves, struct clr_error *err);

#endif
