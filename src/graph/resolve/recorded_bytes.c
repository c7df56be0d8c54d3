#include "graph/resolve/recorded_bytes.h"

#include "graph/resolve/resolver.h"

static void clear_bytes(void *bytes)
{
    clr_payload_assign(&((struct clr_recorded_bytes *)bytes)->data, &(struct clr_payload){0});
}

static GArray *new_list(void)
{
    GArray *list = g_array_new(false, true, sizeof(struct clr_recorded_bytes));

    g_array_set_clear_func(list, clear_bytes);
    return list;
}

static struct clr_recorded_bytes *enter(GArray *list, size_t number,
                                        const struct clr_transfer *transfer)
{
    struct clr_recorded_bytes *bytes;

    g_array_set_size(list, MAX(list->len, (guint)number + 1));
    bytes = &g_array_index(list, struct clr_recorded_bytes, number);
    clr_payload_assign(&bytes->data, &transfer->data);
    bytes->form = transfer->is_digest ? CLR_RECORDED_DIGEST : CLR_RECORDED_WHOLE;
    if (!transfer->data.size)
        bytes->form = CLR_RECORDED_UNSEEN;
    return bytes;
}

/* An upload's bytes are final only once no user event holds it back, so this is the sink. */
static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct clr_recorded_data *data = context;
    const struct clr_transfer *transfer = &op->transfer;
    struct clr_recorded_bytes *upload;

    (void)err;
    if (clr_result_of(op))
        enter(data->outputs, transfer->output->number, transfer)->size = transfer->output->size;
    if (op->kind != CLR_OP_WRITE || !transfer->way)
        return 0;
    upload = enter(data->inputs, transfer->input, transfer);
    upload->size = clr_transfer_size(transfer);
    if (transfer->output) {
        upload->form = CLR_RECORDED_RELAYED;
        upload->relay = transfer->output->number;
        upload->offset = transfer->output_offset;
    }
    return 0;
}

int clr_recorded_data_read(struct clr_recorded_data *data, struct clr_reader *reader,
                           struct clr_error *err)
{
    *data = (struct clr_recorded_data){.inputs = new_list(), .outputs = new_list()};
    return clr_resolve(reader, (struct clr_route){.sink = {take, data}, .skips_changes = true},
                       NULL, err);
}

void clr_recorded_data_clear(struct clr_recorded_data *data)
{
    g_clear_pointer(&data->inputs, g_array_unref);
    g_clear_pointer(&data->outputs, g_array_unref);
}

static struct clr_recorded_bytes entry_of(const GArray *list, size_t number)
{
    return number < list->len ? g_array_index(list, struct clr_recorded_bytes, number)
                              : (struct clr_recorded_bytes){0};
}

struct clr_recorded_bytes clr_recorded_output(const struct clr_recorded_data *data, size_t number)
{
    return entry_of(data->outputs, number);
}

struct clr_recorded_bytes clr_recorded_input(const struct clr_recorded_data *data, size_t number)
{
    struct clr_recorded_bytes upload = entry_of(data->inputs, number);
    struct clr_recorded_bytes read;

    if (upload.form != CLR_RECORDED_RELAYED)
        return upload;
    read = entry_of(data->outputs, upload.relay);
    upload.form = read.form == CLR_RECORDED_WHOLE ? CLR_RECORDED_WHOLE : CLR_RECORDED_UNSEEN;
    upload.data = read.data;
    return upload;
}

void *clr_load_recorded(struct clr_reader *reader, const struct clr_recorded_bytes *bytes,
                        size_t offset, size_t size, struct clr_error *err)
{
    size_t begin = bytes->offset + offset;
    size_t skipped = begin % CLR_PIECE_SIZE;
    size_t pieces = (skipped + size + CLR_PIECE_SIZE - 1) / CLR_PIECE_SIZE;
    char *loaded;

    if (begin > bytes->data.size || size > bytes->data.size - begin) {
        clr_error_set(err, CLR_BAD_INPUT, "%s is damaged: a transfer has too few bytes",
                      clr_reader_path(reader));
        return NULL;
    }
    begin -= skipped;
    loaded = clr_reader_load_part(reader, &bytes->data, begin,
                                  MIN(pieces * CLR_PIECE_SIZE, bytes->data.size - begin), err);
    if (loaded && skipped)
        memmove(loaded, loaded + skipped, size);
    return loaded;
}

static void *load(struct clr_reader *reader, bool is_input, size_t number, struct clr_error *err)
{
    const char *prefix = is_input ? "write" : "read";
    struct clr_recorded_data data;
    int status = clr_recorded_data_read(&data, reader, err);
    struct clr_recorded_bytes bytes =
        (is_input ? clr_recorded_input : clr_recorded_output)(&data, number);
    void *loaded = NULL;

    if (status == 0 && bytes.form == CLR_RECORDED_WHOLE)
        loaded = clr_load_recorded(reader, &bytes, 0, bytes.size, err);
    else if (status == 0 && bytes.form == CLR_RECORDED_NEVER)
        clr_error_set(err, CLR_BAD_INPUT, "%s%zu never ran: a user event held it back", prefix,
                      number);
    else if (status == 0)
        clr_error_set(err, CLR_BAD_INPUT,
                      "the trace has no bytes for %s%zu: the program never saw them, or it was "
                      "recorded with --outputs hash",
                      prefix, number);
    clr_recorded_data_clear(&data);
    return loaded;
}

void *clr_load_input(struct clr_reader *reader, size_t number, struct clr_error *err)
{
    return load(reader, true, number, err);
}

void *clr_load_output(struct clr_reader *reader, size_t number, struct clr_error *err)
{
    return load(reader, false, number, err);
}
