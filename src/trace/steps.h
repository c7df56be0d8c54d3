/* Arguments stored as a step from their previous value, which makes a counter cost nothing. */
#ifndef CLR_TRACE_STEPS_H
#define CLR_TRACE_STEPS_H

#include "trace/codec/schema.h"

#include <string.h>

static inline bool clr_can_step(size_t size)
{
    return size == sizeof(uint32_t) || size == sizeof(uint64_t);
}

/* The step from one little-endian value to the next, as the nearest signed number. */
static inline uint64_t clr_step_between(const void *before, const void *after, size_t size)
{
    uint64_t from = 0;
    uint64_t to = 0;

    memcpy(&from, before, size);
    memcpy(&to, after, size);
    return size == sizeof(uint32_t) ? (uint64_t)(int32_t)(to - from) : to - from;
}

struct clr_steps;
struct clr_launch_record;

struct clr_steps *clr_steps_new(void);
void clr_steps_free(struct clr_steps *steps);

/* Forgets all values, as each frame does. */
void clr_steps_restart(struct clr_steps *steps);

/* Turns the launch's steps into bytes, valid until the next call. False if one has no base. */
bool clr_steps_undo(struct clr_steps *steps, struct clr_launch_record *launch);

#endif
