/* Remembers decoded launches by their bytes. With deltas and steps, the launches of a loop are the
 * same few byte strings over and over, and decoding would be most of a replay's own cost. */
#ifndef CLR_TRACE_REPEATS_H
#define CLR_TRACE_REPEATS_H

#include "trace/codec/records.h"

enum { CLR_REPEAT_SLOTS = 64, CLR_REPEAT_ARGS = 8 };

struct clr_repeat {
    const void *bytes;
    size_t size;
    struct clr_command command;
    struct clr_launch_record launch;
    struct clr_arg args[CLR_REPEAT_ARGS];
    struct clr_repeat *following; /* what came next the last time */
};

/* It points into one frame's bytes: zero it for each frame. */
struct clr_repeats {
    struct clr_repeat slots[CLR_REPEAT_SLOTS];
    size_t used;
    struct clr_repeat *latest;
    struct clr_arg lent[CLR_REPEAT_ARGS];
};

/* If `bytes` start with a known launch, fills the record and returns that launch's size; else 0.
 * The caller may change the record's arguments. */
size_t clr_repeats_find(struct clr_repeats *repeats, const void *bytes, size_t size,
                        struct clr_record *record);

/* Offers a record that had to be decoded. */
void clr_repeats_add(struct clr_repeats *repeats, const void *bytes, size_t size,
                     const struct clr_record *record);

#endif
