/* cl_khr_command_buffer. */
#ifndef CLR_RECORD_LAYER_HOOKS_COMMAND_BUFFERS_H
#define CLR_RECORD_LAYER_HOOKS_COMMAND_BUFFERS_H

#include <stdbool.h>

/* Whether all functions that add to this buffer take properties, as from version 0.9.5 on. */
bool command_buffer_takes_properties(const void *handle);

#endif
