/* Records each call as the program made it. These hooks lie around those of hooks/, whose records
 * say what a call means, and hold its data. */
#ifndef CLR_RECORD_LAYER_CALLS_CALLS_H
#define CLR_RECORD_LAYER_CALLS_CALLS_H

#include <CL/cl_icd.h>

/* Puts a hook around each function of `recorded` that trace/codec/functions.c has. */
void hook_calls(cl_icd_dispatch *table);

#endif
