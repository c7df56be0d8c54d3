/* Looks for portability faults. Each part of the rules is a request of its own, so that a crash
 * costs only those rules. */
#include "replay/session/drivers.h"
#include "report/check_report.h"
#include "tools/run/simulation.h"
#include "tools/run/tool_call.h"

static const struct {
    const char *rules;
    bool runs_kernels; /* Those may write anywhere in the worker. */
} parts[] = {
    [CLR_CHECK_RECORDS] = {"null-arg-size, stale-arg, unset-arg, released-arg, arg-size, limits"},
    [CLR_CHECK_BUILDS] = {"build"},
    [CLR_CHECK_UNWRITTEN] = {"uninitialized-read", .runs_kernels = true},
    [CLR_CHECK_RACES] = {"unsynchronized", .runs_kernels = true},
    [CLR_CHECK_OTHER_BUILDS] = {"build"},
    [CLR_CHECK_SIMULATED] = {"invalid-access, data-race, uninitialized-value, divergent-barrier, "
                             "invalid-call"},
};

struct check {
    struct clr_tool_call *call;
    struct clr_notes progress;
    GPtrArray *tried;     /* This has the library of each driver so far. */
    const char *oclgrind; /* This is its library, if the user has named it as a device. */

    struct clr_finding_message provisional; /* Its rule is "" if the part has sent none. */
    GStringChunk *texts;
};

static const char *keep(struct check *check, const char *text)
{
    return g_string_chunk_insert_const(check->texts, text);
}

static int take(void *context, const struct clr_message *message, struct clr_error *err)
{
    struct check *check = context;
    const struct clr_finding_message *finding = &message->finding;

    (void)err;
    if (message->kind == CLR_MESSAGE_WASTE)
        clr_note(check->progress, clr_report_waste(&check->call->result, &message->waste));
    else if (!finding->provisional)
        clr_note(check->progress, clr_report_finding(&check->call->result, finding));
    else
        check->provisional =
            (struct clr_finding_message){.rule = keep(check, finding->rule),
                                         .program = finding->program,
                                         .kernel = keep(check, finding->kernel),
                                         .argument = keep(check, finding->argument),
                                         .file = "",
                                         .message = keep(check, finding->message),
                                         .fix = keep(check, finding->fix),
                                         .detail = ""};
    return 0;
}

static void confirm_provisional(const struct check *check, const struct clr_outcome *outcome)
{
    struct clr_finding_message finding = check->provisional;
    g_autofree char *message = g_strconcat(finding.message, ": ", outcome->report.message, NULL);

    finding.message = message;
    if (!*finding.kernel && outcome->progress.op == CLR_OP_LAUNCH)
        finding.kernel = outcome->progress.kernel;
    clr_note(check->progress, clr_report_finding(&check->call->result, &finding));
}

static int run_part(struct check *check, struct clr_session *session, enum clr_check_part part,
                    struct clr_error *err)
{
    struct clr_message request = {.kind = CLR_MESSAGE_CHECK, .check = {.part = part}};
    struct clr_outcome outcome;

    check->provisional.rule = "";
    if (clr_session_ask(session, &request, (struct clr_listener){take, check}, &outcome, err) < 0)
        return -1;
    if (outcome.report.code == CLR_BAD_INPUT)
        return clr_report_error(&outcome.report, err);
    if (outcome.report.driver_failed && *check->provisional.rule) {
        confirm_provisional(check, &outcome);
    } else if (outcome.report.code) {
        g_autofree char *note =
            g_strdup_printf("not checked: %s: %s", parts[part].rules, outcome.report.message);

        clr_report_skipped(&check->call->result, parts[part].rules, outcome.report.message);
        clr_note(check->call->session.notes, note);
    } else if (part == CLR_CHECK_SIMULATED) {
        clr_report_simulation(&check->call->result);
    }
    if (parts[part].runs_kernels)
        clr_session_renew(session);
    return 0;
}

/* The first driver gets all rules, and each further one only the builds. */
static int run_parts(struct check *check, struct clr_session *session, const char *library,
                     struct clr_error *err)
{
    if (!clr_add_driver(check->tried, library))
        return 0;
    if (check->tried->len > 1)
        return run_part(check, session, CLR_CHECK_OTHER_BUILDS, err);
    for (enum clr_check_part part = CLR_CHECK_RECORDS; part <= CLR_CHECK_RACES; part++)
        if (run_part(check, session, part, err) < 0)
            return -1;
    return 0;
}

static int run_on(struct check *check, const char *device, bool is_asked_for, struct clr_error *err)
{
    struct clr_session *session;
    const struct clr_found_device *chosen;
    int status;

    check->call->session.device = device;
    session = clr_session_new(&check->call->session);
    chosen = clr_session_choose(session, check->call->trace, err);
    if (chosen && is_asked_for && clr_is_oclgrind(&chosen->facts))
        check->oclgrind = keep(check, chosen->library);
    status = chosen ? run_parts(check, session, chosen->library, err) : -1;
    clr_session_free(session);
    return status;
}

/* A simulation is thousands of times slower than a driver, so it runs only if it is asked for. */
static void mention_oclgrind(const struct check *check)
{
    g_autofree char *library = clr_find_oclgrind();
    g_autofree char *note =
        g_strconcat("Oclgrind would also find invalid accesses, races and uninitialised values "
                    "inside kernels: ",
                    library ? "" : "install it (Debian's package is oclgrind), and ",
                    "give --also oclgrind", NULL);

    clr_note(check->call->session.notes, note);
}

static int simulate(struct check *check, struct clr_error *err)
{
    struct clr_session *session =
        clr_simulator_open(&check->call->session, check->oclgrind, check->call->trace, err);
    int status = session ? run_part(check, session, CLR_CHECK_SIMULATED, err) : -1;

    clr_session_free(session);
    return status;
}

static int run_on_all(struct check *check, const char *const *also, struct clr_error *err)
{
    g_autofree char *where = NULL;
    g_autoptr(GPtrArray) installed = clr_find_drivers(NULL, &where);

    if (run_on(check, check->call->session.device, true, err) < 0)
        return -1;
    for (const char *const *device = also; device && *device; device++)
        if (run_on(check, *device, true, err) < 0)
            return clr_fail_in(err, "--also %s", *device);
    /* An installed driver may well have no device here. */
    for (guint i = 0; i < installed->len; i++)
        if (!clr_has_driver(check->tried, installed->pdata[i]) &&
            run_on(check, installed->pdata[i], false, err) < 0 && err->code != CLR_CANNOT_RUN)
            return -1;
    if (!check->oclgrind)
        mention_oclgrind(check);
    else if (simulate(check, err) < 0)
        return -1;
    clr_note(check->progress, clr_report_check_end(&check->call->result));
    return 0;
}

int clr_check(struct clr_tool_call *call, const struct clr_check_options *options,
              struct clr_error *err)
{
    g_autoptr(GPtrArray) tried = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(BUFSIZ);
    struct check check = {.call = call,
                          .progress = {.take = options->progress, .context = options->context},

                          .tried = tried,
                          .texts = texts};

    clr_report_check_start(&call->result);
    return run_on_all(&check, options->also, err);
}
