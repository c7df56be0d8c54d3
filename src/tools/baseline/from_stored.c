#include "tools/baseline/from_stored.h"

#include "replay/protocol/printed_message.h"
#include "report/reduction_report.h"
#include "tools/compare/compare_trace.h"
#include "tools/compare/sides.h"
#include "tools/reduce/editable_trace.h"
#include "tools/run/run.h"
#include "tools/scrub/scrub.h"

struct extract {
    struct clr_tool_call *call;
    struct clr_comparison comparison;
    struct clr_workspace workspace;
    struct clr_verdict whole, part; /* These are the verdicts before and after the cut. */
    char *path;                     /* It is NULL if the failure needs no baseline. */
};

static void clear_extract(struct extract *extract)
{
    g_free(extract->path);
    clr_verdict_clear(&extract->whole);
    clr_verdict_clear(&extract->part);
    clr_workspace_close(&extract->workspace);
    clr_comparison_clear(&extract->comparison);
}

static int cut(struct extract *extract, uint64_t launch, struct clr_error *err)
{
    const struct clr_stored_side *stored = extract->comparison.stored;
    struct clr_session *session = extract->workspace.session;
    g_autofree char *name = g_path_get_basename(extract->call->trace);
    struct clr_message request = {.kind = CLR_MESSAGE_CUT,
                                  .careful = true,
                                  .cut = {.first = launch,
                                          .last = UINT64_MAX,
                                          .stored = stored->file->path,
                                          .platform = stored->origin->platform,
                                          .device = stored->origin->device,
                                          .driver = stored->origin->driver}};
    struct clr_report_message report;

    request.cut.output = extract->path =
        g_strdup_printf("%s/part-of-%s", extract->workspace.scratch.path, name);
    if (clr_session_load(session, extract->call->trace, err) < 0 ||
        clr_run(session, &request, (struct clr_listener){0}, &report, err) < 0)
        return -1;
    if (report.code)
        return clr_report_error(&report, err);
    clr_session_renew(session);
    return 0;
}

/* The part expects the baseline's values, so it must fail against its own recording. */
static int confirm(struct extract *extract, const char *trace, struct clr_error *err)
{
    struct clr_comparison comparison = {.call = extract->call};
    int status = clr_compare_trace(&comparison, trace, &extract->part, err);
    g_autofree char *culprit = clr_describe_culprit(clr_verdict_first(&extract->whole));

    clr_comparison_clear(&comparison);
    if (status < 0 || clr_verdict_has_wrong_values(&extract->part))
        return status;
    return clr_fail(err, CLR_CANNOT_RUN,
                    "the stored baseline lacks the values that would show this in a part of the "
                    "trace (%s); `clreplay baseline --keep all` keeps them, and `clreplay trim` "
                    "cuts out the launch for a driver that is right",
                    culprit);
}

/* A crash, or a call that differs, shows against the recording too. */
static int extract_culprit(struct extract *extract, const char *baseline, bool has_baseline_options,
                           struct clr_error *err)
{
    struct clr_tool_call *call = extract->call;
    const struct clr_verdict *whole = &extract->whole;
    const struct clr_difference_message *culprit;
    struct clr_session_options options;

    extract->comparison = (struct clr_comparison){
        .call = call, .baseline = baseline, .stored = clr_stored_side_new(baseline)};
    if (has_baseline_options || call->patches.count)
        return clr_fail(err, CLR_BAD_INPUT,
                        "with a stored baseline, neither side can be patched here; give a driver "
                        "as the --baseline, or leave the patches out");
    call->session.confinement.origin = call->trace;
    if (clr_compare_trace(&extract->comparison, call->trace, &extract->whole, err) < 0)
        return -1;
    if (whole->has_fault && !clr_verdict_fails(whole))
        return clr_fail(err, clr_verdict_code(whole), "%s", whole->message);
    if (!clr_verdict_fails(whole))
        return clr_fail(err, CLR_BAD_INPUT,
                        "a stored baseline serves only to cut out a failure, and the verdict is "
                        "%s; see `clreplay compare`",
                        clr_verdict_name(whole->status));
    culprit = clr_verdict_first(whole);
    if (!clr_verdict_has_wrong_values(whole) || !*culprit->kernel || !*culprit->command ||
        clr_is_printed_message(culprit))
        return 0;
    options = clr_comparison_options(&extract->comparison, CLR_CANDIDATE);
    if (clr_workspace_open(&extract->workspace, &options, call->trace, true, err) < 0)
        return -1;
    return cut(extract, culprit->launch, err);
}

static void note_origin(const struct extract *extract)
{
    const struct clr_difference_message *culprit = clr_verdict_first(&extract->whole);
    g_autofree char *words = clr_describe_culprit(culprit);
    g_autofree char *note = g_strdup_printf(
        "the new trace starts with launch %zu, and expects the stored baseline's values: %s",
        culprit->launch, words);

    clr_note(extract->call->session.notes, note);
}

static int deliver(struct extract *extract, const char *output, struct clr_error *err)
{
    struct clr_tool_result *result = &extract->call->result;
    g_autofree char *scrubbed =
        clr_scrub(&extract->workspace, extract->path, CLR_SCRUB_CHECKED, result->notes, err);
    g_autoptr(GPtrArray) remaining = NULL;

    if (!scrubbed || confirm(extract, scrubbed, err) < 0 ||
        !(remaining = clr_list_remaining_data(scrubbed, err)) ||
        clr_workspace_deliver(scrubbed, output, err) < 0)
        return -1;
    note_origin(extract);
    extract->part.trace = output;
    clr_report_reduction(result, &(struct clr_reduction){.output = output,
                                                         .verdict = &extract->part,
                                                         .launches_before = extract->whole.launches,
                                                         .launches = extract->part.launches,
                                                         .tries = 1,
                                                         .has_stored_baseline = true,
                                                         .shrinking = &(struct clr_shrinking){0},
                                                         .remaining = remaining});
    return 0;
}

static bool has_any(const char *const *patches, const char *const *environment)
{
    return clr_texts_of(patches).count || clr_texts_of(environment).count;
}

int clr_reduce_with_any_baseline(struct clr_tool_call *call,
                                 const struct clr_reduce_options *options, struct clr_error *err)
{
    struct clr_reduce_options alone = *options;
    struct extract extract = {.call = call};
    bool is_cut;
    int status;

    if (!clr_is_stored_baseline(options->baseline))
        return clr_take_sides(call, &alone.baseline, options->baseline_patches,
                              options->baseline_environment, err) < 0
                   ? -1
                   : clr_reduce(call, &alone, err);
    if (options->test)
        return clr_fail(err, CLR_BAD_INPUT,
                        "with --test, the --baseline must run each try, which a stored one "
                        "cannot; give a driver, or none");
    status =
        extract_culprit(&extract, options->baseline,
                        has_any(options->baseline_patches, options->baseline_environment), err);
    is_cut = extract.path;
    if (status == 0 && is_cut)
        status = deliver(&extract, options->output, err);
    clear_extract(&extract);
    alone.baseline = NULL;
    return status < 0 || is_cut ? status : clr_reduce(call, &alone, err);
}

int clr_export_with_any_baseline(struct clr_tool_call *call,
                                 const struct clr_export_options *options, struct clr_error *err)
{
    struct clr_export_options alone = *options;
    struct extract extract = {.call = call};
    const char *whole = call->trace;
    int status;

    if (!clr_is_stored_baseline(options->baseline))
        return clr_take_sides(call, &alone.baseline, options->baseline_patches,
                              options->baseline_environment, err) < 0
                   ? -1
                   : clr_export(call, &alone, err);
    status =
        extract_culprit(&extract, options->baseline,
                        has_any(options->baseline_patches, options->baseline_environment), err);
    if (status == 0 && extract.path && (status = confirm(&extract, extract.path, err)) == 0) {
        note_origin(&extract);
        call->trace = extract.path;
    }
    alone.baseline = NULL;
    if (status == 0)
        status = clr_export(call, &alone, err);
    call->trace = whole;
    clear_extract(&extract);
    return status;
}
