#include "tools/compare/comparison.h"

#include "patch/effects.h"
#include "tools/run/run.h"
#include "verify/evidence.h"

#include <errno.h>
#include <sys/stat.h>

void clr_comparison_clear(struct clr_comparison *comparison)
{
    for (size_t i = 0; i < CLR_ROLES; i++) {
        g_clear_pointer(&comparison->sessions[i], clr_session_free);
        g_clear_pointer(&comparison->printed[i], g_bytes_unref);
    }
    g_clear_pointer(&comparison->stored, clr_stored_side_free);
    clr_scratch_close(&comparison->scratch);
}

char *clr_comparison_path(struct clr_comparison *comparison, struct clr_error *err)
{
    if (!comparison->scratch.path && clr_scratch_open(&comparison->scratch, NULL, err) < 0)
        return NULL;
    return g_strdup_printf("%s/%u", comparison->scratch.path, comparison->files++);
}

struct clr_session_options clr_comparison_options(const struct clr_comparison *comparison,
                                                  enum clr_comparison_role role)
{
    const struct clr_tool_call *call = comparison->call;
    struct clr_session_options options = call->session;

    options.patches = &call->patches;
    options.confinement.separates_caches |=
        options.confinement.variables.count || call->baseline_variables.count;
    if (role != CLR_CANDIDATE) {
        options.device = g_strcmp0(comparison->baseline, "") == 0 ? NULL : comparison->baseline;
        options.patches = &call->baseline_patches;
        options.confinement.variables = call->baseline_variables;
        options.wrapper = NULL;
    }
    options.keep_log = true;
    return options;
}

struct clr_session *clr_comparison_open(struct clr_comparison *comparison,
                                        enum clr_comparison_role role, const char *trace,
                                        struct clr_error *err)
{
    struct clr_session_options options = clr_comparison_options(comparison, role);
    struct clr_session **session = &comparison->sessions[role];
    const struct clr_found_device *device;

    if (*session)
        return *session;
    *session = clr_session_new(&options);
    device = clr_session_choose(*session, trace, err);
    if (!device) {
        g_clear_pointer(session, clr_session_free);
        return NULL;
    }
    comparison->libraries[role] = clr_intern(device->library);
    comparison->devices[role] =
        clr_describe_device(device->facts.name, device->facts.platform, device->facts.driver);
    return *session;
}

bool clr_comparison_is_self(const struct clr_comparison *comparison)
{
    return comparison->baseline && comparison->has_one_version &&
           comparison->libraries[CLR_BASELINE] == comparison->libraries[CLR_CANDIDATE];
}

bool clr_sides_suit_calls(const struct clr_tool_call *call)
{
    return clr_patches_suit_calls(call->patches, NULL) &&
           clr_patches_suit_calls(call->baseline_patches, NULL);
}

/* Puts a bound of 0 before a list that has none for all kernels. The result is interned. */
static const char *with_general_bound(const char *list)
{
    g_autofree char *longer = g_strconcat("0,", list, NULL);

    if (!list || !*list)
        return "0";
    return list[strcspn(list, ",=")] == '=' ? clr_intern(longer) : list;
}

struct clr_message clr_comparison_request(const struct clr_comparison *comparison,
                                          enum clr_comparison_role role, enum clr_compare_part part)
{
    const struct clr_tolerance_texts *given = &comparison->call->tolerances;
    struct clr_compare_message request = {.part = part,
                                          .ulp = given->ulp,
                                          .rtol = given->rtol,
                                          .atol = given->atol,
                                          .type = given->type,
                                          .rules = given->rules,
                                          .checks_builds = !comparison->skips_idle_programs};

    request.wants_excerpts = comparison->wants_excerpts;
    request.sets = *clr_comparison_options(comparison, role).patches;
    request.skips_idle_patches = comparison->call->skips_idle_patches;
    /* OpenCL leaves a NaN's bits to each compiler, and often the sign of a zero. Any bound makes
     * those equal. One driver, given the same code twice, has no such excuse. */
    if (!comparison->has_one_version)
        request.ulp = with_general_bound(request.ulp);
    return (struct clr_message){.kind = CLR_MESSAGE_COMPARE,
                                .portable = comparison->portable || comparison->call->portable ||
                                            !clr_sides_suit_calls(comparison->call),
                                .compare = request};
}

static enum clr_verdict_status status_of_fault(enum clr_comparison_role role,
                                               const struct clr_report_message *report)
{
    if (report->code == CLR_BAD_INPUT)
        return CLR_VERDICT_UNREADABLE;
    if (clr_report_has_refusal(report))
        return role == CLR_CANDIDATE ? CLR_VERDICT_DIFFERS : CLR_VERDICT_UNSUPPORTED;
    if (report->code == CLR_CANNOT_RUN)
        return report->build_failed ? CLR_VERDICT_BUILD_FAILED : CLR_VERDICT_UNSUPPORTED;
    return report->cause == CLR_CAUSE_HUNG ? CLR_VERDICT_HUNG : CLR_VERDICT_CRASHED;
}

/* A worker calls each patch by the option that `run` has for it. */
static char *first_line_of(const char *message, enum clr_comparison_role role)
{
    GString *line = g_string_new_len(message, (gssize)strcspn(message, "\n"));

    g_string_replace(line, "--set ", role == CLR_CANDIDATE ? "--candidate-set " : "--baseline-set ",
                     0);
    return g_string_free(line, false);
}

void clr_comparison_take_fault(const struct clr_comparison *comparison,
                               enum clr_comparison_role role,
                               const struct clr_report_message *report, struct clr_verdict *verdict)
{
    g_autofree char *message = first_line_of(report->message, role);
    g_autofree char *printed = clr_session_log(comparison->sessions[role]);
    /* The many tries of a reduction show none. */
    g_autofree char *backtrace = comparison->takes_first_fault
                                     ? NULL
                                     : clr_session_backtrace(comparison->sessions[role], report);
    const char *build_log = strchr(report->message, '\n');
    bool in_launch = report->kernel && *report->kernel;
    struct clr_difference_message culprit = {.kernel = report->kernel,
                                             .command = in_launch ? "a launch" : "a call",
                                             .record = report->record,
                                             .launch = report->launch,
                                             .call = report->call};

    clr_verdict_set_fault(verdict, status_of_fault(role, report), message);
    verdict->crash = report->command_error ? report->command_error : (int64_t)report->exit_status;
    verdict->on_baseline = role != CLR_CANDIDATE && report->code != CLR_BAD_INPUT;
    verdict->log = clr_verdict_keep(verdict, build_log ? build_log + 1 : printed);
    verdict->backtrace = clr_verdict_keep(verdict, backtrace);
    verdict->fault_record = report->record;
    if (clr_report_has_refusal(report)) {
        culprit.value = report->refusal;
        culprit.recorded = "CL_SUCCESS (0)";
    }
    if (in_launch || (culprit.call && *culprit.call && report->code == CLR_FAILED))
        clr_verdict_add_culprit(verdict, &culprit);
}

static int start(struct clr_comparison *comparison, enum clr_comparison_role role,
                 const char *trace, const struct clr_message *request, struct clr_error *err)
{
    struct clr_session *session = clr_comparison_open(comparison, role, trace, err);

    if (!session)
        return -1;
    if (!comparison->keeps_worker[role])
        clr_session_renew(session);
    return clr_session_load(session, trace, err) < 0 ? -1 : clr_session_send(session, request, err);
}

/* Where a replay's differences go. */
struct findings {
    struct clr_verdict *verdict;
    struct clr_verdict *deviations; /* It is NULL if they are of no interest. */
    GPtrArray *evidence;
};

static int add_finding(void *context, const struct clr_message *message, struct clr_error *err)
{
    const struct findings *findings = context;

    (void)err;
    if (message->kind == CLR_MESSAGE_SPREAD && findings->evidence)
        clr_evidence_receive(findings->evidence, message->spread.kernel, message->spread.argument,
                             message->spread.spread.bytes, message->spread.spread.size);
    if (message->kind != CLR_MESSAGE_DIFFERENCE)
        return 0;
    if (!*message->difference.aspect)
        clr_verdict_add_culprit(findings->verdict, &message->difference);
    else if (findings->deviations)
        clr_deviations_add(findings->deviations, &message->difference);
    return 0;
}

/* Waits for a request that has been started. If it fails, that becomes the verdict. */
static int finish(struct clr_comparison *comparison, enum clr_comparison_role role,
                  const struct clr_message *request, struct clr_verdict *verdict,
                  struct clr_report_message *report, struct clr_error *err)
{
    struct clr_deviations *deviations = comparison->deviations;
    struct findings findings = {.evidence = comparison->evidence, .verdict = verdict};
    struct clr_listener listener = {.take = add_finding, .context = &findings};
    struct clr_message sent = *request;

    /* A request that was careful already gets no second look. */
    sent.careful |= comparison->takes_first_fault;
    if (deviations && role != CLR_SECOND_BASELINE)
        findings.deviations = role == CLR_BASELINE ? &deviations->baseline : &deviations->candidate;
    if (clr_finish_run(comparison->sessions[role], &sent, listener, report, err) < 0)
        return -1;
    if (deviations && role == CLR_CANDIDATE && report->has_replayed_calls)
        deviations->candidate_has_calls = true;
    if (report->code)
        clr_comparison_take_fault(comparison, role, report, verdict);
    else if (*report->reason)
        verdict->reason = clr_verdict_keep(verdict, report->reason);
    return 0;
}

static int keep_printed(struct clr_comparison *comparison, enum clr_comparison_role role,
                        const struct clr_report_message *report, struct clr_error *err)
{
    size_t count = report->shared_sizes.count ? 1 : 0;
    const void *text = NULL;

    if (count && clr_session_shared_arrays(comparison->sessions[role], report, 1, &text, err) < 0)
        return -1;
    g_clear_pointer(&comparison->printed[role], g_bytes_unref);
    comparison->printed[role] = g_bytes_new(text, count ? report->shared_sizes.items[0] : 0);
    return 0;
}

static int digest_stored(struct clr_comparison *comparison, bool is_portable,
                         struct clr_verdict *verdict, struct clr_report_message *report,
                         struct clr_error *err)
{
    struct clr_deviations *deviations = comparison->deviations;

    if (clr_stored_side_run(comparison->stored, is_portable, report,
                            &comparison->printed[CLR_BASELINE],
                            deviations ? &deviations->baseline : NULL, err) < 0)
        return -1;
    if (*report->reason)
        verdict->reason = clr_verdict_keep(verdict, report->reason);
    return 0;
}

static int digest_both(struct clr_comparison *comparison, bool is_portable,
                       struct clr_verdict *verdict, struct clr_report_message *reports,
                       struct clr_error *err)
{
    enum clr_comparison_role first = comparison->stored ? CLR_CANDIDATE : CLR_BASELINE;
    struct clr_message requests[2];

    for (enum clr_comparison_role role = first; role <= CLR_CANDIDATE; role++) {
        requests[role] = clr_comparison_request(comparison, role, CLR_COMPARE_DIGEST);
        requests[role].portable |= is_portable;
        if (start(comparison, role, verdict->trace, &requests[role], err) < 0)
            return -1;
    }
    if (comparison->stored && digest_stored(comparison, requests[CLR_CANDIDATE].portable, verdict,
                                            &reports[CLR_BASELINE], err) < 0)
        return -1;
    for (enum clr_comparison_role role = first; role <= CLR_CANDIDATE; role++) {
        if (finish(comparison, role, &requests[role], verdict, &reports[role], err) < 0)
            return -1;
        if (verdict->has_fault)
            return 0;
        if (keep_printed(comparison, role, &reports[role], err) < 0)
            return -1;
    }
    return 0;
}

/* The two kinds of replay differ in the outputs that the program never waited for. */
int clr_comparison_digest(struct clr_comparison *comparison, struct clr_verdict *verdict,
                          enum clr_digest_outcome *outcome, struct clr_error *err)
{
    struct clr_report_message reports[2] = {0};

    if (digest_both(comparison, false, verdict, reports, err) < 0)
        return -1;
    comparison->has_calls =
        reports[CLR_BASELINE].has_replayed_calls && reports[CLR_CANDIDATE].has_replayed_calls;
    if (!verdict->has_fault &&
        reports[CLR_BASELINE].outputs_checked != reports[CLR_CANDIDATE].outputs_checked &&
        digest_both(comparison, true, verdict, reports, err) < 0)
        return -1;
    if (verdict->has_fault)
        return 0;
    verdict->launches = reports[CLR_BASELINE].launches;
    if (!reports[CLR_BASELINE].outputs_checked)
        *outcome = CLR_NO_OUTPUTS;
    else if (reports[CLR_BASELINE].digest != reports[CLR_CANDIDATE].digest)
        *outcome = CLR_OUTPUTS_DIFFER;
    else
        *outcome = CLR_OUTPUTS_EQUAL;
    return 0;
}

/* Returns its path, or NULL. */
static char *make_pipe(struct clr_comparison *comparison, struct clr_error *err)
{
    g_autofree char *path = clr_comparison_path(comparison, err);

    if (!path || mkfifo(path, S_IRUSR | S_IWUSR) == 0)
        return g_steal_pointer(&path);
    clr_fail_because(err, CLR_CAUSE_FILE, CLR_CANNOT_RUN, "cannot make the pipe %s: %s", path,
                     g_strerror(errno));
    return NULL;
}

static int run_lockstep(struct clr_comparison *comparison, enum clr_comparison_role role,
                        struct clr_message follow, struct clr_verdict *verdict,
                        struct clr_report_message *report, struct clr_error *err)
{
    struct clr_message lead = clr_comparison_request(comparison, CLR_BASELINE, CLR_COMPARE_LEAD);
    g_autofree char *pipe = make_pipe(comparison, err);
    g_autofree char *reply_pipe = pipe ? make_pipe(comparison, err) : NULL;
    struct clr_outcome ignored;

    if (!reply_pipe)
        return -1;
    lead.compare.pipe = follow.compare.pipe = pipe;
    lead.compare.reply_pipe = follow.compare.reply_pipe = reply_pipe;
    lead.compare.bisects = follow.compare.bisects;
    lead.compare.suspects = follow.compare.suspects;
    lead.compare.outputs_only = follow.compare.outputs_only;
    follow.compare.has_checked_calls = comparison->has_calls;
    lead.portable = follow.portable = !comparison->has_calls;
    /* This rules out a second try after a fault, which would find no leader. */
    follow.careful = true;
    if (start(comparison, CLR_BASELINE, verdict->trace, &lead, err) < 0 ||
        start(comparison, role, verdict->trace, &follow, err) < 0 ||
        finish(comparison, role, &follow, verdict, report, err) < 0)
        return -1;
    /* A leader that is not waited for is replaced at its session's next request. */
    if (verdict->has_fault || !comparison->keeps_worker[CLR_BASELINE])
        return 0;
    return clr_session_follow(comparison->sessions[CLR_BASELINE], (struct clr_listener){0},
                              &ignored, err);
}

static int run_against_stored(struct clr_comparison *comparison, struct clr_message follow,
                              struct clr_verdict *verdict, struct clr_report_message *report,
                              struct clr_error *err)
{
    follow.compare.stored = comparison->stored->file->path;
    follow.compare.needs_every_launch = comparison->every_launch;
    follow.compare.has_checked_calls = comparison->has_calls;
    follow.portable = !comparison->has_calls;
    follow.careful = true;
    if (start(comparison, CLR_CANDIDATE, verdict->trace, &follow, err) < 0)
        return -1;
    return finish(comparison, CLR_CANDIDATE, &follow, verdict, report, err);
}

static int run_against_recording(struct clr_comparison *comparison, const struct clr_message *model,
                                 struct clr_verdict *verdict, struct clr_report_message *report,
                                 struct clr_error *err)
{
    const struct clr_compare_message *like = &model->compare;
    struct clr_message request = {.kind = CLR_MESSAGE_RUN,
                                  .portable = model->portable,
                                  .run = {.ulp = like->ulp,
                                          .rtol = like->rtol,
                                          .atol = like->atol,
                                          .type = like->type,
                                          .rules = like->rules,
                                          .history = like->history,
                                          .wants_excerpts = like->wants_excerpts,
                                          .checks_builds = like->checks_builds,
                                          .quiet = true}};

    if (start(comparison, CLR_CANDIDATE, verdict->trace, &request, err) < 0)
        return -1;
    return finish(comparison, CLR_CANDIDATE, &request, verdict, report, err);
}

int clr_comparison_replay(struct clr_comparison *comparison, enum clr_comparison_role role,
                          struct clr_replay_manner manner, struct clr_verdict *verdict,
                          struct clr_error *err)
{
    struct clr_message request = clr_comparison_request(
        comparison, role, role == CLR_CANDIDATE ? CLR_COMPARE_FOLLOW : CLR_COMPARE_FOLLOW_ITSELF);
    struct clr_report_message report;
    int status;

    request.compare.history = manner.history;
    request.compare.outputs_only = manner.outputs_only;
    request.compare.bisects = manner.bisects;
    request.compare.suspects = manner.suspects;
    request.compare.measures = comparison->evidence != NULL;
    if (comparison->stored && role != CLR_CANDIDATE) {
        clr_stored_side_add_races(comparison->stored, verdict);
        return 0;
    }
    if (comparison->stored)
        status = run_against_stored(comparison, request, verdict, &report, err);
    else if (comparison->baseline)
        status = run_lockstep(comparison, role, request, verdict, &report, err);
    else
        status = run_against_recording(comparison, &request, verdict, &report, err);
    if (status < 0 || verdict->has_fault)
        return status;
    verdict->launches = report.launches;
    verdict->tolerated = report.tolerated;
    verdict->bytes_masked = report.bytes_masked;
    verdict->outputs_unchecked = report.outputs_unchecked;
    verdict->sampled = report.sampled;
    verdict->has_varied = report.has_varied;
    return 0;
}
