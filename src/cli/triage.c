/* The commands whose result is a struct clr_triage_result. */
#include "cli/cli.h"

static void print_progress(void *unused, const char *text)
{
    (void)unused;
    if (!wants_json)
        print("%s", text);
    fflush(stdout);
}

/* Prints all but the result's text, frees the replay, and returns the exit status or -1. */
static int conclude(struct clr_replay *replay, const struct clr_triage_result *result)
{
    int status = result ? result->code : -1;

    if (result && wants_json)
        puts(result->json);
    else if (result && result->summary)
        say_text(result->summary);
    clr_replay_free(replay);
    return status;
}

/* This is for a tool that has no `progress` to print its text as it goes. */
static int print_and_conclude(struct clr_replay *replay, const struct clr_triage_result *result)
{
    if (result)
        print_progress(NULL, result->text);
    return conclude(replay, result);
}

static struct clr_replay *replay_of_operand(struct clr_arguments *arguments, struct clr_error *err)
{
    return given_replay(arguments, *clr_arguments_operands(arguments), err);
}

int command_diff(struct clr_arguments *arguments, struct clr_error *err)
{
    const struct clr_diff_options *options = clr_arguments_options(arguments);
    struct clr_replay *replay = replay_of_operand(arguments, err);

    return replay ? print_and_conclude(replay, clr_replay_diff(replay, options, err)) : -1;
}

int command_extract(struct clr_arguments *arguments, struct clr_error *err)
{
    const struct clr_extract_options *options = clr_arguments_options(arguments);
    struct clr_replay *replay = replay_of_operand(arguments, err);

    return replay ? conclude(replay, clr_replay_extract(replay, options, err)) : -1;
}

int command_baseline(struct clr_arguments *arguments, struct clr_error *err)
{
    struct clr_baseline_options *options = clr_arguments_options(arguments);
    struct clr_replay *replay = given_replay(arguments, NULL, err);

    options->traces = clr_arguments_operands(arguments);
    options->progress = print_progress;
    return replay ? conclude(replay, clr_replay_baseline(replay, options, err)) : -1;
}

int command_compare(struct clr_arguments *arguments, struct clr_error *err)
{
    struct clr_compare_options *options = clr_arguments_options(arguments);
    struct clr_replay *replay = given_replay(arguments, NULL, err);

    options->traces = clr_arguments_operands(arguments);
    options->progress = print_progress;
    return replay ? conclude(replay, clr_replay_compare(replay, options, err)) : -1;
}

int command_bounds(struct clr_arguments *arguments, struct clr_error *err)
{
    struct clr_bounds_options *options = clr_arguments_options(arguments);
    struct clr_replay *replay = given_replay(arguments, NULL, err);

    options->traces = clr_arguments_operands(arguments);
    return replay ? print_and_conclude(replay, clr_replay_bounds(replay, options, err)) : -1;
}

int command_check(struct clr_arguments *arguments, struct clr_error *err)
{
    struct clr_check_options *options = clr_arguments_options(arguments);
    struct clr_replay *replay = replay_of_operand(arguments, err);

    options->progress = print_progress;
    return replay ? conclude(replay, clr_replay_check(replay, options, err)) : -1;
}

int command_view(struct clr_arguments *arguments, struct clr_error *err)
{
    const struct clr_view_options *options = clr_arguments_options(arguments);
    struct clr_replay *replay = replay_of_operand(arguments, err);

    return replay ? conclude(replay, clr_replay_view(replay, options, err)) : -1;
}

int command_reduce(struct clr_arguments *arguments, struct clr_error *err)
{
    const struct clr_reduce_options *options = clr_arguments_options(arguments);
    struct clr_replay *replay = replay_of_operand(arguments, err);

    return replay ? print_and_conclude(replay, clr_replay_reduce(replay, options, err)) : -1;
}

int command_trim(struct clr_arguments *arguments, struct clr_error *err)
{
    const struct clr_trim_options *options = clr_arguments_options(arguments);
    struct clr_replay *replay = replay_of_operand(arguments, err);

    return replay ? conclude(replay, clr_replay_trim(replay, options, err)) : -1;
}

int command_pack(struct clr_arguments *arguments, struct clr_error *err)
{
    const struct clr_pack_options *options = clr_arguments_options(arguments);
    struct clr_replay *replay = replay_of_operand(arguments, err);

    return replay ? conclude(replay, clr_replay_pack(replay, options, err)) : -1;
}

int command_export(struct clr_arguments *arguments, struct clr_error *err)
{
    const struct clr_export_options *options = clr_arguments_options(arguments);
    struct clr_replay *replay = replay_of_operand(arguments, err);

    return replay ? conclude(replay, clr_replay_export(replay, options, err)) : -1;
}
