/* A trace in memory, as ops that can be dropped or changed and then written again. The ops and
 * their objects are its own: a worker sees them only as a file. */
#ifndef CLR_TOOLS_REDUCE_EDITABLE_TRACE_H
#define CLR_TOOLS_REDUCE_EDITABLE_TRACE_H

#include "graph/write/ops_to_records.h"

struct clr_editable {
    struct clr_reader *reader;
    GPtrArray *ops;
    GHashTable *dropped; /* This is a set of ops. */
    uint64_t launches;
    bool is_serial; /* All commands are on one queue that keeps their order. */
    bool has_allocations;
    bool has_hidden_state; /* It has pipes or program variables, which a cut starts anew. */
};

/* It must be zeroed or loaded. Clear it even after a failure. The second takes a trace with
 * commands that the portable replay cannot run, and leaves those out. */
int clr_editable_load(struct clr_editable *editable, const char *trace, struct clr_error *err);
int clr_editable_load_known(struct clr_editable *editable, const char *trace,
                            struct clr_error *err);
void clr_editable_clear(struct clr_editable *editable);

/* Returns the ops that are not dropped, in a new array. */
GPtrArray *clr_editable_kept(const struct clr_editable *editable);

/* These return the programs with a source that those ops build or launch from, and the set of the
 * names of the kernels that they launch. */
GPtrArray *clr_editable_sources(const struct clr_editable *editable);
GHashTable *clr_editable_kernels(const struct clr_editable *editable);

/* Blank lines do not count. The second is for all those sources. */
size_t clr_count_lines(const char *source);
size_t clr_editable_lines(const struct clr_editable *editable);

struct clr_editable_writer {
    const struct clr_header *header;
    /* Writes what is to stand for an op that is kept. After the last it is called with NULL. */
    int (*write)(void *context, struct clr_op_writer *out, const struct clr_op *op,
                 struct clr_error *err);
    void *context;
};

int clr_editable_write(const struct clr_editable *editable, struct clr_editable_writer writer,
                       const char *path, struct clr_error *err);

/* Where a command is left out, writes what keeps the order of the others. */
int clr_editable_skip(const struct clr_editable *editable, struct clr_op_writer *out,
                      const struct clr_op *op, struct clr_error *err);

/* Returns a copy of the bytes that the op uploads, or NULL if it has none or they cannot be read.
 */
void *clr_editable_upload(const struct clr_editable *editable, const struct clr_op *op);

/* Returns the read whose bytes the op uploads again, or NULL. */
static inline struct clr_output *clr_relayed_output(const struct clr_op *op)
{
    return op->kind == CLR_OP_WRITE ? op->transfer.output : NULL;
}

/* Returns a line for each upload that is not all zeros, and for each program. NULL on failure. */
GPtrArray *clr_list_remaining_data(const char *trace, struct clr_error *err);

#endif
