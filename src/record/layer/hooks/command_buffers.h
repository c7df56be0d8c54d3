/* cl_khr_command_buffer. Each enqueue is recorded as the commands that the buffer holds, one after
 * another, so that the trace replays on devices without the extension. */
#ifndef CLR_RECORD_LAYER_HOOKS_COMMAND_BUFFERS_H
#define CLR_RECORD_LAYER_HOOKS_COMMAND_BUFFERS_H

#include "record/layer/hooks/copies.h"

struct stored_command {
    struct clr_record record; /* a launch has only its range */
    unsigned char pattern[MAX_PATTERN];
    size_t pattern_size;
};

/* Returns the words of the current call that follow its buffer, queue and properties. Most commands
 * got properties only with version 0.9.5 of the extension. */
const uintptr_t *command_words(const void *buffer);
/* Makes the current call, and keeps the command if the driver accepts it. */
cl_int command_store(const void *buffer, const struct stored_command *command, struct use use);

#endif
