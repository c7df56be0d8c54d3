/* Writes a trace from whole records: it takes the deltas, cuts the payloads and ends the frames. */
#ifndef CLR_TRACE_REWRITER_H
#define CLR_TRACE_REWRITER_H

#include "base/outfile.h"
#include "trace/reader.h"

struct clr_rewriter;

/* `source` gives the payloads that are not at hand and, unless `anonymous`, the program's base name
 * for the header. */
struct clr_rewriter *clr_rewriter_new(struct clr_outfile *file, struct clr_reader *source,
                                      bool anonymous);
void clr_rewriter_free(struct clr_rewriter *rewriter);
/* These two must come before the first record. The first trades all speed for size; the second is
 * for a trace that takes the place of its source. */
void clr_rewriter_compress_fully(struct clr_rewriter *rewriter);
void clr_rewriter_keep_command_line(struct clr_rewriter *rewriter);

/* Without this, the new trace has none of the program's calls: they would no longer agree with
 * records that have been changed. It must come before the first record. */
void clr_rewriter_keep_calls(struct clr_rewriter *rewriter);

/* Without this, the new trace has no call sites and no times. Sites name the program's files and
 * functions, and so are as private as its command line. */
void clr_rewriter_keep_stamps(struct clr_rewriter *rewriter);

/* A launch must have its range and all its arguments, in order. The end record ends the file. */
int clr_rewriter_add(struct clr_rewriter *rewriter, const struct clr_record *record,
                     struct clr_error *err);

#endif
