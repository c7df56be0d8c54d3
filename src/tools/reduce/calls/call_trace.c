#include "tools/reduce/calls/call_trace.h"

#include "graph/calls/call_records.h"
#include "graph/calls/survey.h"
#include "tools/derive/copy_trace.h"
#include "trace/codec/pack.h"
#include "trace/unpack.h"

struct loading {
    struct clr_call_trace *trace;
    uint64_t thread;
    GHashTable *calls; /* This has each thread's latest call. */
    msgpack_sbuffer packed;
};

/* The codec knows what each kind of record points to. A payload in pieces stays in the file. */
static bool copy_record(struct loading *loading, struct clr_record record, struct clr_record *copy)
{
    msgpack_zone *zone = loading->trace->zone;
    struct clr_payload *payload = clr_record_payload(&record);
    struct clr_payload pieces = {0};
    msgpack_object value;
    char *bytes;

    if (payload && !payload->bytes) {
        size_t size = payload->runs.count * sizeof(uint64_t);

        pieces = *payload;
        pieces.runs.items =
            size ? memcpy(msgpack_zone_malloc(zone, size), payload->runs.items, size) : NULL;
        *payload = (struct clr_payload){.bytes = ""};
    }
    msgpack_sbuffer_clear(&loading->packed);
    clr_pack_record(&(msgpack_packer){&loading->packed, msgpack_sbuffer_write}, &record);
    bytes = memcpy(msgpack_zone_malloc(zone, loading->packed.size), loading->packed.data,
                   loading->packed.size);
    if (!clr_unpack_value(bytes, loading->packed.size, &(size_t){0}, zone, &value) ||
        !clr_unpack_record(&value, copy, zone))
        return false;
    if (pieces.size)
        *clr_record_payload(copy) = pieces;
    return true;
}

/* Returns NULL for a call that this release does not know. The values stay the record's. */
static struct clr_call *new_call(const struct clr_record *record)
{
    const struct clr_function *function = clr_function_of_record(&record->call);
    struct clr_call *call = function ? clr_call_new(function) : NULL;

    if (!call)
        return NULL;
    call->status = record->status;
    for (size_t i = 0; i < record->call.values.count; i++)
        call->values[i] = record->call.values.items[i];
    return call;
}

/* Adds what a later record of its thread says of the call. */
static void complete_call(struct clr_call *call, const struct clr_record *record)
{
    struct clr_call_values results = record->returned.values;
    size_t next = 1;

    if (clr_is_command(record->kind)) {
        call->queue = record->command.queue;
        call->event = record->command.event;
    }
    if (record->kind == CLR_CONTEXT)
        call->devices = record->context.devices;
    if (record->kind != CLR_RETURNED)
        return;
    call->status = record->returned.outcome < 0 ? (int32_t)record->returned.outcome : 0;
    call->made = results.count ? results.items[0].number : 0;
    for (size_t i = 0; i < CLR_MAX_ARGUMENTS && next < results.count; i++)
        if (clr_role_is_recorded_output(call->function->roles[i]))
            call->results[i] = results.items[next++];
}

static void follow_call(const struct loading *loading, struct clr_entry *entry)
{
    const struct clr_record *record = &entry->record;
    void *thread = GSIZE_TO_POINTER(entry->thread);
    struct clr_call *latest = g_hash_table_lookup(loading->calls, thread);

    if (record->kind == CLR_CALL)
        entry->call = new_call(record);
    if (record->kind == CLR_CALL || (record->kind == CLR_LAUNCH && record->launch.object))
        g_hash_table_insert(loading->calls, thread, entry->call);
    else if (latest)
        complete_call(latest, record);
}

static int take_record(void *context, struct clr_copy_step *step, struct clr_error *err)
{
    struct loading *loading = context;
    struct clr_entry entry = {.shows_old_bytes = step->shows_old_bytes};

    if (step->record.kind == CLR_THREAD)
        loading->thread = step->record.thread.id;
    if (step->record.kind == CLR_CALLBACK)
        g_hash_table_add(loading->trace->callbacks, GSIZE_TO_POINTER(loading->thread));
    entry.thread = loading->thread;
    if (!copy_record(loading, step->record, &entry.record))
        return clr_fail(err, CLR_BAD_INPUT, "%s is damaged: record %zu is malformed",
                        clr_reader_path(step->reader), step->number);
    follow_call(loading, &entry);
    g_array_append_val(loading->trace->entries, entry);
    return 0;
}

static uint64_t first_whole_device(const struct clr_survey *survey)
{
    const struct clr_recorded_device *device = clr_survey_device(survey, survey->first_device);

    while (device && device->parent && device->parent < device->id)
        device = clr_survey_device(survey, device->parent);
    return device ? device->id : 0;
}

static void clear_entry(void *entry)
{
    g_clear_pointer(&((struct clr_entry *)entry)->call, clr_call_unref);
}

static void free_step(void *pointer)
{
    struct clr_step *step = pointer;

    g_clear_pointer(&step->dependents, g_ptr_array_unref);
    g_clear_pointer(&step->memories, g_array_unref);
    g_free(step);
}

int clr_call_trace_load(struct clr_call_trace *trace, const char *path, struct clr_error *err)
{
    g_autoptr(GHashTable) calls = g_hash_table_new(NULL, NULL);
    struct loading loading = {.trace = trace, .calls = calls};
    struct clr_survey survey = {0};
    int status = -1;

    clr_call_trace_clear(trace);
    *trace = (struct clr_call_trace){.reader = clr_reader_open(path, err),
                                     .zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE),
                                     .entries = g_array_new(false, false, sizeof(struct clr_entry)),
                                     .steps = g_ptr_array_new_with_free_func(free_step),
                                     .callbacks = g_hash_table_new(NULL, NULL)};
    g_array_set_clear_func(trace->entries, clear_entry);
    if (trace->reader && clr_visit_records(trace->reader, take_record, &loading, err) == 0)
        status = clr_survey_trace(&survey, trace->reader, err);
    if (status == 0) {
        trace->first_device = first_whole_device(&survey);
        clr_find_steps(trace);
    }
    clr_survey_clear(&survey);
    msgpack_sbuffer_destroy(&loading.packed);
    return status;
}

void clr_call_trace_clear(struct clr_call_trace *trace)
{
    g_clear_pointer(&trace->steps, g_ptr_array_unref);
    g_clear_pointer(&trace->entries, g_array_unref);
    g_clear_pointer(&trace->callbacks, g_hash_table_unref);
    g_clear_pointer(&trace->fresh_results, g_hash_table_unref);
    g_clear_pointer(&trace->zone, msgpack_zone_free);
    g_clear_pointer(&trace->reader, clr_reader_close);
}

void clr_drop_step(struct clr_step *step, GPtrArray *dropped)
{
    guint next = dropped->len;

    if (step->is_dropped)
        return;
    step->is_dropped = true;
    g_ptr_array_add(dropped, step);
    for (; next < dropped->len; next++) {
        const GPtrArray *dependents = ((struct clr_step *)dropped->pdata[next])->dependents;

        for (guint i = 0; dependents && i < dependents->len; i++) {
            struct clr_step *dependent = dependents->pdata[i];

            if (!dependent->is_dropped)
                g_ptr_array_add(dropped, dependent);
            dependent->is_dropped = true;
        }
    }
}

static bool names_another_device(const struct clr_call_trace *trace, const struct clr_call *call)
{
    const struct clr_call_value *device = clr_call_value_of(call, CLR_ROLE_DEVICE);
    const struct clr_call_value *list = clr_call_value_of(call, CLR_ROLE_DEVICES);

    for (size_t i = 0; i < clr_value_length(list); i++)
        if (clr_value_item(list, i) != trace->first_device)
            return true;
    return call->function->effect == CLR_SPLITS_DEVICE || call->devices.count > 1 ||
           (device->number && device->number != trace->first_device);
}

struct clr_call_census clr_count_calls(const struct clr_call_trace *trace)
{
    struct clr_call_census census = {0};
    uint64_t thread = 0;

    for (guint i = 0; i < trace->entries->len; i++) {
        const struct clr_entry *entry = clr_entry_at(trace, i);
        const struct clr_record *record = &entry->record;

        if (!entry->step || entry->step->is_dropped)
            continue;
        census.launches += record->kind == CLR_LAUNCH && record->status >= 0;
        census.has[CLR_MAPS] |= record->kind == CLR_MAP;
        if (!entry->step->function || entry->step->first != i)
            continue;
        census.calls +=
            1 +
            (record->kind == CLR_LAUNCH ? (uint64_t)__builtin_popcountll(record->launch.sets) : 0);
        census.has[CLR_DEVICES] |= entry->call && names_another_device(trace, entry->call);
        if (g_hash_table_contains(trace->callbacks, GSIZE_TO_POINTER(entry->thread)))
            continue;
        census.has[CLR_THREADS] |= thread && thread != entry->thread;
        thread = entry->thread;
    }
    return census;
}
