/* Writes the editable trace with a last read of all memory that its launches take. */
#include "graph/object_set.h"
#include "tools/reduce/result_check.h"

struct reads {
    GHashTable *numbers;
    struct clr_object_set owners;
};

static void add_number(GHashTable *numbers, void *key)
{
    g_hash_table_insert(numbers, key, GUINT_TO_POINTER(g_hash_table_size(numbers)));
}

static void add_owner(struct reads *reads, struct clr_memory *memory)
{
    struct clr_memory *owner = clr_memory_owner(memory);

    if (!owner->pipe.id)
        clr_object_set_add(&reads->owners, owner);
}

static int write_loads(struct reads *reads, struct clr_op_writer *out, struct clr_error *err)
{
    for (const GList *link = reads->owners.objects.head; link; link = link->next) {
        add_number(reads->numbers, link->data);
        if (clr_op_writer_load(out, link->data, NULL, err) < 0)
            return -1;
    }
    return 0;
}

/* Buffers are not released, so that all can be read at the end. */
static int write_op(void *context, struct clr_op_writer *out, const struct clr_op *op,
                    struct clr_error *err)
{
    struct reads *reads = context;
    struct clr_memory *memory;

    if (!op)
        return write_loads(reads, out, err);
    if (clr_result_of(op))
        return clr_op_writer_result(out, op->transfer.output, NULL, err);
    if (op->kind == CLR_OP_RELEASE && !clr_memory_is_allocation(op->memory))
        return 0;
    if (op->kind == CLR_OP_RELEASE)
        clr_object_set_remove(&reads->owners, op->memory);
    else if (clr_read_of(op))
        add_number(reads->numbers, op->transfer.output);
    else if (!clr_op_has_transfer(op))
        CLR_EACH_MEMORY (op, memory)
            add_owner(reads, memory);
    return clr_op_writer_add(out, op, err);
}

char *clr_write_readback(struct clr_workspace *workspace, const struct clr_editable *editable,
                         struct clr_readback *readback, struct clr_error *err)
{
    g_autofree char *path = clr_workspace_path(workspace);
    struct reads reads = {.numbers = g_hash_table_new(NULL, NULL)};
    struct clr_editable_writer writer = {
        .header = clr_reader_header(editable->reader), .write = write_op, .context = &reads};
    int status = clr_editable_write(editable, writer, path, err);

    clr_object_set_clear(&reads.owners);
    *readback = (struct clr_readback){.numbers = reads.numbers};
    return status < 0 ? NULL : g_steal_pointer(&path);
}

void clr_readback_clear(struct clr_readback *readback)
{
    g_clear_pointer(&readback->numbers, g_hash_table_unref);
    for (size_t side = 0; side < CLR_DRIVER_SIDES; side++)
        g_clear_pointer(&readback->sides[side], clr_device_results_free);
}
