/* The layer under `clreplay apply`: it follows objects and arguments, changes the launches that
 * have a winner, and passes on all other commands. */
#ifndef CLR_RECORD_LAYER_TUNED_LAUNCHES_H
#define CLR_RECORD_LAYER_TUNED_LAUNCHES_H

#include <CL/cl_icd.h>

/* The table must have the hooks for objects already. */
void hook_tuned_launches(cl_icd_dispatch *table);

#endif
