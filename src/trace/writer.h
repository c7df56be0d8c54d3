/* Writes a trace file: frames of records, and each distinct piece of payload once. */
#ifndef CLR_TRACE_WRITER_H
#define CLR_TRACE_WRITER_H

#include "trace/codec/records.h"
#include "trace/frame_writer.h"

struct clr_writer;

/* `program` and `file` must outlive the writer. The header takes its device from the first
 * context record, if that comes before the first frame is full. */
struct clr_writer *clr_writer_new(struct clr_outfile *file, struct clr_texts program);
void clr_writer_free(struct clr_writer *writer);

/* These two must come before the first record. The default is CLR_COMPRESS_WHEN_IDLE. */
void clr_writer_set_program(struct clr_writer *writer, struct clr_texts program);
void clr_writer_set_compression(struct clr_writer *writer, enum clr_compression compression);

/* Returns the number of bytes written so far. */
size_t clr_writer_size(const struct clr_writer *writer);

/* Adds bytes to the payload of the next record. All parts but a payload's last must be multiples of
 * CLR_PIECE_SIZE. */
int clr_writer_add_pieces(struct clr_writer *writer, const void *bytes, size_t size,
                          struct clr_error *err);

/* The recorder finds repeated pieces itself, and so its collector uses these two instead. The first
 * stores up to CLR_PIECE_FRAME_SIZE bytes under the next numbers, as pieces of which all but the
 * last are whole. The second adds stored pieces to the payload of the next record. */
int clr_writer_store_pieces(struct clr_writer *writer, const void *bytes, size_t size,
                            struct clr_error *err);
void clr_writer_use_pieces(struct clr_writer *writer, uint64_t first, uint64_t count);

/* Adds a record that is packed with status 0, giving it its status and pieces. */
int clr_writer_add_packed(struct clr_writer *writer, const char *bytes, size_t size, int32_t status,
                          struct clr_error *err);

/* Adds a record that has no pieces. */
void clr_writer_add(struct clr_writer *writer, const struct clr_record *record);

/* Gives the record that has just been added a stamp, unless it is of a kind that has none. */
void clr_writer_stamp(struct clr_writer *writer, const struct clr_stamp *stamp);

/* Returns whether any record waits for the end of its frame. */
bool clr_writer_has_records(const struct clr_writer *writer);
/* Deltas must restart with the next record. After an end record from clr_writer_add, or with the
 * default compression, all that was added is then in the file. */
int clr_writer_end_frame(struct clr_writer *writer, struct clr_error *err);

/* Returns whether a write has failed. The writer is then good only for clr_writer_end_early. */
bool clr_writer_was_refused(const struct clr_writer *writer);
/* Turns the closed file at `path` into a valid trace: keeps its whole frames, and adds the waiting
 * records that fit and `end`. Returns false if the file ends up with no frame. */
bool clr_writer_end_early(struct clr_writer *writer, const char *path,
                          const struct clr_record *end);

/* With this state, another writer can go on. It does not know which pieces are stored already. */
/* clang-format off */
#define CLR_FIELDS_writer_state(F) \
    F(uint, size) F(uint, elapsed) F(payload, header) F(uint, pieces) F(numbers, runs) \
    F(uint, first_record) F(uint, record_count) F(payload, records)
/* clang-format on */

struct clr_writer_state {
    CLR_FIELDS_writer_state(CLR_MEMBER)
};

/* Writes out the pieces. The state is valid until the writer's next call. */
int clr_writer_save(struct clr_writer *writer, struct clr_writer_state *state,
                    struct clr_error *err);
/* Makes a new writer go on from a state, by copying the start of the file at `path`. */
int clr_writer_resume(struct clr_writer *writer, const struct clr_writer_state *state,
                      const char *path, struct clr_error *err);

#endif
