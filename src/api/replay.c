/* The replay object: its options, its patches and its session. */
#include "api/call.h"
#include "api/objects.h"
#include "patch/target.h"
#include "replay/protocol/tolerance.h"
#include "replay/session/driver_variables.h"
#include "tools/run/unused_rules.h"
#include "tools/sweep/summary.h"

#include <unistd.h>

enum { DEFAULT_TIMEOUT = 60 };

const char *clr_version(void)
{
    return CLR_VERSION;
}

int clr_take_options(void *own, size_t size, const void *given, struct clr_error *err)
{
    size_t given_size = given ? *(const size_t *)given : 0;

    memset(own, 0, size);
    if (!given)
        return 0;
    if (given_size < sizeof given_size)
        return clr_fail(err, CLR_BAD_INPUT, "the options' `size` must be their sizeof");
    for (size_t i = size; i < given_size; i++)
        if (((const char *)given)[i])
            return clr_fail(err, CLR_BAD_INPUT,
                            "an option is set that libclreplay %s does not have; get a newer one",
                            CLR_VERSION);
    memcpy(own, given, MIN(size, given_size));
    return 0;
}

/* A sweep has a row for each of the options that it shares with the other commands, but one. */
static struct clr_arguments *copy_options(const struct clr_replay_options *options)
{
    struct clr_arguments view = clr_options_view("sweep", options, NULL);
    g_auto(GStrv) packed = clr_options_pack(&view);
    struct clr_arguments *copy = clr_options_unpack("sweep", clr_texts_of(packed));

    copy->replay->portable = options->portable;
    return copy;
}

static int add_patch(struct clr_replay *replay, const char *patch, struct clr_error *err)
{
    if (clr_check_assignment(patch, err) < 0)
        return clr_fail_in(err, "--set %s", patch);
    g_ptr_array_add(replay->patches, g_strdup(patch));
    return 0;
}

char *clr_full_path(const char *path)
{
    char folder[PATH_MAX];

    if (*path == '/' || !getcwd(folder, sizeof folder))
        return g_strdup(path);
    return g_build_filename(folder, path, NULL);
}

const char *clr_replay_trace(struct clr_replay *replay)
{
    g_autofree char *present = replay->trace ? clr_full_path(replay->trace) : NULL;

    if (g_strcmp0(present, replay->full_path) != 0) {
        g_free(replay->trace);
        replay->trace = g_strdup(replay->full_path);
    }
    return replay->trace;
}

static struct clr_replay *new_replay(const char *trace, const char *full_path,
                                     const struct clr_replay_options *options,
                                     struct clr_error *err)
{
    struct clr_replay *replay = g_new0(struct clr_replay, 1);

    replay->trace = g_strdup(trace);
    replay->full_path = g_strdup(full_path);
    replay->given = copy_options(options);
    replay->device = g_strdup(options->device);
    replay->environment = g_strdupv((char **)options->environment);
    replay->wrap = g_strdup(options->wrap);
    replay->patches = g_ptr_array_new_null_terminated(1, g_free, true);
    replay->activity =
        (struct clr_activity_listener){.take = options->activity, .context = options->context};
    replay->interrupts.hears_signal = options->stop_on_interrupt;
    replay->options = (struct clr_session_options){
        .device = replay->device,
        .timeout = options->timeout == 0 ? DEFAULT_TIMEOUT : MAX(options->timeout, 0),
        .is_default_timeout = options->timeout == 0,
        .keep_stdout = options->kernel_stdout,
        .notes = {.take = options->note, .context = options->context},
        .confinement = {.no_sandbox = options->no_sandbox,
                        .is_demanded = options->sandbox,
                        .allow = clr_texts_of(replay->given->replay->allow),
                        .variables = clr_texts_of(replay->environment),
                        .memory_limit = options->memory_limit},
        .leave_signals = !options->stop_on_signals,
        .interrupts = &replay->interrupts,
        .no_device_note = options->no_device_note,
    };
    if (options->wrap) {
        replay->options.wrapper = clr_wrapper_new(options->wrap, err);
        if (!replay->options.wrapper)
            g_clear_pointer(&replay, clr_replay_free);
    }
    for (size_t i = 0; replay && options->patches && options->patches[i]; i++)
        if (add_patch(replay, options->patches[i], err) < 0)
            g_clear_pointer(&replay, clr_replay_free);
    return replay;
}

/* The file is read once, since it may be a pipe, and no worker may open it. */
static int add_file_to_rules(struct clr_replay_options *options, char **rules,
                             struct clr_error *err)
{
    g_autofree char *text = options->bounds ? clr_rules_read(options->bounds, err) : NULL;

    if (!text)
        return options->bounds ? -1 : 0;
    options->rules = *rules = g_strconcat(text, options->rules ? "\n" : NULL, options->rules, NULL);
    return 0;
}

struct clr_replay *clr_replay_new(const struct clr_trace *trace,
                                  const struct clr_replay_options *options, struct clr_error *err)
{
    struct clr_replay_options own;
    struct clr_replay *replay;
    g_autofree char *rules = NULL;
    const char *path;

    if (clr_take_options(&own, sizeof own, options, err) < 0 ||
        add_file_to_rules(&own, &rules, err) < 0)
        return NULL;
    replay = trace ? new_replay(clr_reader_path(trace->reader), trace->full_path, &own, err)
                   : new_replay(NULL, NULL, &own, err);
    if (!replay)
        return NULL;
    path = clr_replay_trace(replay);
    if (clr_check_driver_variables(clr_texts_of(own.environment), &replay->options, err) < 0 ||
        clr_check_tolerances(CLR_TOLERANCES_OF(&own), &path, path ? 1 : 0, err) < 0)
        g_clear_pointer(&replay, clr_replay_free);
    else if (path)
        clr_note_unused_rules(own.rules, &path, 1, replay->options.notes);
    return replay;
}

struct clr_replay_options clr_replay_present_options(const struct clr_replay *replay)
{
    struct clr_replay_options options = *replay->given->replay;

    options.device = replay->device;
    options.environment = (const char *const *)replay->environment;
    options.wrap = replay->wrap;
    options.kernel_stdout = replay->options.keep_stdout;
    options.stop_on_signals = !replay->options.leave_signals;
    options.stop_on_interrupt = replay->interrupts.hears_signal;
    options.no_device_note = replay->options.no_device_note;
    options.note = replay->options.notes.take;
    options.activity = replay->activity.take;
    options.context = replay->options.notes.context;
    options.patches = (void *)replay->patches->pdata;
    return options;
}

struct clr_replay *clr_replay_copy(const struct clr_replay *replay, struct clr_error *err)
{
    struct clr_replay_options options = clr_replay_present_options(replay);

    return new_replay(replay->full_path, replay->full_path, &options, err);
}

/* A forked child has neither the session's worker nor its threads, so it cannot even free it. */
static void forget_inherited_session(struct clr_replay *replay)
{
    if (replay->session && clr_session_is_inherited(replay->session))
        replay->session = NULL;
}

void clr_replay_free(struct clr_replay *replay)
{
    if (!replay)
        return;
    forget_inherited_session(replay);
    clr_session_free(replay->session);
    clr_wrapper_free(replay->options.wrapper);
    clr_last_run_free(replay->run);
    clr_sweep_summary_free(replay->sweep);
    g_clear_pointer(&replay->triage_texts, g_string_chunk_free);
    g_ptr_array_unref(replay->patches);
    clr_arguments_free(replay->given);
    g_free(replay->device);
    g_strfreev(replay->environment);
    g_free(replay->wrap);
    g_free(replay->trace);
    g_free(replay->full_path);
    g_free(replay);
}

/* Most patches leave nothing of an earlier one with the same target. But these add to it, and a
 * program's formula may compute its value from it. */
static bool builds_on_earlier_patch(const char *target, const char *value)
{
    return g_str_has_prefix(target, "text:") || strcmp(target, "options+") == 0 ||
           (clr_targets_program(clr_target_kind_of(target)) && strstr(value, "expr:"));
}

/* Without the removal, a loop that sets one target would make each run slower than the last. */
int clr_replay_set(struct clr_replay *replay, const char *patch, struct clr_error *err)
{
    g_autofree char *target = NULL;
    const char *value;

    if (add_patch(replay, patch, err) < 0)
        return -1;
    target = clr_split_assignment(patch, &value, err);
    if (builds_on_earlier_patch(target, value))
        return 0;
    for (guint i = replay->patches->len - 1; i > 0; i--)
        if (strncmp(replay->patches->pdata[i - 1], patch, (size_t)(value - patch)) == 0)
            g_ptr_array_remove_index(replay->patches, i - 1);
    return 0;
}

void clr_replay_unset_all(struct clr_replay *replay)
{
    g_ptr_array_set_size(replay->patches, 0);
}

void clr_replay_cancel(struct clr_replay *replay)
{
    replay->interrupts.is_cancelled = true;
}

void clr_replay_begin_tool(struct clr_replay *replay)
{
    clr_begin_call();
    forget_inherited_session(replay);
    /* Gdb serves one run, whose outputs have lasted until now. */
    if (replay->options.wrapper && replay->options.wrapper->is_debugger) {
        g_clear_pointer(&replay->session, clr_session_free);
        g_clear_pointer(&replay->options.wrapper, clr_wrapper_free);
    }
    if (replay->options.wrapper)
        replay->options.wrapper->status = 0;
    clr_interrupt_watch_begin(&replay->interrupts);
    clr_activity_begin(replay->activity);
}

void clr_replay_end_tool(struct clr_replay *replay)
{
    clr_activity_end();
    clr_interrupt_watch_end(&replay->interrupts);
    clr_end_call();
}

void clr_replay_begin_call(struct clr_replay *replay)
{
    clr_replay_begin_tool(replay);
    clr_replay_trace(replay);
    if (replay->session)
        clr_session_resume(replay->session);
}

void clr_replay_end_call(struct clr_replay *replay)
{
    if (replay->session)
        clr_session_pause(replay->session);
    clr_replay_end_tool(replay);
}

int clr_replay_final_code(const struct clr_replay *replay, int code)
{
    const struct clr_wrapper *wrapper = replay->options.wrapper;
    g_autofree char *note = NULL;

    if (!wrapper || !wrapper->status)
        return code;
    note = g_strdup_printf("%s has exited with status %d", wrapper->name, wrapper->status);
    clr_note(replay->options.notes, note);
    return wrapper->status;
}

int clr_replay_open_session(struct clr_replay *replay, struct clr_error *err)
{
    if (!replay->trace)
        return clr_fail(err, CLR_BAD_INPUT, "a run needs a trace");
    if (replay->session)
        return 0;
    replay->session = clr_session_new(&replay->options);
    if (!clr_session_choose(replay->session, replay->trace, err))
        g_clear_pointer(&replay->session, clr_session_free);
    return replay->session ? 0 : -1;
}

int clr_replay_begin_call_of(struct clr_replay *replay, const char *owner, struct clr_error *err)
{
    clr_replay_begin_call(replay);
    if (clr_replay_open_session(replay, err) < 0)
        return -1;
    if (clr_session_is_warm(replay->session))
        return 0;
    if (!clr_session_has_trace(replay->session, replay->trace))
        return clr_fail(err, CLR_BAD_INPUT, "%s has changed since this %s opened it; make a new %s",
                        replay->trace, owner, owner);
    return 1;
}
