/* Puts frames into a trace file, and has other threads compress them on the way. */
#ifndef CLR_TRACE_FRAME_WRITER_H
#define CLR_TRACE_FRAME_WRITER_H

#include "base/outfile.h"
#include "trace/frame_encoder.h"

enum clr_compression {
    /* The caller is not held up: pieces stay raw unless a core is idle, or they are few. Frames of
     * pieces may overtake each other. */
    CLR_COMPRESS_WHEN_IDLE,
    /* With these, all cores compress, and the same frames always give the same file. */
    CLR_COMPRESS_ALWAYS,
    CLR_COMPRESS_FULLY,
};

/* This is the part of the file that holds whole frames. */
struct clr_written {
    size_t size;
    uint64_t pieces; /* All pieces below this number are in it. */
    bool was_refused;
};

struct clr_frame_writer;

/* `header` goes before the first frame. It and `written` must outlive the writer. */
struct clr_frame_writer *clr_frame_writer_new(struct clr_outfile *file, const GString *header,
                                              struct clr_written *written);
void clr_frame_writer_free(struct clr_frame_writer *writer);
void clr_frame_writer_set_compression(struct clr_frame_writer *writer,
                                      enum clr_compression compression);

/* Returns whether a frame with this many bytes of pieces would be compressed now. */
bool clr_frame_writer_would_compress(struct clr_frame_writer *writer, size_t size);

/* The contents are copied if they cannot be written at once. Records go behind all earlier frames.
 */
int clr_frame_writer_add(struct clr_frame_writer *writer, const struct clr_frame_contents *contents,
                         struct clr_error *err);
/* Writes all that was added. Unless `is_last`, a frame goes in raw if that spares a wait and the
 * compression allows it. */
int clr_frame_writer_flush(struct clr_frame_writer *writer, bool is_last, struct clr_error *err);

/* Appends a whole frame of records to `bytes`, for a caller that writes it in another way. */
void clr_frame_writer_pack(struct clr_frame_writer *writer,
                           const struct clr_frame_contents *contents, GString *bytes);

/* The callback of a msgpack_packer whose data is a GString. */
int clr_append_to_string(void *string, const char *bytes, size_t size);

#endif
