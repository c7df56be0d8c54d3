/* A step is an argument that is stored as the difference from its previous value. A counter then
 * gives the same bytes in each launch, which compress to nothing. */
#ifndef CLR_TRACE_CODEC_STEPS_H
#define CLR_TRACE_CODEC_STEPS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline bool clr_can_step(size_t size)
{
    return size == sizeof(uint32_t) || size == sizeof(uint64_t);
}

/* Returns the step from one little-endian value to the next, as the nearest signed number. */
static inline uint64_t clr_step_between(const void *before, const void *after, size_t size)
{
    uint64_t from = 0;
    uint64_t to = 0;

    memcpy(&from, before, size);
    memcpy(&to, after, size);
    return size == sizeof(uint32_t) ? (uint64_t)(int32_t)(to - from) : to - from;
}

#endif
