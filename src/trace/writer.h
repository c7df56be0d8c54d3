/* Writes a trace file: frames of records, and each distinct piece of payload once. */
#ifndef CLR_TRACE_WRITER_H
#define CLR_TRACE_WRITER_H

#include "base/outfile.h"
#include "trace/records.h"

struct clr_writer;

/* `program` and `file` must outlive the writer. The header takes its device from the first
 * context record, if that comes before the first frame is full. */
struct clr_writer *clr_writer_new(struct clr_outfile *file, struct clr_texts program);
void clr_writer_free(struct clr_writer *writer);

/* The bytes written so far. */
size_t clr_writer_size(const struct clr_writer *writer);

/* Adds up to CLR_PIECE_SIZE bytes to the payload of the next record. */
int clr_writer_add_piece(struct clr_writer *writer, const void *bytes, size_t size,
                         struct clr_error *err);

/* Adds a record that is packed with status 0, giving it its status and pieces. */
int clr_writer_add_packed(struct clr_writer *writer, const char *bytes, size_t size, int32_t status,
                          struct clr_error *err);

/* Adds a record that has no pieces. */
void clr_writer_add(struct clr_writer *writer, const struct clr_record *record);

/* Writes out all that was added. Deltas must restart with the next record. */
int clr_writer_end_frame(struct clr_writer *writer, struct clr_error *err);

#endif
