/* What an op reads and writes, as ranges of root allocations: the edges of the graph. */
#ifndef CLR_GRAPH_ACCESS_H
#define CLR_GRAPH_ACCESS_H

#include "graph/op.h"

/* A write that may leave some bytes of its span as they were also counts as a read. So only an
 * access that writes and does not read replaces earlier contents. */
struct clr_access {
    struct clr_memory *root;
    struct clr_span span;
    bool reads, writes;
};

/* Gives the op's next access, from a cursor that starts at 0. */
bool clr_next_access(const struct clr_op *op, size_t *cursor, struct clr_access *access);

#define CLR_EACH_ACCESS(op, access) \
    for (size_t cursor_ = 0; clr_next_access(op, &cursor_, &(access));)

/* How far from a buffer a sweep looks for a kernel's accesses out of bounds. */
enum { CLR_STRAY_REACH = 1 << 20 };

/* The accesses of a launch here include that much of a sub-buffer's surroundings. No
 * guard fits there, so a sweep treats them as the program's own run does. */
bool clr_next_reach(const struct clr_op *op, size_t *cursor, struct clr_access *access);

#define CLR_EACH_REACH(op, access) \
    for (size_t cursor_ = 0; clr_next_reach(op, &cursor_, &(access));)

/* Whether a side of the transfer lies inside its memory. All else here relies on that. */
bool clr_side_is_inside(const struct clr_transfer *transfer, const struct clr_side *side);

/* Whether the language keeps a kernel from writing through it. */
bool clr_param_is_read_only(const struct clr_param *param);
/* `const` is only a hint: a kernel can cast it away. */
bool clr_param_looks_written(const struct clr_param *param);
bool clr_may_write(const struct clr_kernel *kernel, size_t index, const struct clr_memory *memory);

#endif
