/* Finds and loads what the program uploaded and read. */
#ifndef CLR_GRAPH_RESOLVE_RECORDED_BYTES_H
#define CLR_GRAPH_RESOLVE_RECORDED_BYTES_H

#include "graph/op.h"
#include "trace/reader.h"

enum clr_recorded_form {
    CLR_RECORDED_NEVER,  /* A user event held the command back for good. */
    CLR_RECORDED_UNSEEN, /* The program never saw the bytes. */
    CLR_RECORDED_DIGEST, /* The data is their XXH3-128. */
    CLR_RECORDED_WHOLE,
    CLR_RECORDED_RELAYED, /* They are a part of another command's output. */
};

struct clr_recorded_bytes {
    enum clr_recorded_form form;
    struct clr_payload data;
    size_t offset, size; /* They are this part of the data. */
    size_t relay;        /* This is the number of that other output. */
};

/* Both arrays have a struct clr_recorded_bytes for each number. Large data stays in the file. */
struct clr_recorded_data {
    GArray *inputs, *outputs;
};

/* Makes a pass over the trace. Clear the data even after a failure. */
int clr_recorded_data_read(struct clr_recorded_data *data, struct clr_reader *reader,
                           struct clr_error *err);
void clr_recorded_data_clear(struct clr_recorded_data *data);

/* Neither gives the form CLR_RECORDED_RELAYED. The result borrows its payload from the data. */
struct clr_recorded_bytes clr_recorded_input(const struct clr_recorded_data *data, size_t number);
struct clr_recorded_bytes clr_recorded_output(const struct clr_recorded_data *data, size_t number);

/* Returns a part of whole bytes, to free, or NULL. */
void *clr_load_recorded(struct clr_reader *reader, const struct clr_recorded_bytes *bytes,
                        size_t offset, size_t size, struct clr_error *err);

/* Each of these makes a pass over the trace, and returns bytes to free, or NULL. */
void *clr_load_input(struct clr_reader *reader, size_t number, struct clr_error *err);
void *clr_load_output(struct clr_reader *reader, size_t number, struct clr_error *err);

#endif
