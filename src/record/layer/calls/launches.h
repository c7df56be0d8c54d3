/* The two calls that are nearly all of most programs. A clSetKernelArg that changes nothing gets no
 * record. While the program has one thread, the record of a launch stands for its call too, and for
 * the clSetKernelArg calls just before it. */
#ifndef CLR_RECORD_LAYER_CALLS_LAUNCHES_H
#define CLR_RECORD_LAYER_CALLS_LAUNCHES_H

#include <CL/cl_icd.h>

/* The table must have the hooks of calls.h already. */
void hook_launch_calls(cl_icd_dispatch *table);

#endif
