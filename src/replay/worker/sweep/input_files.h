/* A sweep over files for a buffer has a plan for each file, and a batch has only points of one
 * plan. This decides whether one plan serves all files instead, with an upload for each point. */
#ifndef CLR_REPLAY_WORKER_SWEEP_INPUT_FILES_H
#define CLR_REPLAY_WORKER_SWEEP_INPUT_FILES_H

#include "replay/worker/sweep/context.h"

/* Call it after clr_variants_check, and before the first point. */
bool clr_files_should_share_a_plan(const struct clr_sweep_context *context);

#endif
