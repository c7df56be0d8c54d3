/* The .npy file of a --stack, whose rows are the outputs of points. */
#ifndef CLR_TOOLS_SWEEP_STACK_FILE_H
#define CLR_TOOLS_SWEEP_STACK_FILE_H

#include "base/outfile.h"
#include "base/texts.h"
#include "graph/shape.h"

struct clr_stack_file {
    const char *path;
    int descriptor;
    /* These are of one row. Where no point has given an output, the size is 0 and the scalar may be
     * NULL. */
    const struct clr_scalar *scalar;
    struct clr_shape shape;
    size_t row_size;
    size_t offset; /* The rows start there. */
    uint64_t rows;
};

/* Fails unless each is an OUTPUT=FILE.npy that can be written. */
int clr_check_stacks(struct clr_texts assignments, struct clr_error *err);

/* Returns where a sweep, or one of its shards, writes that stack. To free. */
char *clr_stack_path(const char *assignment, uint64_t shard, uint64_t shards);

/* Reads the header from the file's descriptor, and counts the whole rows that follow it. */
int clr_stack_file_describe(struct clr_stack_file *file, struct clr_error *err);

/* Returns the header for that many of its rows. It has the same size for any number. */
GString *clr_stack_header(const struct clr_stack_file *file, uint64_t rows);

/* These write rows of the file, and rows that stand for failed points: NaN, or for integers 0. */
int clr_stack_copy_rows(const struct clr_stack_file *file, uint64_t first, uint64_t count,
                        struct clr_outfile *to, struct clr_error *err);
int clr_stack_fill_rows(const struct clr_stack_file *file, uint64_t count, struct clr_outfile *to,
                        struct clr_error *err);

/* Joins each stack from the files of that many shards, which must have `rows` rows in all. */
int clr_join_stacks(struct clr_texts assignments, uint64_t shards, uint64_t rows,
                    struct clr_error *err);

#endif
