/* Host memory laid out as rows. A trace holds the rows without the padding between them. */
#ifndef CLR_TRACE_CODEC_ROWS_H
#define CLR_TRACE_CODEC_ROWS_H

#include <stddef.h>
#include <string.h>

struct clr_rows {
    const char *start;
    size_t width, height, depth;
    size_t row_pitch, slice_pitch;
};

static inline struct clr_rows clr_one_row(const void *start, size_t size)
{
    return (struct clr_rows){.start = start, .width = size, .height = 1, .depth = 1};
}

static inline size_t clr_rows_size(const struct clr_rows *rows)
{
    return rows->width * rows->height * rows->depth;
}

static inline const char *clr_row(const struct clr_rows *rows, size_t index)
{
    return rows->start + index / rows->height * rows->slice_pitch +
           index % rows->height * rows->row_pitch;
}

/* Copies `size` bytes from `offset` on. Neither number counts the padding. */
static inline void clr_rows_copy(char *to, const struct clr_rows *rows, size_t offset, size_t size)
{
    while (size) {
        size_t column = offset % rows->width;
        size_t part = rows->width - column < size ? rows->width - column : size;

        memcpy(to, clr_row(rows, offset / rows->width) + column, part);
        to += part;
        offset += part;
        size -= part;
    }
}

#endif
