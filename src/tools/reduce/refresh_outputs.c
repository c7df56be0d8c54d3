/* Gets the outputs that the right driver gives in the replay of a trace's calls. */
#include "tools/derive/copy_trace.h"
#include "tools/reduce/call_reducer.h"
#include "tools/run/run.h"

#include <CL/cl.h>

/* Returns the id of the output that the record starts, or 0. */
static uint64_t output_of(const struct clr_record *record)
{
    if (record->status < 0)
        return 0;
    if (record->kind == CLR_MAP)
        return record->map.flags & CL_MAP_READ ? record->map.id : 0;
    if (record->kind == CLR_LOAD)
        return record->load.id;
    return record->kind == CLR_READ ? record->read.id : 0;
}

struct outputs {
    GHashTable *numbers;    /* This has each output's number, by its id. */
    GPtrArray *ids, *names; /* These are of the outputs whose results have bytes. */
};

static int list_output(void *context, struct clr_copy_step *step, struct clr_error *err)
{
    const struct outputs *outputs = context;
    const struct clr_record *record = &step->record;
    const struct clr_result_record *result = &record->result; /* A digest has its fields. */
    void *number;

    (void)err;
    if (output_of(record))
        g_hash_table_insert(outputs->numbers, GSIZE_TO_POINTER(output_of(record)),
                            GUINT_TO_POINTER(g_hash_table_size(outputs->numbers)));
    if ((record->kind != CLR_RESULT && record->kind != CLR_DIGEST) || !result->data.size ||
        !g_hash_table_lookup_extended(outputs->numbers, GSIZE_TO_POINTER(result->read), NULL,
                                      &number))
        return 0;
    g_ptr_array_add(outputs->ids, GSIZE_TO_POINTER(result->read));
    g_ptr_array_add(outputs->names, g_strdup_printf("read%u", GPOINTER_TO_UINT(number)));
    return 0;
}

static GHashTable *fetch(struct clr_session *session, const char *trace,
                         const struct outputs *outputs, struct clr_error *err)
{
    struct clr_message request = {
        .kind = CLR_MESSAGE_RUN,
        .run = {.outputs = clr_texts_of_array(outputs->names), .quiet = true}};
    g_autofree const void **bytes = g_new(const void *, outputs->ids->len);
    struct clr_report_message report;
    GHashTable *results;

    if (clr_session_load(session, trace, err) < 0 ||
        clr_run(session, &request, (struct clr_listener){0}, &report, err) < 0 ||
        (report.code && clr_report_error(&report, err) < 0) ||
        clr_session_shared_arrays(session, &report, outputs->ids->len, bytes, err) < 0)
        return NULL;
    results = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
    for (guint i = 0; i < outputs->ids->len; i++)
        g_hash_table_insert(results, outputs->ids->pdata[i],
                            g_bytes_new(bytes[i], report.shared_sizes.items[i]));
    return results;
}

GHashTable *clr_fetch_results(struct clr_comparison *side, const char *trace, struct clr_error *err)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    struct outputs outputs = {.numbers = numbers, .ids = ids, .names = names};
    struct clr_session *session = clr_comparison_open(side, CLR_CANDIDATE, trace, err);
    struct clr_reader *reader = session ? clr_reader_open(trace, err) : NULL;
    GHashTable *results = NULL;

    if (reader && clr_visit_records(reader, list_output, &outputs, err) == 0)
        results = fetch(session, trace, &outputs, err);
    clr_reader_close(reader);
    return results;
}

/* The new trace is the device's own, and would hold it to the answers that another one gave. */
static void adopt_device(struct clr_call_trace *trace, const struct clr_device_message *device)
{
    g_autoptr(GPtrArray) dropped = g_ptr_array_new();

    for (guint i = 0; i < trace->entries->len; i++) {
        struct clr_entry *entry = clr_entry_at(trace, i);
        struct clr_record *record = &entry->record;

        if (record->kind == CLR_CONTEXT) {
            record->context.platform = device->platform;
            record->context.device = device->name;
            record->context.driver = device->driver;
        } else if (entry->call && clr_is_query(entry->step)) {
            clr_drop_step(entry->step, dropped);
        }
    }
}

char *clr_refresh_outputs(struct clr_workspace *workspace, struct clr_comparison *side,
                          const char *path, struct clr_error *err)
{
    char *fresh = clr_workspace_path(workspace);
    struct clr_call_trace trace = {0};
    int status = -1;

    if (clr_call_trace_load(&trace, path, err) == 0 &&
        (trace.fresh_results = clr_fetch_results(side, path, err))) {
        adopt_device(&trace, &workspace->device->facts);
        status = clr_call_trace_write(&trace, (bool[CLR_FEATURES]){false}, fresh, err);
    }
    clr_call_trace_clear(&trace);
    if (status < 0)
        g_clear_pointer(&fresh, clr_workspace_discard);
    return fresh;
}
