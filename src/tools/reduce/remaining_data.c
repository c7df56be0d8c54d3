/* Tells the user what a reduced trace still holds of the program. */
#include "tools/reduce/editable_trace.h"

static size_t count_nonzero(const char *bytes, size_t size)
{
    size_t count = 0;

    for (size_t i = 0; i < size; i++)
        if (bytes[i])
            count++;
    return count;
}

static char *name_memory(const struct clr_editable *editable, const struct clr_memory *memory)
{
    for (guint i = 0; i < editable->ops->len; i++) {
        const struct clr_op *op = editable->ops->pdata[i];

        for (size_t j = 0; j < clr_op_argument_count(op); j++)
            if (op->launch.args[j].kind == CLR_VALUE_MEMORY &&
                op->launch.args[j].memory->root == memory->root)
                return g_strdup_printf("%s.%s", op->launch.kernel->name,
                                       clr_argument_name(op->launch.kernel, j));
    }
    return g_strdup_printf("buffer #%zu", memory->object.id);
}

static GPtrArray *list_data(const struct clr_editable *editable)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < editable->ops->len; i++) {
        const struct clr_op *op = editable->ops->pdata[i];
        g_autofree char *bytes = clr_editable_upload(editable, op);
        size_t count = bytes ? count_nonzero(bytes, op->transfer.data.size) : 0;
        g_autofree char *name = count ? name_memory(editable, op->transfer.to.memory) : NULL;

        if (count)
            g_ptr_array_add(lines,
                            g_strdup_printf("%zu bytes that are not zero, of the %zu given to %s",
                                            count, op->transfer.data.size, name));
        if (op->kind == CLR_OP_BUILD && op->program->form != CLR_FORM_LINKED)
            g_ptr_array_add(lines, g_strdup_printf("%zu bytes of code in program %zu",
                                                   g_bytes_get_size(op->program->code),
                                                   op->program->number));
    }
    return lines;
}

GPtrArray *clr_list_remaining_data(const char *trace, struct clr_error *err)
{
    struct clr_editable editable = {0};
    GPtrArray *lines =
        clr_editable_load_known(&editable, trace, err) < 0 ? NULL : list_data(&editable);

    clr_editable_clear(&editable);
    return lines;
}
