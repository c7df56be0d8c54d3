/* Runs the user's program under the layer, changing as little else as possible. */
#ifndef CLR_TOOLS_RECORD_PROGRAM_H
#define CLR_TOOLS_RECORD_PROGRAM_H

#include "tools/record/recorder.h"

/* Collects until the program, and each process that it has recorded, has ended. */
int clr_run_recorded(struct clr_recorder *recorder, const struct clr_record_options *options,
                     struct clr_ending *ending, struct clr_error *err);

#endif
