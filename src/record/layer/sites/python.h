/* The frames of a Python program, whose native stack shows only its interpreter. */
#ifndef CLR_RECORD_LAYER_SITES_PYTHON_H
#define CLR_RECORD_LAYER_SITES_PYTHON_H

#include <stddef.h>
#include <stdint.h>

enum { MAX_PYTHON_FRAMES = 24, PYTHON_TEXT = 1024 };

struct python_frame {
    const void *code;
    int offset;
    uint64_t key; /* Frames have the same key if they are at the same place of the same source. */
};

struct python_place {
    char file[PYTHON_TEXT], function[PYTHON_TEXT];
    unsigned line;
};

/* Returns an address in the interpreter, or 0 unless the process has one whose frames can be read.
 */
uintptr_t python_find(void);

/* Gives the calling thread's innermost frames, from the innermost on. Returns their number. */
size_t python_frames(struct python_frame frames[MAX_PYTHON_FRAMES]);
void python_describe(const struct python_frame *frame, struct python_place *place);

#endif
