/* Writes the editable trace as the one that the user gets. */
#include "tools/reduce/reducer.h"

struct reduced {
    const struct clr_reducer *reducer;
    const struct clr_readback *readback;
    GHashTable *relayed;  /* Uploads get their bytes from these outputs. */
    GHashTable *expected; /* This has the GBytes of each read that is written, by its output. */
    bool has_launch, has_check;
};

static void keep_pitches(struct clr_transfer *read)
{
    struct clr_place *place = &read->from.place;

    if (read->from.memory->image.type || clr_transfer_size(read) == read->extent.size[0])
        return;
    place->row_pitch = place->row_pitch ? place->row_pitch : read->extent.size[0];
    place->slice_pitch =
        place->slice_pitch ? place->slice_pitch : place->row_pitch * read->extent.size[1];
}

static int write_read(struct reduced *reduced, struct clr_op_writer *out, const struct clr_op *op,
                      struct clr_error *err)
{
    struct clr_output *output = op->transfer.output;
    struct clr_unchanged part =
        clr_unchanged_part(&reduced->reducer->check, reduced->readback, &op->transfer);
    g_autoptr(GBytes) bytes = g_bytes_new_take(part.bytes, part.size);
    struct clr_op shorter = *op;

    if (!reduced->readback->sides[CLR_RIGHT_DRIVER] ||
        (part.size < output->size && g_hash_table_contains(reduced->relayed, output)))
        return clr_op_writer_add(out, op, err);
    if (!part.size)
        return clr_editable_skip(&reduced->reducer->editable, out, op, err);
    keep_pitches(&shorter.transfer);
    shorter.transfer.extent = part.extent;
    g_hash_table_insert(reduced->expected, output, g_steal_pointer(&bytes));
    reduced->has_check = true;
    return clr_op_writer_add(out, &shorter, err);
}

static int write_result(const struct reduced *reduced, struct clr_op_writer *out,
                        struct clr_output *output, struct clr_error *err)
{
    g_autoptr(GBytes) bytes = NULL;
    struct clr_op result = {.kind = CLR_OP_RESULT, .transfer = {.output = output}};

    if (g_hash_table_steal_extended(reduced->expected, output, NULL, (void **)&bytes))
        result.transfer.data.bytes = g_bytes_get_data(bytes, &result.transfer.data.size);
    return clr_op_writer_add(out, &result, err);
}

/* A trace that checks nothing is inconclusive on every driver. This read, of a word that no kernel
 * has, passes on each that gets to the end. */
static int write_last_check(struct clr_op_writer *out, struct clr_error *err)
{
    static const uint32_t word = 0;
    struct clr_memory *buffer = clr_buffer_new(0, sizeof word, 0);
    int status = clr_op_writer_contents(out, buffer, &word, err) < 0
                     ? -1
                     : clr_op_writer_load(out, buffer, &word, err);

    clr_unref(buffer);
    return status;
}

static int write_op(void *context, struct clr_op_writer *out, const struct clr_op *op,
                    struct clr_error *err)
{
    struct reduced *reduced = context;

    if (!op)
        return reduced->has_launch && !reduced->has_check ? write_last_check(out, err) : 0;
    if (clr_read_of(op))
        return write_read(reduced, out, op, err);
    if (clr_result_of(op))
        return write_result(reduced, out, op->transfer.output, err);
    reduced->has_launch |= clr_launch_of(op) != NULL;
    return clr_op_writer_add(out, op, err);
}

int clr_write_reduced(const struct clr_reducer *reducer, const struct clr_readback *readback,
                      const char *path, struct clr_error *err)
{
    const struct clr_editable *editable = &reducer->editable;
    const struct clr_device_results *right = readback->sides[CLR_RIGHT_DRIVER];
    struct clr_header header = *clr_reader_header(right ? right->reader : editable->reader);
    g_autoptr(GPtrArray) ops = clr_editable_kept(editable);
    g_autoptr(GHashTable) relayed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) expected =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
    struct reduced reduced = {
        .reducer = reducer, .readback = readback, .relayed = relayed, .expected = expected};

    for (guint i = 0; i < ops->len; i++)
        if (clr_relayed_output(ops->pdata[i]))
            g_hash_table_add(relayed, clr_relayed_output(ops->pdata[i]));
    header.zeroed = true;
    return clr_editable_write(
        editable,
        (struct clr_editable_writer){.header = &header, .write = write_op, .context = &reduced},
        path, err);
}
