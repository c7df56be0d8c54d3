/* The layout of a trace file around its records; docs/format.md is the specification. */
#ifndef CLR_TRACE_CODEC_FORMAT_H
#define CLR_TRACE_CODEC_FORMAT_H

#include "trace/codec/schema.h"

/* The header's first key has the format version as its value. */
#define CLR_MAGIC "clreplay"

/* This optional last key has the SHA-256 of all bytes before it, in hexadecimal. */
#define CLR_CHECKSUM_KEY "sha256"

/* `zeroed` says that new memory started as zeros when the outputs were made, as it does in a
 * replay. Without it, an output may hold bytes that nothing wrote. */
#define CLR_FIELDS_header(F) \
    F(texts, program) F(text, platform) F(text, device) F(text, driver) F(uint, zeroed)

struct clr_header {
    uint64_t format;
    CLR_FIELDS_header(CLR_MEMBER)
};

static inline const struct clr_schema *clr_header_schema(void)
{
    CLR_RETURN_SCHEMA("header", struct clr_header, CLR_FIELDS_header);
}

/* The outcome of asking a file for its next frame or record. */
enum clr_next { CLR_NEXT_FAILED = -1, CLR_NEXT_END, CLR_NEXT_FOUND };

enum clr_frame_type {
    CLR_FRAME_RECORDS,
    CLR_FRAME_PIECES,
    CLR_FRAME_RAW_PIECES,
    CLR_FRAME_SHUFFLED_PIECES,
};

enum {
    CLR_INLINE_PAYLOAD = 128, /* a larger payload is stored as pieces, apart from its record */
    CLR_PIECE_SIZE = 64 << 10,
    CLR_RECORD_FRAME_SIZE = 256 << 10, /* writers start a new frame past these two sizes */
    CLR_PIECE_FRAME_SIZE = 1 << 20,
    CLR_MAX_HEADER = 4 << 20,
    CLR_MAX_FRAME = 16 << 20, /* packed or unpacked */
    CLR_MAX_FRAME_PIECES = 1 << 19,
    CLR_MAX_VALUES = 1 << 22, /* in one record */
};

#define CLR_MAX_PAYLOAD ((size_t)128 << 30)

#endif
