/* Makes new memory start as zeros, as it does in a replay. Outputs then depend on nothing that the
 * heap held before, and none of that gets into the trace. `record --exact` turns it off.
 *
 * Where it can, the layer creates a buffer or image from zeros of its own, and hides the flag that
 * this takes. That needs no queue and no wait, and works whatever access the host has. */
#ifndef CLR_RECORD_LAYER_ZEROS_H
#define CLR_RECORD_LAYER_ZEROS_H

#include "record/layer/memory.h"

bool zeros_wanted(void);

/* Before a buffer or image is created with the call's `flags` and `host`: may change both. */
void zeros_offer(struct creation *call, const cl_mem_properties *properties);
/* After the driver's call. True if that must be repeated, with the program's own arguments. */
bool zeros_refused(struct creation *call, cl_mem handle);
/* Fills the new object, if it was not created from zeros. */
void zeros_finish(const struct creation *call, cl_mem handle);

/* `device` may be NULL. */
void zeros_fill_allocation(const struct memory *memory, cl_device_id device);

/* The flags that the driver gets for a map. */
cl_map_flags zeros_map_flags(cl_map_flags flags);

#endif
