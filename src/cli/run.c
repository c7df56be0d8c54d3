#include "cli/cli.h"

static void print_profile(const char *json)
{
    json_auto_t *result = json_loads(json, 0, NULL);
    size_t index;
    json_t *time;

    json_array_foreach(json_object_get(result, "profile"), index, time)
    {
        double seconds = json_real_value(json_object_get(time, "seconds"));
        json_int_t count = json_integer_value(json_object_get(time, "count"));

        if (!index)
            print("%12s %9s %12s\n", "total ms", "count", "each us");
        print("%12.3f %9lld %12.1f  %s%s\n", seconds * 1e3, count, seconds * 1e6 / (double)count,
              json_is_true(json_object_get(time, "build")) ? "build of " : "",
              json_string_value(json_object_get(time, "name")));
    }
}

static int print_result(const struct clr_run_result *result, bool with_profile)
{
    /* The message stays the last line, where scripts look for it. */
    if (result->backtrace && !wants_json)
        fputs(result->backtrace, stderr);
    if (result->error)
        say_text(result->error);
    if (with_profile && !wants_json)
        print_profile(result->json);
    if (wants_json)
        puts(result->json);
    else if (!result->error || result->code == CLR_BAD_INPUT)
        print("%s: launches %zu, outputs checked %zu, differing from the recording %zu\n",
              result->status, result->launches, result->outputs_checked, result->outputs_differing);
    else
        print("%s\n", result->status);
    return result->code;
}

int command_run(struct clr_arguments *arguments, struct clr_error *err)
{
    const struct clr_run_options *options = clr_arguments_options(arguments);
    struct clr_replay *replay;
    const struct clr_run_result *result;
    int status;

    clr_arguments_replay(arguments)->kernel_stdout = !wants_json;
    replay = given_replay(arguments, *clr_arguments_operands(arguments), err);
    result = replay ? clr_replay_run(replay, options, err) : NULL;
    status = result ? print_result(result, options->profile) : -1;
    clr_replay_free(replay);
    return status;
}
