#include "tools/derive/copy_trace.h"

#include "graph/write/parts_to_records.h"

struct copy {
    struct clr_copy_options options;
    struct clr_reader *reader;
    struct clr_rewriter *rewriter;
    uint64_t count;
};

static int copy_record(void *context, struct clr_resolver *resolver,
                       const struct clr_record *record, struct clr_error *err)
{
    struct copy *copy = context;
    struct clr_copy_step step = {.record = *record,
                                 .number = copy->count++,
                                 .reader = copy->reader,
                                 .resolver = resolver,
                                 .rewriter = copy->rewriter};
    const struct clr_kernel *kernel = NULL;
    g_autofree struct clr_arg *args = NULL;

    if (clr_resolver_take(resolver, record, err) < 0)
        return -1;
    if (record->kind == CLR_LAUNCH)
        kernel = clr_resolver_find(resolver, record->launch.kernel, CLR_OBJECT_KERNEL);
    if (kernel) {
        const struct clr_kernel_setting *setting = clr_resolver_setting(resolver, kernel);

        args = g_new(struct clr_arg, kernel->count);
        for (size_t i = 0; i < kernel->count; i++)
            args[i] = clr_arg_of(&setting->args[i], i);
        step.record.launch.args = (struct clr_args){kernel->count, args};
        step.record.launch.range = setting->range;
    }
    return copy->options.write ? copy->options.write(copy->options.context, &step, err)
                               : clr_copy_record(&step, err);
}

static int copy_records(struct copy *copy, struct clr_outfile *file, struct clr_error *err)
{
    struct clr_route route = {
        .sink = {clr_ignore_op, copy}, .observe = copy_record, .skips_changes = true};
    struct clr_summary summary = {0};
    int status;

    copy->rewriter = clr_rewriter_new(file, copy->reader, copy->options.anonymous);
    if (!copy->options.anonymous)
        clr_rewriter_keep_command_line(copy->rewriter);
    if (copy->options.smallest)
        clr_rewriter_compress_fully(copy->rewriter);
    status = clr_resolve(copy->reader, route, &summary, err);
    clr_rewriter_free(copy->rewriter);
    clr_summary_clear(&summary);
    return status < 0 ? -1 : clr_reader_check_whole(copy->reader, err);
}

int clr_copy_trace(const char *trace, const char *path, struct clr_copy_options options,
                   struct clr_error *err)
{
    struct copy copy = {.options = options, .reader = clr_reader_open(trace, err)};
    struct clr_outfile *file = copy.reader ? clr_outfile_open(path, err) : NULL;
    int status =
        !file || copy_records(&copy, file, err) < 0 ? -1 : clr_outfile_commit(file, "", err);

    clr_outfile_close(file);
    clr_reader_close(copy.reader);
    return status;
}
