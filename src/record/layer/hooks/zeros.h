/* Makes new memory start as zeros, as it does in a replay. Outputs then depend on nothing that the
 * heap held before, and none of that gets into the trace. `record --exact` turns it off.
 *
 * Where it can, the layer creates a buffer or image from zeros of its own, and hides the flag that
 * this takes. That needs no queue and no wait, and works whatever access the host has. */
#ifndef CLR_RECORD_LAYER_HOOKS_ZEROS_H
#define CLR_RECORD_LAYER_HOOKS_ZEROS_H

#include "record/layer/hooks/hooks.h"
#include "record/layer/state/memory.h"

/* What new memory still needs in order to hold zeros. */
enum filling { FILLING_NONE, FILLING_BY_COMMAND, FILLING_FORBIDDEN };

/* The creation of a buffer, image or pipe, while it is under way. */
struct creation {
    struct memory *memory;
    void *parent;
    cl_mem_flags flags; /* the driver gets these flags and this `host` */
    void *host;
    size_t row_pitch, slice_pitch;
    char *zeros; /* the block that `host` is in, while that is the layer's */
    enum filling filling;
    cl_mem handle;
    cl_int status;
};

bool zeros_wanted(void);

/* Before the driver's call, changes `flags` and `host` to give it zeros, where that is possible. */
void zeros_offer(struct creation *call, const cl_mem_properties *properties);
/* After it, returns true if the call must be repeated with the program's own arguments. */
bool zeros_were_refused(struct creation *call);
/* Fills the new object, if it was not created from zeros. */
void zeros_finish(const struct creation *call);

/* `device` may be NULL. */
void zeros_fill_allocation(const struct memory *memory, cl_device_id device);

/* Returns the flags that the driver gets for a map. `memory` may be NULL. */
cl_map_flags zeros_map_flags(const struct memory *memory, cl_map_flags flags);

#endif
