/* The driver's objects behind buffers, images and samplers, made on first use. */
#ifndef CLR_REPLAY_ENGINE_MEMORY_H
#define CLR_REPLAY_ENGINE_MEMORY_H

#include "replay/engine/device.h"

/* `contents`, if given, fills memory that has no parent or padding and does not exist yet. NULL on
 * failure. */
cl_mem clr_memory_handle(struct clr_device *device, struct clr_memory *memory, void *contents,
                         struct clr_error *err);
/* Gives a new output memory that a GPU can write while the host goes on, if the driver has any. */
void clr_pin_output(struct clr_device *device, struct clr_output *output);

cl_sampler clr_sampler_handle(struct clr_device *device, struct clr_sampler *sampler,
                              struct clr_error *err);

#endif
