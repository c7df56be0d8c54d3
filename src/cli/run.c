#include "replay/run.h"

#include "cli/cli.h"

static char **saves;

static const GOptionEntry options[] = {
    {"save", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &saves,
     "Write read0, last or last:float to a file: NumPy if it ends in .npy, else raw bytes",
     "OUTPUT=FILE"},
    {0},
};

static const struct usage usage = {
    .operands = "TRACE",
    .summary = "Replay a trace and check each output against the recording.\n"
               "Exit: 0 match or patched; 1 differs, crashed or hung; 2 bad input; 125 cannot run "
               "on this device.",
    .example = "clreplay run app.cltrace --device intel --set blur.radius=3 --save last=out.npy",
    .options = {replay_option_entries, options},
};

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
        "{ss sI sI sI sI sI sb so so so so}", "status", report->status, "launches",
        (json_int_t)report->launches, "set_arg_calls", (json_int_t)report->set_arg_calls,
        "outputs_checked", (json_int_t)report->outputs_checked, "outputs_differing",
        (json_int_t)report->outputs_differing, "bytes_masked", (json_int_t)report->bytes_masked,
        "complete", (int)report->complete, "unrecorded", json_texts(report->unrecorded), "platform",
        json_text(device->facts.platform), "device", json_text(device->facts.name), "error",
        json_text(report->code ? report->message : NULL)));
}

static int run(struct clr_supervisor *supervisor, const char *trace, struct clr_error *err)
{
    struct clr_job_message job = {
        .trace = trace,
        .sets = texts_of(replay_options.sets),
        .saves = texts_of(saves),
        .open_loop = (uint64_t)replay_options.open_loop,
    };
    const struct clr_found_device *device = clr_supervisor_choose(supervisor, trace, err);
    struct clr_report_message outcome;

    if (!device || clr_run(supervisor, &job, replay_options.timeout, &outcome, err) < 0)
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
    supervisor = start_supervisor(!wants_json);
    status = run(supervisor, argv[1], &err);
    clr_supervisor_free(supervisor);
    return status;
}
