#include "replay/run.h"

#include "base/outfile.h"
#include "cli/cli.h"

static char **saves;
static char *timeline;
static gboolean profile;
static json_t *times;       /* by name */
static json_t *differences; /* by output */

static const GOptionEntry options[] = {
    {"save", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &saves,
     "Write read0, last, last:float, or the buffer KERNEL@3.ARG after that launch, to a file: "
     "NumPy if it ends in .npy, else raw bytes",
     "OUTPUT=FILE"},
    {"profile", 0, 0, G_OPTION_ARG_NONE, &profile, "Print the time of each kernel and build", NULL},
    {"timeline", 0, 0, G_OPTION_ARG_FILENAME, &timeline,
     "Write each command's time as Chrome trace JSON, for Perfetto", "FILE"},
    {0},
};

static const struct usage usage = {
    .operands = "TRACE",
    .summary = "Replay a trace and check each output against the recording.\n"
               "Exit: 0 match or patched; 1 differs, crashed or hung; 2 bad input; 125 cannot run "
               "on this device.",
    .example = "clreplay run app.cltrace --device intel --set blur.radius=3 --save last=out.npy",
    .options = {patch_option_entries, loop_option_entries, device_option_entries, options,
                tolerance_option_entries},
};

/* A second replay, after a fault, tells of the same outputs again. */
static int keep_difference(const struct clr_difference_message *difference)
{
    g_autofree char *name = g_strdup_printf("read%zu", difference->output);
    bool located = *difference->type;

    return json_object_set_new(
        differences, name,
        json_pack("{ss so so so so so so}", "output", name, "kernel",
                  json_text_or_null(difference->kernel), "type",
                  json_text_or_null(difference->type), "index",
                  located ? json_integer((json_int_t)difference->index) : json_null(), "value",
                  json_text_or_null(difference->value), "recorded",
                  json_text_or_null(difference->recorded), "bytes",
                  located ? json_integer((json_int_t)difference->bytes) : json_null()));
}

static int keep(void *unused, const struct clr_message *message, struct clr_error *err)
{
    const struct clr_time_message *time = &message->time;

    (void)unused, (void)err;
    if (message->kind == CLR_MESSAGE_DIFFERENCE)
        return keep_difference(&message->difference);
    return json_object_set_new_nocheck(
        times, time->name,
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

static void print_profile(void)
{
    const char *name;
    json_t *time;

    print("%12s %9s %12s\n", "total ms", "count", "each us");
    json_object_foreach (times, name, time) {
        double seconds = json_real_value(json_object_get(time, "seconds"));
        json_int_t count = json_integer_value(json_object_get(time, "count"));

        print("%12.3f %9lld %12.1f  %s%s\n", seconds * 1e3, count, seconds * 1e6 / (double)count,
              json_is_true(json_object_get(time, "build")) ? "build of " : "", name);
    }
}

static void print_report(const struct clr_report_message *report,
                         const struct clr_found_device *device)
{
    if (!wants_json) {
        if (profile && json_object_size(times))
            print_profile();
        if (report->code == CLR_OK || report->code == CLR_BAD_INPUT)
            print("%s: launches %zu, outputs checked %zu, differing from the recording %zu\n",
                  report->status, report->launches, report->outputs_checked,
                  report->outputs_differing);
        else
            print("%s\n", report->status);
        return;
    }
    print_json(json_pack(
        "{ss sI sI sI sI sI sI so so sb so so so so}", "status", report->status, "launches",
        (json_int_t)report->launches, "set_arg_calls", (json_int_t)report->set_arg_calls,
        "outputs_checked", (json_int_t)report->outputs_checked, "outputs_differing",
        (json_int_t)report->outputs_differing, "bytes_masked", (json_int_t)report->bytes_masked,
        "elements_tolerated", (json_int_t)report->tolerated, "differences", values_of(differences),
        "profile", values_of(times), "complete", (int)report->complete, "unrecorded",
        json_texts(report->unrecorded), "platform", json_text(device->facts.platform), "device",
        json_text(device->facts.name), "error", json_text(report->code ? report->message : NULL)));
}

static int run(struct clr_supervisor *supervisor, const char *trace, struct clr_error *err)
{
    struct clr_job_message job = given_job(trace);
    const struct clr_found_device *device = clr_supervisor_choose(supervisor, trace, err);
    struct clr_report_message outcome;

    job.saves = texts_of(saves);
    job.profile = (uint64_t)profile;
    job.timeline = timeline;
    if (!device || (timeline && clr_outfile_spare(timeline, trace, err) < 0) ||
        clr_run(supervisor, &job, (struct clr_listener){keep}, replay_options.timeout, &outcome,
                err) < 0)
        return report(err);
    if (!*outcome.status) {
        clr_error_set(err, (int)outcome.code, "%s", outcome.message);
        return report(err);
    }
    if (outcome.code)
        say_text(outcome.message);
    print_report(&outcome, device);
    return !outcome.code && strcmp(outcome.status, "differs") == 0 ? CLR_FAILED : (int)outcome.code;
}

int command_run(int argc, char **argv)
{
    struct clr_supervisor *supervisor;
    struct clr_error err;
    int status;

    if (parse_arguments(&usage, &argc, argv, &err) < 0)
        return report(&err);
    differences = json_object();
    times = json_object();
    supervisor = start_supervisor(!wants_json);
    status = run(supervisor, argv[1], &err);
    clr_supervisor_free(supervisor);
    json_decref(differences);
    json_decref(times);
    return status;
}
