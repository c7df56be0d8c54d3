/* Walks a trace's records. */
#include "api/objects.h"
#include "api/record_text.h"

/* The names of kernels are kept up to these limits. Past them, a launch shows only an id. */
enum { MAX_NAMES = 1 << 17, MAX_NAME = 4096 };

/* Keeps the name of a kernel, and returns that of a launch. */
static const char *follow_names(GHashTable *names, const struct clr_record *record)
{
    if (record->kind == CLR_KERNEL && g_hash_table_size(names) < MAX_NAMES &&
        strlen(record->kernel.name) < MAX_NAME)
        g_hash_table_insert(names, GSIZE_TO_POINTER(record->kernel.id),
                            g_strdup(record->kernel.name));
    return record->kind == CLR_LAUNCH
               ? g_hash_table_lookup(names, GSIZE_TO_POINTER(record->launch.kernel))
               : NULL;
}

int clr_trace_walk(struct clr_trace *trace,
                   bool (*visit)(void *context, const struct clr_trace_record *record),
                   void *context, struct clr_error *err)
{
    g_autoptr(GHashTable) kernel_names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GString) line = g_string_new(NULL);
    struct clr_record record;
    int status;

    clr_reader_rewind(trace->reader);
    for (uint64_t number = 0; (status = clr_reader_next(trace->reader, &record, err)) > 0;
         number++) {
        struct clr_trace_record view = {.number = number,
                                        .kind = clr_record_schema(record.kind)->name,
                                        .status = record.status};

        clr_append_record_json(g_string_truncate(line, 0), &record, number,
                               follow_names(kernel_names, &record));
        view.json = line->str;
        if (!visit(context, &view))
            return 1;
    }
    return status < 0 ? -1 : clr_reader_check_whole(trace->reader, err);
}
