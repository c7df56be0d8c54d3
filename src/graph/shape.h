/* The shapes of the arrays that go between the host and the device. */
#ifndef CLR_GRAPH_SHAPE_H
#define CLR_GRAPH_SHAPE_H

#include "clc/types.h"
#include "graph/op.h"

enum { CLR_MAX_AXES = 32 };

/* The slowest axis comes first, as in C and NumPy. */
struct clr_shape {
    size_t rank;
    size_t sizes[CLR_MAX_AXES + 1];
};

/* What a transfer itself says of its shape. */
struct clr_grid {
    size_t rows, slices;
    uint32_t pixel_size, channel_order; /* Both are 0 unless it is of an image. */
};

struct clr_grid clr_grid_of_output(const struct clr_output *output);
struct clr_grid clr_grid_of_upload(const struct clr_transfer *upload);

/* The bytes in a row of a memory argument: from an argument such as dst_step after it, or from a 2D
 * range. It is 0 if nothing tells, and for an image, which has rows of its own. */
size_t clr_guess_pitch(const struct clr_launch *launch, size_t index);

/* Returns the order of a colour image's channels, such as "bgra", and otherwise NULL. */
const char *clr_grid_channels(const struct clr_grid *grid);
/* Returns an image's order as OpenCL names it, such as "CL_R", and otherwise NULL. */
const char *clr_grid_order_name(const struct clr_grid *grid);

/* Finds the shape, in numbers, of so many bytes, which are whole elements. Channels or lanes are
 * its last axis, if there are several. Returns whether it has rows. */
bool clr_shape_of_grid(struct clr_shape *shape, const struct clr_grid *grid, struct clr_type type,
                       size_t size);

static inline void clr_shape_append(struct clr_shape *shape, size_t size)
{
    shape->sizes[shape->rank++] = size;
}

static inline bool clr_shape_equal(const struct clr_shape *one, const struct clr_shape *other)
{
    return one->rank == other->rank &&
           memcmp(one->sizes, other->sizes, one->rank * sizeof *one->sizes) == 0;
}

/* Returns the product of the sizes, or SIZE_MAX if that overflows. */
size_t clr_shape_count(const struct clr_shape *shape);

/* Returns a text to free, such as "[64,64]". */
char *clr_shape_text(const struct clr_shape *shape);

#endif
