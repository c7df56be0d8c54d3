#include "graph/calls/actions.h"

#include "graph/calls/call_records.h"
#include "graph/calls/expectations.h"
#include "graph/calls/joined_waits.h"
#include "graph/calls/launch_calls.h"
#include "graph/calls/made_objects.h"
#include "graph/calls/regions.h"
#include "graph/resolve/resolver.h"

#include <CL/cl.h>

/* So many actions may wait behind a call that has not returned. */
enum { MAX_PENDING = 1 << 20 };

/* A thread of the recording, and the call that it is in. */
struct thread {
    uint64_t id;
    struct clr_call *call;
    bool is_placed; /* The call has its action. */
    bool is_dropped;
    struct clr_pending_action *held; /* It is NULL unless that action waits for the call's data. */
    struct clr_enqueued *command;    /* It is NULL unless the call waits for its own command. */
    bool is_write;
    uint64_t gated_record; /* Unless it is 0, this op of its call waits for a user event. */
    uint64_t commands_before;
    GArray *forgotten; /* These ids stay known until its next call, which may name them. */
};

struct clr_actions {
    struct clr_reader *reader;
    const struct clr_survey *survey;
    struct clr_resolver *resolver;
    struct clr_summary summary;
    bool has_ended;
    const struct clr_record *record; /* The resolver is working on this one. */
    struct clr_pending pending;
    struct clr_joined_waits waits;
    struct clr_regions regions;
    struct clr_made_objects made;
    struct clr_direct_launcher launcher;
    GHashTable *threads;
    struct thread *thread;
    GHashTable *open_events;       /* This set has the user events that have not been set. */
    GHashTable *awaited_callbacks; /* By a callback's id, it has the command of its event. */
};

static void *key(uint64_t id)
{
    return GSIZE_TO_POINTER(id);
}

static void free_thread(void *pointer)
{
    struct thread *thread = pointer;

    clr_call_unref(thread->call);
    clr_enqueued_unref(thread->command);
    g_array_unref(thread->forgotten);
    g_free(thread);
}

static void switch_thread(struct clr_actions *actions, uint64_t id)
{
    /* 0 stands for any thread. */
    id = MAX(id, 1);
    actions->thread = g_hash_table_lookup(actions->threads, key(id));
    if (actions->thread)
        return;
    actions->thread = g_new0(struct thread, 1);
    actions->thread->id = id;
    actions->thread->forgotten = g_array_new(false, false, sizeof(uint64_t));
    g_hash_table_insert(actions->threads, key(id), actions->thread);
}

static void forget_released(struct clr_actions *actions, struct thread *thread)
{
    for (guint i = 0; i < thread->forgotten->len; i++) {
        uint64_t id = g_array_index(thread->forgotten, uint64_t, i);

        clr_pending_add(&actions->pending, CLR_ACTION_FORGET)->id = id;
        clr_regions_forget(&actions->regions, id);
    }
    g_array_set_size(thread->forgotten, 0);
}

/* What the program has learned from a call that worked. */
static void learn(struct clr_actions *actions, struct thread *thread)
{
    struct clr_completions *completions = actions->regions.completions;
    const struct clr_call *call = thread->call;
    const struct clr_call_value *waits;

    if (thread->command && thread->is_write) {
        clr_regions_end_write(&actions->regions, thread->command);
    } else if (thread->command) {
        clr_command_ended(completions, thread->command);
    } else if (call->function->effect == CLR_FINISHES) {
        clr_queue_ended(completions, call->values[0].number, thread->commands_before);
    } else if (call->function->effect == CLR_WAITS) {
        waits = clr_call_value_of(call, CLR_ROLE_WAITS);
        for (size_t i = 0; i < clr_value_length(waits); i++)
            clr_command_ended(completions, clr_command_of_event(completions, waits->items[i]));
    } else if (call->function->effect == CLR_ASKS && clr_call_saw_success(call)) {
        clr_command_ended(completions, clr_command_of_event(completions, call->values[0].number));
    }
}

static void end_call(struct clr_actions *actions, struct thread *thread)
{
    if (thread->held)
        thread->held->is_held = false;
    if (thread->call->status == CL_SUCCESS && !thread->is_dropped)
        learn(actions, thread);
    if (thread->call->memory && thread->call->status <= 0)
        clr_regions_created(&actions->regions, thread->call);
    g_clear_pointer(&thread->call, clr_call_unref);
    g_clear_pointer(&thread->command, clr_enqueued_unref);
    thread->held = NULL;
    thread->gated_record = 0;
    thread->is_placed = thread->is_dropped = false;
}

static bool makes_something(const struct clr_function *function)
{
    return !clr_function_enqueues(function) &&
           (clr_role_is_handle(function->result) || function->result == CLR_ROLE_POINTER ||
            function->effect == CLR_SPLITS_DEVICE || function->roles[2] == CLR_ROLE_KERNELS_OUT);
}

/* How a query has ended says how much room a replay must give it, and whether to wait for an
 * event's command first. A build's own record says whether it has failed. */
static bool needs_later_records(const struct clr_call *call)
{
    if (call->function->effect == CLR_BUILDS)
        return clr_call_value_of(call, CLR_ROLE_OBJECT_CALLBACK)->number;
    return call->status == CLR_RETURNS_LATER && call->function->effect == CLR_ASKS;
}

/* Gives the thread's call its place among the actions. */
static void place_call(struct clr_actions *actions, struct thread *thread)
{
    struct clr_call *call = thread->call;
    struct clr_pending_action *item;

    if (!call || thread->is_placed)
        return;
    thread->is_placed = true;
    thread->commands_before = clr_completions_count(actions->regions.completions);
    call->holds_back = actions->regions.open_user_events;
    if (!thread->is_dropped) {
        item = clr_pending_insert(&actions->pending, CLR_ACTION_CALL, NULL);
        item->action.record = call->record;
        item->action.thread = thread->id;
        item->action.call = clr_call_ref(call);
        item->action.returns_later = call->status == CLR_RETURNS_LATER;
        item->is_held = makes_something(call->function) || needs_later_records(call);
        thread->held = item->is_held ? item : NULL;
    }
    if (thread->forgotten->len)
        forget_released(actions, thread);
    if (call->status != CLR_RETURNS_LATER && !thread->held)
        end_call(actions, thread);
}

/* The thread's records show that it has left its call, or the trace has ended. */
static void leave_call(struct clr_actions *actions, struct thread *thread)
{
    place_call(actions, thread);
    if (thread->call)
        end_call(actions, thread);
}

static void begin_call(struct clr_actions *actions, struct clr_call *call)
{
    leave_call(actions, actions->thread);
    call->record = actions->pending.record;
    call->thread = actions->thread->id;
    actions->thread->call = call;
}

static void change_options(struct clr_actions *actions, struct clr_call *call)
{
    const struct clr_options_change *change = &actions->survey->options;
    const struct clr_program *program =
        clr_resolver_find(actions->resolver, call->values[0].number, CLR_OBJECT_PROGRAM);
    struct clr_call_value *value =
        &call->values[clr_parameter_index(call->function, CLR_ROLE_TEXT)];
    g_autoptr(GString) options = g_string_new(NULL);
    struct clr_call_value changed;

    if (!program || program->form == CLR_FORM_BINARY)
        return;
    if (!change->replaces && value->form == CLR_IS_BYTES && value->number)
        g_string_append_c(g_string_append_len(options, value->bytes, (gssize)value->number), ' ');
    g_string_append(options, change->added);
    changed = clr_bytes_value(options->str, options->len);
    *value = clr_call_keep(call, &changed);
}

/* The program may have known by ways of its own that the queue's reads had ended. */
static void prepare_call(struct clr_actions *actions, struct clr_call *call)
{
    const struct clr_function *function = call->function;
    uint64_t first = call->values[0].number;
    struct clr_enqueued *command = NULL;

    if (function->effect == CLR_RELEASES && function->roles[0] == CLR_ROLE_QUEUE &&
        clr_regions_await_queue(&actions->regions, first))
        clr_regions_finish(&actions->regions, first);
    if (function->roles[2] == CLR_ROLE_EVENT_CALLBACK)
        command = clr_command_of_event(actions->regions.completions, first);
    if (command)
        call->event_queue = command->queue;
    if (command && call->values[1].number == CL_COMPLETE)
        g_hash_table_insert(actions->awaited_callbacks, key(call->values[2].number),
                            clr_enqueued_ref(command));
    if (function->effect == CLR_BUILDS && function->roles[0] == CLR_ROLE_PROGRAM &&
        actions->survey->options.added)
        change_options(actions, call);
    if (function->effect == CLR_ASKS)
        call->fixes_sub_groups = clr_made_kernel_fixes_sub_groups(&actions->made, first);
}

static void take_call(struct clr_actions *actions, const struct clr_record *record)
{
    const struct clr_function *function = clr_function_of_record(&record->call);
    struct clr_call *call;

    if (!function) {
        leave_call(actions, actions->thread);
        return;
    }
    call = clr_call_new(function);
    call->status = record->status == CLR_NEVER_RETURNED ? CLR_RETURNS_LATER : record->status;
    for (size_t i = 0; i < record->call.values.count; i++)
        call->values[i] = clr_call_keep(call, &record->call.values.items[i]);
    begin_call(actions, call);
    actions->thread->is_dropped = clr_values_are_incomplete(function, call->values);
    prepare_call(actions, call);
    /* The host's stores and its last look at an allocation come between these and the driver. */
    if (!clr_function_enqueues(function) && function->effect != CLR_SETS_EVENT &&
        function->effect != CLR_FREES)
        place_call(actions, actions->thread);
}

static void take_return(struct clr_actions *actions, const struct clr_returned_record *returned)
{
    struct thread *thread = actions->thread;
    struct clr_call *call = thread->call;
    struct clr_action *action;
    size_t next = 1;

    if (!call || call->status != CLR_RETURNS_LATER)
        return;
    place_call(actions, thread);
    call->status = returned->outcome > 0 ? CL_SUCCESS : (int32_t)returned->outcome;
    if (returned->values.count && makes_something(call->function))
        call->made = returned->values.items[0].number;
    for (size_t i = 0; i < CLR_MAX_ARGUMENTS && next < returned->values.count; i++)
        if (clr_role_is_recorded_output(call->function->roles[i]))
            call->results[i] = clr_call_keep(call, &returned->values.items[next++]);
    clr_made_objects_take_call(&actions->made, actions->resolver, call);
    if (!thread->is_dropped) {
        action = clr_pending_add(&actions->pending, CLR_ACTION_RETURN);
        action->thread = thread->id;
        action->call = clr_call_ref(call);
    }
    end_call(actions, thread);
}

static void take_callback(struct clr_actions *actions, const struct clr_callback_record *callback)
{
    struct clr_action *action = clr_pending_add(&actions->pending, CLR_ACTION_CALLBACK);

    action->thread = actions->thread->id;
    action->id = callback->of;
    action->status = (int32_t)callback->outcome;
    if (callback->outcome == CL_COMPLETE)
        clr_command_ended(actions->regions.completions,
                          g_hash_table_lookup(actions->awaited_callbacks, key(callback->of)));
    g_hash_table_remove(actions->awaited_callbacks, key(callback->of));
}

static void take_leave(struct clr_actions *actions, uint64_t id)
{
    struct thread *thread = g_hash_table_lookup(actions->threads, key(id));

    if (!thread)
        return;
    leave_call(actions, thread);
    forget_released(actions, thread);
    clr_pending_add(&actions->pending, CLR_ACTION_LEAVE)->thread = id;
    if (thread == actions->thread)
        actions->thread = NULL;
    g_hash_table_remove(actions->threads, key(id));
}

static const struct clr_place *place_of_transfer(const struct clr_record *record)
{
    static const struct clr_place nowhere;
    const struct clr_extent *extent = &record->write.extent;
    const struct clr_place *place = &record->write.to;

    /* Reads and maps start with the same fields as writes. */
    if (record->kind != CLR_READ && record->kind != CLR_WRITE && record->kind != CLR_MAP)
        return &nowhere;
    return extent->size[0] && extent->size[1] && extent->size[2] ? place : &nowhere;
}

static void begin_command(struct clr_actions *actions, const struct clr_record *record)
{
    struct thread *thread = actions->thread;
    struct clr_call *call = thread->call;
    bool is_launch = record->kind == CLR_LAUNCH;
    bool is_blocking = !is_launch && clr_call_is_blocking(call);
    struct clr_command_order order = {.queue = record->command.queue,
                                      .event = record->command.event,
                                      .waits = record->command.waits,
                                      .effect = call->function->effect};
    const struct clr_memory *memory = NULL;
    struct clr_enqueued *command;

    call->queue = record->command.queue;
    if (record->status < 0 && record->kind == CLR_UNMAP)
        clr_regions_reject_unmap(&actions->regions, call, &record->unmap);
    if (record->status < 0)
        return;
    call->event = record->command.event;
    if (!is_launch)
        memory = clr_resolver_find(actions->resolver, place_of_transfer(record)->memory,
                                   CLR_OBJECT_MEMORY);
    if (memory)
        clr_regions_make_room(&actions->regions);
    order.is_needed = is_blocking || memory || record->kind == CLR_UNMAP;
    command = clr_completions_enqueue(actions->regions.completions, &order);
    if (!command || !order.is_needed)
        return;
    clr_regions_begin_command(&actions->regions, call, record, memory, command);
    thread->command = is_blocking ? clr_enqueued_ref(command) : NULL;
    thread->is_write = record->kind == CLR_WRITE;
}

/* The commands that a command buffer holds come before the marker that stands for its call. */
static int take_command(struct clr_actions *actions, const struct clr_record *record,
                        struct clr_error *err)
{
    const struct thread *thread = actions->thread;
    const struct clr_call *call = thread->is_placed ? NULL : thread->call;
    bool is_its_own =
        call && clr_function_enqueues(call->function) &&
        (call->function->effect != CLR_RUNS_COMMAND_BUFFER || record->kind == CLR_MARKER);

    if (is_its_own)
        begin_command(actions, record);
    if (clr_resolver_take(actions->resolver, record, err) < 0)
        return -1;
    if (is_its_own)
        place_call(actions, actions->thread);
    return 0;
}

static enum clr_direct_outcome offer_launch(struct clr_actions *actions,
                                            const struct clr_plain_launch *launch,
                                            const struct clr_kernel *kernel, struct clr_error *err)
{
    const struct clr_direct_launcher *launcher = &actions->launcher;
    const struct clr_record *record = launch->record;
    enum clr_direct_outcome outcome;

    if (!launcher->launch || launcher->thread != actions->thread->id || record->status ||
        actions->pending.actions.head || launch->range->dimensions - 1 >= 3 ||
        (kernel->count < 64 && record->launch.sets >> kernel->count))
        return CLR_DIRECT_DECLINED;
    outcome = launcher->launch(launcher->context, launch, err);
    if (outcome != CLR_DIRECT_DONE)
        return outcome;
    clr_completions_enqueue(actions->regions.completions,
                            &(struct clr_command_order){.queue = record->command.queue,
                                                        .event = record->command.event,
                                                        .waits = record->command.waits,
                                                        .effect = CLR_LAUNCHES});
    if (actions->thread->forgotten->len)
        forget_released(actions, actions->thread);
    return outcome;
}

static int take_short_launch(struct clr_actions *actions, const struct clr_record *record,
                             struct clr_error *err)
{
    const struct clr_kernel *kernel =
        clr_resolver_find(actions->resolver, record->launch.kernel, CLR_OBJECT_KERNEL);
    uint64_t number = actions->summary.launches;
    const struct clr_kernel_setting *setting;
    enum clr_direct_outcome outcome;
    struct clr_call *call;

    leave_call(actions, actions->thread);
    if (clr_resolver_take(actions->resolver, record, err) < 0)
        return -1;
    if (!kernel)
        return 0;
    setting = clr_resolver_setting(actions->resolver, kernel);
    outcome = offer_launch(actions,
                           &(struct clr_plain_launch){.record = record,
                                                      .record_number = actions->pending.record,
                                                      .number = number,
                                                      .kernel = kernel->name,
                                                      .args = setting->args,
                                                      .range = &setting->range},
                           kernel, err);
    if (outcome != CLR_DIRECT_DECLINED)
        return outcome == CLR_DIRECT_DONE ? 0 : -1;
    for (uint64_t rest = record->launch.sets; rest; rest &= rest - 1) {
        size_t index = (size_t)__builtin_ctzll(rest);

        if (index < kernel->count)
            begin_call(actions,
                       clr_implied_set(record->launch.object, index, &setting->args[index]));
    }
    call = clr_implied_launch(record, &setting->range);
    call->kernel = kernel->name;
    call->launch = number;
    call->launch_count = 1;
    begin_call(actions, call);
    begin_command(actions, record);
    place_call(actions, actions->thread);
    return 0;
}

static void count_open_events(struct clr_actions *actions, const struct clr_record *record)
{
    if (record->kind == CLR_USER_EVENT)
        g_hash_table_add(actions->open_events, key(record->user_event.id));
    else
        g_hash_table_remove(actions->open_events, key(record->set_event.event));
    actions->regions.open_user_events = g_hash_table_size(actions->open_events);
}

static void take_release(struct clr_actions *actions, uint64_t id)
{
    struct thread *thread = actions->thread;

    clr_completions_forget(actions->regions.completions, id);
    clr_made_objects_forget(&actions->made, id);
    /* A driver's own thread releases, and makes no calls. */
    if (thread->forgotten->len == CLR_MAX_LIST)
        forget_released(actions, thread);
    g_array_append_val(thread->forgotten, id);
    if (thread->call && thread->call->function->effect == CLR_FREES)
        place_call(actions, thread);
}

/* These are the records that the resolver has taken already. */
static int take_other(struct clr_actions *actions, const struct clr_record *record,
                      struct clr_error *err)
{
    struct thread *thread = actions->thread;

    switch (record->kind) {
    case CLR_CALL:
        take_call(actions, record);
        return 0;
    case CLR_RETURNED:
        take_return(actions, &record->returned);
        return 0;
    case CLR_CALLBACK:
        take_callback(actions, &record->callback);
        return 0;
    case CLR_LEAVE:
        take_leave(actions, record->leave.thread);
        return 0;
    case CLR_RELEASE:
        take_release(actions, record->release.id);
        return 0;
    case CLR_BUILD:
    case CLR_COMPILE:
        if (thread->held)
            thread->call->has_failed_build = record->status < 0;
        return 0;
    case CLR_REWRITE:
        clr_regions_rewrite(&actions->regions, &record->rewrite);
        return 0;
    case CLR_PRINTED:
        clr_payload_assign(&clr_pending_add(&actions->pending, CLR_ACTION_PRINTED)->data,
                           &record->printed.data);
        return 0;
    case CLR_USER_EVENT:
    case CLR_SET_EVENT:
        if (record->status >= 0)
            count_open_events(actions, record);
        place_call(actions, thread);
        return 0;
    default:
        break;
    }
    if (!thread->held)
        return 0;
    if (clr_made_objects_take_record(&actions->made, actions->resolver, thread->held, record, err) <
        0)
        return -1;
    /* `record --force-source` refuses binaries before the driver sees them. */
    if (record->kind == CLR_BINARY && !record->binary.data.size &&
        clr_value_item(clr_call_value_of(thread->call, CLR_ROLE_SIZES), 0) &&
        !clr_value_is_null(clr_call_value_of(thread->call, CLR_ROLE_BINARIES))) {
        clr_pending_remove(&actions->pending, g_steal_pointer(&thread->held));
        thread->is_dropped = true;
    }
    return 0;
}

static int observe(void *context, struct clr_resolver *resolver, const struct clr_record *record,
                   struct clr_error *err)
{
    struct clr_actions *actions = context;
    struct thread *thread = actions->thread;
    int status;

    actions->record = record;
    actions->pending.record = actions->summary.records;
    if (record->kind == CLR_THREAD && thread && thread->call &&
        thread->call->status != CLR_RETURNS_LATER)
        leave_call(actions, thread);
    if (record->kind == CLR_THREAD || !thread)
        switch_thread(actions, record->kind == CLR_THREAD ? record->thread.id : 0);
    actions->pending.origin = actions->thread->id;
    if (record->kind == CLR_LAUNCH && record->launch.object)
        status = take_short_launch(actions, record, err);
    else if (clr_is_command(record->kind))
        status = take_command(actions, record, err);
    else
        status =
            clr_resolver_take(resolver, record, err) < 0 ? -1 : take_other(actions, record, err);
    actions->record = NULL;
    return status;
}

static int take_op(void *context, const struct clr_op *op, struct clr_sink next,
                   struct clr_error *err)
{
    static const struct clr_record none;
    struct clr_actions *actions = context;
    struct clr_call *call = actions->thread ? actions->thread->call : NULL;

    if (op->kind == CLR_OP_INPUT)
        return 0;
    if (actions->regions.used)
        clr_regions_note_use(&actions->regions, op);
    if (op->kind != CLR_OP_LAUNCH) {
        clr_regions_take_op(&actions->regions, actions->record ? actions->record : &none, op);
    } else if (call && !actions->thread->is_placed && !call->launch_count++) {
        if (call->function->effect == CLR_LAUNCHES)
            call->kernel = op->launch.kernel->name;
        call->launch = op->launch.number;
    }
    if (!actions->survey->ends_in_a_call)
        return 0;
    if (call && (op->blocking || clr_op_is(op, CLR_TRAIT_HOST_WAITS)) && !op->direct)
        actions->thread->gated_record = op->record;
    return next.take(next.context, op, err);
}

static void ungate(void *id, void *pointer, void *op)
{
    struct thread *thread = pointer;

    (void)id;
    if (thread->gated_record == ((const struct clr_op *)op)->record)
        thread->gated_record = 0;
}

/* It gets each op once no user event holds that back. */
static int take_free_op(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct clr_actions *actions = context;

    (void)err;
    if (op->blocking || clr_op_is(op, CLR_TRAIT_HOST_WAITS))
        g_hash_table_foreach(actions->threads, ungate, (void *)op);
    return 0;
}

struct clr_actions *clr_actions_new(struct clr_reader *reader, const struct clr_survey *survey)
{
    struct clr_actions *actions = g_new0(struct clr_actions, 1);
    struct clr_route route = {.sink = {.take = take_free_op, .context = actions},
                              .filter = {.pass = take_op, .context = actions},
                              .observe = observe};

    actions->reader = reader;
    actions->survey = survey;
    actions->resolver = clr_resolver_new(reader, route, &actions->summary);
    actions->threads = g_hash_table_new_full(NULL, NULL, NULL, free_thread);
    actions->open_events = g_hash_table_new(NULL, NULL);
    actions->awaited_callbacks = g_hash_table_new_full(NULL, NULL, NULL, clr_enqueued_unref);
    clr_regions_init(&actions->regions, &actions->pending, !clr_reader_header(reader)->zeroed);
    clr_made_objects_init(&actions->made, reader, survey, &actions->regions);
    clr_reader_rewind(reader);
    return actions;
}

void clr_actions_free(struct clr_actions *actions)
{
    if (!actions)
        return;
    g_hash_table_unref(actions->threads);
    g_hash_table_unref(actions->open_events);
    g_hash_table_unref(actions->awaited_callbacks);
    clr_made_objects_clear(&actions->made);
    clr_regions_clear(&actions->regions);
    clr_pending_clear(&actions->pending);
    clr_joined_waits_clear(&actions->waits);
    clr_resolver_free(actions->resolver);
    clr_summary_clear(&actions->summary);
    g_free(actions);
}

static int by_record(const void *one, const void *other)
{
    const struct clr_call *a = ((const struct thread *)one)->call;
    const struct clr_call *b = ((const struct thread *)other)->call;
    uint64_t records[] = {a ? a->record : 0, b ? b->record : 0};

    return (records[0] > records[1]) - (records[0] < records[1]);
}

/* A call that never returned gets a RETURN all the same, for the replay to crash or hang in.
 * But no driver could return from a wait for a user event that the program never set. */
static void end_trace(struct clr_actions *actions)
{
    g_autoptr(GList) threads = g_list_sort(g_hash_table_get_values(actions->threads), by_record);

    for (const GList *link = threads; link; link = link->next)
        place_call(actions, link->data);
    for (const GList *link = threads; link; link = link->next) {
        struct thread *thread = link->data;
        struct clr_action *action;

        if (thread->call && thread->call->status == CLR_RETURNS_LATER && !thread->is_dropped &&
            !thread->gated_record && actions->summary.cut_short) {
            action = clr_pending_add(&actions->pending, CLR_ACTION_RETURN);
            action->thread = thread->id;
            action->call = clr_call_ref(thread->call);
        }
        leave_call(actions, thread);
    }
    clr_regions_finish(&actions->regions, 0);
}

static enum clr_next next_in_order(struct clr_actions *actions, struct clr_action *action,
                                   struct clr_error *err)
{
    while (!clr_pending_take(&actions->pending, action)) {
        if (actions->has_ended)
            return CLR_NEXT_END;
        if (actions->pending.actions.length > MAX_PENDING)
            return clr_fail(err, CLR_CANNOT_RUN,
                            "%s has over a million calls while one that makes an object is under "
                            "way; replay it with --portable",
                            clr_reader_path(actions->reader));
        if (clr_resolver_step(actions->resolver, &actions->has_ended, err) < 0)
            return CLR_NEXT_FAILED;
        if (actions->has_ended)
            end_trace(actions);
    }
    return CLR_NEXT_FOUND;
}

void clr_actions_set_launcher(struct clr_actions *actions, struct clr_direct_launcher launcher)
{
    actions->launcher = launcher;
}

enum clr_next clr_actions_next(struct clr_actions *actions, struct clr_action *action,
                               struct clr_error *err)
{
    while (!clr_joined_waits_take(&actions->waits, action, false)) {
        enum clr_next next = next_in_order(actions, action, err);

        if (next == CLR_NEXT_END && clr_joined_waits_take(&actions->waits, action, true))
            return CLR_NEXT_FOUND;
        if (next != CLR_NEXT_FOUND ||
            clr_joined_waits_pass(&actions->waits, action, g_hash_table_size(actions->threads) > 1))
            return next;
    }
    return CLR_NEXT_FOUND;
}

const struct clr_summary *clr_actions_summary(const struct clr_actions *actions)
{
    return &actions->summary;
}
