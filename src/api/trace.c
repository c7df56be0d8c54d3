/* The trace object and its description. */
#include "api/describe.h"
#include "api/objects.h"
#include "base/host.h"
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
