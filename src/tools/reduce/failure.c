#include "tools/reduce/failure.h"

#include "clc/build_log.h"
#include "replay/protocol/printed_message.h"
#include "replay/session/process.h"
#include "tools/compare/compare_trace.h"

#include <fcntl.h>
#include <unistd.h>

enum { NOT_EXECUTABLE = 126, NO_SUCH_COMMAND = 127, CRASH_RUNS = 3 };

/* Returns the test's exit status, or -1. */
static int run_test(const struct clr_failure *failure, const char *trace, struct clr_error *err)
{
    const char *test = failure->test;
    g_autofree char *script =
        g_strconcat(test, strstr(test, "$1") || strstr(test, "${1") ? "" : " \"$1\"", NULL);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    bool hung = false;
    int status = clr_run_process(clr_session_host(failure->workspace->session),
                                 (char *[]){"/bin/sh", "-c", script, "sh", (char *)trace, NULL},
                                 nowhere, &hung, err);

    close(nowhere);
    return hung && status >= 0 ? CLR_SIGNALLED : status;
}

static int find_test_status(struct clr_failure *failure, const char *trace, struct clr_error *err)
{
    failure->test_status = run_test(failure, trace, err);
    if (failure->test_status == NOT_EXECUTABLE || failure->test_status == NO_SUCH_COMMAND)
        return clr_fail(err, CLR_BAD_INPUT, "--test %s: the shell cannot run it", failure->test);
    return failure->test_status < 0 ? -1 : 0;
}

int clr_failure_find(struct clr_failure *failure, const char *trace, unsigned chances,
                     struct clr_error *err)
{
    const struct clr_verdict *first = &failure->first;

    if (failure->test)
        return find_test_status(failure, trace, err);
    do {
        clr_verdict_clear(&failure->first);
        if (clr_compare_trace(failure->comparison, trace, &failure->first, err) < 0)
            return -1;
    } while (--chances && !first->has_fault && !clr_verdict_fails(first));
    failure->comparison->skips_idle_programs =
        clr_verdict_first(first) && *clr_verdict_first(first)->kernel;
    if (first->has_fault && !clr_verdict_fails(first))
        return clr_fail(err, clr_verdict_code(first), "%s", first->message);
    if (!clr_verdict_fails(first))
        return clr_fail(err, CLR_BAD_INPUT,
                        "there is no failure to keep: the verdict is %s; see `clreplay compare`",
                        clr_verdict_name(first->status));
    if (clr_verdict_has_wrong_values(first) && !failure->comparison->baseline)
        return clr_fail(
            err, CLR_BAD_INPUT,
            "a smaller trace has other outputs, so it needs a --baseline that is right");
    return 0;
}

void clr_failure_clear(struct clr_failure *failure)
{
    clr_verdict_clear(&failure->first);
    clr_verdict_clear(&failure->latest);
}

static bool is_same_build_error(const char *one, const char *other)
{
    struct clr_build_error errors[] = {clr_build_error_read(one), clr_build_error_read(other)};
    bool same = strcmp(errors[0].text, errors[1].text) == 0;

    clr_build_error_clear(&errors[0]);
    clr_build_error_clear(&errors[1]);
    return same;
}

/* A smaller trace must not trade a fault for the rounding beside it. Quick tries rule every
 * difference wrong, also one that the repeats have left undecided. */
static bool is_as_grave(const struct clr_difference_message *culprit,
                        const struct clr_difference_message *wanted)
{
    return culprit->ruling <= wanted->ruling &&
           (culprit->kind == CLR_KIND_WRONG || wanted->kind != CLR_KIND_WRONG);
}

/* Returns the verdict's culprit that is like `wanted`, or NULL. */
static const struct clr_difference_message *find_like(const struct clr_verdict *verdict,
                                                      const struct clr_difference_message *wanted)
{
    for (guint i = 0; wanted && i < verdict->culprits->len; i++) {
        const struct clr_difference_message *culprit = clr_culprit_at(verdict, i);

        if (strcmp(culprit->kernel, wanted->kernel) == 0 &&
            strcmp(culprit->command, wanted->command) == 0 &&
            strcmp(culprit->argument, wanted->argument) == 0 &&
            strcmp(culprit->call, wanted->call) == 0 &&
            strcmp(culprit->subject, wanted->subject) == 0 &&
            strcmp(culprit->aspect, wanted->aspect) == 0 && is_as_grave(culprit, wanted))
            return culprit;
    }
    return NULL;
}

static bool is_same_element(const struct clr_difference_message *one,
                            const struct clr_difference_message *other)
{
    return one->index == other->index && strcmp(one->recorded, other->recorded) == 0;
}

static bool is_same_kind(const struct clr_verdict *first, const struct clr_verdict *verdict)
{
    if (first->status != verdict->status || first->on_baseline != verdict->on_baseline)
        return false;
    if (first->status == CLR_VERDICT_BUILD_FAILED)
        return is_same_build_error(first->log, verdict->log);
    return first->status != CLR_VERDICT_CRASHED || first->crash == verdict->crash;
}

/* A driver's own threads may crash it during any call. */
static bool is_crash_of_calls(const struct clr_failure *failure)
{
    return failure->of_calls && failure->first.status == CLR_VERDICT_CRASHED;
}

static bool is_same_failure(const struct clr_failure *failure, const struct clr_verdict *verdict)
{
    const struct clr_verdict *first = &failure->first;
    const struct clr_difference_message *wanted = clr_verdict_first(first);
    const struct clr_difference_message *culprit = find_like(verdict, wanted);

    if (!is_same_kind(first, verdict))
        return false;
    if (first->status == CLR_VERDICT_BUILD_FAILED || is_crash_of_calls(failure))
        return true;
    if (!culprit)
        return !wanted && !verdict->culprits->len;
    if (failure->keeps_element && !is_same_element(culprit, wanted))
        return false;
    return !failure->keeps_value || strcmp(culprit->value, wanted->value) == 0;
}

static bool passes_reference(struct clr_failure *failure, const char *trace, struct clr_error *err)
{
    struct clr_verdict verdict = {0};
    bool passes =
        !failure->reference || (clr_compare_trace(failure->reference, trace, &verdict, err) == 0 &&
                                verdict.status == CLR_VERDICT_SAME);

    failure->has_stale_outputs = clr_verdict_has_wrong_values(&verdict);
    clr_verdict_clear(&verdict);
    return passes;
}

bool clr_failure_recurs(struct clr_failure *failure, const char *trace, struct clr_error *err)
{
    /* Such a crash is often a race, and a trace that shows it only now and then is of less use. */
    unsigned runs = is_crash_of_calls(failure) ? CRASH_RUNS : 1;
    struct clr_verdict verdict = {0};
    bool recurs = true;

    failure->has_stale_outputs = false;
    if (failure->test)
        return run_test(failure, trace, err) == failure->test_status &&
               passes_reference(failure, trace, err);
    for (unsigned run = 0; recurs && run < runs; run++) {
        clr_verdict_clear(&verdict);
        recurs = clr_compare_trace(failure->comparison, trace, &verdict, err) == 0 &&
                 is_same_failure(failure, &verdict);
    }
    recurs = recurs && passes_reference(failure, trace, err);
    clr_verdict_clear(recurs ? &failure->latest : &verdict);
    if (recurs)
        failure->latest = verdict;
    return recurs;
}

/* For wrong values the portable replay may name another command. */
static bool is_same_difference(const struct clr_verdict *first, const struct clr_verdict *verdict)
{
    const struct clr_difference_message *wanted = clr_verdict_first(first);
    const struct clr_difference_message *found = clr_verdict_first(verdict);

    if (first->status != CLR_VERDICT_DIFFERS || clr_verdict_has_wrong_values(first))
        return clr_verdict_has_wrong_values(first) == clr_verdict_has_wrong_values(verdict);
    return wanted && found && strcmp(wanted->call, found->call) == 0 &&
           strcmp(wanted->value, found->value) == 0;
}

bool clr_failure_is_portable(struct clr_failure *failure, const char *copy, struct clr_error *err)
{
    struct clr_verdict verdict;
    bool shows;

    if (failure->test)
        return run_test(failure, copy, err) == failure->test_status;
    /* Only a trace that has calls can expect printed text. */
    if (clr_verdict_first(&failure->first) &&
        clr_is_printed_message(clr_verdict_first(&failure->first)))
        return false;
    shows = clr_compare_trace(failure->comparison, copy, &verdict, err) == 0 &&
            is_same_kind(&failure->first, &verdict) &&
            is_same_difference(&failure->first, &verdict);
    clr_verdict_clear(shows ? &failure->first : &verdict);
    if (shows)
        failure->first = verdict;
    return shows;
}

void clr_failure_pin_difference(struct clr_failure *failure)
{
    const struct clr_difference_message *first =
        failure->test ? NULL : clr_verdict_first(&failure->first);
    const struct clr_difference_message *again = find_like(&failure->latest, first);

    failure->keeps_element =
        again && (*first->type || *first->value) && is_same_element(again, first);
    failure->keeps_value = failure->keeps_element && strcmp(again->value, first->value) == 0;
}
