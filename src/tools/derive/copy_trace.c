#include "tools/derive/copy_trace.h"

#include "graph/write/ops_to_records.h"

struct copy {
    struct clr_copy_options options;
    struct clr_copy_step step;
};

void *clr_copy_keep(struct clr_copy_step *step, void *allocation)
{
    g_ptr_array_add(step->allocations, allocation);
    return allocation;
}

void *clr_copy_edit_payload(struct clr_copy_step *step, struct clr_error *err)
{
    struct clr_payload *data = clr_record_payload(&step->record);
    void *bytes = clr_copy_keep(step, clr_reader_load(step->reader, data, err));

    *data = (struct clr_payload){.size = data->size, .bytes = bytes};
    return bytes;
}

struct clr_call_value *clr_copy_edit_values(struct clr_copy_step *step)
{
    struct clr_call_values *values = &step->record.call.values;
    struct clr_call_value *copy = g_memdup2(values->items, values->count * sizeof *copy);

    values->items = copy;
    return clr_copy_keep(step, copy);
}

/* A launch's record has only what has changed since the kernel's previous launch. */
static void complete_launch(struct clr_copy_step *step, struct clr_launch_record *launch)
{
    const struct clr_kernel *kernel =
        clr_resolver_find(step->resolver, launch->kernel, CLR_OBJECT_KERNEL);
    const struct clr_kernel_setting *setting;

    if (!kernel)
        return;
    setting = clr_resolver_setting(step->resolver, kernel);
    launch->args = (struct clr_args){kernel->count, g_new(struct clr_arg, kernel->count)};
    clr_copy_keep(step, launch->args.items);
    for (size_t i = 0; i < kernel->count; i++)
        launch->args.items[i] = clr_arg_of(&setting->args[i], i);
    launch->range = setting->range;
}

static int copy_record(void *context, struct clr_resolver *resolver,
                       const struct clr_record *record, struct clr_error *err)
{
    struct copy *copy = context;
    struct clr_copy_step *step = &copy->step;

    g_ptr_array_set_size(step->allocations, 0);
    step->record = *record;
    step->resolver = resolver;
    step->is_dropped = false;
    step->shows_old_bytes = clr_resolver_mapped_record(resolver, record, &(struct clr_record){0});
    if (clr_resolver_take(resolver, record, err) < 0)
        return -1;
    if (record->kind == CLR_LAUNCH)
        complete_launch(step, &step->record.launch);
    if (copy->options.edit && copy->options.edit(copy->options.context, step, err) < 0)
        return -1;
    step->number++;
    if (step->is_dropped || !step->rewriter)
        return 0;
    return clr_rewriter_add(step->rewriter, &step->record, err);
}

static int pass_records(struct clr_reader *reader, struct clr_rewriter *rewriter,
                        struct clr_copy_options options, struct clr_error *err)
{
    g_autoptr(GPtrArray) allocations = g_ptr_array_new_with_free_func(g_free);
    struct copy copy = {options,
                        {.reader = reader, .rewriter = rewriter, .allocations = allocations}};
    struct clr_route route = {
        .sink = {clr_ignore_op, &copy}, .observe = copy_record, .skips_changes = true};

    return clr_resolve(reader, route, NULL, err) < 0 ? -1 : clr_reader_check_whole(reader, err);
}

int clr_visit_records(struct clr_reader *reader, clr_record_editor visit, void *context,
                      struct clr_error *err)
{
    return pass_records(reader, NULL, (struct clr_copy_options){.edit = visit, .context = context},
                        err);
}

static int copy_records(struct clr_reader *reader, struct clr_outfile *file,
                        struct clr_copy_options options, struct clr_error *err)
{
    struct clr_rewriter *rewriter = clr_rewriter_new(file, reader, options.anonymous);
    int status;

    if (!options.anonymous)
        clr_rewriter_keep_command_line(rewriter);
    if (!options.portable)
        clr_rewriter_keep_calls(rewriter);
    if (!options.anonymous && !options.portable)
        clr_rewriter_keep_stamps(rewriter);
    if (options.smallest)
        clr_rewriter_compress_fully(rewriter);
    status = pass_records(reader, rewriter, options, err);
    clr_rewriter_free(rewriter);
    return status;
}

int clr_copy_trace(const char *trace, const char *path, struct clr_copy_options options,
                   struct clr_error *err)
{
    struct clr_reader *reader = clr_reader_open(trace, err);
    struct clr_outfile *file = reader ? clr_outfile_open(path, err) : NULL;
    int status = file ? copy_records(reader, file, options, err) : -1;

    if (status == 0)
        status = clr_outfile_commit(file, "", err);
    clr_outfile_close(file);
    clr_reader_close(reader);
    return status;
}
