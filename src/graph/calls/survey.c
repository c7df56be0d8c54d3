#include "graph/calls/survey.h"

#include "base/texts.h"
#include "graph/calls/call_records.h"
#include "graph/resolve/resolver.h"

#include <CL/cl_ext.h>

enum { MAX_DEVICES = 1 << 16, MAX_THREADS = 1 << 12 };

/* These are from cl_ext_buffer_device_address, which older headers lack. */
enum { PRIVATE_ADDRESS_PROPERTY = 0x5000, DEVICE_POINTERS = 0x5002 };

struct thread {
    uint64_t callback;                   /* It is 0 unless the thread is a run of this callback. */
    const struct clr_function *function; /* It is NULL unless a call returns later. */
    const char *obstacle;                /* That call has it, if the driver accepts it. */
    uint64_t queue, read;                /* Unless 0, its command goes there, and is this read. */
};

struct surveyor {
    struct clr_survey *survey;
    struct clr_resolver *resolver; /* It gets only the records about programs. */
    GHashTable *threads;
    GHashTable
        *enqueuing; /* For each queue, it has the set of those that may be in a call on it. */
    uint64_t thread;
    bool has_threads;                /* It has met a second one. */
    GHashTable *programs_of_kernels; /* A kernel is removed at its first launch. */
    GHashTable *built;               /* This set has the ids of the programs that have a build. */
    GHashTable *fine_grained;        /* This set has the ids of those allocations. */
    uint64_t latest_kernel;
    uint64_t buffer_run; /* It is 0 unless the call with this record runs a command buffer. */
    bool has_revisions;  /* What is built may not be the source that its call gave. */
};

static void *key(uint64_t id)
{
    return GSIZE_TO_POINTER(id);
}

static void block(struct clr_survey *survey, const char *obstacle)
{
    if (!survey->obstacle)
        survey->obstacle = obstacle;
}

static struct thread *current_thread(struct surveyor *surveyor)
{
    struct thread *thread = g_hash_table_lookup(surveyor->threads, key(surveyor->thread));

    if (!thread)
        g_hash_table_insert(surveyor->threads, key(surveyor->thread),
                            thread = g_new0(struct thread, 1));
    return thread;
}

static bool has_only_keys(const struct clr_call_value *list, const uint64_t *keys, size_t count)
{
    for (size_t i = 0; i < clr_value_length(list); i += 2) {
        size_t found = 0;

        while (found < count && keys[found] != list->items[i])
            found++;
        if (found == count)
            return false;
    }
    return true;
}

/* Returns what keeps this call from being made again, or NULL. */
static const char *obstacle_in(const struct clr_function *function,
                               const struct clr_call_value *values)
{
    static const uint64_t context_keys[] = {CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC,
                                            CL_CONTEXT_MEMORY_INITIALIZE_KHR};
    static const uint64_t memory_keys[] = {CL_MEM_ALLOC_FLAGS_INTEL, CL_MEM_CHANNEL_INTEL,
                                           CL_MEM_ALLOC_BUFFER_LOCATION_INTEL,
                                           PRIVATE_ADDRESS_PROPERTY};
    int properties = clr_parameter_index(function, CLR_ROLE_PROPERTIES);

    if (function->effect == CLR_MAKES_CONTEXT &&
        !has_only_keys(&values[0], context_keys, CLR_COUNT(context_keys)))
        return "a context that is shared with another API";
    if (function->result == CLR_ROLE_MEMORY && properties >= 0 &&
        !has_only_keys(&values[properties], memory_keys, CLR_COUNT(memory_keys)))
        return "memory that is imported from elsewhere";
    if (function->roles[1] == CLR_ROLE_NATIVE_FUNCTION && values[4].number)
        return "a native kernel that works on buffers";
    if (function->roles[3] == CLR_ROLE_EXEC_INFO && values[1].number == DEVICE_POINTERS)
        return "the addresses of buffers";
    /* A replay can leave these out. */
    if (function->effect == CLR_DESCRIBES_MACHINE || function->effect == CLR_ASKS ||
        function->effect == CLR_RETAINS || function->effect == CLR_RELEASES)
        return NULL;
    return clr_values_are_incomplete(function, values)
               ? "a call with an argument that was not recorded, or that had been released"
               : NULL;
}

static void note_outcome(struct clr_survey *survey, struct thread *thread, int64_t status)
{
    if (thread->function && status >= 0) {
        g_hash_table_add(survey->functions, (void *)thread->function);
        block(survey, thread->obstacle);
    }
    thread->function = NULL;
    thread->queue = thread->read = 0;
}

static void take_call(struct surveyor *surveyor, const struct clr_record *record)
{
    const struct clr_function *function = clr_function_of_record(&record->call);
    struct clr_survey *survey = surveyor->survey;
    struct thread *thread = current_thread(surveyor);

    if (!function) {
        block(survey, "a call that this release does not know");
        return;
    }
    if (thread->callback)
        g_hash_table_add(survey->busy_callbacks, key(thread->callback));
    surveyor->buffer_run = function->effect == CLR_RUNS_COMMAND_BUFFER ? survey->records - 1 : 0;
    thread->function = function;
    thread->obstacle = obstacle_in(function, record->call.values.items);
    survey->ends_in_a_call |= record->status == CLR_NEVER_RETURNED;
    if (record->status != CLR_RETURNS_LATER)
        note_outcome(survey, thread, record->status);
}

static struct clr_recorded_device *find_device(const struct clr_survey *survey, uint64_t id)
{
    for (guint i = survey->devices->len; i > 0; i--)
        if (g_array_index(survey->devices, struct clr_recorded_device, i - 1).id == id)
            return &g_array_index(survey->devices, struct clr_recorded_device, i - 1);
    return NULL;
}

const struct clr_recorded_device *clr_survey_device(const struct clr_survey *survey, uint64_t id)
{
    return find_device(survey, id);
}

static void add_device(struct clr_survey *survey, const struct clr_seen_device_record *record)
{
    struct clr_recorded_device device = {
        .id = record->id, .platform = record->platform, .parent = record->parent};

    if (survey->devices->len == MAX_DEVICES) {
        block(survey, "over 65,536 devices");
        return;
    }
    device.name = clr_intern(strlen(record->name) < 256 ? record->name : "");
    g_array_append_val(survey->devices, device);
}

static void use_devices(struct clr_survey *survey, struct clr_numbers ids)
{
    if (!survey->first_device && ids.count)
        survey->first_device = ids.items[0];
    for (size_t i = 0; i < MIN(ids.count, 256); i++)
        for (struct clr_recorded_device *device = find_device(survey, ids.items[i]);
             device && !device->is_used; device = find_device(survey, device->parent))
            device->is_used = true;
}

static void need_programs(struct clr_survey *survey, struct clr_numbers ids)
{
    for (size_t i = 0; i < ids.count; i++)
        g_hash_table_remove(survey->idle_programs, key(ids.items[i]));
}

static void take_launch(struct surveyor *surveyor, const struct clr_record *record)
{
    void *program;

    surveyor->survey->launches += record->status >= 0;
    surveyor->survey->ends_in_a_call |= record->status == CLR_NEVER_RETURNED;
    if (record->launch.kernel == surveyor->latest_kernel)
        return;
    surveyor->latest_kernel = record->launch.kernel;
    if (g_hash_table_steal_extended(surveyor->programs_of_kernels, key(record->launch.kernel), NULL,
                                    &program))
        g_hash_table_remove(surveyor->survey->idle_programs, program);
}

/* A program gets its source before the files that it includes are known. */
static int take_build(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct surveyor *surveyor = context;
    struct clr_survey *survey = surveyor->survey;
    const struct clr_program *program = op->program;
    GBytes *earlier;

    (void)err;
    if (op->kind != CLR_OP_BUILD)
        return 0;
    earlier = g_hash_table_lookup(survey->sources, key(program->object.id));
    if (g_hash_table_add(surveyor->built, key(program->object.id))) {
        if (program->code != program->given || surveyor->has_revisions)
            g_hash_table_insert(survey->sources, key(program->object.id),
                                g_bytes_ref(program->code));
        return 0;
    }
    survey->has_device_builds |= program->devices != NULL;
    if (!g_bytes_equal(earlier ? earlier : program->given, program->code))
        block(survey, "a program whose builds include different files");
    return 0;
}

/* A build that failed may have needed its files to fail as it did. */
static int take_program_record(struct surveyor *surveyor, const struct clr_record *record,
                               struct clr_error *err)
{
    struct clr_survey *survey = surveyor->survey;
    struct clr_record accepted = *record;

    if (record->kind == CLR_BUILD || record->kind == CLR_COMPILE)
        accepted.status = 0;
    if (record->kind == CLR_SOURCE || record->kind == CLR_BINARY || record->kind == CLR_SPIRV)
        g_hash_table_add(survey->idle_programs, key(record->source.id));
    surveyor->has_revisions |= record->kind == CLR_REVISION;
    if (record->kind == CLR_COMPILE)
        need_programs(survey, record->compile.headers);
    if (record->kind == CLR_LINK)
        need_programs(survey, record->link.inputs);
    if (record->kind == CLR_KERNEL)
        g_hash_table_insert(surveyor->programs_of_kernels, key(record->kernel.id),
                            key(record->kernel.program));
    return clr_resolver_take(surveyor->resolver, &accepted, err);
}

static void take_memory_record(struct surveyor *surveyor, const struct clr_record *record)
{
    struct clr_survey *survey = surveyor->survey;

    if (record->kind == CLR_ALLOCATION) {
        survey->has_pointers = true;
        if (!record->allocation.usm_type)
            survey->svm_flags |= record->allocation.flags;
        if (record->allocation.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER)
            g_hash_table_add(surveyor->fine_grained, key(record->allocation.id));
    } else if (record->kind == CLR_STORE && record->store.map) {
        survey->has_unmapped_stores |=
            !g_hash_table_contains(surveyor->fine_grained, key(record->store.to.memory));
    } else if (record->kind == CLR_STORE ||
               (record->kind == CLR_LOAD &&
                !g_hash_table_contains(surveyor->fine_grained, key(record->load.from.memory)))) {
        block(survey, "memory that another API or a native kernel has used");
    } else if (record->kind == CLR_UNMAP && record->unmap.relay) {
        block(survey, "an unmap of memory that an unfinished read fills");
    }
}

/* Of two calls that overlap, the driver may have got either command first. */
static void take_command(struct surveyor *surveyor, const struct clr_record *record)
{
    struct thread *thread = current_thread(surveyor);
    uint64_t read = record->kind == CLR_READ  ? record->read.id
                    : record->kind == CLR_MAP ? record->map.id
                                              : 0;
    uint64_t queue = record->command.queue;
    GHashTable *callers = g_hash_table_lookup(surveyor->enqueuing, key(queue));
    GHashTableIter ids;
    void *id;

    if (!callers)
        g_hash_table_insert(surveyor->enqueuing, key(queue),
                            callers = g_hash_table_new(NULL, NULL));
    g_hash_table_iter_init(&ids, callers);
    while (g_hash_table_iter_next(&ids, &id, NULL)) {
        const struct thread *other = g_hash_table_lookup(surveyor->threads, id);

        if (!other || other->queue != queue)
            g_hash_table_iter_remove(&ids);
        else if (other != thread && !read != !other->read)
            g_hash_table_add(surveyor->survey->raced_reads, key(read ? read : other->read));
    }
    if (thread->function) {
        thread->queue = queue;
        thread->read = read;
        g_hash_table_add(callers, key(surveyor->thread));
    }
}

static void switch_thread(struct surveyor *surveyor, uint64_t thread)
{
    surveyor->has_threads |= surveyor->thread != 0;
    surveyor->thread = thread;
    if (g_hash_table_size(surveyor->threads) > MAX_THREADS) {
        block(surveyor->survey, "over 4,096 threads at one time");
        g_hash_table_remove_all(surveyor->threads);
    }
}

static void end_buffer_run(struct surveyor *surveyor)
{
    uint64_t run[] = {surveyor->buffer_run, surveyor->survey->records - 1};

    if (surveyor->buffer_run)
        g_array_append_vals(surveyor->survey->buffer_runs, run, 2);
    surveyor->buffer_run = 0;
}

static int take_record(struct surveyor *surveyor, const struct clr_record *record,
                       struct clr_error *err)
{
    struct clr_survey *survey = surveyor->survey;

    switch (record->kind) {
    case CLR_LAUNCH:
        take_launch(surveyor, record);
        return 0;
    case CLR_THREAD:
        switch_thread(surveyor, record->thread.id);
        return 0;
    case CLR_CALL:
        take_call(surveyor, record);
        return 0;
    case CLR_RETURNED:
        note_outcome(survey, current_thread(surveyor), record->returned.outcome);
        return 0;
    case CLR_CALLBACK:
        current_thread(surveyor)->callback = record->callback.of;
        return 0;
    case CLR_LEAVE:
        g_hash_table_remove(surveyor->threads, key(record->leave.thread));
        return 0;
    case CLR_SEEN_DEVICE:
        add_device(survey, &record->seen_device);
        return 0;
    case CLR_CONTEXT:
        use_devices(survey, record->context.devices);
        return 0;
    case CLR_MARKER:
        end_buffer_run(surveyor);
        return 0;
    case CLR_SET_EVENT:
        survey->has_failed_events |= record->set_event.outcome < 0;
        return 0;
    case CLR_END:
        survey->ends_in_a_fault = *record->end.cut_short && (record->end.stalled_seconds ||
                                                             clr_is_crash(record->end.exit_status));
        return 0;
    case CLR_PRINTED:
        survey->has_printed_text = true;
        return 0;
    case CLR_RELEASE:
        g_hash_table_remove(surveyor->fine_grained, key(record->release.id));
        return clr_resolver_take(surveyor->resolver, record, err);
    case CLR_SOURCE:
    case CLR_BINARY:
    case CLR_SPIRV:
    case CLR_BUILT_IN:
    case CLR_INCLUDE:
    case CLR_REVISION:
    case CLR_BUILD:
    case CLR_COMPILE:
    case CLR_LINK:
    case CLR_KERNEL:
        return take_program_record(surveyor, record, err);
    default:
        take_memory_record(surveyor, record);
        return 0;
    }
}

bool clr_trace_has_calls(struct clr_reader *reader)
{
    struct clr_record first;
    struct clr_error ignored;
    bool has_calls;

    clr_reader_rewind(reader);
    has_calls =
        clr_reader_next(reader, &first, &ignored) == CLR_NEXT_FOUND && first.kind == CLR_THREAD;
    clr_reader_rewind(reader);
    return has_calls;
}

static void note_open_call(void *id, void *pointer, void *survey)
{
    struct thread *thread = pointer;

    (void)id;
    ((struct clr_survey *)survey)->ends_in_a_call |= thread->function != NULL;
    note_outcome(survey, thread, 0);
}

static int read_all(struct surveyor *surveyor, struct clr_reader *reader, struct clr_error *err)
{
    struct clr_record record;
    enum clr_next next;

    while ((next = clr_reader_next(reader, &record, err)) == CLR_NEXT_FOUND) {
        surveyor->survey->records++;
        if (surveyor->has_threads && clr_is_command(record.kind))
            take_command(surveyor, &record);
        if (take_record(surveyor, &record, err) < 0)
            return -1;
    }
    g_hash_table_foreach(surveyor->threads, note_open_call, surveyor->survey);
    return next == CLR_NEXT_END ? 0 : -1;
}

int clr_survey_trace(struct clr_survey *survey, struct clr_reader *reader, struct clr_error *err)
{
    g_autoptr(GHashTable) threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) enqueuing =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GHashTable) programs_of_kernels = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) built = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) fine_grained = g_hash_table_new(NULL, NULL);
    struct surveyor surveyor = {.survey = survey,
                                .threads = threads,
                                .enqueuing = enqueuing,
                                .programs_of_kernels = programs_of_kernels,
                                .built = built,
                                .fine_grained = fine_grained};
    struct clr_summary summary = {0};
    int status;

    *survey = (struct clr_survey){
        .has_calls = clr_trace_has_calls(reader),
        .devices = g_array_new(false, false, sizeof(struct clr_recorded_device)),
        .buffer_runs = g_array_new(false, false, sizeof(uint64_t)),
        .functions = g_hash_table_new(NULL, NULL),
        .sources = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref),
        .idle_programs = g_hash_table_new(NULL, NULL),
        .raced_reads = g_hash_table_new(NULL, NULL),
        .busy_callbacks = g_hash_table_new(NULL, NULL),
    };
    if (!survey->has_calls)
        return 0;
    surveyor.resolver =
        clr_resolver_new(reader, (struct clr_route){.sink = {take_build, &surveyor}}, &summary);
    status = read_all(&surveyor, reader, err);
    clr_resolver_free(surveyor.resolver);
    clr_summary_clear(&summary);
    return status;
}

void clr_survey_clear(struct clr_survey *survey)
{
    g_clear_pointer(&survey->devices, g_array_unref);
    g_clear_pointer(&survey->buffer_runs, g_array_unref);
    g_clear_pointer(&survey->functions, g_hash_table_unref);
    g_clear_pointer(&survey->sources, g_hash_table_unref);
    g_clear_pointer(&survey->idle_programs, g_hash_table_unref);
    g_clear_pointer(&survey->raced_reads, g_hash_table_unref);
    g_clear_pointer(&survey->busy_callbacks, g_hash_table_unref);
}

bool clr_survey_is_in_buffer(const struct clr_survey *survey, uint64_t record)
{
    for (guint i = 0; survey->buffer_runs && i < survey->buffer_runs->len; i += 2)
        if (g_array_index(survey->buffer_runs, uint64_t, i) <= record &&
            record <= g_array_index(survey->buffer_runs, uint64_t, i + 1))
            return true;
    return false;
}
