/* Reads one frame of pieces, in any of its forms. Any thread may do so. */
#ifndef CLR_TRACE_PIECE_FRAMES_H
#define CLR_TRACE_PIECE_FRAMES_H

#include "trace/frames.h"

/* A frame's pieces in memory. It starts as zeros, and can be used for one frame after another. */
struct clr_pieces {
    GByteArray *bytes;
    GArray *ends; /* of uint32_t: where each piece ends in `bytes` */
    struct clr_frame_decoder decoder;
};

int clr_pieces_load(struct clr_pieces *pieces, const struct clr_frame_file *file,
                    const struct clr_frame *frame, struct clr_error *err);
void clr_pieces_clear(struct clr_pieces *pieces);

/* Returns whether the frame is raw, and has room for just `size` bytes of pieces. */
bool clr_is_raw_frame_of(const struct clr_frame *frame, size_t size);

/* For such a frame, whose pieces must all be whole but the last, these need no copy in between.
 * The second sets *differs if the bytes are not the frame's. */
int clr_raw_frame_read(const struct clr_frame_file *file, const struct clr_frame *frame,
                       char *bytes, struct clr_error *err);
int clr_raw_frame_compare(const struct clr_frame_file *file, const struct clr_frame *frame,
                          const char *bytes, bool *differs, struct clr_error *err);

#endif
