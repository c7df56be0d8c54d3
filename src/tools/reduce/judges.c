#include "tools/reduce/judges.h"

#include "replay/session/drivers.h"
#include "replay/session/worker.h"
#include "tools/run/simulation.h"

/* A judge gets FIRST_SECONDS for the trace as it was. For a change it gets its least time, and a
 * few times what that took. A real driver's cache may have spared it the first build. */
enum { FIRST_SECONDS = 30, TIME_FACTOR = 4 };
static const double least_seconds[CLR_JUDGES] = {[CLR_SIMULATOR] = 3, [CLR_TRUSTED_DRIVER] = 15};

/* The first mean undefined behaviour, and the others a text that nobody would write. */
static const char grave_warnings[] =
    "uninitialized return-type return-stack-address array-bounds division-by-zero "
    "shift-count-overflow shift-count-negative integer-overflow unsequenced null-dereference "
    "infinite-recursion format implicit-int implicit-function-declaration int-conversion "
    "incompatible-pointer-types";
static const char other_warnings[] =
    "unused-value empty-body parentheses missing-declarations int-to-pointer-cast "
    "pointer-to-int-cast pointer-bool-conversion literal-conversion";

int clr_judges_open(struct clr_judges *judges, const struct clr_session_options *options,
                    const char *trusted, const char *trace, struct clr_error *err)
{
    struct clr_judge *judge = &judges->judges[CLR_TRUSTED_DRIVER];
    const struct clr_found_device *device;

    judges->options = *options;
    judges->options.device = trusted;
    judges->options.patches = NULL;
    judges->options.confinement.variables = (struct clr_texts){0};
    judges->options.keep_log = true;
    /* Most tries fail to build, which is no cause for advice. */
    judges->options.notes = (struct clr_notes){0};
    judges->oclgrind = clr_find_oclgrind();
    if (!trusted)
        return 0;
    judge->session = clr_session_new(&judges->options);
    device = clr_session_choose(judge->session, trace, err);
    if (!device)
        return clr_was_stopped(err) ? -1 : clr_fail_in(err, "--trusted");
    if (clr_is_oclgrind(&device->facts)) {
        g_free(judges->oclgrind);
        judges->oclgrind = g_strdup(device->library);
        g_clear_pointer(&judge->session, clr_session_free);
    }
    return 0;
}

void clr_judges_dismiss(struct clr_judges *judges)
{
    for (size_t role = 0; role < CLR_JUDGES; role++)
        judges->judges[role].is_engaged = false;
    g_clear_pointer(&judges->judges[CLR_SIMULATOR].session, clr_session_free);
}

void clr_judges_close(struct clr_judges *judges)
{
    clr_judges_dismiss(judges);
    g_clear_pointer(&judges->judges[CLR_TRUSTED_DRIVER].session, clr_session_free);
    g_clear_pointer(&judges->oclgrind, g_free);
}

static void append_pragmas(GString *text, const char *warnings)
{
    g_auto(GStrv) names = g_strsplit(warnings, " ", 0);

    for (char **name = names; *name; name++)
        g_string_append_printf(text, "#pragma clang diagnostic error \"-W%s\"\n", *name);
}

/* Drivers refuse options for single warnings, but their compilers are clang and take its pragmas.
 * The option -w would silence those. */
static void make_strict(struct clr_program *program, enum clr_strictness strictness)
{
    g_autoptr(GRegex) silence = g_regex_new("(?<!\\S)-w(?!\\S)", G_REGEX_RAW, 0, NULL);
    GString *text = g_string_new(NULL);

    if (strictness <= CLR_GRAVE_WARNINGS)
        append_pragmas(text, grave_warnings);
    if (strictness == CLR_ALL_WARNINGS)
        append_pragmas(text, other_warnings);
    g_string_append_printf(text, "#line 1\n%s", (char *)g_bytes_get_data(program->code, NULL));
    program->code = g_string_free_to_bytes(text);
    if (program->options)
        program->options = g_regex_replace_literal(silence, program->options, -1, 0, "", 0, NULL);
}

static char *write_strict(struct clr_workspace *workspace, const struct clr_editable *editable,
                          enum clr_strictness strictness, struct clr_error *err)
{
    g_autoptr(GPtrArray) programs = clr_editable_sources(editable);
    g_autofree struct clr_program *before = g_new(struct clr_program, programs->len);
    struct clr_readback readback;
    char *path;

    for (guint i = 0; i < programs->len; i++) {
        before[i] = *(struct clr_program *)programs->pdata[i];
        make_strict(programs->pdata[i], strictness);
    }
    path = clr_write_readback(workspace, editable, &readback, err);
    clr_readback_clear(&readback);
    for (guint i = 0; i < programs->len; i++) {
        struct clr_program *program = programs->pdata[i];

        g_bytes_unref(program->code);
        g_free(program->options);
        program->code = before[i].code;
        program->options = before[i].options;
    }
    return path;
}

/* Other replays skip the programs that nothing is launched from. */
static bool builds(struct clr_session *session, const char *path, struct clr_error *err)
{
    struct clr_message request = {
        .kind = CLR_MESSAGE_RUN, .portable = true, .run = {.checks_builds = true, .quiet = true}};
    struct clr_outcome outcome;

    if (clr_session_load(session, path, err) < 0 ||
        clr_session_ask(session, &request, (struct clr_listener){0}, &outcome, err) < 0)
        return false;
    if (!outcome.progress.build_failed && !outcome.report.driver_failed)
        return true;
    clr_report_error(&outcome.report, err);
    return false;
}

static bool is_clean(struct clr_session *simulator, const char *path, struct clr_error *err)
{
    struct clr_simulation simulation;

    if (clr_simulate(simulator, path, (struct clr_texts){0}, &simulation, err) < 0)
        return false;
    if (simulation.outcome != CLR_SIMULATION_CLEAN)
        clr_error_set(err, CLR_FAILED, "%s", simulation.reason);
    return simulation.outcome == CLR_SIMULATION_CLEAN;
}

static bool run(struct clr_judges *judges, enum clr_judge_role role,
                const struct clr_editable *editable, const char *path,
                struct clr_device_results **results, struct clr_error *err)
{
    struct clr_session *session = judges->judges[role].session;
    enum clr_observe_part part = editable->has_allocations ? CLR_OBSERVE_READS : CLR_OBSERVE_BOUNDS;
    g_autoptr(GHashTable) kernels = clr_editable_kernels(editable);
    struct clr_device_results *given;

    if (!g_hash_table_size(kernels))
        return builds(session, path, err);
    if (role == CLR_SIMULATOR) {
        bool passes = is_clean(session, path, err);

        if (!passes || !results)
            return passes;
        /* The trace now is known to stay in bounds, as a probe is. */
        part = CLR_OBSERVE_PROBE;
    }
    given = clr_workspace_observe(judges->workspace, session, path, part, CLR_LEAST_MARGIN, err);
    if (results)
        *results = given;
    else
        clr_device_results_free(given);
    return given != NULL;
}

/* The watchdog would not do: it is patient with builds, and with any launch that ends. */
bool clr_judge_passes(struct clr_judges *judges, enum clr_judge_role role,
                      const struct clr_editable *editable, struct clr_device_results **results,
                      struct clr_error *err)
{
    const struct clr_judge *judge = &judges->judges[role];
    gint64 deadline = g_get_monotonic_time() + (gint64)(judge->seconds * G_USEC_PER_SEC);
    gint64 end = judges->options.deadline;
    struct clr_worker_host *host;
    char *path;
    bool passes;

    if (!judge->is_engaged)
        return true;
    host = clr_session_host(judge->session);
    host->deadline = end ? MIN(end, deadline) : deadline;
    path = write_strict(judges->workspace, editable, judge->strictness, err);
    passes = path && run(judges, role, editable, path, results, err);
    clr_workspace_discard(path);
    if (host->caught_signal == SIGALRM && host->deadline != end) {
        host->caught_signal = 0;
        clr_session_renew(judge->session);
        clr_error_set(err, CLR_CANNOT_RUN, "it takes more than %.0f s", judge->seconds);
        clr_because(err, CLR_CAUSE_LIMIT);
    }
    return passes;
}

static bool engage(struct clr_judges *judges, enum clr_judge_role role,
                   const struct clr_editable *editable, struct clr_error *err)
{
    struct clr_judge *judge = &judges->judges[role];

    judge->is_engaged = true;
    judge->seconds = FIRST_SECONDS;
    for (judge->strictness = 0; judge->strictness < CLR_STRICTNESSES; judge->strictness++) {
        gint64 start = g_get_monotonic_time();

        if (clr_judge_passes(judges, role, editable, NULL, err)) {
            judge->seconds = least_seconds[role] + TIME_FACTOR *
                                                       (double)(g_get_monotonic_time() - start) /
                                                       G_USEC_PER_SEC;
            return true;
        }
        if (clr_was_stopped(err) || err->cause == CLR_CAUSE_LIMIT)
            break;
    }
    judge->is_engaged = false;
    return false;
}

static bool engage_simulator(struct clr_judges *judges, const struct clr_editable *editable,
                             struct clr_error *err)
{
    struct clr_session **session = &judges->judges[CLR_SIMULATOR].session;

    *session = clr_simulator_open(&judges->options, judges->oclgrind,
                                  judges->options.confinement.origin, err);
    return *session && engage(judges, CLR_SIMULATOR, editable, err);
}

int clr_judges_engage(struct clr_judges *judges, const struct clr_editable *editable,
                      struct clr_error *err)
{
    struct clr_error failure = {0};
    bool has_trusted = judges->judges[CLR_TRUSTED_DRIVER].session;
    bool has_one = judges->oclgrind && engage_simulator(judges, editable, &failure);

    if (has_trusted && !clr_was_stopped(&failure))
        has_one = engage(judges, CLR_TRUSTED_DRIVER, editable, &failure);
    *err = failure;
    if (has_one || clr_was_stopped(err))
        return has_one ? 0 : -1;
    clr_judges_dismiss(judges);
    failure.message[strcspn(failure.message, "\n")] = '\0';
    if (has_trusted)
        return clr_fail(err, CLR_FAILED, "the driver of --trusted does not run them (%s)",
                        failure.message);
    if (judges->oclgrind)
        return clr_fail(err, CLR_FAILED,
                        "Oclgrind does not pass them as they are (%s); see `clreplay check`, or "
                        "name a second driver that is right with --trusted",
                        failure.message);
    return clr_fail(err, CLR_FAILED,
                    "nothing would see a step that brings in undefined behaviour; install "
                    "Oclgrind, or name a second driver that is right with --trusted");
}
