#include "triage/judge.h"

#include "base/scratch.h"
#include "replay/run.h"
#include "replay/tolerance.h"
#include "trace/reader.h"
#include "trace/texts.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

void clr_judge_clear(struct clr_judge *judge)
{
    for (size_t i = 0; i < CLR_ROLES; i++)
        g_clear_pointer(&judge->supervisors[i], clr_supervisor_free);
}

struct clr_supervisor *clr_judge_open(struct clr_judge *judge, enum clr_role_in_comparison role,
                                      const char *trace, struct clr_error *err)
{
    struct clr_supervisor_options options = judge->options;
    const struct clr_found_device *device;
    g_autofree char *name = NULL;

    if (judge->supervisors[role])
        return judge->supervisors[role];
    options.device = role == CLR_CANDIDATE ? judge->candidate : judge->baseline;
    options.keep_log = true;
    judge->supervisors[role] = clr_supervisor_new(&options);
    device = clr_supervisor_choose(judge->supervisors[role], trace, err);
    if (!device) {
        g_clear_pointer(&judge->supervisors[role], clr_supervisor_free);
        return NULL;
    }
    name = g_strdup_printf("%s (%s %s)", device->facts.name, device->facts.platform,
                           device->facts.driver);
    judge->devices[role] = clr_intern(name);
    return judge->supervisors[role];
}

struct clr_job_message clr_judge_job(const struct clr_judge *judge,
                                     enum clr_role_in_comparison role, const char *trace,
                                     enum clr_compare_part part)
{
    struct clr_job_message job = judge->job;

    job.kind = CLR_JOB_COMPARE;
    job.trace = trace;
    job.part = part;
    job.sets.count *= role == CLR_CANDIDATE;
    /* With any tolerance, all NaNs are equal, and so are both zeros. */
    job.ulp = job.ulp ? job.ulp : "0";
    return job;
}

void clr_judge_fault(const struct clr_judge *judge, enum clr_role_in_comparison role,
                     const struct clr_report_message *report, struct clr_verdict *verdict)
{
    g_autofree char *message = g_strndup(report->message, strcspn(report->message, "\n"));
    g_autofree char *printed = clr_supervisor_log(judge->supervisors[role]);
    const char *build_log = strchr(report->message, '\n');

    if (report->code == CLR_BAD_INPUT)
        verdict->status = CLR_VERDICT_UNREADABLE;
    else if (report->code == CLR_CANNOT_RUN)
        verdict->status = report->build_failed ? CLR_VERDICT_BUILD_FAILED : CLR_VERDICT_UNSUPPORTED;
    else
        verdict->status =
            g_strcmp0(report->status, "hung") == 0 ? CLR_VERDICT_HUNG : CLR_VERDICT_CRASHED;
    verdict->on_baseline = role != CLR_CANDIDATE && report->code != CLR_BAD_INPUT;
    verdict->message = clr_verdict_keep(verdict, message);
    verdict->log = clr_verdict_keep(verdict, build_log ? build_log + 1 : printed);
    g_array_set_size(verdict->culprits, 0);
    if (report->kernel && *report->kernel)
        clr_verdict_add_culprit(verdict,
                                &(struct clr_difference_message){.kernel = report->kernel,
                                                                 .command = "a launch",
                                                                 .launch = report->launch});
}

static int add_culprit(void *context, const struct clr_message *message, struct clr_error *err)
{
    struct clr_verdict *verdict = context;

    (void)err;
    for (guint i = 0; i < verdict->culprits->len; i++)
        if (*message->difference.kernel &&
            strcmp(g_array_index(verdict->culprits, struct clr_culprit, i).at.kernel,
                   message->difference.kernel) == 0)
            return 0;
    clr_verdict_add_culprit(verdict, &message->difference);
    return 0;
}

/* Returns 1 if the role's job, which has been started, ends well; 0 with its fault; or -1. */
static int finish(struct clr_judge *judge, enum clr_role_in_comparison role,
                  const struct clr_job_message *job, struct clr_verdict *verdict,
                  struct clr_report_message *report, struct clr_error *err)
{
    if (clr_finish_run(judge->supervisors[role], job, (struct clr_listener){add_culprit, verdict},
                       judge->options.timeout, report, err) < 0)
        return -1;
    if (report->code)
        clr_judge_fault(judge, role, report, verdict);
    return !report->code;
}

/* The leader is left to end on its own, or with its supervisor's next job. */
static int run_lockstep(struct clr_judge *judge, enum clr_role_in_comparison role,
                        struct clr_verdict *verdict, struct clr_error *err)
{
    struct clr_job_message lead =
        clr_judge_job(judge, CLR_BASELINE, verdict->trace, CLR_COMPARE_LEAD);
    struct clr_job_message follow = clr_judge_job(judge, role, verdict->trace, CLR_COMPARE_FOLLOW);
    struct clr_scratch scratch = {0};
    const char *folder = clr_scratch_open(&scratch, NULL, err) < 0 ? NULL : scratch.path;
    g_autofree char *pipe = g_build_filename(folder ? folder : "", "pipe", NULL);
    struct clr_report_message report;
    int status = folder ? 0 : -1;

    lead.output = follow.output = pipe;
    follow.careful = true;
    if (folder && mkfifo(pipe, S_IRUSR | S_IWUSR) < 0)
        status = clr_fail(err, CLR_CANNOT_RUN, "cannot make a pipe in %s: %s", folder,
                          g_strerror(errno));
    if (status < 0 || !clr_judge_open(judge, role, verdict->trace, err) ||
        clr_supervisor_start(judge->supervisors[CLR_BASELINE], &lead, err) < 0 ||
        clr_supervisor_start(judge->supervisors[role], &follow, err) < 0)
        status = -1;
    else
        status = finish(judge, role, &follow, verdict, &report, err);
    verdict->tolerated = status > 0 ? report.tolerated : 0;
    clr_scratch_close(&scratch);
    return MIN(status, 0);
}

static int run_against_recording(struct clr_judge *judge, struct clr_verdict *verdict,
                                 struct clr_error *err)
{
    struct clr_job_message job = clr_judge_job(judge, CLR_CANDIDATE, verdict->trace, 0);
    struct clr_report_message report;
    int status;

    job.kind = CLR_JOB_RUN;
    job.part = CLR_RUN_QUIETLY;
    status = clr_supervisor_start(judge->supervisors[CLR_CANDIDATE], &job, err) < 0
                 ? -1
                 : finish(judge, CLR_CANDIDATE, &job, verdict, &report, err);
    verdict->launches = status > 0 ? report.launches : 0;
    verdict->tolerated = status > 0 ? report.tolerated : 0;
    return MIN(status, 0);
}

/* Returns whether the drivers must run in lockstep, or -1. */
static int run_apart(struct clr_judge *judge, struct clr_verdict *verdict, struct clr_error *err)
{
    struct clr_report_message reports[2];
    struct clr_job_message jobs[2];
    int status = 1;

    for (enum clr_role_in_comparison role = CLR_BASELINE; role <= CLR_CANDIDATE; role++) {
        jobs[role] = clr_judge_job(judge, role, verdict->trace, CLR_COMPARE_DIGEST);
        if (clr_supervisor_start(judge->supervisors[role], &jobs[role], err) < 0)
            return -1;
    }
    for (enum clr_role_in_comparison role = CLR_BASELINE; role <= CLR_CANDIDATE && status > 0;
         role++)
        status = finish(judge, role, &jobs[role], verdict, &reports[role], err);
    if (status <= 0)
        return status;
    verdict->launches = reports[0].launches;
    return judge->every_launch || !reports[0].outputs_checked ||
           reports[0].digest != reports[1].digest;
}

/* Against a baseline, a culprit is unstable if it is one of the repeat too. Against the recording,
 * the repeat is the candidate's, and it is unstable unless that gives just the same. */
static void mark_unstable(struct clr_verdict *verdict, const struct clr_verdict *repeat,
                          bool has_baseline)
{
    for (guint i = 0; i < verdict->culprits->len; i++) {
        struct clr_culprit *culprit = &g_array_index(verdict->culprits, struct clr_culprit, i);
        bool found = false;

        for (guint j = 0; j < repeat->culprits->len; j++) {
            const struct clr_difference_message *at =
                &g_array_index(repeat->culprits, struct clr_culprit, j).at;

            found |= strcmp(at->kernel, culprit->at.kernel) == 0 &&
                     strcmp(at->command, culprit->at.command) == 0 &&
                     (has_baseline || at->digest == culprit->at.digest);
        }
        culprit->unstable |= found == has_baseline;
    }
}

static int check_stability(struct clr_judge *judge, struct clr_verdict *verdict,
                           struct clr_error *err)
{
    int status = 0;

    for (unsigned run = 0;
         run < judge->stability_runs && status == 0 && !clr_verdict_first(verdict)->unstable;
         run++) {
        struct clr_verdict repeat;

        clr_verdict_init(&repeat, verdict->trace);
        status = judge->baseline ? run_lockstep(judge, CLR_SECOND_BASELINE, &repeat, err)
                                 : run_against_recording(judge, &repeat, err);
        mark_unstable(verdict, &repeat, judge->baseline);
        clr_verdict_clear(&repeat);
    }
    verdict->status =
        clr_verdict_first(verdict)->unstable ? CLR_VERDICT_UNSTABLE : CLR_VERDICT_DIFFERS;
    return status;
}

int clr_judge_trace(struct clr_judge *judge, const char *trace, struct clr_verdict *verdict,
                    struct clr_error *err)
{
    struct clr_reader *reader;
    struct clr_tolerance tolerance;
    int status;

    clr_verdict_init(verdict, trace);
    if (clr_tolerance_parse(&tolerance, &judge->job, NULL, err) < 0)
        return -1;
    reader = clr_reader_open(trace, err);
    clr_reader_close(reader);
    if (!reader) {
        verdict->status = CLR_VERDICT_UNREADABLE;
        verdict->message = clr_verdict_keep(verdict, err->message);
        return 0;
    }
    if ((judge->baseline && !clr_judge_open(judge, CLR_BASELINE, trace, err)) ||
        !clr_judge_open(judge, CLR_CANDIDATE, trace, err))
        return -1;
    status = (judge->baseline ? run_apart : run_against_recording)(judge, verdict, err);
    if (status > 0)
        status = run_lockstep(judge, CLR_CANDIDATE, verdict, err);
    if (status == 0 && verdict->status == CLR_VERDICT_SAME && verdict->culprits->len)
        status = check_stability(judge, verdict, err);
    return status;
}
