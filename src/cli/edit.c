#include "cli/cli.h"

int command_edit(struct clr_arguments *arguments, struct clr_error *err)
{
    const struct clr_edit_options *options = clr_arguments_options(arguments);
    struct clr_replay *replay = given_replay(arguments, *clr_arguments_operands(arguments), err);
    const struct clr_run_result *result = replay ? clr_replay_edit(replay, options, err) : NULL;

    if (result && wants_json)
        puts(result->json);
    else if (result)
        say("wrote %s: launches %zu, outputs changed %zu", options->output, result->launches,
            result->outputs_differing);
    clr_replay_free(replay);
    return result ? CLR_OK : -1;
}
