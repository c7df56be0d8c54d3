/* The trace object, its description and its launches. */
#include "api/describe.h"
#include "api/objects.h"
#include "base/host.h"
#include "graph/source/source.h"
#include "report/json.h"

struct clr_trace *clr_trace_open(const char *path, struct clr_error *err)
{
    struct clr_reader *reader;
    struct clr_trace *trace;

    clr_fill_standard_descriptors();
    reader = clr_reader_open(path, err);
    clr_restore_standard_descriptors();
    if (!reader)
        return NULL;
    trace = g_new(struct clr_trace, 1);
    *trace = (struct clr_trace){
        .reader = reader, .full_path = clr_full_path(path), .texts = g_string_chunk_new(BUFSIZ)};
    return trace;
}

void clr_trace_close(struct clr_trace *trace)
{
    if (!trace)
        return;
    clr_recorded_arrays_free(trace->arrays);
    clr_reader_close(trace->reader);
    g_string_chunk_free(trace->texts);
    g_free(trace->full_path);
    g_free(trace);
}

static void set_info(struct clr_trace *trace, const struct clr_catalog *catalog, bool all_outputs)
{
    const struct clr_header *header = clr_reader_header(trace->reader);
    struct clr_error damage;
    bool whole = clr_reader_check_whole(trace->reader, &damage) == 0;
    g_autofree char *json = json_line(clr_describe_catalog(header, catalog, whole, all_outputs));

    g_string_chunk_clear(trace->texts);
    trace->info = (struct clr_trace_info){
        .format = (unsigned)header->format,
        .complete = whole && !catalog->summary.cut_short,
        .launches = catalog->summary.launches,
        .inputs = catalog->summary.inputs,
        .outputs = catalog->summary.outputs,
        .platform = header->platform,
        .device = header->device,
        .driver = header->driver,
        .damage = whole ? NULL : g_string_chunk_insert(trace->texts, damage.message),
        .json = g_string_chunk_insert(trace->texts, json),
    };
}

const struct clr_trace_info *clr_trace_describe(struct clr_trace *trace, bool all_outputs,
                                                struct clr_error *err)
{
    struct clr_catalog catalog;
    int status = clr_catalog_read(&catalog, trace->reader, err);

    if (status == 0)
        set_info(trace, &catalog, all_outputs);
    clr_catalog_clear(&catalog);
    return status < 0 ? NULL : &trace->info;
}

struct walk {
    bool (*visit)(void *context, const struct clr_trace_launch *launch);
    void *context;
    GHashTable *types; /* This maps a kernel to the types of its parameters. */
    bool stopped;
};

/* Guessing a type reads the kernel's source, so it is done once for each kernel. */
static const struct clr_type *types_of(struct walk *walk, const struct clr_launch *launch)
{
    struct clr_kernel *kernel = launch->kernel;
    struct clr_type *types = g_hash_table_lookup(walk->types, kernel);

    if (types)
        return types;
    types = g_new0(struct clr_type, kernel->count + 1);
    for (size_t i = 0; i < kernel->count; i++)
        if (launch->args[i].kind == CLR_VALUE_BYTES)
            types[i] =
                clr_guess_type(kernel->program, kernel->params[i].type, launch->args[i].size);
    g_hash_table_insert(walk->types, clr_ref(kernel), types);
    return types;
}

static bool visit_launch(struct walk *walk, const struct clr_launch *launch)
{
    const struct clr_kernel *kernel = launch->kernel;
    const struct clr_type *types = types_of(walk, launch);
    json_auto_t *described = json_array();
    g_autofree const char **names = g_new0(const char *, kernel->count + 1);
    g_autofree const char **values = g_new0(const char *, kernel->count + 1);
    struct clr_trace_launch view = {.number = launch->number,
                                    .kernel = kernel->name,
                                    .dimensions = launch->range.dimensions,
                                    .argument_count = kernel->count,
                                    .names = names,
                                    .values = values};

    for (size_t i = 0; i < kernel->count; i++) {
        json_array_append_new(described, clr_describe_value(&launch->args[i], types[i]));
        names[i] = clr_argument_name(kernel, i);
        values[i] = json_string_value(json_array_get(described, i));
    }
    memcpy(view.global, launch->range.global, sizeof view.global);
    memcpy(view.local, launch->range.local, sizeof view.local);
    memcpy(view.offset, launch->range.offset, sizeof view.offset);
    return walk->visit(walk->context, &view);
}

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct walk *walk = context;

    if (op->kind == CLR_OP_MISSING)
        return clr_op_fail_missing(op, err);
    walk->stopped = op->kind == CLR_OP_LAUNCH && !visit_launch(walk, &op->launch);
    return walk->stopped ? -1 : 0;
}

int clr_trace_walk_launches(struct clr_trace *trace,
                            bool (*visit)(void *context, const struct clr_trace_launch *launch),
                            void *context, struct clr_error *err)
{
    g_autoptr(GHashTable) types = g_hash_table_new_full(NULL, NULL, clr_unref, g_free);
    struct walk walk = {.visit = visit, .context = context, .types = types};
    struct clr_summary summary = {0};
    int status = clr_resolve(trace->reader, (struct clr_route){{take, &walk}}, &summary, err);

    clr_summary_clear(&summary);
    if (walk.stopped)
        return 1;
    return status < 0 ? -1 : clr_reader_check_whole(trace->reader, err);
}
