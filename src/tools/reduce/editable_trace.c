#include "tools/reduce/editable_trace.h"

#include "graph/resolve/resolver.h"
#include "graph/source/source.h"

#include <CL/cl.h>

struct loading {
    struct clr_editable *editable;
    const struct clr_queue *queue; /* The latest command had this one. */
    bool skips_missing;
};

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct loading *loading = context;
    struct clr_editable *editable = loading->editable;
    struct clr_memory *memory;

    if (op->kind == CLR_OP_MISSING)
        return loading->skips_missing ? 0 : clr_op_fail_missing(op, err);
    clr_source_annotate(op);
    if (clr_launch_of(op)) {
        editable->launches++;
        editable->has_allocations |= op->launch.address_space != NULL;
        editable->has_hidden_state |= op->launch.kernel->program->state != NULL;
        CLR_EACH_MEMORY (op, memory)
            editable->has_hidden_state |= memory->pipe.id != 0;
    }
    if (op->queue) {
        editable->is_serial &= (!loading->queue || loading->queue == op->queue) &&
                               !(op->queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        loading->queue = op->queue;
    }
    g_ptr_array_add(editable->ops, clr_op_copy(op));
    return 0;
}

static int load(struct loading loading, const char *trace, struct clr_error *err)
{
    struct clr_editable *editable = loading.editable;
    struct clr_route route = {{take, &loading}};

    clr_editable_clear(editable);
    *editable = (struct clr_editable){.reader = clr_reader_open(trace, err),
                                      .ops = g_ptr_array_new_with_free_func(clr_op_free),
                                      .dropped = g_hash_table_new(NULL, NULL),
                                      .is_serial = true};
    return editable->reader ? clr_resolve(editable->reader, route, NULL, err) : -1;
}

int clr_editable_load(struct clr_editable *editable, const char *trace, struct clr_error *err)
{
    return load((struct loading){.editable = editable}, trace, err);
}

int clr_editable_load_known(struct clr_editable *editable, const char *trace, struct clr_error *err)
{
    return load((struct loading){.editable = editable, .skips_missing = true}, trace, err);
}

void clr_editable_clear(struct clr_editable *editable)
{
    g_clear_pointer(&editable->ops, g_ptr_array_unref);
    g_clear_pointer(&editable->dropped, g_hash_table_unref);
    g_clear_pointer(&editable->reader, clr_reader_close);
}

GPtrArray *clr_editable_kept(const struct clr_editable *editable)
{
    GPtrArray *kept = g_ptr_array_new();

    for (guint i = 0; i < editable->ops->len; i++)
        if (!g_hash_table_contains(editable->dropped, editable->ops->pdata[i]))
            g_ptr_array_add(kept, editable->ops->pdata[i]);
    return kept;
}

static void add_sources(GPtrArray *programs, struct clr_program *program)
{
    for (guint i = 0; program->inputs && i < program->inputs->len; i++)
        add_sources(programs, program->inputs->pdata[i]);
    if (program->form == CLR_FORM_SOURCE && !g_ptr_array_find(programs, program, NULL))
        g_ptr_array_add(programs, clr_ref(program));
}

GPtrArray *clr_editable_sources(const struct clr_editable *editable)
{
    GPtrArray *programs = g_ptr_array_new_with_free_func(clr_unref);
    g_autoptr(GPtrArray) ops = clr_editable_kept(editable);

    for (guint i = 0; i < ops->len; i++) {
        const struct clr_op *op = ops->pdata[i];

        if (op->kind == CLR_OP_BUILD)
            add_sources(programs, op->program);
        else if (clr_launch_of(op))
            add_sources(programs, op->launch.kernel->program);
    }
    return programs;
}

GHashTable *clr_editable_kernels(const struct clr_editable *editable)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) ops = clr_editable_kept(editable);

    for (guint i = 0; i < ops->len; i++)
        if (clr_launch_of(ops->pdata[i]))
            g_hash_table_add(names, (void *)clr_launch_of(ops->pdata[i])->kernel->name);
    return names;
}

size_t clr_count_lines(const char *source)
{
    size_t lines = 0;

    for (const char *at = source; *(at += strspn(at, " \t\r\n")); at += strcspn(at, "\n"))
        lines++;
    return lines;
}

size_t clr_editable_lines(const struct clr_editable *editable)
{
    g_autoptr(GPtrArray) programs = clr_editable_sources(editable);
    size_t lines = 0;

    for (guint i = 0; i < programs->len; i++)
        lines += clr_count_lines(
            g_bytes_get_data(((struct clr_program *)programs->pdata[i])->code, NULL));
    return lines;
}

int clr_editable_skip(const struct clr_editable *editable, struct clr_op_writer *out,
                      const struct clr_op *op, struct clr_error *err)
{
    struct clr_op marker = {.kind = CLR_OP_MARKER,
                            .blocking = op->blocking || clr_read_of(op),
                            .barrier = op->barrier,
                            .stands_in = op->kind != CLR_OP_MARKER || op->stands_in,
                            .queue = op->queue,
                            .event = op->event,
                            .wait_count = op->wait_count,
                            .waits = op->waits};

    if (editable->is_serial || !clr_op_is_command(op) || !op->queue ||
        (!marker.blocking && !op->event && !op->wait_count))
        return 0;
    return clr_op_writer_add(out, &marker, err);
}

int clr_editable_write(const struct clr_editable *editable, struct clr_editable_writer writer,
                       const char *path, struct clr_error *err)
{
    struct clr_outfile *file = clr_outfile_open(path, err);
    struct clr_op_writer *out =
        file ? clr_op_writer_new(file, editable->reader, writer.header) : NULL;
    int status = file ? 0 : -1;

    for (guint i = 0; i < editable->ops->len && status == 0; i++) {
        const struct clr_op *op = editable->ops->pdata[i];

        status = g_hash_table_contains(editable->dropped, op)
                     ? clr_editable_skip(editable, out, op, err)
                     : writer.write(writer.context, out, op, err);
    }
    if (status == 0)
        status = writer.write(writer.context, out, NULL, err);
    if (status == 0)
        status = clr_op_writer_finish(out, err);
    clr_op_writer_free(out);
    clr_outfile_close(file);
    return status;
}

void *clr_editable_upload(const struct clr_editable *editable, const struct clr_op *op)
{
    struct clr_error unreadable;

    if (op->kind != CLR_OP_WRITE || !op->transfer.data.size)
        return NULL;
    return clr_reader_load(editable->reader, &op->transfer.data, &unreadable);
}
