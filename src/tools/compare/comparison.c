#include "tools/compare/comparison.h"

#include "base/outfile.h"
#include "base/scratch.h"
#include "base/texts.h"
#include "replay/protocol/tolerance.h"
#include "tools/compare/repeats.h"
#include "tools/run/run.h"
#include "trace/reader.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

void clr_comparison_clear(struct clr_comparison *comparison)
{
    for (size_t i = 0; i < CLR_ROLES; i++)
        g_clear_pointer(&comparison->supervisors[i], clr_session_free);
}

/* Interned. */
static const char *describe_device(const char *name, const char *platform, const char *driver)
{
    g_autofree char *text = g_strdup_printf("%s (%s %s)", name, platform, driver);

    return clr_intern(text);
}

struct clr_session *clr_comparison_open(struct clr_comparison *comparison,
                                        enum clr_role_in_comparison role, const char *trace,
                                        struct clr_error *err)
{
    struct clr_session_options options = comparison->options;
    const struct clr_found_device *device;

    if (comparison->supervisors[role])
        return comparison->supervisors[role];
    options.device = role == CLR_CANDIDATE ? comparison->candidate : comparison->baseline;
    options.keep_log = true;
    comparison->supervisors[role] = clr_session_new(&options);
    device = clr_session_choose(comparison->supervisors[role], trace, err);
    if (!device) {
        g_clear_pointer(&comparison->supervisors[role], clr_session_free);
        return NULL;
    }
    comparison->libraries[role] = clr_intern(device->library);
    comparison->devices[role] =
        describe_device(device->facts.name, device->facts.platform, device->facts.driver);
    return comparison->supervisors[role];
}

bool clr_comparison_is_self(const struct clr_comparison *comparison)
{
    return comparison->baseline && comparison->has_one_version && !comparison->job.sets.count &&
           comparison->libraries[CLR_BASELINE] == comparison->libraries[CLR_CANDIDATE];
}

/* Puts a bound of 0 before a list that has none for all kernels. Interned. */
static const char *with_general_bound(const char *list)
{
    g_autofree char *longer = g_strconcat("0,", list, NULL);

    if (!list || !*list)
        return "0";
    return list[strcspn(list, ",=")] == '=' ? clr_intern(longer) : list;
}

struct clr_job_message clr_comparison_job(const struct clr_comparison *comparison,
                                          enum clr_role_in_comparison role, const char *trace,
                                          enum clr_compare_part part)
{
    struct clr_job_message job = comparison->job;

    job.kind = CLR_JOB_COMPARE;
    job.trace = trace;
    job.part = part;
    if (role != CLR_CANDIDATE)
        job.sets.count = 0;
    /* OpenCL leaves a NaN's bits to each compiler, and often the sign of a zero. Any bound makes
     * those equal. One driver, given the same code twice, has no such excuse. */
    if (!comparison->has_one_version || comparison->job.sets.count)
        job.ulp = with_general_bound(job.ulp);
    return job;
}

void clr_comparison_take_fault(const struct clr_comparison *comparison,
                               enum clr_role_in_comparison role,
                               const struct clr_report_message *report, struct clr_verdict *verdict)
{
    g_autofree char *message = g_strndup(report->message, strcspn(report->message, "\n"));
    g_autofree char *printed = clr_session_log(comparison->supervisors[role]);
    const char *build_log = strchr(report->message, '\n');
    bool in_launch = report->kernel && *report->kernel;

    if (report->code == CLR_BAD_INPUT)
        verdict->status = CLR_VERDICT_UNREADABLE;
    else if (clr_report_has_refusal(report))
        verdict->status = role == CLR_CANDIDATE ? CLR_VERDICT_DIFFERS : CLR_VERDICT_UNSUPPORTED;
    else if (report->code == CLR_CANNOT_RUN)
        verdict->status = report->build_failed ? CLR_VERDICT_BUILD_FAILED : CLR_VERDICT_UNSUPPORTED;
    else
        verdict->status =
            g_strcmp0(report->status, "hung") == 0 ? CLR_VERDICT_HUNG : CLR_VERDICT_CRASHED;
    verdict->on_baseline = role != CLR_CANDIDATE && report->code != CLR_BAD_INPUT;
    verdict->message = clr_verdict_keep(verdict, message);
    verdict->log = clr_verdict_keep(verdict, build_log ? build_log + 1 : printed);
    g_array_set_size(verdict->culprits, 0);
    if (in_launch || clr_report_has_refusal(report))
        clr_verdict_add_culprit(
            verdict, &(struct clr_difference_message){.kernel = report->kernel,
                                                      .command = in_launch ? "a launch" : "a call",
                                                      .record = report->record,
                                                      .launch = report->launch,
                                                      .call = report->refused_call});
}

static int add_culprit(void *verdict, const struct clr_message *message, struct clr_error *err)
{
    (void)err;
    clr_verdict_add_culprit(verdict, &message->difference);
    return 0;
}

/* For the role's job, which has been started. If the report has a code, the verdict has the fault.
 */
static int finish_request(struct clr_comparison *comparison, enum clr_role_in_comparison role,
                          struct clr_message request, struct clr_verdict *verdict,
                          struct clr_report_message *report, struct clr_error *err)
{
    if (clr_finish_run(comparison->supervisors[role], &request,
                       (struct clr_listener){add_culprit, verdict}, report, err) < 0)
        return -1;
    if (report->code)
        clr_comparison_take_fault(comparison, role, report, verdict);
    else if (*report->reason)
        verdict->reason = clr_verdict_keep(verdict, report->reason);
    return 0;
}

static int finish(struct clr_comparison *comparison, enum clr_role_in_comparison role,
                  const struct clr_job_message *job, struct clr_verdict *verdict,
                  struct clr_report_message *report, struct clr_error *err)
{
    return finish_request(
        comparison, role,
        (struct clr_message){.kind = CLR_MESSAGE_JOB, .careful = job->careful, .job = *job},
        verdict, report, err);
}

/* The leader is left to end on its own, or with its supervisor's next job. */
static int run_lockstep(struct clr_comparison *comparison, enum clr_role_in_comparison role,
                        struct clr_job_message *follow, struct clr_verdict *verdict,
                        struct clr_report_message *report, struct clr_error *err)
{
    struct clr_job_message lead =
        clr_comparison_job(comparison, CLR_BASELINE, verdict->trace, CLR_COMPARE_LEAD);
    struct clr_scratch scratch = {0};
    const char *folder = clr_scratch_open(&scratch, NULL, err) < 0 ? NULL : scratch.path;
    g_autofree char *pipe = g_build_filename(folder ? folder : "", "pipe", NULL);
    int status = folder ? 0 : -1;

    lead.output = follow->output = pipe;
    lead.outputs_only = follow->outputs_only;
    /* After a fault there is no second try, which would find no leader. */
    follow->careful = true;
    if (folder && mkfifo(pipe, S_IRUSR | S_IWUSR) < 0)
        status = clr_fail(err, CLR_CANNOT_RUN, "cannot make a pipe in %s: %s", folder,
                          g_strerror(errno));
    if (status < 0 || !clr_comparison_open(comparison, role, verdict->trace, err) ||
        clr_session_start(comparison->supervisors[CLR_BASELINE], &lead, err) < 0 ||
        clr_session_start(comparison->supervisors[role], follow, err) < 0)
        status = -1;
    else
        status = finish(comparison, role, follow, verdict, report, err);
    follow->output = NULL;
    clr_scratch_close(&scratch);
    return status;
}

static int run_against_recording(struct clr_comparison *comparison, struct clr_job_message *job,
                                 struct clr_verdict *verdict, struct clr_report_message *report,
                                 struct clr_error *err)
{
    struct clr_session *session = comparison->supervisors[CLR_CANDIDATE];
    struct clr_message request = {.kind = CLR_MESSAGE_RUN,
                                  .run = {.sets = job->sets,
                                          .open_loop = job->open_loop,
                                          .ulp = job->ulp,
                                          .rtol = job->rtol,
                                          .atol = job->atol,
                                          .type = job->type,
                                          .history = job->history,
                                          .quiet = true}};

    clr_session_renew(session);
    if (clr_session_load(session, job->trace, err) < 0 ||
        clr_session_send(session, &request, err) < 0)
        return -1;
    return finish_request(comparison, CLR_CANDIDATE, request, verdict, report, err);
}

int clr_comparison_replay(struct clr_comparison *comparison, enum clr_role_in_comparison role,
                          struct clr_replay_manner manner, struct clr_verdict *verdict,
                          struct clr_error *err)
{
    struct clr_job_message job =
        clr_comparison_job(comparison, role, verdict->trace,
                           role == CLR_CANDIDATE ? CLR_COMPARE_FOLLOW : CLR_COMPARE_FOLLOW_ITSELF);
    struct clr_report_message report;
    int status;

    job.history = manner.history;
    job.outputs_only = manner.outputs_only;
    status = comparison->baseline ? run_lockstep(comparison, role, &job, verdict, &report, err)
                                  : run_against_recording(comparison, &job, verdict, &report, err);
    if (status < 0 || report.code)
        return status;
    verdict->launches = report.launches;
    verdict->tolerated = report.tolerated;
    verdict->bytes_masked = report.bytes_masked;
    verdict->outputs_unchecked = report.outputs_unchecked;
    verdict->has_varied = report.has_varied;
    return 0;
}

enum first_look { OUTPUTS_EQUAL, OUTPUTS_DIFFER, NO_OUTPUTS };

/* Both drivers at once, at full speed. */
static int run_apart(struct clr_comparison *comparison, struct clr_verdict *verdict,
                     enum first_look *look, struct clr_error *err)
{
    struct clr_report_message reports[2];
    struct clr_job_message jobs[2];

    for (enum clr_role_in_comparison role = CLR_BASELINE; role <= CLR_CANDIDATE; role++) {
        jobs[role] = clr_comparison_job(comparison, role, verdict->trace, CLR_COMPARE_DIGEST);
        if (clr_session_start(comparison->supervisors[role], &jobs[role], err) < 0)
            return -1;
    }
    for (enum clr_role_in_comparison role = CLR_BASELINE; role <= CLR_CANDIDATE; role++) {
        if (finish(comparison, role, &jobs[role], verdict, &reports[role], err) < 0)
            return -1;
        if (*verdict->message)
            return 0;
    }
    verdict->launches = reports[CLR_BASELINE].launches;
    if (!reports[CLR_BASELINE].outputs_checked)
        *look = NO_OUTPUTS;
    else if (reports[CLR_BASELINE].digest != reports[CLR_CANDIDATE].digest)
        *look = OUTPUTS_DIFFER;
    return 0;
}

static bool has_findings(const struct clr_verdict *verdict)
{
    return *verdict->message || verdict->culprits->len;
}

/* The outputs differed at full speed, and no command does in lockstep. Its waits may have hidden a
 * fault in the order of commands, so this looks at the outputs alone. */
static int look_at_full_speed(struct clr_comparison *comparison, struct clr_verdict *verdict,
                              struct clr_error *err)
{
    for (unsigned run = 0; run <= comparison->stability_runs; run++) {
        if (clr_comparison_replay(comparison, CLR_CANDIDATE,
                                  (struct clr_replay_manner){.outputs_only = true}, verdict,
                                  err) < 0)
            return -1;
        if (has_findings(verdict) || verdict->tolerated || verdict->bytes_masked)
            return 0;
    }
    verdict->has_varied = true;
    if (!clr_comparison_is_self(comparison))
        verdict->reason = "the outputs differed in the first replay, and in none of the next; "
                          "`clreplay check` looks for a race in the program";
    return 0;
}

static int compare_with_baseline(struct clr_comparison *comparison,
                                 struct clr_replay_manner *manner, struct clr_verdict *verdict,
                                 struct clr_error *err)
{
    const struct clr_job_message *job = &comparison->job;
    enum first_look look = OUTPUTS_EQUAL;

    if (run_apart(comparison, verdict, &look, err) < 0)
        return -1;
    if (*verdict->message || (look == OUTPUTS_EQUAL && !comparison->every_launch))
        return 0;
    if (clr_comparison_replay(comparison, CLR_CANDIDATE, (struct clr_replay_manner){0}, verdict,
                              err) < 0)
        return -1;
    /* The user's tolerances are for one command each, and may add up to any difference. */
    if (has_findings(verdict) || look != OUTPUTS_DIFFER ||
        (verdict->tolerated && (job->ulp || job->rtol || job->atol)))
        return 0;
    manner->outputs_only = true;
    return look_at_full_speed(comparison, verdict, err);
}

static int compare(struct clr_comparison *comparison, const char *history,
                   struct clr_verdict *verdict, struct clr_error *err)
{
    struct clr_replay_manner manner = {.history = comparison->stability_runs ? history : NULL};
    int status = comparison->baseline
                     ? compare_with_baseline(comparison, &manner, verdict, err)
                     : clr_comparison_replay(comparison, CLR_CANDIDATE, manner, verdict, err);

    if (status == 0 && manner.history && !*verdict->message && verdict->culprits->len)
        status = clr_repeat_comparison(comparison, manner, verdict, err);
    clr_verdict_conclude(verdict);
    return status;
}

static int compare_with_history(struct clr_comparison *comparison, struct clr_verdict *verdict,
                                struct clr_error *err)
{
    struct clr_scratch scratch = {0};
    g_autofree char *history = NULL;
    int status;

    if (clr_scratch_open(&scratch, NULL, err) < 0)
        return -1;
    history = g_build_filename(scratch.path, "history", NULL);
    status =
        clr_write_file(history, "", 0, err) < 0 ? -1 : compare(comparison, history, verdict, err);
    clr_scratch_close(&scratch);
    return status;
}

int clr_compare_trace(struct clr_comparison *comparison, const char *trace,
                      struct clr_verdict *verdict, struct clr_error *err)
{
    struct clr_reader *reader;
    const struct clr_header *header;
    const char *recorded;

    clr_verdict_init(verdict, trace);
    if (clr_check_tolerances(CLR_TOLERANCES_OF(&comparison->job), NULL, 0, err) < 0)
        return -1;
    reader = clr_reader_open(trace, err);
    if (!reader) {
        verdict->status = CLR_VERDICT_UNREADABLE;
        verdict->message = clr_verdict_keep(verdict, err->message);
        return 0;
    }
    header = clr_reader_header(reader);
    recorded = describe_device(header->device, header->platform, header->driver);
    clr_reader_close(reader);
    if ((comparison->baseline && !clr_comparison_open(comparison, CLR_BASELINE, trace, err)) ||
        !clr_comparison_open(comparison, CLR_CANDIDATE, trace, err))
        return -1;
    comparison->has_one_version =
        comparison->devices[CLR_CANDIDATE] ==
        (comparison->baseline ? comparison->devices[CLR_BASELINE] : recorded);
    return compare_with_history(comparison, verdict, err);
}
