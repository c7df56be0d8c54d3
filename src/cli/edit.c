#include "base/outfile.h"
#include "cli/cli.h"
#include "tools/run/run.h"

static const char *output;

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

static int edit(struct clr_session *session, struct clr_arguments *arguments, struct clr_error *err)
{
    const char *trace = *clr_arguments_operands(arguments);
    const struct clr_replay_options *options = clr_arguments_replay(arguments);
    struct clr_message request = {
        .kind = CLR_MESSAGE_RUN,
        .run = {.sets = clr_texts_of(options->patches), .open_loop = options->open_loop}};
    const struct clr_found_device *device;
    struct clr_report_message outcome;

    request.run.output = output;
    device = clr_session_choose(session, trace, err);
    if (!device || clr_run(session, &request, (struct clr_listener){0}, &outcome, err) < 0)
        return -1;
    if (outcome.code)
        return clr_fail(err, (int)outcome.code, "%s", outcome.message);
    print_outcome(&outcome, device);
    return 0;
}

int command_edit(struct clr_arguments *arguments, struct clr_error *err)
{
    struct clr_session_options options = given_session(arguments);
    struct clr_session *session;
    int status;

    output = clr_arguments_value(arguments, "output");
    if (clr_outfile_try(output, err) < 0)
        return -1;
    session = clr_session_new(&options);
    status = edit(session, arguments, err);
    clr_session_free(session);
    return status < 0 ? -1 : CLR_OK;
}
