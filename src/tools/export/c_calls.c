/* Turns a trace's actions into the functions of an exported program. */
#include "tools/export/c_calls.h"

#include "graph/calls/actions.h"

#include <CL/cl.h>

enum { MAX_ACTIONS = 2000000 };

/* A call is written when it returns, since only then is it known what it gives. */
struct open_call {
    struct clr_call *call;
    uint64_t action;
    GString *place;
};

typedef int (*action_taker)(struct clr_c_calls *calls, const struct clr_action *action,
                            struct clr_error *err);

static void *key(uint64_t id)
{
    return GSIZE_TO_POINTER(id);
}

static uint64_t number_in(GHashTable *table, uint64_t id)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(table, key(id)));
}

static void free_open_call(void *pointer)
{
    struct open_call *open = pointer;

    clr_call_unref(open->call);
    g_free(open);
}

GBytes *clr_c_calls_seen(const struct clr_c_calls *calls, enum clr_observed what)
{
    return clr_observation(calls->out->expected->observations, calls->action, what);
}

static int look_ahead(struct clr_c_calls *calls, const struct clr_action *action,
                      struct clr_error *err)
{
    const struct clr_call *call = action->call;
    const GPtrArray *launched = calls->out->launched;
    size_t size = 0;
    const void *code = call && call->code ? g_bytes_get_data(call->code, &size) : NULL;

    if (calls->action > MAX_ACTIONS)
        return clr_fail(err, CLR_BAD_INPUT,
                        "a program of over %d statements would not compile; use `clreplay trim` or "
                        "`reduce` first, or --portable",
                        MAX_ACTIONS);
    if (action->kind == CLR_ACTION_CALLBACK)
        g_hash_table_add(calls->run_callbacks, key(action->id));
    if (call && call->status > 0 && (action->kind == CLR_ACTION_RETURN || !action->returns_later))
        g_hash_table_add(calls->last_calls, key(call->record));
    if (call && call->kernel && call->launch < launched->len)
        g_hash_table_insert(calls->kernels, key(clr_call_value_of(call, CLR_ROLE_KERNEL)->number),
                            launched->pdata[call->launch]);
    if (action->kind == CLR_ACTION_PRINTED ||
        (calls->survey->has_printed_text && size && memmem(code, size, "printf", strlen("printf"))))
        calls->may_print = true;
    return 0;
}

/* What only concerns the recording's machine says nothing of this one. */
static bool is_left_out(const struct clr_c_calls *calls, const struct clr_call *call)
{
    enum clr_effect effect = call->function->effect;
    const struct clr_recorded_device *device =
        clr_survey_device(calls->survey, clr_call_value_of(call, CLR_ROLE_DEVICE)->number);

    if (g_hash_table_contains(calls->last_calls, key(call->record)))
        return false;
    if (effect == CLR_DESCRIBES_MACHINE)
        return true;
    return device && !device->is_used && !device->parent &&
           (effect == CLR_ASKS || effect == CLR_RETAINS || effect == CLR_RELEASES);
}

static void follow_queues(struct clr_c_calls *calls, const struct clr_call *call)
{
    const struct clr_function *function = call->function;
    uint64_t first = call->values[0].number;
    uint64_t retains = number_in(calls->retains, first);

    if (function->result == CLR_ROLE_QUEUE)
        g_hash_table_insert(calls->retains, key(call->made), key(1));
    else if (retains && (function->effect == CLR_RETAINS || function->effect == CLR_RELEASES))
        g_hash_table_insert(calls->retains, key(first),
                            key(function->effect == CLR_RETAINS ? retains + 1 : retains - 1));
    else if (call->event)
        g_hash_table_insert(calls->queues, key(call->event), key(call->queue));
    else if (function->roles[2] == CLR_ROLE_EVENT_CALLBACK)
        g_hash_table_insert(calls->queues, key(call->values[2].number),
                            key(number_in(calls->queues, first)));
}

static void write_call(struct clr_c_calls *calls, const struct open_call *open)
{
    uint64_t action = calls->action;

    calls->action = open->action;
    calls->has_ended |= !clr_emit_call(calls, open->call);
    calls->action = action;
    follow_queues(calls, open->call);
    g_string_append(open->place, calls->out->code->str);
    g_string_truncate(calls->out->code, 0);
}

static void begin_call(struct clr_c_calls *calls, const struct clr_action *action)
{
    struct open_call open = {.call = action->call, .action = calls->action};

    if (is_left_out(calls, action->call))
        return;
    open.place = clr_c_threads_begin_call(calls->threads, action, calls->action);
    if (!action->returns_later) {
        write_call(calls, &open);
        return;
    }
    clr_call_ref(open.call);
    g_hash_table_insert(calls->open_calls, key(action->thread), g_memdup2(&open, sizeof open));
}

static void end_call(struct clr_c_calls *calls, const struct clr_action *action)
{
    const struct open_call *open = g_hash_table_lookup(calls->open_calls, key(action->thread));

    if (!open)
        return;
    write_call(calls, open);
    clr_c_threads_follow(calls->threads, action);
    g_hash_table_remove(calls->open_calls, key(action->thread));
}

/* The program has exited meanwhile, so a wait of its might never have ended. */
static void write_unfinished_call(void *thread, void *pointer, void *context)
{
    const struct open_call *open = pointer;
    enum clr_effect effect = open->call->function->effect;

    (void)thread;
    if (effect != CLR_FINISHES && effect != CLR_WAITS && !clr_call_is_blocking(open->call))
        write_call(context, open);
}

static void begin_callback(struct clr_c_calls *calls, const struct clr_action *action)
{
    uint64_t queue = number_in(calls->queues, action->id);

    clr_c_threads_follow(calls->threads, action);
    if (queue && number_in(calls->retains, queue))
        clr_c_threads_set_queue(calls->threads, clr_c_handle(calls, CLR_ROLE_QUEUE, queue));
}

static void emit_array(struct clr_c_calls *calls, const struct clr_action *action)
{
    const char *name = clr_c_declare(calls, action->id, CLR_ROLE_POINTER, "array");

    if (action->is_storage)
        clr_emit(calls->out, "%s = new_storage(%zu, %zu);", name, action->size,
                 action->page_offset);
    else
        clr_emit(calls->out, "%s = new_array(%zu);", name, action->size);
    g_hash_table_insert(calls->frees, key(action->id),
                        g_strdup_printf("free_%s(%s, %zu);",
                                        action->is_storage ? "storage" : "array", name,
                                        action->size));
}

static char *pitch_of(const char *region, size_t recorded, bool is_slice)
{
    return recorded ? g_strdup_printf("%zu", recorded)
                    : g_strdup_printf("%s_%s_pitch", region, is_slice ? "slice" : "row");
}

static char *rows_of(struct clr_c_calls *calls, const struct clr_action *action)
{
    const struct clr_box *box = &action->box;
    const char *region = clr_c_handle(calls, CLR_ROLE_POINTER, action->id);
    g_autofree char *row = pitch_of(region, box->row_pitch, box->rows_are_layers);
    g_autofree char *slice = pitch_of(region, box->slice_pitch, true);
    g_autoptr(GString) first = g_string_new(region);

    if (box->origin[0])
        g_string_append_printf(first, " + %zu", box->origin[0]);
    if (box->origin[1])
        g_string_append_printf(first, " + %zu * (size_t)%s", box->origin[1], row);
    if (box->origin[2])
        g_string_append_printf(first, " + %zu * (size_t)%s", box->origin[2], slice);
    if (box->height == 1 && box->depth == 1)
        return g_strdup_printf("BYTES(%s, %zu)", first->str, box->width);
    return g_strdup_printf("ROWS(%s, %zu, %zu, %zu, %s, %s)", first->str, box->width, box->height,
                           box->depth, row, slice);
}

static void emit_store(struct clr_c_calls *calls, const struct clr_action *action)
{
    struct clr_c_program *out = calls->out;
    g_autofree char *rows = rows_of(calls, action);
    g_autofree char *name = g_strdup_printf("data/upload_%u.bin", out->uploads++);
    g_autofree char *bytes = clr_reader_load(out->reader, &action->data, &out->failure);

    if (!bytes || (!*bytes && memcmp(bytes, bytes + 1, action->data.size - 1) == 0))
        clr_emit(out, "store(%s, NULL);", rows);
    else
        clr_emit(out, "store(%s, \"%s\");", rows,
                 clr_emit_file(out, name, bytes, action->data.size));
}

static void emit_check(struct clr_c_calls *calls, const struct clr_action *action)
{
    g_autofree char *rows = rows_of(calls, action);
    g_autofree char *got = g_strdup_printf("READ(%s)", rows);
    struct clr_transfer result = {
        .output = action->output, .data = action->data, .is_digest = action->is_digest};

    if (action->is_unused)
        g_hash_table_add(calls->out->untouched, key(action->output->number));
    if (!calls->out->is_observer)
        clr_emit_check(calls->out, &result, got, clr_c_calls_seen(calls, CLR_OBSERVED_OUTPUT));
    else if (action->data.size)
        clr_emit(calls->out, "%s;", got);
}

static void keep_printed(struct clr_c_calls *calls, const struct clr_action *action)
{
    g_autofree char *text =
        clr_reader_load(calls->out->reader, &action->data, &calls->out->failure);

    if (text)
        g_string_append_len(calls->printed, text, (gssize)action->data.size);
}

static void emit_for_any_thread(struct clr_c_calls *calls, const struct clr_action *action)
{
    const char *release = g_hash_table_lookup(calls->frees, key(action->id));
    bool has_region = strcmp(clr_c_handle(calls, CLR_ROLE_POINTER, action->id), "NULL") != 0;

    if (action->kind == CLR_ACTION_ALLOCATE)
        emit_array(calls, action);
    else if (action->kind == CLR_ACTION_STORE && has_region)
        emit_store(calls, action);
    else if (action->kind == CLR_ACTION_CHECK && has_region)
        emit_check(calls, action);
    else if (action->kind == CLR_ACTION_FREE && release)
        clr_emit(calls->out, "%s", release);
    else if (action->kind == CLR_ACTION_FINISH)
        clr_emit(calls->out, "UNCHECKED(clFinish(%s)); /* The program did not wait here. */",
                 clr_c_handle(calls, CLR_ROLE_QUEUE, action->id));
    else if (action->kind == CLR_ACTION_PRINTED)
        keep_printed(calls, action);
    if (calls->out->code->len)
        clr_c_threads_add(calls->threads, action, calls->action, calls->out->code->str);
    g_string_truncate(calls->out->code, 0);
}

static int take_action(struct clr_c_calls *calls, const struct clr_action *action,
                       struct clr_error *err)
{
    if (action->kind == CLR_ACTION_CALL)
        begin_call(calls, action);
    else if (action->kind == CLR_ACTION_RETURN)
        end_call(calls, action);
    else if (action->kind == CLR_ACTION_CALLBACK)
        begin_callback(calls, action);
    else if (action->kind == CLR_ACTION_LEAVE)
        clr_c_threads_follow(calls->threads, action);
    else
        emit_for_any_thread(calls, action);
    *err = calls->out->failure.code ? calls->out->failure : *err;
    return calls->out->failure.code ? -1 : 0;
}

static int pass_over(struct clr_c_calls *calls, action_taker take, struct clr_error *err)
{
    struct clr_actions *actions = clr_actions_new(calls->out->reader, calls->survey);
    enum clr_next next = CLR_NEXT_FOUND;
    struct clr_action action;

    for (calls->action = 1; next == CLR_NEXT_FOUND && !calls->has_ended; calls->action++) {
        next = clr_actions_next(actions, &action, err);
        if (next != CLR_NEXT_FOUND)
            break;
        if (take(calls, &action, err) < 0)
            next = CLR_NEXT_FAILED;
        clr_action_clear(&action);
    }
    calls->is_cut_short |= clr_actions_summary(actions)->cut_short != NULL;
    clr_actions_free(actions);
    return next == CLR_NEXT_FAILED ? -1 : 0;
}

static void emit_printed_text(struct clr_c_calls *calls)
{
    struct clr_c_program *out = calls->out;
    GBytes *seen = clr_c_calls_seen(calls, CLR_OBSERVED_PRINTED);
    size_t size = calls->printed->len;
    const void *text = seen ? g_bytes_get_data(seen, &size) : calls->printed->str;

    if (seen && !out->expected->are_the_baselines) {
        clr_emit_doubt(out, "What kernels print");
    } else {
        clr_c_program_write(out, "data/printed.txt", size ? text : "", size);
        clr_emit(out, "EXPECT_PRINTED_TEXT(\"data/printed.txt\");");
        clr_c_threads_start_with(calls->threads, "    catch_printed_text();\n");
    }
    clr_c_threads_end_with(calls->threads, calls->action, out->code->str);
}

static void write_functions(struct clr_c_calls *calls, struct clr_c_parts *parts)
{
    g_hash_table_foreach(calls->open_calls, write_unfinished_call, calls);
    /* A recording that was cut short may lack the last lines. */
    if (calls->may_print && !calls->has_ended && !calls->is_cut_short) {
        emit_printed_text(calls);
        g_ptr_array_add(parts->headers, "printed.h");
    }
    if (clr_c_threads_take_turns(calls->threads))
        g_ptr_array_add(parts->headers, "turns.h");
    if (calls->has_updates)
        g_ptr_array_add(parts->headers, "updates.h");
    clr_declare_functions(calls, parts->functions);
    clr_c_threads_write(calls->threads, parts->functions);
}

int clr_emit_calls(struct clr_c_program *out, const struct clr_survey *survey,
                   struct clr_c_parts *parts, struct clr_error *err)
{
    struct clr_c_calls calls = {
        .out = out,
        .survey = survey,
        .threads = clr_c_threads_new(out->is_observer),
        .is_cut_short = survey->ends_in_a_call,
        .kernels = g_hash_table_new(NULL, NULL),
        .run_callbacks = g_hash_table_new(NULL, NULL),
        .failed_events = g_hash_table_new(NULL, NULL),
        .last_calls = g_hash_table_new(NULL, NULL),
        .names = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .regions = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .devices = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .sync_points = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .frees = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .queues = g_hash_table_new(NULL, NULL),
        .retains = g_hash_table_new(NULL, NULL),
        .open_calls = g_hash_table_new_full(NULL, NULL, NULL, free_open_call),
        .printed = g_string_new(NULL),
        .functions = g_hash_table_new(NULL, NULL),
        .constants = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .set_up = parts->set_up,
    };
    GHashTable *tables[] = {calls.kernels,    calls.run_callbacks, calls.names,     calls.regions,
                            calls.devices,    calls.sync_points,   calls.frees,     calls.queues,
                            calls.retains,    calls.open_calls,    calls.functions, calls.constants,
                            calls.last_calls, calls.failed_events};
    int status = pass_over(&calls, look_ahead, err);

    g_ptr_array_add(parts->headers, "calls.h");
    g_string_append(parts->set_up, "    prepare_for_calls();\n");
    if (survey->ends_in_a_fault && !out->expected->are_the_baselines)
        g_string_append(parts->set_up, "    recording_has_failed = 1;\n");
    if (status == 0)
        status = pass_over(&calls, take_action, err);
    if (status == 0)
        write_functions(&calls, parts);
    for (size_t i = 0; i < CLR_COUNT(tables); i++)
        g_hash_table_unref(tables[i]);
    g_string_free(calls.printed, true);
    clr_c_threads_free(calls.threads);
    return status;
}
