/* The driver's functions, by the rows of trace/codec/functions.c. */
#ifndef CLR_REPLAY_ENGINE_CALLS_FUNCTIONS_H
#define CLR_REPLAY_ENGINE_CALLS_FUNCTIONS_H

#include "replay/engine/device.h"
#include "trace/codec/functions.h"

struct clr_driver_functions {
    const struct clr_device *device;
    unsigned version; /* It is 12 for OpenCL 1.2. */
    void **addresses;
    bool *are_known;
    bool has_command_buffers, has_usm;
    bool takes_later_properties; /* See CLR_ROLE_LATER_PROPERTIES. */
};

void clr_driver_functions_init(struct clr_driver_functions *functions,
                               const struct clr_device *device);
void clr_driver_functions_clear(struct clr_driver_functions *functions);

/* Returns NULL if the driver lacks it. */
void *clr_driver_function(struct clr_driver_functions *functions,
                          const struct clr_function *function);

/* Calls it with sixteen words, whatever it takes. That is sound on 64-bit Linux: no function of
 * OpenCL takes more, or a float or a struct. */
void *clr_call_with_words(void *address, const uintptr_t *words);

#endif
