/* Streams the records of a trace. It is safe on any file. */
#ifndef CLR_TRACE_READER_H
#define CLR_TRACE_READER_H

#include "trace/codec/format.h"
#include "trace/codec/records.h"

struct clr_reader;

struct clr_reader *clr_reader_open(const char *path, struct clr_error *err);
/* Returns a second reader of the same file, for a pass that must not disturb the first one's. */
struct clr_reader *clr_reader_open_again(const struct clr_reader *other, struct clr_error *err);
void clr_reader_close(struct clr_reader *reader);

const char *clr_reader_path(const struct clr_reader *reader);
/* These are the sizes of the file, and of the latest record before compression. */
size_t clr_reader_size(const struct clr_reader *reader);
size_t clr_reader_record_size(const struct clr_reader *reader);
const struct clr_header *clr_reader_header(const struct clr_reader *reader);

/* The record is valid until the next call. Its arguments never have the form CLR_ARG_STEP. */
enum clr_next clr_reader_next(struct clr_reader *reader, struct clr_record *record,
                              struct clr_error *err);
void clr_reader_rewind(struct clr_reader *reader);

/* After the last record, this fails if the file was cut off before its end record. */
int clr_reader_check_whole(const struct clr_reader *reader, struct clr_error *err);

/* Loads any payload that this reader has returned, and adds a NUL. Free it with g_free. */
void *clr_reader_load(struct clr_reader *reader, const struct clr_payload *payload,
                      struct clr_error *err);

/* Loads only a part, which starts at a multiple of CLR_PIECE_SIZE. */
void *clr_reader_load_part(struct clr_reader *reader, const struct clr_payload *payload,
                           size_t offset, size_t size, struct clr_error *err);

/* Loads such a part into memory of the caller's. */
int clr_reader_load_into(struct clr_reader *reader, const struct clr_payload *payload,
                         size_t offset, size_t size, void *bytes, struct clr_error *err);

/* Compares a payload with as many bytes, and needs no memory of its size for that. */
int clr_reader_compare(struct clr_reader *reader, const struct clr_payload *payload,
                       const void *bytes, bool *differs, struct clr_error *err);

#endif
