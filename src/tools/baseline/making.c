/* A baseline replays the trace at full speed for the outputs, the calls and the printed text, and
 * once with a look at the memory after each command. Further replays follow that draft, as a
 * candidate would, to see what varies. If a kernel does, a second draft keeps all of its values. */
#include "tools/baseline/making.h"

#include "baseline/writer.h"
#include "tools/compare/repeats.h"
#include "tools/compare/trace_identity.h"
#include "tools/run/run.h"
#include "verify/packed.h"

#include <unistd.h>

enum {
    /* No later comparison can run the baseline again, so a race gets more runs at once. */
    RACY_RUNS = 7,
    /* A short trace keeps everything up to the larger size. */
    SHORT_TRACE = 500,
    SPARE_FOR_SHORT = 4 << 20,
    SPARE_FOR_LONG = 12 << 10,
};

struct making {
    struct clr_comparison *comparison;
    struct clr_session *session;
    struct clr_keep_rule rule;
    struct clr_made_baseline *made;
    struct clr_baseline_writer *writer;
    struct clr_verdict deviations, racy; /* Each is a list of culprits. */
    GPtrArray *parts;                    /* These are the paths of the draft and of its variants. */
};

static int add_finding(void *context, const struct clr_message *message, struct clr_error *err)
{
    struct making *making = context;
    const struct clr_difference_message *at = &message->difference;

    (void)err;
    if (*at->aspect)
        clr_deviations_add(&making->deviations, at);
    else if (!clr_verdict_has_culprit(&making->racy, at))
        clr_verdict_add_culprit(&making->racy, at);
    return 0;
}

/* Each replay gets a fresh worker, as in a comparison. */
static int replay(struct making *making, const struct clr_message *request,
                  struct clr_report_message *report, struct clr_error *err)
{
    struct clr_listener listener = {.take = add_finding, .context = making};

    clr_session_renew(making->session);
    if (clr_session_load(making->session, making->made->trace, err) < 0 ||
        clr_run(making->session, request, listener, report, err) < 0)
        return -1;
    if (!report->code)
        return 0;
    making->made->is_trace_at_fault = true;
    return clr_report_error(report, err);
}

static int write_run(struct making *making, bool is_portable, bool *has_calls,
                     struct clr_error *err)
{
    struct clr_message request =
        clr_comparison_request(making->comparison, CLR_CANDIDATE, CLR_COMPARE_DIGEST);
    struct clr_report_message report;
    g_autoptr(GBytes) packed = NULL;
    struct clr_stored_run run;
    const void *text = "";

    request.portable = is_portable;
    if (replay(making, &request, &report, err) < 0 ||
        (report.shared_sizes.count &&
         clr_session_shared_arrays(making->session, &report, 1, &text, err) < 0))
        return -1;
    run = (struct clr_stored_run){.has_calls = report.has_replayed_calls,
                                  .outputs = report.outputs_checked,
                                  .digest = report.digest,
                                  .reason = report.reason};
    /* One byte past the limit tells a comparison that the text is too long. */
    if (report.shared_sizes.count)
        run.printed_size = MIN(report.shared_sizes.items[0], (uint64_t)CLR_MAX_PRINTED + 1);
    packed = clr_pack_array(text, run.printed_size);
    run.printed = (struct clr_payload){.size = g_bytes_get_size(packed),
                                       .bytes = g_bytes_get_data(packed, NULL)};
    clr_baseline_write(making->writer, CLR_STORED_RUN, &run);
    making->made->launches = report.launches;
    *has_calls = run.has_calls;
    return 0;
}

/* A comparison falls back on the portable replay if either side must. */
static int write_runs(struct making *making, struct clr_error *err)
{
    bool has_calls = true;

    for (unsigned run = 0; run < CLR_STABILITY_RUNS; run++)
        if (write_run(making, !has_calls, &has_calls, err) < 0)
            return -1;
    return has_calls ? write_run(making, true, &has_calls, err) : 0;
}

static const char *add_part(struct making *making, struct clr_error *err)
{
    char *path = clr_comparison_path(making->comparison, err);

    if (path)
        g_ptr_array_add(making->parts, path);
    return path;
}

static void list_varying_kernels(const struct making *making, GPtrArray *kernels)
{
    for (guint i = 0; i < making->racy.culprits->len; i++) {
        const char *kernel = clr_culprit_at(&making->racy, i)->kernel;

        if (*kernel && !g_ptr_array_find_with_equal_func(kernels, kernel, g_str_equal, NULL))
            g_ptr_array_add(kernels, (void *)clr_intern(kernel));
    }
}

static int write_draft(struct making *making, struct clr_error *err)
{
    struct clr_made_baseline *made = making->made;
    struct clr_message request = {
        .kind = CLR_MESSAGE_KEEP,
        .careful = true,
        .keep = {.keeps_all = making->rule.keeps_all,
                 .percent = making->rule.percent,
                 .spare = made->launches <= SHORT_TRACE ? SPARE_FOR_SHORT : SPARE_FOR_LONG}};
    struct clr_report_message report;

    g_ptr_array_set_size(making->parts, 0);
    list_varying_kernels(making, made->varying);
    if (!making->rule.percent)
        request.keep.spare = 0;
    request.keep.varying = clr_texts_of_array(made->varying);
    request.keep.output = add_part(making, err);
    if (!request.keep.output || replay(making, &request, &report, err) < 0)
        return -1;
    made->kept_launches = report.kept_launches;
    made->changed_bytes = report.changed_bytes;
    return 0;
}

static int follow_draft(struct making *making, bool bisects, struct clr_error *err)
{
    struct clr_message request = {.kind = CLR_MESSAGE_COMPARE,
                                  .careful = true,
                                  .portable = true,
                                  .compare = {.part = CLR_COMPARE_FOLLOW_ITSELF,
                                              .stored = making->parts->pdata[0],
                                              .bisects = bisects}};
    struct clr_report_message report;

    request.compare.variants = add_part(making, err);
    return request.compare.variants ? replay(making, &request, &report, err) : -1;
}

/* Only the first further run looks after each command, for a race that leaves nothing behind. */
static int write_parts(struct making *making, struct clr_error *err)
{
    const GArray *races = making->racy.culprits;

    if (write_draft(making, err) < 0)
        return -1;
    for (unsigned run = 0; run < CLR_STABILITY_RUNS && !races->len; run++)
        if (follow_draft(making, run > 0, err) < 0)
            return -1;
    if (!races->len)
        return 0;
    if (write_draft(making, err) < 0)
        return -1;
    for (unsigned run = 0; run < RACY_RUNS; run++)
        if (follow_draft(making, false, err) < 0)
            return -1;
    list_varying_kernels(making, making->made->varying);
    return 0;
}

static void write_findings(const struct making *making)
{
    for (guint i = 0; i < making->deviations.culprits->len; i++) {
        const struct clr_difference_message *at = clr_culprit_at(&making->deviations, i);
        struct clr_stored_deviation deviation = {.record = at->record,
                                                 .launch = at->launch,
                                                 .kernel = at->kernel,
                                                 .call = at->call,
                                                 .subject = at->subject,
                                                 .aspect = at->aspect,
                                                 .value = at->value,
                                                 .recorded = at->recorded,
                                                 .is_own_affair = at->is_own_affair};

        clr_baseline_write(making->writer, CLR_STORED_DEVIATION, &deviation);
    }
    for (guint i = 0; i < making->racy.culprits->len; i++) {
        const struct clr_difference_message *at = clr_culprit_at(&making->racy, i);
        struct clr_stored_varying varying = {.program = at->program,
                                             .kernel = at->kernel,
                                             .argument = at->argument,
                                             .command = at->command};

        clr_baseline_write(making->writer, CLR_STORED_VARYING, &varying);
    }
}

static int write_file(struct making *making, struct clr_trace_identity identity,
                      struct clr_error *err)
{
    const struct clr_device_message *device = &clr_session_device(making->session)->facts;
    struct clr_stored_origin origin = {.trace = identity.content,
                                       .numbering = identity.numbering,
                                       .platform = device->platform,
                                       .device = device->name,
                                       .driver = device->driver,
                                       .limits = device->limits};

    if (write_runs(making, err) < 0 || write_parts(making, err) < 0)
        return -1;
    origin.launches = making->made->launches;
    clr_baseline_write(making->writer, CLR_STORED_ORIGIN, &origin);
    write_findings(making);
    for (guint i = 0; i < making->parts->len; i++) {
        struct clr_baseline_file *part = clr_baseline_open(making->parts->pdata[i], err);

        if (!part)
            return -1;
        clr_baseline_copy_items(making->writer, part);
        clr_baseline_close(part);
    }
    return clr_baseline_commit(making->writer, err);
}

static void discard(void *path)
{
    unlink(path);
    g_free(path);
}

int clr_make_baseline(struct clr_comparison *comparison, struct clr_keep_rule rule,
                      struct clr_made_baseline *made, struct clr_error *err)
{
    struct making making = {.comparison = comparison, .rule = rule, .made = made};
    struct clr_session *earlier = comparison->sessions[CLR_CANDIDATE];
    struct clr_trace_identity identity;
    int status;

    if (clr_identify_trace(made->trace, &identity, err) < 0) {
        made->is_trace_at_fault = true;
        return -1;
    }
    if ((earlier && clr_session_isolate(earlier, made->trace, err) < 0) ||
        !(making.session = clr_comparison_open(comparison, CLR_CANDIDATE, made->trace, err)) ||
        !(making.writer = clr_baseline_writer_new(made->output, err)))
        return -1;
    making.parts = g_ptr_array_new_with_free_func(discard);
    clr_verdict_init(&making.deviations, made->trace);
    clr_verdict_init(&making.racy, made->trace);
    status = write_file(&making, identity, err);
    clr_verdict_clear(&making.racy);
    clr_verdict_clear(&making.deviations);
    g_ptr_array_unref(making.parts);
    clr_baseline_writer_free(making.writer);
    return status;
}
