#include "tools/check/check.h"

#include "base/texts.h"
#include "replay/session/drivers.h"

static const char *const rules[] = {
    [CLR_CHECK_RECORDS] = "null-arg-size, stale-arg, unset-arg, released-arg, arg-size, limits",
    [CLR_CHECK_BUILDS] = "build",
    [CLR_CHECK_UNWRITTEN] = "uninitialized-read",
    [CLR_CHECK_RACES] = "unsynchronized",
    [CLR_CHECK_OTHER_BUILDS] = "build",
};

struct part {
    const struct clr_check *check;
    struct clr_finding_message provisional; /* with interned texts; its rule may be empty */
};

static int take(void *context, const struct clr_message *message, struct clr_error *err)
{
    struct part *part = context;
    const struct clr_finding_message *finding = &message->finding;

    (void)err;
    if (message->kind == CLR_MESSAGE_WASTE)
        part->check->waste(&message->waste);
    else if (!finding->provisional)
        part->check->finding(finding);
    else
        part->provisional = (struct clr_finding_message){clr_intern(finding->rule),
                                                         finding->program,
                                                         clr_intern(finding->kernel),
                                                         clr_intern(finding->argument),
                                                         "",
                                                         0,
                                                         clr_intern(finding->message),
                                                         clr_intern(finding->fix),
                                                         ""};
    return 0;
}

static void confirm(const struct part *part, const struct clr_outcome *outcome)
{
    struct clr_finding_message finding = part->provisional;
    g_autofree char *message = g_strconcat(finding.message, ": ", outcome->report.message, NULL);

    finding.message = message;
    if (!*finding.kernel && outcome->progress.op == CLR_OP_LAUNCH)
        finding.kernel = outcome->progress.kernel;
    part->check->finding(&finding);
}

static int run_part(const struct clr_check *check, struct clr_session *supervisor,
                    enum clr_check_part number, struct clr_error *err)
{
    struct clr_job_message job = {.kind = CLR_JOB_CHECK, .trace = check->trace, .part = number};
    struct part part = {check, {""}};
    struct clr_outcome outcome;

    if (clr_session_run(supervisor, &job, (struct clr_listener){take, &part}, &outcome, err) < 0)
        return -1;
    if (outcome.report.code == CLR_BAD_INPUT)
        return clr_fail(err, CLR_BAD_INPUT, "%s", outcome.report.message);
    if (outcome.report.driver_failed && *part.provisional.rule)
        confirm(&part, &outcome);
    else if (outcome.report.code)
        check->skipped(rules[number], outcome.report.message);
    return 0;
}

/* `tried` has the library of each driver so far. */
static int run_on(const struct clr_check *check, const char *device, GPtrArray *tried,
                  struct clr_error *err)
{
    struct clr_session_options options = check->options;
    struct clr_session *supervisor;
    const struct clr_found_device *chosen;
    bool is_first = !tried->len;
    int status;

    options.device = device;
    supervisor = clr_session_new(&options);
    chosen = clr_session_choose(supervisor, check->trace, err);
    status = chosen ? 0 : -1;
    if (chosen && clr_add_driver(tried, chosen->library))
        for (enum clr_check_part part = is_first ? 0 : CLR_CHECK_OTHER_BUILDS;
             status == 0 && part <= (is_first ? CLR_CHECK_RACES : CLR_CHECK_OTHER_BUILDS); part++)
            status = run_part(check, supervisor, part, err);
    clr_session_free(supervisor);
    return status;
}

int clr_check(const struct clr_check *check, struct clr_error *err)
{
    g_autoptr(GPtrArray) tried = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *where = NULL;
    g_autoptr(GPtrArray) installed = clr_find_drivers(NULL, &where);

    if (run_on(check, check->options.device, tried, err) < 0)
        return -1;
    for (size_t i = 0; i < check->also.count; i++)
        if (run_on(check, check->also.items[i], tried, err) < 0)
            return clr_fail_in(err, "--also %s", check->also.items[i]);
    /* An installed driver may well have no device here. */
    for (guint i = 0; i < installed->len; i++)
        if (!clr_has_driver(tried, installed->pdata[i]) &&
            run_on(check, installed->pdata[i], tried, err) < 0 && err->code != CLR_CANNOT_RUN)
            return -1;
    return 0;
}
