#include "tools/log/log.h"

#include "graph/calls/call_records.h"
#include "graph/calls/launch_calls.h"
#include "tools/log/call_values.h"
#include "tools/log/filter.h"
#include "tools/log/line_queue.h"
#include "tools/log/rebuilt_calls.h"

enum { MAX_SHOWN_TEXT = 4096 };

struct log {
    struct clr_reader *reader;
    struct clr_summary summary;
    struct clr_object_names names;
    struct clr_callers callers;
    struct clr_log_filter filter;
    struct clr_line_queue queue;
    struct clr_line_writer *writer;
    bool (*visit)(void *context, const struct clr_trace_call *call);
    void *context;
    bool is_stopped;

    /* These are the numbers of the latest record, and of the launch that it is or that comes next.
     */
    uint64_t record, launch;
    bool runs_command_buffer; /* The latest call does, whether or not the log shows it. */
};

static void show(void *context, const struct clr_log_entry *entry)
{
    struct log *log = context;
    const struct clr_caller *caller = &entry->caller;

    if (log->is_stopped || !clr_filter_shows(&log->filter, entry))
        return;
    log->is_stopped = !log->visit(
        log->context,
        &(struct clr_trace_call){
            .record = entry->record,
            .function = entry->name->str,
            .thread = caller->thread,
            .has_returned = entry->state == CLR_CALL_RETURNED || entry->state == CLR_CALL_RESUMED,
            .status = entry->status,
            .launch = entry->launch,
            .kernel = entry->kernel->len ? entry->kernel->str : NULL,
            .time = caller->time < 0 ? -1 : (double)caller->time / G_USEC_PER_SEC,
            .duration = caller->duration < 0 ? -1 : (double)caller->duration / G_USEC_PER_SEC,
            .is_exact = caller->is_exact,
            .is_rebuilt = !caller->thread,
            .line = clr_line_of(log->writer, entry)});
}

/* Returns NULL if the log is not to show it. The kernel may be NULL. */
static struct clr_log_entry *add_entry(struct log *log, const char *name, struct clr_kernel *kernel,
                                       int32_t status)
{
    struct clr_log_entry *entry;

    if (!clr_filter_admits(&log->filter, name, log->callers.latest.thread, log->launch) ||
        (kernel && !clr_filter_admits_kernel(&log->filter, kernel->name)) ||
        (log->filter.options->failed && !status))
        return NULL;
    entry = clr_line_queue_add(&log->queue);
    entry->record = log->record;
    entry->caller = log->callers.latest;
    entry->state = status == CLR_NEVER_RETURNED ? CLR_CALL_NEVER_RETURNED : CLR_CALL_RETURNED;
    entry->status = MIN(status, 0);
    clr_put(entry->name, name);
    if (kernel)
        clr_put(entry->kernel, clr_plain_kernel_name(&log->names, kernel));
    return entry;
}

/* The latest stamp is another call's, so this one gets only its time, as one that is not exact. */
static struct clr_log_entry *add_unstamped(struct log *log, const char *name,
                                           struct clr_kernel *kernel, int32_t status)
{
    struct clr_log_entry *entry = add_entry(log, name, kernel, status);

    if (entry)
        entry->caller = (struct clr_caller){
            .thread = entry->caller.thread, .time = entry->caller.time, .duration = -1};
    return entry;
}

static void begin_call(struct log *log, struct clr_log_entry *entry)
{
    log->runs_command_buffer = false;
    clr_line_queue_begin(&log->queue, log->callers.latest.thread, entry);
}

/* Its function is not in the table, or the trace has only its name. */
static struct clr_log_entry *add_named(struct log *log, const char *name, int32_t status,
                                       bool has_stamp)
{
    g_autofree char *plain = clr_plain_name(name);
    struct clr_log_entry *entry = (has_stamp ? add_entry : add_unstamped)(log, plain, NULL, status);

    if (entry) {
        clr_put(clr_field_begin(&entry->arguments, "arguments"), "not recorded");
        clr_field_end(&entry->arguments);
    }
    return entry;
}

static void take_call(struct log *log, const struct clr_record *record)
{
    const struct clr_function *function = clr_function_of_record(&record->call);
    const struct clr_call_value *values = record->call.values.items;
    int index = function ? clr_parameter_index(function, CLR_ROLE_KERNEL) : -1;
    struct clr_kernel *kernel = index < 0 ? NULL : clr_kernel_of(&log->names, values[index].number);
    struct clr_log_entry *entry = function
                                      ? add_entry(log, function->name, kernel, record->status)
                                      : add_named(log, record->call.function, record->status, true);

    if (entry && record->status == CLR_RETURNS_LATER)
        entry->state = CLR_CALL_IS_OPEN;
    begin_call(log, entry);
    log->runs_command_buffer = function && function->effect == CLR_RUNS_COMMAND_BUFFER;
    if (entry && function) {
        entry->function = function;
        clr_describe_arguments(entry, &log->names, values);
    }
}

static void take_return(struct log *log, const struct clr_returned_record *record)
{
    struct clr_log_entry *entry = clr_line_queue_return(&log->queue, log->callers.latest.thread);
    struct clr_kernel *made = NULL;

    if (!entry)
        return;
    entry->status = (int32_t)record->outcome;
    entry->caller.duration = log->callers.latest.duration;
    clr_describe_results(entry, &log->names, record->values);
    if (entry->function && entry->function->result == CLR_ROLE_KERNEL && record->values.count)
        made = clr_kernel_of(&log->names, record->values.items[0].number);
    if (made)
        g_string_assign(entry->kernel, clr_plain_kernel_name(&log->names, made));
}

static void add_implied_sets(struct log *log, const struct clr_launch_record *launch,
                             struct clr_kernel *kernel)
{
    const struct clr_kernel_setting *setting = clr_resolver_setting(log->names.resolver, kernel);

    for (size_t i = 0; i < MIN(kernel->count, 64) && launch->sets >> i; i++) {
        struct clr_log_entry *entry =
            launch->sets >> i & 1 ? add_unstamped(log, "clSetKernelArg", kernel, 0) : NULL;
        struct clr_call *call =
            entry ? clr_implied_set(launch->object, i, &setting->args[i]) : NULL;

        if (!call)
            continue;
        entry->function = call->function;
        clr_describe_arguments(entry, &log->names, call->values);
        clr_call_unref(call);
    }
}

static void add_event(struct log *log, struct clr_log_entry *entry, const struct clr_record *record)
{
    if (!entry || !record->command.event || record->status < 0 || entry->results.text->len)
        return;
    clr_put_object(clr_field_begin(&entry->results, "event"), &log->names, CLR_ROLE_EVENT,
                   record->command.event);
    clr_field_end(&entry->results);
}

/* The launch is a call of its own, or else one of those that a command buffer runs. */
static struct clr_log_entry *add_launch(struct log *log, const struct clr_record *record,
                                        struct clr_kernel *kernel)
{
    static const struct clr_range no_range;
    const struct clr_range *range =
        kernel ? &clr_resolver_setting(log->names.resolver, kernel)->range : &no_range;
    struct clr_record whole = *record;
    struct clr_log_entry *entry = add_entry(
        log, log->runs_command_buffer ? "clEnqueueCommandBufferKHR" : "clEnqueueNDRangeKernel",
        kernel, record->status);
    struct clr_call *call;

    if (!entry)
        return NULL;
    if (!whole.launch.object) {
        whole.launch.object = whole.launch.kernel;
        whole.launch.has_offset = range->offset[0] || range->offset[1] || range->offset[2];
    }
    if (log->runs_command_buffer) {
        g_string_assign(entry->name, "stored launch");
        entry->caller.duration = -1;
        whole.command = (struct clr_command){.queue = record->command.queue};
    }
    call = clr_implied_launch(&whole, range);
    entry->function = call->function;
    clr_describe_arguments(entry, &log->names, call->values);
    clr_call_unref(call);
    add_event(log, entry, &whole);
    return entry;
}

static void take_launch(struct log *log, const struct clr_record *record)
{
    struct clr_kernel *kernel =
        clr_resolver_find(log->names.resolver, record->launch.kernel, CLR_OBJECT_KERNEL);
    struct clr_log_entry *entry = log->queue.current;

    if (record->launch.object || !log->callers.latest.thread) {
        begin_call(log, NULL);
        entry = add_launch(log, record, kernel);
    } else if (log->runs_command_buffer) {
        entry = add_launch(log, record, kernel);
    } else {
        add_event(log, entry, record);
    }
    if (!entry || entry->is_launch)
        return;
    entry->is_launch = true;
    entry->launch = record->status < 0 ? -1 : (int64_t)log->launch;
    if (kernel)
        clr_describe_kernel(entry, &log->names, kernel);
}

static int add_text(struct log *log, struct clr_fields *fields, const char *name,
                    const struct clr_payload *data, struct clr_error *err)
{
    size_t size = MIN(data->size, MAX_SHOWN_TEXT);
    g_autofree char *start =
        clr_reader_load_part(log->reader, data, 0, MIN(data->size, CLR_PIECE_SIZE), err);
    g_autofree char *text =
        start ? g_strdup_printf("%.*s%s", (int)size, start, size < data->size ? "..." : "") : NULL;

    if (!text)
        return -1;
    clr_put_quoted(clr_field_begin(fields, name), text, strlen(text));
    clr_field_end(fields);
    return 0;
}

static int take_happening(struct log *log, const struct clr_record *record, struct clr_error *err)
{
    bool is_callback = record->kind == CLR_CALLBACK;
    struct clr_log_entry *entry = add_unstamped(log, is_callback ? "callback" : "printed", NULL, 0);

    if (!entry)
        return 0;
    entry->state = CLR_NO_CALL;
    if (!is_callback)
        return add_text(log, &entry->arguments, "text", &record->printed.data, err);
    g_string_append_printf(clr_field_begin(&entry->arguments, "function"), "callback#%zu",
                           record->callback.of);
    clr_field_end(&entry->arguments);
    g_string_append_printf(clr_field_begin(&entry->arguments, "status"), "%d",
                           (int32_t)record->callback.outcome);
    clr_field_end(&entry->arguments);
    return 0;
}

static void take_rebuilt(struct log *log, const struct clr_record *record)
{
    const char *name = clr_rebuilt_function(&log->names, record);
    uint64_t id = record->kind == CLR_KERNEL         ? record->kernel.id
                  : record->kind == CLR_BAD_ARGUMENT ? record->bad_argument.kernel
                                                     : 0;
    struct clr_log_entry *entry =
        name ? add_entry(log, name, clr_kernel_of(&log->names, id), record->status) : NULL;

    if (name)
        begin_call(log, entry);
    if (!entry)
        return;
    if (record->kind == CLR_STORE || record->kind == CLR_LOAD)
        entry->state = CLR_NO_CALL;
    clr_describe_record(entry, &log->names, record);
    add_event(log, entry, record);
}

/* A call of a function in the table has a `call` record too, in a trace that has any. */
static void take_name(struct log *log, const char *name, int32_t status)
{
    if (g_str_has_prefix(name, "cl") && !strchr(name, ' ') &&
        (!log->callers.latest.thread || !clr_function_find(name)))
        add_named(log, name, status, false);
}

static int take_resolved(struct log *log, const struct clr_record *record, struct clr_error *err)
{
    struct clr_log_entry *current = log->queue.current;

    switch (record->kind) {
    case CLR_THREAD:
        clr_line_queue_switch(&log->queue, record->thread.id);
        return 0;
    case CLR_CALL:
        take_call(log, record);
        return 0;
    case CLR_RETURNED:
        take_return(log, &record->returned);
        return 0;
    case CLR_LAUNCH:
        take_launch(log, record);
        return 0;
    case CLR_CALLBACK:
    case CLR_PRINTED:
        return record->kind == CLR_CALLBACK || record->printed.data.size
                   ? take_happening(log, record, err)
                   : 0;
    case CLR_UNRECORDED:
    case CLR_REJECTED:
        take_name(log,
                  record->kind == CLR_REJECTED ? record->rejected.call : record->unrecorded.call,
                  record->status);
        return 0;
    case CLR_BUILD_LOG:
        return current && !current->results.text->len
                   ? add_text(log, &current->results, "build_log", &record->build_log.data, err)
                   : 0;
    default:
        break;
    }
    if (!log->callers.latest.thread && record->kind != CLR_RELEASE)
        take_rebuilt(log, record);
    else if (!log->runs_command_buffer || record->kind == CLR_MARKER)
        add_event(log, current, record);
    return 0;
}

static int take_record(void *context, struct clr_resolver *resolver,
                       const struct clr_record *record, struct clr_error *err)
{
    struct log *log = context;
    struct clr_kernel *kernel;

    log->record = log->summary.records;
    log->launch = log->summary.launches;
    /* What a release names is gone once the resolver has taken it. */
    if (record->kind == CLR_RELEASE && !log->callers.latest.thread) {
        clr_callers_take(&log->callers, record);
        take_rebuilt(log, record);
    }
    if (clr_resolver_take(resolver, record, err) < 0)
        return -1;
    /* The sets that a launch stands for came before its time. */
    kernel = record->kind == CLR_LAUNCH && record->launch.sets
                 ? clr_resolver_find(resolver, record->launch.kernel, CLR_OBJECT_KERNEL)
                 : NULL;
    if (kernel)
        add_implied_sets(log, &record->launch, kernel);
    clr_callers_take(&log->callers, record);
    clr_object_names_take(&log->names, record);
    clr_filter_take(&log->filter, record);
    return take_resolved(log, record, err);
}

static int drop_op(void *context, const struct clr_op *op, struct clr_sink next,
                   struct clr_error *err)
{
    (void)next;
    return clr_ignore_op(context, op, err);
}

static bool has_shown_all(const struct log *log)
{
    return log->is_stopped || (log->summary.launches > log->filter.last_launch &&
                               !log->queue.waiting.length && !g_hash_table_size(log->queue.open));
}

int clr_log_calls(struct clr_reader *reader, const struct clr_calls_options *options,
                  bool (*visit)(void *context, const struct clr_trace_call *call), void *context,
                  struct clr_error *err)
{
    struct log log = {.reader = reader, .visit = visit, .context = context};
    const struct clr_route route = {.sink = {clr_ignore_op, &log},
                                    .filter = {drop_op},
                                    .observe = take_record,
                                    .skips_changes = true};
    bool has_ended = false;
    int status = clr_log_filter_init(&log.filter, options, err);

    if (status < 0)
        return -1;
    log.queue = (struct clr_line_queue){.is_json = options->json, .show = show, .context = &log};
    clr_line_queue_init(&log.queue);
    clr_callers_init(&log.callers);
    clr_object_names_init(&log.names, clr_resolver_new(reader, route, &log.summary));
    log.writer = clr_line_writer_new(log.callers.sites, options->json, options->stack);
    clr_reader_rewind(reader);
    while (status == 0 && !has_ended && !has_shown_all(&log)) {
        status = clr_resolver_step(log.names.resolver, &has_ended, err);
        clr_line_queue_advance(&log.queue);
    }
    clr_line_queue_end(&log.queue);
    if (status == 0 && has_ended && !log.is_stopped)
        status = clr_reader_check_whole(reader, err) < 0
                     ? -1
                     : clr_filter_check(&log.filter, log.summary.launches, err);
    clr_line_writer_free(log.writer);
    clr_object_names_clear(&log.names);
    clr_resolver_free(log.names.resolver);
    clr_callers_clear(&log.callers);
    clr_summary_clear(&log.summary);
    return status == 0 && log.is_stopped ? 1 : status;
}
