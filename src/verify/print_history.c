#include "verify/print_history.h"

#include <CL/cl.h>

/* Past this, later text is put down to the last launch that is kept. */
enum { MAX_LAUNCHES = 1 << 20 };

/* The keys of the tables are ids. */
struct reading {
    struct clr_print_history *history;
    struct clr_reader *reader;
    uint64_t records, launches;
    GHashTable *programs;         /* This set has those that may print. */
    GHashTable *kernels;          /* This has the names of those programs' kernels. */
    GHashTable *unordered_queues; /* This is a set too. */
    GHashTable *busy_queues; /* These may still print. Each has the event of its last command. */
};

static void *key(uint64_t id)
{
    return GSIZE_TO_POINTER(id);
}

static int take_code(struct reading *reading, uint64_t program, const struct clr_payload *data,
                     bool is_source, struct clr_error *err)
{
    struct clr_print_formats *formats = &reading->history->formats;
    g_autofree char *code = clr_reader_load(reading->reader, data, err);

    if (!code)
        return -1;
    if (is_source ? clr_print_formats_add_source(formats, code)
                  : clr_print_formats_add_binary(formats, code, data->size))
        g_hash_table_add(reading->programs, key(program));
    return 0;
}

static void take_options(struct reading *reading, uint64_t program, const char *options)
{
    if (clr_print_formats_add_source(&reading->history->formats, options))
        g_hash_table_add(reading->programs, key(program));
}

static int take_text(struct reading *reading, const struct clr_printed_record *record,
                     struct clr_error *err)
{
    struct clr_print_history *history = reading->history;
    g_autofree char *text = NULL;

    history->is_cut |= record->is_cut || record->data.size > CLR_MAX_PRINTED - history->text->len;
    if (history->is_cut)
        return 0;
    text = clr_reader_load(reading->reader, &record->data, err);
    if (!text)
        return -1;
    g_string_append_len(history->text, text, (gssize)record->data.size);
    return 0;
}

static void take_launch(struct reading *reading, const struct clr_record *record)
{
    struct clr_print_history *history = reading->history;
    struct clr_print_batch batch = {history->launches->len, history->text->len};
    struct clr_printing_launch launch = {
        .kernel = g_hash_table_lookup(reading->kernels, key(record->launch.kernel)),
        .number = reading->launches++,
        .record = reading->records};

    if (!launch.kernel)
        return;
    if (history->launches->len < MAX_LAUNCHES) {
        if (!g_hash_table_size(reading->busy_queues))
            g_array_append_val(history->batches, batch);
        g_array_append_val(history->launches, launch);
    }
    g_hash_table_insert(reading->busy_queues, key(record->command.queue), NULL);
}

static bool is_blocking(const struct clr_record *record)
{
    return (record->kind == CLR_READ && record->read.blocking) ||
           (record->kind == CLR_MAP && record->map.blocking);
}

static void take_command(struct reading *reading, const struct clr_record *record)
{
    void *queue = key(record->command.queue);

    if (record->kind == CLR_LAUNCH)
        take_launch(reading, record);
    if (!g_hash_table_contains(reading->busy_queues, queue) ||
        g_hash_table_contains(reading->unordered_queues, queue))
        return;
    if (is_blocking(record) && record->status == CL_SUCCESS)
        g_hash_table_remove(reading->busy_queues, queue);
    else
        g_hash_table_insert(reading->busy_queues, queue, key(record->command.event));
}

static gboolean is_awaited(void *queue, void *event, void *wait)
{
    const struct clr_numbers *events = &((const struct clr_wait_record *)wait)->events;

    (void)queue;
    for (size_t i = 0; event && i < events->count; i++)
        if (key(events->items[i]) == event)
            return true;
    return false;
}

static void take_link(struct reading *reading, const struct clr_link_record *link)
{
    for (size_t i = 0; i < link->inputs.count; i++)
        if (g_hash_table_contains(reading->programs, key(link->inputs.items[i])))
            g_hash_table_add(reading->programs, key(link->id));
}

static void take_note(struct reading *reading, struct clr_record *record)
{
    bool has_returned = record->status == CL_SUCCESS;

    if (clr_is_command(record->kind))
        take_command(reading, record);
    else if (record->kind == CLR_BUILD)
        take_options(reading, record->build.program, record->build.options);
    else if (record->kind == CLR_COMPILE)
        take_options(reading, record->compile.program, record->compile.options);
    else if (record->kind == CLR_LINK)
        take_link(reading, &record->link);
    else if (record->kind == CLR_KERNEL &&
             g_hash_table_contains(reading->programs, key(record->kernel.program)))
        g_hash_table_insert(
            reading->kernels, key(record->kernel.id),
            g_string_chunk_insert_const(reading->history->names, record->kernel.name));
    else if (record->kind == CLR_QUEUE &&
             record->queue.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        g_hash_table_add(reading->unordered_queues, key(record->queue.id));
    else if (record->kind == CLR_FINISH && has_returned)
        g_hash_table_remove(reading->busy_queues, key(record->finish.queue));
    else if (record->kind == CLR_WAIT && has_returned)
        g_hash_table_foreach_remove(reading->busy_queues, is_awaited, &record->wait);
}

static int take(struct reading *reading, struct clr_record *record, struct clr_error *err)
{
    switch (record->kind) {
    case CLR_SOURCE:
        return take_code(reading, record->source.id, &record->source.data, true, err);
    case CLR_INCLUDE:
        return take_code(reading, record->include.program, &record->include.data, true, err);
    case CLR_BINARY:
        return take_code(reading, record->binary.id, &record->binary.data, false, err);
    case CLR_SPIRV:
        return take_code(reading, record->spirv.id, &record->spirv.data, false, err);
    case CLR_PRINTED:
        return take_text(reading, &record->printed, err);
    default:
        take_note(reading, record);
        return 0;
    }
}

int clr_print_history_read(struct clr_print_history *history, struct clr_reader *reader,
                           struct clr_error *err)
{
    g_autoptr(GHashTable) programs = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) kernels = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) unordered_queues = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) busy_queues = g_hash_table_new(NULL, NULL);
    struct reading reading = {.history = history,
                              .reader = reader,
                              .programs = programs,
                              .kernels = kernels,
                              .unordered_queues = unordered_queues,
                              .busy_queues = busy_queues};
    struct clr_record record;
    enum clr_next next;

    *history = (struct clr_print_history){
        .text = g_string_new(NULL),
        .launches = g_array_new(false, false, sizeof(struct clr_printing_launch)),
        .batches = g_array_new(false, false, sizeof(struct clr_print_batch)),
        .names = g_string_chunk_new(1024)};
    clr_reader_rewind(reader);
    for (; (next = clr_reader_next(reader, &record, err)) == CLR_NEXT_FOUND; reading.records++)
        if (record.status >= 0 && take(&reading, &record, err) < 0)
            return -1;
    history->is_whole = !g_hash_table_size(busy_queues);
    return next == CLR_NEXT_FAILED ? -1 : 0;
}

void clr_print_history_clear(struct clr_print_history *history)
{
    clr_print_formats_clear(&history->formats);
    g_string_free(history->text, true);
    g_array_unref(history->launches);
    g_array_unref(history->batches);
    g_string_chunk_free(history->names);
}
