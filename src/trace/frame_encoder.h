/* Chooses the form in which a frame is stored, and compresses it. */
#ifndef CLR_TRACE_FRAME_ENCODER_H
#define CLR_TRACE_FRAME_ENCODER_H

#include "trace/codec/format.h"

#include <glib.h>

enum clr_effort {
    CLR_EFFORT_NONE,
    CLR_EFFORT_HURRIED, /* A sample chooses the form, and a small gain is not worth having. */
    CLR_EFFORT_USUAL,
    CLR_EFFORT_FULL,
};

/* These are packed records, or the bytes of pieces with nothing between them. */
struct clr_frame_contents {
    uint64_t first, count;
    const uint8_t *bytes;
    size_t size;
    const uint32_t *piece_sizes; /* NULL for records */
};

struct clr_frame_encoder;

struct clr_frame_encoder *clr_frame_encoder_new(void);
void clr_frame_encoder_free(struct clr_frame_encoder *encoder);

/* Returns the type of frame that it has chosen. Unless that is CLR_FRAME_RAW_PIECES, `stored` is
 * set to bytes that are valid until the encoder's next use. */
enum clr_frame_type clr_encode_frame(struct clr_frame_encoder *encoder,
                                     const struct clr_frame_contents *contents,
                                     enum clr_effort effort, const GByteArray **stored);

/* Appends what follows the bytes of the pieces in a raw frame. */
void clr_append_raw_ending(GString *ending, const struct clr_frame_contents *contents);

#endif
