#include "replay/run.h"

#include "cli/cli.h"

static char **saves;
static json_t *differences; /* by output */

static const GOptionEntry options[] = {
    {"save", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &saves,
     "Write read0, last, last:float, or the buffer KERNEL@3.ARG after that launch, to a file: "
     "NumPy if it ends in .npy, else raw bytes",
     "OUTPUT=FILE"},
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
static int keep_difference(void *unused, const struct clr_message *message, struct clr_error *err)
{
    const struct clr_difference_message *difference = &message->difference;
    g_autofree char *name = g_strdup_printf("read%zu", difference->output);
    bool located = *difference->type;

    (void)unused, (void)err;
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

static json_t *list_differences(void)
{
    json_t *list = json_array();
    const char *name;
    json_t *difference;

    json_object_foreach (differences, name, difference)
        json_array_append(list, difference);
    return list;
}

static void print_report(const struct clr_report_message *report,
                         const struct clr_found_device *device)
{
    if (!wants_json) {
        if (report->code == CLR_OK || report->code == CLR_BAD_INPUT)
            print("%s: launches %zu, outputs checked %zu, differing from the recording %zu\n",
                  report->status, report->launches, report->outputs_checked,
                  report->outputs_differing);
        else
            print("%s\n", report->status);
        return;
    }
    print_json(json_pack(
        "{ss sI sI sI sI sI sI so sb so so so so}", "status", report->status, "launches",
        (json_int_t)report->launches, "set_arg_calls", (json_int_t)report->set_arg_calls,
        "outputs_checked", (json_int_t)report->outputs_checked, "outputs_differing",
        (json_int_t)report->outputs_differing, "bytes_masked", (json_int_t)report->bytes_masked,
        "elements_tolerated", (json_int_t)report->tolerated, "differences", list_differences(),
        "complete", (int)report->complete, "unrecorded", json_texts(report->unrecorded), "platform",
        json_text(device->facts.platform), "device", json_text(device->facts.name), "error",
        json_text(report->code ? report->message : NULL)));
}

static int run(struct clr_supervisor *supervisor, const char *trace, struct clr_error *err)
{
    struct clr_job_message job = given_job(trace);
    const struct clr_found_device *device = clr_supervisor_choose(supervisor, trace, err);
    struct clr_report_message outcome;

    job.saves = texts_of(saves);
    if (!device || clr_run(supervisor, &job, (struct clr_listener){keep_difference},
                           replay_options.timeout, &outcome, err) < 0)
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
    supervisor = start_supervisor(!wants_json);
    status = run(supervisor, argv[1], &err);
    clr_supervisor_free(supervisor);
    json_decref(differences);
    return status;
}
