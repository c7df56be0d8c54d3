/* Groups a trace's records into steps, and finds what each step needs to be a valid call. */
#include "tools/reduce/calls/call_trace.h"

#include <CL/cl_ext.h>

/* A launch can reach any allocation, so all of them count as one memory. */
#define ALL_ALLOCATIONS CLR_UNKNOWN_ID

/* What the records so far have shown of an object, a map or an output. */
struct object {
    struct clr_step *maker;
    struct clr_step *completer; /* It has last built the program, or changed the commands. */
    struct clr_step *watcher;   /* It has set a callback for the object's end. */
    GPtrArray *retains;         /* No release has answered these. */
    GPtrArray *settings;        /* A kernel has the step that last set each argument. */
    GPtrArray *parts;        /* These are a kernel's exec info, or a command buffer's commands. */
    GHashTable *sync_points; /* A command buffer has the step that made each. */
    uint64_t root;           /* It is 0 unless the object is memory. */
    bool is_unordered;
};

struct finder {
    struct clr_call_trace *trace;
    GHashTable *objects;
    GHashTable *sub_devices; /* This has the step that made each. */
    GHashTable *latest;      /* This has each thread's latest call. */
    GHashTable *runs;        /* This has the first step of each thread that is a callback. */
    bool has_allocations;
    struct clr_step *step;       /* This is that of the current record. */
    const struct clr_call *call; /* So is this, while its values are looked at. */
    guint next_part;             /* This is the next command of the command buffer that runs. */
};

static void *find(GHashTable *table, uint64_t id)
{
    return g_hash_table_lookup(table, GSIZE_TO_POINTER(id));
}

static void free_object(void *pointer)
{
    struct object *object = pointer;

    g_clear_pointer(&object->retains, g_ptr_array_unref);
    g_clear_pointer(&object->settings, g_ptr_array_unref);
    g_clear_pointer(&object->parts, g_ptr_array_unref);
    g_clear_pointer(&object->sync_points, g_hash_table_unref);
    g_free(object);
}

static struct object *object_of(const struct finder *finder, uint64_t id)
{
    struct object *object = find(finder->objects, id);

    if (!object) {
        object = g_new0(struct object, 1);
        g_hash_table_insert(finder->objects, GSIZE_TO_POINTER(id), object);
    }
    return object;
}

static GPtrArray *list_at(GPtrArray **list)
{
    if (!*list)
        *list = g_ptr_array_new();
    return *list;
}

/* `needed` may be NULL. */
static void depend(struct clr_step *dependent, struct clr_step *needed)
{
    if (needed && needed != dependent)
        g_ptr_array_add(list_at(&needed->dependents), dependent);
}

static void depend_on_all(struct clr_step *dependent, const GPtrArray *needed)
{
    for (guint i = 0; needed && i < needed->len; i++)
        depend(dependent, needed->pdata[i]);
}

static void define(const struct finder *finder, uint64_t id)
{
    if (!id || id == CLR_UNKNOWN_ID || object_of(finder, id)->maker)
        return;
    object_of(finder, id)->maker = finder->step;
    finder->trace->last_id = MAX(finder->trace->last_id, id);
}

static bool builds_its_subject(const struct clr_function *function)
{
    return function->effect == CLR_BUILDS && function->roles[0] == CLR_ROLE_PROGRAM;
}

static void name(const struct finder *finder, uint64_t id)
{
    const struct object *object = find(finder->objects, id);
    const struct clr_function *function = finder->step->function;

    if (!object)
        return;
    depend(finder->step, object->maker);
    if (!function || (function->effect != CLR_RETAINS && function->effect != CLR_RELEASES &&
                      !builds_its_subject(function)))
        depend(finder->step, object->completer);
}

static void use_memory(const struct finder *finder, struct clr_step *user, uint64_t id)
{
    const struct object *object = find(finder->objects, id);
    uint64_t root = object ? object->root : id;

    if (!root || (!object && id != ALL_ALLOCATIONS))
        return;
    if (!user->memories)
        user->memories = g_array_new(false, false, sizeof root);
    g_array_append_val(user->memories, root);
}

static struct clr_step *add_step(const struct finder *finder, size_t number)
{
    struct clr_step *step = g_new(struct clr_step, 1);

    *step = (struct clr_step){.first = number};
    g_ptr_array_add(finder->trace->steps, step);
    return step;
}

/* A command can do without an event that it waited for. A call that only waits cannot. */
static void name_from_call(void *context, uint64_t id)
{
    const struct finder *finder = context;
    const struct clr_call_value *waits = clr_call_value_of(finder->call, CLR_ROLE_WAITS);
    bool can_lose_waits = clr_parameter_index(finder->call->function, CLR_ROLE_NEW_EVENT) >= 0;

    for (size_t i = 0; can_lose_waits && i < clr_value_length(waits); i++)
        if (waits->items[i] == id)
            return;
    name(finder, id);
}

static void take_devices(const struct finder *finder, const struct clr_call *call, size_t index)
{
    const struct clr_call_value *value = &call->values[index];
    const struct clr_call_value *result = &call->results[index];
    enum clr_role role = call->function->roles[index];

    if (role == CLR_ROLE_DEVICE)
        depend(finder->step, find(finder->sub_devices, value->number));
    for (size_t i = 0; role == CLR_ROLE_DEVICES && i < clr_value_length(value); i++)
        depend(finder->step, find(finder->sub_devices, value->items[i]));
    if (role == CLR_ROLE_DEVICES_OUT && call->function->effect == CLR_SPLITS_DEVICE)
        for (size_t i = 0; i < clr_value_length(result); i++)
            g_hash_table_insert(finder->sub_devices, GSIZE_TO_POINTER(result->items[i]),
                                finder->step);
}

/* Sync points are the driver's numbers, and each command buffer has its own. The parameter after
 * the list is for the command's own. */
static void take_sync_points(const struct finder *finder, const struct clr_call *call, size_t index)
{
    struct object *buffer = object_of(finder, call->values[0].number);

    if (!buffer->sync_points)
        buffer->sync_points = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < clr_value_length(&call->values[index]); i++)
        depend(finder->step, find(buffer->sync_points, call->values[index].items[i]));
    if (call->values[index + 1].number && call->status >= 0)
        g_hash_table_insert(buffer->sync_points, GSIZE_TO_POINTER(call->results[index + 1].number),
                            finder->step);
}

static void take_values(struct finder *finder, const struct clr_call *call)
{
    finder->call = call;
    clr_call_visit_ids(call, name_from_call, finder);
    define(finder, call->made);
    define(finder, call->event);
    for (size_t i = 0; i < clr_parameter_count(call->function); i++) {
        enum clr_role role = call->function->roles[i];

        take_devices(finder, call, i);
        if (clr_role_is_callback(role))
            define(finder, call->values[i].number);
        if (role == CLR_ROLE_NEW_COMMAND)
            define(finder, call->results[i].number);
        if (role == CLR_ROLE_SYNC_POINTS)
            take_sync_points(finder, call, i);
        /* Each kernel object is followed by the id of its function. */
        for (size_t j = 0; role == CLR_ROLE_KERNELS_OUT && j < clr_value_length(&call->results[i]);
             j += 2)
            define(finder, call->results[i].items[j]);
    }
}

/* Each release answers the latest retain, and goes with it, so that no object ends early. */
static void count_reference(const struct finder *finder, const struct clr_call *call)
{
    /* Devices are numbered apart from the objects. */
    uint64_t id = call->function->roles[0] == CLR_ROLE_DEVICE ? ~call->values[0].number
                                                              : call->values[0].number;
    struct object *object = object_of(finder, id);
    GPtrArray *retains = list_at(&object->retains);

    if (call->function->effect == CLR_RETAINS) {
        g_ptr_array_add(retains, finder->step);
        return;
    }
    if (retains->len)
        depend(finder->step, g_ptr_array_remove_index(retains, retains->len - 1));
    if (object->watcher)
        depend(object->watcher, finder->step);
}

static void set_argument(const struct finder *finder, uint64_t kernel, uint64_t index)
{
    GPtrArray *settings = list_at(&object_of(finder, kernel)->settings);

    if (index >= CLR_MAX_PARAMS)
        return;
    if (index >= settings->len)
        g_ptr_array_set_size(settings, (gint)index + 1);
    settings->pdata[index] = finder->step;
}

static bool is_call_of(const struct clr_call *call, const char *function)
{
    return strcmp(call->function->name, function) == 0;
}

static void take_kernel_call(const struct finder *finder, const struct clr_call *call, uint64_t id)
{
    struct object *kernel = object_of(finder, id);
    enum clr_effect effect = call->function->effect;

    if (effect == CLR_LAUNCHES || effect == CLR_STORES_COMMAND || call->made) {
        depend_on_all(finder->step, kernel->settings);
        depend_on_all(finder->step, kernel->parts);
    } else if (effect == CLR_SETS_ARGUMENT && call->status >= 0) {
        set_argument(finder, id, call->values[1].number);
    } else if (is_call_of(call, "clSetKernelExecInfo")) {
        g_ptr_array_add(list_at(&kernel->parts), finder->step);
    }
}

/* Notes what later calls will need of one that the driver has accepted. */
static void take_effect(struct finder *finder, const struct clr_call *call)
{
    const struct clr_function *function = call->function;
    uint64_t subject = call->values[0].number;

    if (function->effect == CLR_RETAINS || function->effect == CLR_RELEASES)
        count_reference(finder, call);
    else if (function->effect == CLR_SETS_EVENT && object_of(finder, subject)->maker)
        depend(object_of(finder, subject)->maker, finder->step);
    else if (builds_its_subject(function) || is_call_of(call, "clFinalizeCommandBufferKHR") ||
             is_call_of(call, "clUpdateMutableCommandsKHR"))
        object_of(finder, subject)->completer = finder->step;
    else if (function->effect == CLR_STORES_COMMAND &&
             !is_call_of(call, "clCommandBarrierWithWaitListKHR"))
        g_ptr_array_add(list_at(&object_of(finder, subject)->parts), finder->step);
    else if (function->effect == CLR_FREES)
        use_memory(finder, finder->step, ALL_ALLOCATIONS);
    else if (function->roles[1] == CLR_ROLE_OBJECT_CALLBACK)
        object_of(finder, subject)->watcher = finder->step;
}

static void set_order(const struct finder *finder, struct clr_command command)
{
    struct clr_step *step = finder->step;
    enum clr_effect effect = step->function->effect;

    step->queue = command.queue;
    step->event = command.event;
    step->waits = command.waits;
    step->is_command = clr_function_enqueues(step->function);
    step->is_unordered = command.queue && object_of(finder, command.queue)->is_unordered;
    step->is_barrier = effect == CLR_BARS;
    step->is_marker = effect == CLR_MARKS || effect == CLR_BARS || effect == CLR_FINISHES;
    step->blocks = effect == CLR_FINISHES || effect == CLR_WAITS;
}

static void take_call(struct finder *finder, const struct clr_call *call)
{
    const struct clr_call_value *waits = clr_call_value_of(call, CLR_ROLE_WAITS);
    uint64_t kernel = clr_call_value_of(call, CLR_ROLE_KERNEL)->number;
    struct clr_command command = {.queue = call->queue,
                                  .event = call->event,
                                  .waits = {clr_value_length(waits), waits->items}};

    finder->step->function = call->function;
    finder->next_part = 0;
    take_values(finder, call);
    if (kernel)
        take_kernel_call(finder, call, kernel);
    if (call->status < 0)
        return;
    take_effect(finder, call);
    if (call->function->effect == CLR_FINISHES)
        command.queue = call->values[0].number;
    set_order(finder, command);
    finder->step->blocks |= clr_call_is_blocking(call);
}

/* What a dropped launch has set is set by the next one, so launches do not need each other. */
static void take_launch(const struct finder *finder, const struct clr_record *record)
{
    const struct clr_launch_record *launch = &record->launch;
    const struct object *kernel = object_of(finder, launch->object);

    finder->step->function = clr_function_find("clEnqueueNDRangeKernel");
    set_order(finder, record->command);
    for (uint64_t i = 0; i < CLR_SETS_BITS; i++)
        if (launch->sets >> i & 1)
            set_argument(finder, launch->object, i);
    for (guint i = 0; kernel->settings && i < kernel->settings->len; i++) {
        struct clr_step *setter = kernel->settings->pdata[i];

        if (setter && setter->function->effect == CLR_SETS_ARGUMENT)
            depend(finder->step, setter);
    }
    depend_on_all(finder->step, kernel->parts);
}

static bool is_one_of(const char *text, const char *const *texts)
{
    return g_strv_contains(texts, text);
}

static void take_field(const struct finder *finder, struct clr_step *user,
                       const struct clr_record *record, const struct clr_field *field)
{
    static const char *const references[] = {"context", "parent", "memory", "program", "kernel",
                                             "read",    "write",  "map",    "relay",   "queue",
                                             "event",   "header", "object", NULL};
    const void *value = &record->fields + field->offset;
    const struct clr_numbers *list = value;

    if (field->encoding == CLR_AS_UINT && strcmp(field->name, "id") == 0) {
        define(finder, *(const uint64_t *)value);
        name(finder, *(const uint64_t *)value);
    } else if (field->encoding == CLR_AS_UINT && is_one_of(field->name, references)) {
        name(finder, *(const uint64_t *)value);
    } else if (is_one_of(field->name, (const char *const[]){"from", "to", NULL})) {
        name(finder, ((const struct clr_place *)value)->memory);
        use_memory(finder, user, ((const struct clr_place *)value)->memory);
    } else if (is_one_of(field->name, (const char *const[]){"headers", "inputs", NULL})) {
        for (size_t i = 0; i < list->count; i++)
            name(finder, list->items[i]);
    }
}

/* `user` is the step whose command uses the record's memory. */
static void take_ids(const struct finder *finder, struct clr_step *user,
                     const struct clr_record *record)
{
    const struct clr_schema *schema = clr_record_schema(record->kind);

    /* These have fields with the names of ids that are none. */
    if (record->kind == CLR_SEEN_DEVICE || record->kind == CLR_CONTEXT)
        return;
    for (size_t i = 0; i < schema->count; i++)
        take_field(finder, user, record, &schema->fields[i]);
    if (clr_is_command(record->kind)) {
        name(finder, record->command.queue);
        define(finder, record->command.event);
    }
    for (size_t i = 0; record->kind == CLR_LAUNCH && i < record->launch.args.count; i++) {
        const struct clr_arg *arg = &record->launch.args.items[i];

        if (arg->form == CLR_ARG_OBJECT || arg->form == CLR_ARG_POINTER) {
            name(finder, arg->number);
            use_memory(finder, user, arg->number);
        }
    }
    if (record->kind == CLR_LAUNCH && finder->has_allocations)
        use_memory(finder, user, ALL_ALLOCATIONS);
}

static void set_root(const struct finder *finder, uint64_t id, uint64_t parent)
{
    object_of(finder, id)->root = parent ? object_of(finder, parent)->root : id;
}

static void take_facts(struct finder *finder, const struct clr_entry *entry)
{
    const struct clr_record *record = &entry->record;
    struct clr_step *step = finder->step;

    switch (record->kind) {
    case CLR_QUEUE:
        object_of(finder, record->queue.id)->is_unordered =
            record->queue.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        break;
    case CLR_BUFFER:
    case CLR_PIPE:
        set_root(finder, record->buffer.id, 0);
        break;
    case CLR_SUB_BUFFER:
        set_root(finder, record->sub_buffer.id, record->sub_buffer.parent);
        break;
    case CLR_IMAGE:
        set_root(finder, record->image.id, record->image.parent);
        break;
    case CLR_ALLOCATION:
        object_of(finder, record->allocation.id)->root = ALL_ALLOCATIONS;
        finder->has_allocations = true;
        break;
    case CLR_UNMAP:
        /* No command may use memory that stays mapped. */
        if (record->status >= 0 && object_of(finder, record->unmap.id)->maker)
            depend(object_of(finder, record->unmap.id)->maker, step);
        break;
    case CLR_WAIT:
        step->waits = step->is_command ? step->waits : record->wait.events;
        step->blocks |= !step->is_command;
        break;
    case CLR_CALLBACK:
        name(finder, record->callback.of);
        g_hash_table_insert(finder->runs, GSIZE_TO_POINTER(entry->thread), step);
        break;
    case CLR_LEAVE:
        depend(step, find(finder->runs, record->leave.thread));
        break;
    default:
        break;
    }
}

/* The recorder writes these whenever it learns of them, which may be during any call. */
static bool stands_alone(const struct clr_record *record)
{
    switch (record->kind) {
    case CLR_SEEN_DEVICE:
        return !record->seen_device.parent;
    case CLR_RESULT:
    case CLR_DIGEST:
    case CLR_MAPPED:
    case CLR_REWRITE:
    case CLR_STORE:
    case CLR_LOAD:
    case CLR_RELEASE:
    case CLR_KERNEL:
    case CLR_STALE:
    case CLR_UNWATCHED:
    case CLR_LIMITS:
    case CLR_PRINTED:
    case CLR_LEAVE:
    case CLR_TALLY:
    case CLR_PATCH:
    case CLR_END:
        return true;
    default:
        return false;
    }
}

/* The run of a command buffer has a record for each of its commands, which goes with that command.
 * Where those records carry the order of the run, it needs them all. */
static void take_stored_command(struct finder *finder, struct clr_step *run,
                                const struct clr_record *record)
{
    const struct clr_call *call = clr_head_of(finder->trace, run)->call;
    const GPtrArray *commands =
        object_of(finder, clr_call_value_of(call, CLR_ROLE_COMMAND_BUFFER)->number)->parts;

    depend(finder->step, run);
    if (commands && finder->next_part < commands->len)
        depend(finder->step, commands->pdata[finder->next_part++]);
    if (record->command.event || record->command.waits.count)
        depend(run, finder->step);
}

static void take_entry(struct finder *finder, size_t number)
{
    struct clr_entry *entry = clr_entry_at(finder->trace, number);
    const struct clr_record *record = &entry->record;
    struct clr_step *latest = find(finder->latest, entry->thread);
    bool is_launch_call = record->kind == CLR_LAUNCH && record->launch.object;
    bool is_head = is_launch_call || record->kind == CLR_CALL || record->kind == CLR_CALLBACK;
    bool is_stored = !is_head && latest && latest->function &&
                     latest->function->effect == CLR_RUNS_COMMAND_BUFFER &&
                     clr_is_command(record->kind) && record->kind != CLR_MARKER;

    finder->step = latest;
    if (is_head || is_stored || !latest || (record->kind == CLR_WAIT && !latest->function) ||
        stands_alone(record))
        finder->step = add_step(finder, number);
    entry->step = finder->step;
    entry->step->last = number;
    if (is_head) {
        depend(entry->step, find(finder->runs, entry->thread));
        g_hash_table_insert(finder->latest, GSIZE_TO_POINTER(entry->thread), entry->step);
    }
    if (entry->call)
        take_call(finder, entry->call);
    else if (is_launch_call)
        take_launch(finder, record);
    else if (is_stored)
        take_stored_command(finder, latest, record);
    take_ids(finder, is_stored ? latest : entry->step, record);
    take_facts(finder, entry);
}

void clr_find_steps(struct clr_call_trace *trace)
{
    g_autoptr(GHashTable) objects = g_hash_table_new_full(NULL, NULL, NULL, free_object);
    g_autoptr(GHashTable) sub_devices = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) runs = g_hash_table_new(NULL, NULL);
    struct finder finder = {.trace = trace,
                            .objects = objects,
                            .sub_devices = sub_devices,
                            .latest = latest,
                            .runs = runs};

    for (size_t number = 0; number < trace->entries->len; number++)
        if (clr_entry_at(trace, number)->record.kind != CLR_THREAD)
            take_entry(&finder, number);
}
