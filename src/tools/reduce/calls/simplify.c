#include "tools/reduce/calls/simplify.h"

#include <CL/cl.h>

/* Threads */

static bool is_callback(const struct clr_call_trace *trace, uint64_t thread)
{
    return g_hash_table_contains(trace->callbacks, GSIZE_TO_POINTER(thread));
}

/* Moves the thread's held entries to the end of `moved`, or with 0 those of all threads. */
static void release_held(GArray *held, uint64_t thread, GArray *moved)
{
    guint left = 0;

    for (guint i = 0; i < held->len; i++) {
        struct clr_entry entry = g_array_index(held, struct clr_entry, i);

        if (!thread || entry.thread == thread)
            g_array_append_val(moved, entry);
        else
            g_array_index(held, struct clr_entry, left++) = entry;
    }
    g_array_set_size(held, left);
}

/* A call may have waited for another thread, so it is made where it returned. Only a callback
 * cannot be put off until then, since it may be the call that runs it. */
GArray *clr_move_to_one_thread(const struct clr_call_trace *trace)
{
    GArray *moved = g_array_new(false, false, sizeof(struct clr_entry));
    g_autoptr(GArray) held = g_array_new(false, false, sizeof(struct clr_entry));
    g_autoptr(GHashTable) in_a_call = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < trace->entries->len; i++) {
        struct clr_entry entry = *clr_entry_at(trace, i);
        const struct clr_record *record = &entry.record;
        void *thread = GSIZE_TO_POINTER(entry.thread);

        if (!entry.step || (record->kind == CLR_LEAVE && !is_callback(trace, record->leave.thread)))
            continue;
        if ((record->kind == CLR_CALLBACK && !entry.step->is_dropped) || record->kind == CLR_END) {
            release_held(held, 0, moved);
            g_hash_table_remove_all(in_a_call);
        }
        if (record->kind == CLR_CALL && record->status == CLR_RETURNS_LATER &&
            !is_callback(trace, entry.thread))
            g_hash_table_add(in_a_call, thread);
        g_array_append_val(g_hash_table_contains(in_a_call, thread) ? held : moved, entry);
        if (record->kind == CLR_RETURNED && g_hash_table_remove(in_a_call, thread))
            release_held(held, entry.thread, moved);
    }
    for (guint i = 0; i < moved->len; i++) {
        struct clr_entry *entry = &g_array_index(moved, struct clr_entry, i);

        if (!is_callback(trace, entry->thread))
            entry->thread = clr_entry_at(trace, 0)->thread;
    }
    return moved;
}

/* Devices */

static void shorten_devices(const struct clr_call_trace *trace, struct clr_numbers *devices)
{
    if (devices->count)
        *devices = (struct clr_numbers){1, &trace->first_device};
}

static void move_call(const struct clr_call_trace *trace, const struct clr_function *function,
                      struct clr_call_value *values)
{
    int one = clr_parameter_index(function, CLR_ROLE_DEVICE);
    int list = clr_parameter_index(function, CLR_ROLE_DEVICES);

    if (one >= 0 && values[one].number)
        values[one] = clr_number_value(trace->first_device);
    if (list >= 1 && clr_value_length(&values[list])) {
        values[list - 1] = clr_number_value(1);
        values[list] = clr_list_value(&trace->first_device, 1);
    }
}

bool clr_move_to_first_device(const struct clr_call_trace *trace, struct clr_entry *entry,
                              struct clr_call_value *values)
{
    const struct clr_function *function = entry->step->function;
    struct clr_record *record = &entry->record;

    if (function && function->roles[0] == CLR_ROLE_DEVICE &&
        function->effect != CLR_DESCRIBES_MACHINE)
        return false;
    if (entry->call)
        move_call(trace, function, values);
    else if (record->kind == CLR_CONTEXT)
        shorten_devices(trace, &record->context.devices);
    else if (record->kind == CLR_BUILD)
        shorten_devices(trace, &record->build.devices);
    else if (record->kind == CLR_COMPILE)
        shorten_devices(trace, &record->compile.devices);
    else if (record->kind == CLR_QUEUE)
        record->queue.device = trace->first_device;
    return true;
}

/* Maps */

static bool is_call_of(const struct clr_step *step, const char *function)
{
    return step->function && strcmp(step->function->name, function) == 0;
}

bool clr_can_do_without(const struct clr_call_trace *trace, enum clr_feature feature)
{
    for (guint i = 0; feature == CLR_MAPS && i < trace->entries->len; i++) {
        const struct clr_entry *entry = clr_entry_at(trace, i);

        if (entry->record.kind == CLR_MAP && !entry->step->is_dropped &&
            !is_call_of(entry->step, "clEnqueueMapBuffer"))
            return false;
    }
    return true;
}

/* Returns the record that stands for a map or an unmap, or the same one if it is neither. */
static struct clr_record transfer_for(const struct clr_call_trace *trace,
                                      const struct clr_step *step, const struct clr_record *record)
{
    struct clr_record transfer = {.status = record->status, .command = record->command};
    const struct clr_map_record *map = &record->map;
    const struct clr_unmap_record *unmap = &record->unmap;

    if (record->kind == CLR_MAP) {
        transfer.kind = CLR_READ;
        transfer.read = (struct clr_read_record){
            .id = map->id, .from = map->from, .extent = map->extent, .blocking = map->blocking};
    } else if (record->kind == CLR_UNMAP && unmap->data.size) {
        transfer.kind = CLR_WRITE;
        transfer.write = (struct clr_write_record){.id = clr_spare_id(trace, step->first),
                                                   .to = unmap->to,
                                                   .extent = unmap->extent,
                                                   .data = unmap->data};
    } else if (record->kind == CLR_UNMAP) {
        transfer.kind = CLR_MARKER;
    } else {
        return *record;
    }
    return transfer;
}

/* Returns NULL if the step has no such record. */
static const struct clr_record *find_map_or_unmap(const struct clr_call_trace *trace,
                                                  const struct clr_step *step)
{
    for (size_t i = step->first; i <= step->last; i++) {
        const struct clr_entry *entry = clr_entry_at(trace, i);

        if (entry->step == step &&
            (entry->record.kind == CLR_MAP || entry->record.kind == CLR_UNMAP))
            return &entry->record;
    }
    return NULL;
}

/* The queue stays first, and the wait list and the event last. */
static void replace_call(struct clr_entry *entry, const struct clr_record *transfer,
                         struct clr_call_value *values)
{
    enum { ORDER_VALUES = 3 };
    static const uint64_t in_the_host[] = {0, 0};
    const struct clr_read_record *read = &transfer->read; /* A write starts with its fields. */
    struct clr_call_record *call = &entry->record.call;
    struct clr_call_value order[ORDER_VALUES];
    size_t count = 1;

    memcpy(order, &values[clr_parameter_index(entry->call->function, CLR_ROLE_COUNT)],
           sizeof order);
    call->function = "clEnqueueMarkerWithWaitList";
    if (transfer->kind != CLR_MARKER) {
        call->function =
            transfer->kind == CLR_READ ? "clEnqueueReadBuffer" : "clEnqueueWriteBuffer";
        values[count++] = clr_number_value(read->from.memory);
        values[count++] = clr_number_value(read->blocking);
        values[count++] = clr_number_value(read->from.origin[0]);
        values[count++] = clr_number_value(read->extent.size[0]);
        values[count++] = clr_list_value(in_the_host, CLR_COUNT(in_the_host));
    }
    memcpy(&values[count], order, sizeof order);
    call->values.count = count + ORDER_VALUES;
}

bool clr_replace_map(const struct clr_call_trace *trace, struct clr_entry *entry,
                     struct clr_call_value *values)
{
    const struct clr_record *original = entry->call && clr_function_enqueues(entry->call->function)
                                            ? find_map_or_unmap(trace, entry->step)
                                            : NULL;

    if (original) {
        struct clr_record transfer = transfer_for(trace, entry->step, original);

        replace_call(entry, &transfer, values);
    }
    entry->record = transfer_for(trace, entry->step, &entry->record);
    return entry->record.kind != CLR_MAPPED;
}
