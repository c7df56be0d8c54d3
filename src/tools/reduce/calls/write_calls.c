/* Writes the steps that are kept, and mends what the dropped ones leave behind. */
#include "tools/reduce/calls/added_check.h"
#include "tools/reduce/calls/simplify.h"
#include "trace/rewriter.h"

struct writer {
    const struct clr_call_trace *trace;
    const bool *without;
    struct clr_rewriter *rewriter;
    GPtrArray *allocations; /* These are the changed parts of the current record. */
    GHashTable *lost_events;
    GHashTable *lost_sets; /* By kernel object, it has the `sets` of its dropped launches. */
    GHashTable *threads;   /* This set has those that have been written. */
    uint64_t thread;
    bool checks_text;
    bool has_launched; /* One of the latest launches that no text has come between is kept. */
    bool has_printed;  /* Text has come since those launches. */
};

static int enter_thread(struct writer *writer, uint64_t thread, struct clr_error *err)
{
    if (thread == writer->thread)
        return 0;
    writer->thread = thread;
    g_hash_table_add(writer->threads, GSIZE_TO_POINTER(thread));
    return clr_rewriter_add(writer->rewriter,
                            &(struct clr_record){.kind = CLR_THREAD, .thread = {thread}}, err);
}

static int add(struct writer *writer, uint64_t thread, const struct clr_record *record,
               struct clr_error *err)
{
    return enter_thread(writer, thread, err) < 0 ? -1
                                                 : clr_rewriter_add(writer->rewriter, record, err);
}

static struct clr_numbers kept_events(const struct writer *writer, struct clr_numbers events)
{
    uint64_t *kept = g_new(uint64_t, events.count);
    size_t count = 0;

    g_ptr_array_add(writer->allocations, kept);
    for (size_t i = 0; i < events.count; i++)
        if (!g_hash_table_contains(writer->lost_events, GSIZE_TO_POINTER(events.items[i])))
            kept[count++] = events.items[i];
    return (struct clr_numbers){count, kept};
}

static void mend_wait_list(const struct writer *writer, const struct clr_function *function,
                           struct clr_call_value *values)
{
    int index = clr_parameter_index(function, CLR_ROLE_WAITS);
    struct clr_numbers kept;

    if (index < 1 || !clr_value_length(&values[index]))
        return;
    kept = kept_events(writer, (struct clr_numbers){values[index].number, values[index].items});
    values[index - 1] = clr_number_value(kept.count);
    values[index] = kept.count ? clr_list_value(kept.items, kept.count) : clr_number_value(0);
}

static void note_dropped(const struct writer *writer, const struct clr_entry *entry)
{
    const struct clr_record *record = &entry->record;
    void *kernel = record->kind == CLR_LAUNCH ? GSIZE_TO_POINTER(record->launch.object) : NULL;

    if (entry->step->event)
        g_hash_table_add(writer->lost_events, GSIZE_TO_POINTER(entry->step->event));
    if (record->kind == CLR_USER_EVENT)
        g_hash_table_add(writer->lost_events, GSIZE_TO_POINTER(record->user_event.id));
    if (kernel)
        g_hash_table_insert(
            writer->lost_sets, kernel,
            GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(writer->lost_sets, kernel)) |
                             record->launch.sets));
}

/* A later call that sets the argument makes up for a dropped launch that did. */
static void settle_argument(const struct writer *writer, const struct clr_call *call)
{
    void *kernel = GSIZE_TO_POINTER(call->values[0].number);
    uint64_t sets = GPOINTER_TO_SIZE(g_hash_table_lookup(writer->lost_sets, kernel));

    if (sets && call->function->effect == CLR_SETS_ARGUMENT && call->status >= 0 &&
        call->values[1].number < CLR_SETS_BITS)
        g_hash_table_insert(writer->lost_sets, kernel,
                            GSIZE_TO_POINTER(sets & ~(UINT64_C(1) << call->values[1].number)));
}

static void mend_record(struct writer *writer, struct clr_record *record)
{
    void *sets = NULL;

    if (clr_is_command(record->kind))
        record->command.waits = kept_events(writer, record->command.waits);
    if (record->kind == CLR_WAIT)
        record->wait.events = kept_events(writer, record->wait.events);
    if (record->kind != CLR_LAUNCH)
        return;
    g_hash_table_steal_extended(writer->lost_sets, GSIZE_TO_POINTER(record->launch.object), NULL,
                                &sets);
    record->launch.sets |= GPOINTER_TO_SIZE(sets);
    writer->has_launched = true;
}

/* Text goes with the launches since the text before it. */
static bool keeps_text(struct writer *writer, const struct clr_entry *entry)
{
    if (entry->record.printed.is_cut)
        return writer->checks_text;
    if (!entry->record.printed.data.size) {
        writer->checks_text = !entry->step->is_unchecked;
        return writer->checks_text;
    }
    writer->has_printed = true;
    return writer->checks_text && writer->has_launched;
}

static bool is_wanted(struct writer *writer, const struct clr_entry *entry)
{
    const struct clr_record *record = &entry->record;

    if (record->kind == CLR_PRINTED)
        return keeps_text(writer, entry);
    if (record->kind == CLR_WAIT)
        return record->wait.events.count || entry->step->function;
    if (record->kind == CLR_LEAVE)
        return g_hash_table_contains(writer->threads, GSIZE_TO_POINTER(record->leave.thread));
    /* A device's limits fail nothing, and take more room than most reduced traces. */
    return record->kind != CLR_LIMITS;
}

/* Returns NULL unless the record is a result that has other bytes now. */
static GBytes *fresh_result(const struct clr_call_trace *trace, const struct clr_record *record)
{
    if (!trace->fresh_results || (record->kind != CLR_RESULT && record->kind != CLR_DIGEST))
        return NULL;
    return g_hash_table_lookup(trace->fresh_results, GSIZE_TO_POINTER(record->result.read));
}

static int write_other_result(struct writer *writer, const struct clr_entry *entry,
                              struct clr_error *err)
{
    const struct clr_result_record *result = &entry->record.result; /* A digest has its fields. */
    struct clr_record other = {.kind = CLR_RESULT, .result = {.read = result->read}};
    struct clr_record old_bytes = {.kind = CLR_MAPPED,
                                   .mapped = {.map = result->read,
                                              .data = result->data,
                                              .is_digest = entry->record.kind == CLR_DIGEST}};

    if (!entry->step->is_unchecked)
        other.result.data.bytes =
            g_bytes_get_data(fresh_result(writer->trace, &entry->record), &other.result.data.size);
    if (entry->shows_old_bytes && !writer->without[CLR_MAPS] &&
        add(writer, entry->thread, &old_bytes, err) < 0)
        return -1;
    return add(writer, entry->thread, &other, err);
}

static int write_entry(struct writer *writer, struct clr_entry entry, struct clr_error *err)
{
    struct clr_call_value values[CLR_MAX_ARGUMENTS];

    if (entry.record.kind == CLR_LAUNCH && writer->has_printed)
        writer->has_launched = writer->has_printed = false;
    if (entry.step->is_dropped) {
        note_dropped(writer, &entry);
        return 0;
    }
    g_ptr_array_set_size(writer->allocations, 0);
    mend_record(writer, &entry.record);
    if (!is_wanted(writer, &entry))
        return 0;
    if (entry.step->is_unchecked || fresh_result(writer->trace, &entry.record))
        return write_other_result(writer, &entry, err);
    if (entry.call) {
        memcpy(values, entry.call->values, sizeof values);
        entry.record.call.values.items = values;
        settle_argument(writer, entry.call);
        mend_wait_list(writer, entry.call->function, values);
    }
    if ((writer->without[CLR_DEVICES] &&
         !clr_move_to_first_device(writer->trace, &entry, values)) ||
        (writer->without[CLR_MAPS] && !clr_replace_map(writer->trace, &entry, values)))
        return 0;
    return add(writer, entry.thread, &entry.record, err);
}

static int add_here(void *writer, const struct clr_record *record, struct clr_error *err)
{
    return clr_rewriter_add(((struct writer *)writer)->rewriter, record, err);
}

static int write_check(struct writer *writer, const struct clr_entry *entry, struct clr_error *err)
{
    if (enter_thread(writer, entry->thread, err) < 0)
        return -1;
    return clr_write_check(writer->trace, entry->step, (struct clr_record_sink){add_here, writer},
                           err);
}

static int write_entries(struct writer *writer, struct clr_error *err)
{
    const struct clr_step *first_command = clr_place_for_check(writer->trace);
    g_autoptr(GArray) entries = writer->without[CLR_THREADS] ? clr_move_to_one_thread(writer->trace)
                                                             : g_array_ref(writer->trace->entries);

    for (guint i = 0; i < entries->len; i++) {
        const struct clr_entry *entry = &g_array_index(entries, struct clr_entry, i);

        if (first_command && entry->step == first_command) {
            first_command = NULL;
            if (write_check(writer, entry, err) < 0)
                return -1;
        }
        if (entry->step && write_entry(writer, *entry, err) < 0)
            return -1;
    }
    return 0;
}

int clr_call_trace_write(const struct clr_call_trace *trace, const bool without[CLR_FEATURES],
                         const char *path, struct clr_error *err)
{
    g_autoptr(GPtrArray) allocations = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) lost_events = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) lost_sets = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
    struct clr_outfile *file = clr_outfile_open(path, err);
    struct writer writer = {.trace = trace,
                            .without = without,
                            .allocations = allocations,
                            .lost_events = lost_events,
                            .lost_sets = lost_sets,
                            .threads = threads};
    int status;

    if (!file)
        return -1;
    writer.rewriter = clr_rewriter_new(file, trace->reader, true);
    clr_rewriter_keep_calls(writer.rewriter);
    status = write_entries(&writer, err) < 0 ? -1 : clr_outfile_commit(file, "", err);
    clr_rewriter_free(writer.rewriter);
    clr_outfile_close(file);
    return status;
}
