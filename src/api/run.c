#include "tools/run/run.h"

#include "api/call.h"
#include "api/objects.h"
#include "base/scratch.h"
#include "patch/target.h"
#include "replay/session/file_uses.h"
#include "report/json.h"

/* By name, since a second replay, after a fault, tells of the same things again. */
struct findings {
    json_t *differences, *times;
};

static int keep_difference(json_t *differences, const struct clr_difference_message *difference)
{
    g_autofree char *name = g_strdup_printf("read%zu", difference->output);
    bool located = *difference->type;

    return json_object_set_new(
        differences, name,
        json_pack("{ss so so so so so so so}", "output", name, "kernel",
                  json_text_or_null(difference->kernel), "type",
                  json_text_or_null(difference->type), "index",
                  located ? json_integer((json_int_t)difference->index) : json_null(), "value",
                  json_text_or_null(difference->value), "recorded",
                  json_text_or_null(difference->recorded), "bytes",
                  located ? json_integer((json_int_t)difference->bytes) : json_null(), "cause",
                  json_text_or_null(difference->cause)));
}

static int keep(void *context, const struct clr_message *message, struct clr_error *err)
{
    const struct findings *findings = context;
    const struct clr_time_message *time = &message->time;

    (void)err;
    if (message->kind == CLR_MESSAGE_DIFFERENCE)
        return keep_difference(findings->differences, &message->difference);
    return json_object_set_new_nocheck(
        findings->times, time->name,
        json_pack("{so sb sI sf}", "name", json_text(time->name), "build", (int)time->is_build,
                  "count", (json_int_t)time->count, "seconds", (double)time->nanoseconds / 1e9));
}

static json_t *values_of(json_t *object)
{
    json_t *list = json_array();
    const char *name;
    json_t *value;

    json_object_foreach (object, name, value)
        json_array_append(list, value);
    return list;
}

static int exit_status_of(const struct clr_report_message *report)
{
    if (report->code)
        return (int)report->code;
    if (strcmp(report->status, "differs") == 0)
        return CLR_FAILED;
    return strcmp(report->status, "inconclusive") == 0 ? CLR_CANNOT_RUN : CLR_OK;
}

static void set_result(struct clr_replay *replay, const struct clr_report_message *report,
                       const struct findings *findings, const struct clr_device_message *device)
{
    g_autofree char *json = json_line(json_pack(
        "{ss sI sI sI sI sI sI sI so so sb so so so so so so}", "status", report->status,
        "launches", (json_int_t)report->launches, "set_arg_calls",
        (json_int_t)report->set_arg_calls, "outputs_checked", (json_int_t)report->outputs_checked,
        "outputs_unchecked", (json_int_t)report->outputs_unchecked, "outputs_differing",
        (json_int_t)report->outputs_differing, "bytes_masked", (json_int_t)report->bytes_masked,
        "elements_tolerated", (json_int_t)report->tolerated, "differences",
        values_of(findings->differences), "profile", values_of(findings->times), "complete",
        (int)report->complete, "unrecorded", json_texts(report->unrecorded), "platform",
        json_text(device->platform), "device", json_text(device->name), "error",
        json_text(report->code ? report->message : NULL), "reason",
        json_text_or_null(report->reason), "call", json_text_or_null(report->refused_call)));

    replay->run = (struct clr_run_result){
        g_string_chunk_insert(replay->texts, report->status),
        exit_status_of(report),
        report->code ? g_string_chunk_insert(replay->texts, report->message) : NULL,
        report->launches,
        report->outputs_checked,
        report->outputs_differing,
        g_string_chunk_insert(replay->texts, json ? json : "{}"),
    };
}

static int run_job(struct clr_replay *replay, const struct clr_job_message *job,
                   struct clr_error *err)
{
    struct clr_session *session = clr_session_new(&replay->options);
    const struct clr_found_device *device = clr_session_choose(session, job->trace, err);
    struct findings findings = {json_object(), json_object()};
    struct clr_report_message report;
    struct clr_message request = {.kind = CLR_MESSAGE_RUN,
                                  .run = {.sets = job->sets,
                                          .open_loop = job->open_loop,
                                          .ulp = job->ulp,
                                          .rtol = job->rtol,
                                          .atol = job->atol,
                                          .type = job->type,
                                          .saves = job->saves,
                                          .profile = job->profile,
                                          .timeline = job->timeline}};
    int status =
        device ? clr_run(session, &request, (struct clr_listener){keep, &findings}, &report, err)
               : -1;

    if (status == 0 && !*report.status)
        status = clr_fail(err, (int)report.code, "%s", report.message);
    if (status == 0 && !report.code && *report.reason)
        clr_session_note(session, report.reason);
    if (status == 0)
        set_result(replay, &report, &findings, &device->facts);
    json_decref(findings.differences);
    json_decref(findings.times);
    clr_session_free(session);
    return status;
}

static char *path_of_output(const struct clr_scratch *scratch, size_t index)
{
    return g_strdup_printf("%s/%zu", scratch->path, index);
}

static int load_outputs(struct clr_replay *replay, struct clr_texts names,
                        const struct clr_scratch *scratch, struct clr_error *err)
{
    for (size_t i = 0; i < names.count && !replay->run.error; i++) {
        g_autofree char *path = path_of_output(scratch, i);
        g_autoptr(GError) error = NULL;
        char *bytes;
        gsize size;

        if (!g_file_get_contents(path, &bytes, &size, &error))
            return clr_fail(err, CLR_CANNOT_RUN, "%s: %s", names.items[i], error->message);
        g_hash_table_insert(replay->outputs, g_strdup(names.items[i]),
                            g_bytes_new_take(bytes, size));
    }
    return 0;
}

/* Outputs come from the worker as files. */
static int run(struct clr_replay *replay, const struct clr_run_options *options,
               struct clr_error *err)
{
    struct clr_job_message job = clr_replay_job(replay);
    struct clr_texts names = clr_texts_of(options->outputs);
    g_autoptr(GPtrArray) saves = g_ptr_array_new_with_free_func(g_free);
    struct clr_scratch scratch = {0};
    int status;

    job.saves = clr_texts_of(options->saves);
    job.timeline = options->timeline;
    if (clr_check_files_of_run(&job, err) < 0 ||
        (names.count && clr_scratch_open(&scratch, NULL, err) < 0))
        return -1;
    for (const char *const *save = options->saves; save && *save; save++)
        g_ptr_array_add(saves, g_strdup(*save));
    for (size_t i = 0; i < names.count; i++) {
        g_autofree char *path = path_of_output(&scratch, i);

        g_ptr_array_add(saves, clr_join_assignment(names.items[i], path));
    }
    job.saves = clr_texts_of_array(saves);
    job.profile = options->profile;
    status = run_job(replay, &job, err) < 0 ? -1 : load_outputs(replay, names, &scratch, err);
    clr_scratch_close(&scratch);
    return status;
}

const struct clr_run_result *clr_replay_run(struct clr_replay *replay,
                                            const struct clr_run_options *options,
                                            struct clr_error *err)
{
    struct clr_run_options own;
    int status = clr_take_options(&own, sizeof own, options, err);

    g_hash_table_remove_all(replay->outputs);
    g_string_chunk_clear(replay->texts);
    if (status == 0 && !replay->job.trace)
        status = clr_fail(err, CLR_BAD_INPUT, "a run needs a trace");
    if (status < 0)
        return NULL;
    clr_begin_call();
    status = run(replay, &own, err);
    clr_end_call();
    return status < 0 ? NULL : &replay->run;
}

const void *clr_replay_output(const struct clr_replay *replay, const char *name, size_t *size,
                              struct clr_error *err)
{
    GBytes *bytes = g_hash_table_lookup(replay->outputs, name);

    if (bytes)
        return g_bytes_get_data(bytes, size);
    clr_error_set(
        err, CLR_BAD_INPUT,
        "there is no output \"%s\"; name it in the `outputs` of a run that reaches its end", name);
    return NULL;
}
