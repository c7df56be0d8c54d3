/* Writes any ops as a new trace, with each object's record before its first use. Results are
 * written as the ops give them, and a read that gets none expects nothing. */
#ifndef CLR_GRAPH_WRITE_OPS_TO_RECORDS_H
#define CLR_GRAPH_WRITE_OPS_TO_RECORDS_H

#include "base/outfile.h"
#include "graph/op.h"
#include "trace/reader.h"

/* An argument as a record has it. Its bytes point into the value. */
struct clr_arg clr_arg_of(const struct clr_value *value, size_t index);

struct clr_op_writer;

/* `source` has the payloads, and `header` says where the results are from. The trace has no command
 * line. */
struct clr_op_writer *clr_op_writer_new(struct clr_outfile *file, struct clr_reader *source,
                                        const struct clr_header *header);
void clr_op_writer_free(struct clr_op_writer *writer);

/* Events and reads that it has not been given are left out of what refers to them. */
int clr_op_writer_add(struct clr_op_writer *writer, const struct clr_op *op, struct clr_error *err);
bool clr_op_writer_has(const struct clr_op_writer *writer, const void *object);

/* The host's write of all of the memory, as it starts. */
int clr_op_writer_contents(struct clr_op_writer *writer, struct clr_memory *memory,
                           const void *bytes, struct clr_error *err);
/* The host's read of all of the memory, after all commands. `expected` may be NULL. */
int clr_op_writer_load(struct clr_op_writer *writer, struct clr_memory *memory,
                       const void *expected, struct clr_error *err);
/* The result of a read. `expected` may be NULL. */
int clr_op_writer_result(struct clr_op_writer *writer, struct clr_output *output,
                         const void *expected, struct clr_error *err);

/* Commits the file. */
int clr_op_writer_finish(struct clr_op_writer *writer, struct clr_error *err);

#endif
