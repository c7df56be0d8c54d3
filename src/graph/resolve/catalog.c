#include "graph/resolve/catalog.h"

#include "graph/source/source.h"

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

static struct clr_route begin(struct clr_catalog *catalog, const struct clr_reader *reader)
{
    *catalog = (struct clr_catalog){
        .kernels = g_ptr_array_new_with_free_func(free_kernel_entry),
        .programs = g_ptr_array_new_with_free_func(clr_unref),
        .outputs = g_array_new(false, true, sizeof(struct clr_output_entry)),
        .inputs = clr_input_list_new(),
        .entries = g_hash_table_new(NULL, NULL),
        .reader = reader,
        .chosen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                        (GDestroyNotify)g_ptr_array_unref),
    };
    g_array_set_clear_func(catalog->outputs, clear_output_entry);
    return (struct clr_route){.sink = {.take = take, .context = catalog},
                              .filter = {.pass = pass, .context = catalog},
                              .skips_changes = true};
}

int clr_catalog_of(struct clr_catalog *catalog, struct clr_ops *ops, struct clr_error *err)
{
    int status = clr_ops_walk(ops, begin(catalog, clr_ops_reader(ops)), err);

    catalog->summary = clr_summary_copy(clr_ops_summary(ops));
    g_array_set_size(catalog->outputs, (guint)catalog->summary.outputs);
    return status;
}

int clr_catalog_read(struct clr_catalog *catalog, struct clr_reader *reader, struct clr_error *err)
{
    int status = clr_resolve(reader, begin(catalog, reader), &catalog->summary, err);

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
    g_clear_pointer(&catalog->chosen, g_hash_table_unref);
}

struct choice {
    const struct clr_catalog *catalog;
    uint64_t first, last, step;
    GHashTable *seen; /* It holds the kernels of this pass that have been looked up. */
    GPtrArray *entries;
};

/* As a filter, it sees each launch in its own place, even if a user event holds that back. Each
 * pass has objects of its own, so a kernel is known by its id and its build. */
static int choose_kernel(void *context, const struct clr_op *op, struct clr_sink next,
                         struct clr_error *err)
{
    struct choice *choice = context;
    const struct clr_launch *launch = clr_launch_of(op);

    (void)next, (void)err;
    if (!launch || launch->number < choice->first || launch->number > choice->last ||
        (launch->number - choice->first) % choice->step ||
        g_hash_table_contains(choice->seen, launch->kernel))
        return 0;
    g_hash_table_add(choice->seen, clr_ref(launch->kernel));
    for (guint i = 0; i < choice->catalog->kernels->len; i++) {
        struct clr_kernel_entry *entry = choice->catalog->kernels->pdata[i];

        if (entry->kernel->object.id == launch->kernel->object.id &&
            entry->kernel->program->record == launch->kernel->program->record)
            g_ptr_array_add(choice->entries, entry);
    }
    return 0;
}

static int choose_kernels(struct choice *choice, struct clr_error *err)
{
    const struct clr_route route = {
        .sink = {clr_ignore_op}, .filter = {choose_kernel, choice}, .skips_changes = true};
    struct clr_reader *reader = clr_reader_open_again(choice->catalog->reader, err);
    struct clr_summary summary = {0};
    struct clr_resolver *resolver;
    bool has_ended = false;
    int status = 0;

    if (!reader)
        return -1;
    resolver = clr_resolver_new(reader, route, &summary);
    choice->seen = g_hash_table_new_full(NULL, NULL, clr_unref, NULL);
    while (status == 0 && !has_ended && summary.launches <= choice->last)
        status = clr_resolver_step(resolver, &has_ended, err);
    g_hash_table_unref(choice->seen);
    clr_resolver_free(resolver);
    clr_summary_clear(&summary);
    clr_reader_close(reader);
    return status;
}

const GPtrArray *clr_catalog_kernels_of(const struct clr_catalog *catalog, uint64_t first,
                                        uint64_t last, uint64_t step, struct clr_error *err)
{
    g_autofree char *key = g_strdup_printf("%zu-%zu:%zu", first, last, step);
    struct choice choice = {.catalog = catalog,
                            .first = first,
                            .last = last,
                            .step = step,
                            .entries = g_hash_table_lookup(catalog->chosen, key)};

    if (choice.entries)
        return choice.entries;
    choice.entries = g_ptr_array_new();
    if (choose_kernels(&choice, err) < 0) {
        g_ptr_array_unref(choice.entries);
        return NULL;
    }
    g_hash_table_insert(catalog->chosen, g_steal_pointer(&key), choice.entries);
    return choice.entries;
}

struct clr_type clr_catalog_output_type(const struct clr_catalog *catalog, size_t number)
{
    const struct clr_origin *origin =
        &g_array_index(catalog->outputs, struct clr_output_entry, number).origin;

    return clr_guess_type(origin->program, origin->type, 0);
}
