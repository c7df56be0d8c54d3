/* The memory in which bulk data travels between a session and its worker. Messages give the sizes.
 * Either side may make it longer, and neither can make it shorter, so a mapping stays valid. */
#ifndef CLR_REPLAY_PROTOCOL_SHARED_MEMORY_H
#define CLR_REPLAY_PROTOCOL_SHARED_MEMORY_H

#include "base/error.h"

#include <stddef.h>

struct clr_shared_memory {
    int descriptor;
    unsigned char *bytes;
    size_t mapped;
};

/* A failure shows when the memory is used. */
struct clr_shared_memory clr_shared_memory_new(void);
void clr_shared_memory_clear(struct clr_shared_memory *shared);

/* Returns its start, with at least `size` bytes after it. That ends all earlier pointers into it.
 */
unsigned char *clr_shared_memory_map(struct clr_shared_memory *shared, size_t size,
                                     struct clr_error *err);

/* Several arrays follow one another, each aligned for any OpenCL type. */
static inline size_t clr_shared_memory_room(size_t size)
{
    const size_t alignment = 128;

    return (size + alignment - 1) / alignment * alignment;
}

#endif
