#include "graph/resolve/recorded_bytes.h"

#include "graph/resolve/resolver.h"

struct search {
    bool wants_input;
    size_t number;
    struct clr_op *found;
};

/* An upload's bytes are final only once no user event holds it back, so this is the sink. */
static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct search *search = context;
    bool is_input = op->kind == CLR_OP_WRITE && op->transfer.way;

    (void)err;
    if (search->wants_input ? !is_input || op->transfer.input != search->number
                            : !clr_result_of(op) || op->transfer.output->number != search->number)
        return 0;
    search->found = clr_op_copy(op);
    return -1;
}

static struct clr_op *find(struct clr_reader *reader, struct search search, struct clr_error *err)
{
    struct clr_route route = {.sink = {take, &search}, .skips_changes = true};

    if (clr_resolve(reader, route, NULL, err) == 0)
        clr_error_set(err, CLR_BAD_INPUT, "%s%zu never ran: a user event held it back",
                      search.wants_input ? "write" : "read", search.number);
    return search.found;
}

void *clr_load_output(struct clr_reader *reader, size_t number, struct clr_error *err)
{
    struct clr_op *op = find(reader, (struct search){.number = number}, err);
    void *bytes = NULL;

    if (op && (op->transfer.is_digest || !op->transfer.data.size))
        clr_error_set(err, CLR_BAD_INPUT,
                      "the trace has no bytes for read%zu: the program never saw them, or it was "
                      "recorded with --outputs hash",
                      number);
    else if (op)
        bytes = clr_reader_load(reader, &op->transfer.data, err);
    clr_op_free(op);
    return bytes;
}

void *clr_load_input(struct clr_reader *reader, size_t number, struct clr_error *err)
{
    struct clr_op *op = find(reader, (struct search){.wants_input = true, .number = number}, err);
    char *bytes;

    if (!op)
        return NULL;
    bytes = op->transfer.output ? clr_load_output(reader, op->transfer.output->number, err)
                                : clr_reader_load(reader, &op->transfer.data, err);
    if (bytes && op->transfer.output)
        memmove(bytes, bytes + op->transfer.output_offset, clr_transfer_size(&op->transfer));
    clr_op_free(op);
    return bytes;
}
