/* Finds and unpacks the frames of a trace file. */
#ifndef CLR_TRACE_FRAMES_H
#define CLR_TRACE_FRAMES_H

#include "trace/codec/format.h"

#include <glib.h>
#include <zstd.h>

struct clr_frame {
    enum clr_frame_type type;
    uint64_t first, count; /* the numbers of the records or pieces in it */
    size_t offset, size;   /* where its bytes are in the file */
};

struct clr_frame_file {
    char *path;
    int descriptor;
    size_t size;
};

/* It starts as zeros. */
struct clr_frame_decoder {
    ZSTD_DCtx *decompressor;
    GByteArray *unpacked;
};

/* The file must be closed even if this fails. */
int clr_frame_file_open(struct clr_frame_file *file, const char *path, struct clr_error *err);
/* Opens the file that `other` has open, whatever has become of its path. */
int clr_frame_file_open_again(struct clr_frame_file *file, const struct clr_frame_file *other,
                              struct clr_error *err);
void clr_frame_file_close(struct clr_frame_file *file);
int clr_frame_file_read(const struct clr_frame_file *file, void *bytes, size_t size, size_t offset,
                        struct clr_error *err);
int clr_frame_file_damaged(const struct clr_frame_file *file, size_t offset, const char *what,
                           struct clr_error *err);
/* Tells the caller of the library that the work has got as far as this frame. */
void clr_frame_tell_progress(const struct clr_frame_file *file, const struct clr_frame *frame);

/* Finds the frame that starts at `offset`. A file that ends inside it counts as ending there. */
enum clr_next clr_frame_at(struct clr_frame_file *file, size_t offset, struct clr_frame *frame,
                           struct clr_error *err);

/* Decompresses a frame into the decoder's `unpacked`. It overwrites `scratch`. */
int clr_frame_unpack(struct clr_frame_decoder *decoder, const struct clr_frame_file *file,
                     const struct clr_frame *frame, GByteArray *scratch, struct clr_error *err);
void clr_frame_decoder_clear(struct clr_frame_decoder *decoder);

#endif
