/* Builds the variants of programs, and gives their kernels the arguments of the program's own. */
#ifndef CLR_RECORD_LAYER_TUNED_TWINS_H
#define CLR_RECORD_LAYER_TUNED_TWINS_H

#include "record/layer/live/client.h"
#include "record/layer/tuned/tuning.h"

/* The replies say how to build the variant, unless that is done. The caller holds the tuning's lock
 * and the patch lock. */
struct twin *twin_of(const struct tuned_launch *launch, struct tuning *tuning, unsigned winner,
                     const struct reply *replies);

/* Sets those of the twin's arguments that differ from the launch's, as changed. */
cl_int twin_take_arguments(struct twin *twin, const struct tuned_launch *launch,
                           const struct arguments_list *changed);

/* Sets an argument in the driver alone. */
cl_int set_driver_argument(cl_kernel kernel, cl_device_id device, cl_uint index,
                           const struct value *value);

#endif
