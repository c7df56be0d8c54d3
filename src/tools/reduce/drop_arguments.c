/* Drops the arguments that a smaller kernel has no use for, so that their buffers can go. */
#include "clc/shrink/cuts.h"
#include "tools/reduce/source_test.h"

/* A program may have several objects for one kernel. */
static bool launches(const struct clr_op *op, const struct clr_kernel *kernel)
{
    return clr_launch_of(op) && op->launch.kernel->program == kernel->program &&
           op->launch.kernel->name == kernel->name;
}

static void *without_item(const void *items, size_t size, size_t count, size_t index)
{
    char *rest = g_memdup2(items, count * size);

    memmove(rest + index * size, rest + (index + 1) * size, (count - index - 1) * size);
    return rest;
}

/* Each launch trades places with its entry in `others`, and keeps its address. */
static void swap_launches(const GPtrArray *ops, const GPtrArray *others)
{
    for (guint i = 0; i < ops->len; i++) {
        struct clr_op *op = ops->pdata[i];
        struct clr_op *other = others->pdata[i];
        struct clr_op saved = *op;

        if (other) {
            *op = *other;
            *other = saved;
        }
    }
}

static void try_without(const struct clr_source_test *test, const struct clr_kernel *kernel,
                        size_t index, const char *source)
{
    g_autoptr(GPtrArray) ops = clr_editable_kept(&test->reducer->editable);
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(clr_op_free);
    g_autofree struct clr_param *params =
        without_item(kernel->params, sizeof *params, kernel->count, index);
    struct clr_kernel *smaller = clr_kernel_new(kernel->object.id, kernel->program, kernel->name,
                                                (struct clr_params){kernel->count - 1, params});

    g_ptr_array_set_size(others, (gint)ops->len);
    for (guint i = 0; i < ops->len; i++) {
        struct clr_op other = *(struct clr_op *)ops->pdata[i];

        if (!launches(&other, kernel) || other.launch.kernel->count != kernel->count)
            continue;
        other.launch.kernel = smaller;
        other.launch.args =
            without_item(other.launch.args, sizeof *other.launch.args, kernel->count, index);
        others->pdata[i] = clr_op_copy(&other);
        g_free(other.launch.args);
    }
    swap_launches(ops, others);
    if (!clr_try_source(test, smaller->program, source))
        swap_launches(ops, others);
    clr_unref(smaller);
}

static void drop_from(const struct clr_source_test *test, const struct clr_launch *launch)
{
    for (size_t index = launch->kernel->count; index > 0; index--) {
        const struct clr_kernel *kernel = launch->kernel;
        g_autoptr(clr_syntax) syntax =
            clr_syntax_read(g_bytes_get_data(kernel->program->code, NULL));
        g_autoptr(clr_syntax) smaller =
            syntax ? clr_without_parameter(syntax, kernel->name, index - 1, kernel->count) : NULL;
        g_autofree char *source = smaller ? clr_syntax_format(smaller) : NULL;

        if (source)
            try_without(test, kernel, index - 1, source);
    }
}

void clr_drop_arguments(const struct clr_source_test *test, struct clr_program *program)
{
    g_autoptr(GPtrArray) ops = clr_editable_kept(&test->reducer->editable);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < ops->len; i++) {
        const struct clr_launch *launch = clr_launch_of(ops->pdata[i]);

        if (launch && launch->kernel->program == program &&
            g_hash_table_add(seen, (void *)launch->kernel->name))
            drop_from(test, launch);
    }
}
