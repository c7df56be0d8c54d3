#include "base/janitor.h"
#include "base/outfile.h"
#include "cli/cli.h"
#include "tools/run/run.h"

static char *output;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The trace to write", "NEW"},
    {0},
};

static const struct usage usage = {
    .operands = "TRACE",
    .summary = "Replay a trace with patches, and write that as a new trace, which expects the "
               "replay's outputs.\n"
               "Exit: 0 written; 1 the replay crashed or hung; 2 bad input; 125 cannot run on this "
               "device.",
    .example = "clreplay edit app.cltrace --set blur.radius=3 -o radius3.cltrace",
    .options = {options, patch_option_entries, loop_option_entries, device_option_entries},
};

static void print_outcome(const struct clr_report_message *outcome,
                          const struct clr_found_device *device)
{
    if (strcmp(outcome->status, "differs") == 0)
        say("the new trace expects this device's values also where no patch explains the "
            "difference");
    if (wants_json)
        print_json(json_pack("{ss so sI sI so so}", "status", "written", "output",
                             json_text(output), "launches", (json_int_t)outcome->launches,
                             "outputs_changed", (json_int_t)outcome->outputs_differing, "platform",
                             json_text(device->facts.platform), "device",
                             json_text(device->facts.name)));
    else
        say("wrote %s: launches %zu, outputs changed %zu", output, outcome->launches,
            outcome->outputs_differing);
}

/* The file is this process's, so that a worker that dies leaves none behind. */
static int edit(struct clr_session *session, const char *trace, struct clr_outfile *file,
                struct clr_error *err)
{
    struct clr_message request = {
        .kind = CLR_MESSAGE_RUN,
        .run = {.sets = given_patches(), .open_loop = (uint64_t)replay_options.open_loop}};
    const struct clr_found_device *device;
    struct clr_report_message outcome;

    request.run.output = output;
    request.run.draft = clr_outfile_flush(file, err);
    device = request.run.draft ? clr_session_choose(session, trace, err) : NULL;
    if (!device || clr_run(session, &request, (struct clr_listener){0}, &outcome, err) < 0)
        return -1;
    if (outcome.code)
        return clr_fail(err, (int)outcome.code, "%s", outcome.message);
    if (clr_outfile_commit(file, "", err) < 0)
        return -1;
    print_outcome(&outcome, device);
    return 0;
}

int command_edit(int argc, char **argv)
{
    struct clr_session *session;
    struct clr_janitor janitor = {0};
    struct clr_outfile *file;
    const char *draft;
    struct clr_error err;
    int status;

    if (parse_arguments(&usage, &argc, argv, &err) < 0 || require_output(output, "NEW", &err) < 0)
        return report(&err);
    session = start_supervisor(false);
    file = clr_outfile_open(output, &err);
    draft = file ? clr_outfile_flush(file, &err) : NULL;
    if (draft && *draft)
        janitor = clr_janitor_for_path(draft);
    status = draft ? edit(session, argv[1], file, &err) : -1;
    clr_outfile_close(file);
    clr_janitor_dismiss(&janitor);
    clr_session_free(session);
    return status < 0 ? report(&err) : CLR_OK;
}
