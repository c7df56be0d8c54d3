/* cl_khr_command_buffer. */
#ifndef CLR_RECORD_LAYER_HOOKS_COMMAND_BUFFERS_H
#define CLR_RECORD_LAYER_HOOKS_COMMAND_BUFFERS_H

#include "record/layer/state/kernels.h"

/* Whether all functions that add to this buffer take properties, as from version 0.9.5 on. */
bool command_buffer_takes_properties(const void *handle);

/* These take the handle of a launch in a command buffer. They return NULL or 0 for any other. */
const struct kernel *stored_kernel(const void *command);
size_t stored_dimensions(const void *command);

#endif
