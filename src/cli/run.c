#include "cli/cli.h"

static char **saves;
static char *timeline;
static gboolean profile;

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
               "Exit: 0 match, patched or unchecked; 1 differs, crashed or hung; 2 bad input; 125 "
               "inconclusive, "
               "or cannot run on this device.",
    .example = "clreplay run app.cltrace --device intel --set blur.radius=3 --save last=out.npy",
    .options = {patch_option_entries, loop_option_entries, device_option_entries, options,
                tolerance_option_entries},
};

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

static int print_result(const struct clr_run_result *result)
{
    if (result->error)
        say_text(result->error);
    if (profile && !wants_json)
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

int command_run(int argc, char **argv)
{
    struct clr_error err;
    struct clr_replay *replay = parse_arguments(&usage, &argc, argv, &err) < 0
                                    ? NULL
                                    : given_replay(argv[1], !wants_json, &err);
    struct clr_run_options run = {sizeof run, .saves = (void *)saves, timeline, profile};
    const struct clr_run_result *result = replay ? clr_replay_run(replay, &run, &err) : NULL;
    int status = result ? print_result(result) : report(&err);

    clr_replay_free(replay);
    return status;
}
