#include "graph/resolve/catalog.h"

static void free_kernel_entry(void *pointer)
{
    struct clr_kernel_entry *entry = pointer;

    for (size_t i = 0; i < entry->kernel->count; i++) {
        for (size_t j = 0; j < entry->args[i].count; j++)
            clr_value_clear(&entry->args[i].values[j]);
        clr_value_clear(&entry->args[i].last);
    }
    clr_unref(entry->kernel);
    g_free(entry);
}

static void clear_output_entry(void *entry)
{
    clr_unref(((struct clr_output_entry *)entry)->origin.program);
}

static void add_sample(struct clr_samples *samples, const struct clr_value *value)
{
    clr_value_clear(&samples->last);
    samples->last = clr_value_copy(value);
    for (size_t i = 0; i < samples->count; i++)
        if (clr_value_equal(&samples->values[i], value))
            return;
    if (samples->count == CLR_SAMPLE_VALUES)
        samples->more = true;
    else
        samples->values[samples->count++] = clr_value_copy(value);
}

static void add_launch(struct clr_catalog *catalog, const struct clr_launch *launch)
{
    struct clr_kernel *kernel = launch->kernel;
    struct clr_kernel_entry *entry = g_hash_table_lookup(catalog->entries, kernel);

    if (!entry) {
        entry = g_malloc0(sizeof *entry + kernel->count * sizeof *entry->args);
        entry->kernel = clr_ref(kernel);
        entry->range = launch->range;
        entry->first_launch = launch->number;
        g_ptr_array_add(catalog->kernels, entry);
        g_hash_table_insert(catalog->entries, kernel, entry);
    }
    entry->range_varies |= entry->launches && launch->range_changed;
    for (size_t i = 0; i < kernel->count; i++)
        if (launch->args[i].changed || !entry->launches)
            add_sample(&entry->args[i], &launch->args[i]);
    entry->launches++;
}

static void add_result(struct clr_catalog *catalog, const struct clr_transfer *result)
{
    struct clr_output_entry *entry;

    g_array_set_size(catalog->outputs,
                     MAX(catalog->outputs->len, (guint)result->output->number + 1));
    entry = &g_array_index(catalog->outputs, struct clr_output_entry, result->output->number);
    entry->size = result->output->size;
    entry->grid = clr_grid_of_output(result->output);
    entry->memory = result->output->place.memory;
    entry->recorded = result->data.size && !result->is_digest;
    entry->hashed = result->is_digest;
    clr_origin_assign(&entry->origin, result->output->origin);
}

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct clr_catalog *catalog = context;

    (void)err;
    if (clr_launch_of(op))
        add_launch(catalog, &op->launch);
    else if (op->kind == CLR_OP_BUILD)
        g_ptr_array_add(catalog->programs, clr_ref(op->program));
    else if (op->kind == CLR_OP_FILL)
        catalog->fills++;
    else if (clr_result_of(op))
        add_result(catalog, &op->transfer);
    return 0;
}

static int pass(void *context, const struct clr_op *op, struct clr_sink next, struct clr_error *err)
{
    clr_input_list_follow(((struct clr_catalog *)context)->inputs, op);
    return next.take(next.context, op, err);
}

static struct clr_route begin(struct clr_catalog *catalog)
{
    *catalog = (struct clr_catalog){
        .kernels = g_ptr_array_new_with_free_func(free_kernel_entry),
        .programs = g_ptr_array_new_with_free_func(clr_unref),
        .outputs = g_array_new(false, true, sizeof(struct clr_output_entry)),
        .inputs = clr_input_list_new(),
        .entries = g_hash_table_new(NULL, NULL),
    };
    g_array_set_clear_func(catalog->outputs, clear_output_entry);
    return (struct clr_route){.sink = {.take = take, .context = catalog},
                              .filter = {.pass = pass, .context = catalog},
                              .skips_changes = true};
}

int clr_catalog_of(struct clr_catalog *catalog, struct clr_ops *ops, struct clr_error *err)
{
    int status = clr_ops_walk(ops, begin(catalog), err);

    catalog->summary = clr_summary_copy(clr_ops_summary(ops));
    g_array_set_size(catalog->outputs, (guint)catalog->summary.outputs);
    return status;
}

int clr_catalog_read(struct clr_catalog *catalog, struct clr_reader *reader, struct clr_error *err)
{
    int status = clr_resolve(reader, begin(catalog), &catalog->summary, err);

    g_array_set_size(catalog->outputs, (guint)catalog->summary.outputs);
    return status;
}

void clr_catalog_clear(struct clr_catalog *catalog)
{
    clr_summary_clear(&catalog->summary);
    g_clear_pointer(&catalog->kernels, g_ptr_array_unref);
    g_clear_pointer(&catalog->programs, g_ptr_array_unref);
    g_clear_pointer(&catalog->outputs, g_array_unref);
    g_clear_pointer(&catalog->inputs, clr_input_list_free);
    g_clear_pointer(&catalog->entries, g_hash_table_unref);
}
