#include "tools/reduce/reduce.h"

#include "base/outfile.h"
#include "cli/verdicts.h"

#include <sys/stat.h>

static char *output;
static char *test;
static double seconds = 600;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The trace to write", "SMALL"},
    {"test", 0, 0, G_OPTION_ARG_FILENAME, &test,
     "Keep this shell command's exit status, in place of a verdict; it gets the trace as $1",
     "COMMAND"},
    {"time-limit", 0, 0, G_OPTION_ARG_DOUBLE, &seconds,
     "Keep what there is after this long (default 600; 0 for never)", "SECONDS"},
    {0},
};

static const struct usage usage = {
    .operands = "TRACE",
    .summary =
        "Shrink a trace while it differs, crashes, hangs or fails to build in the same way.\n"
        "Exit: 0 written; 1 the failure does not come again; 2 no failure, or bad input; 125 "
        "cannot run on a device, or the time is up before the failure is confirmed.",
    .example = "clreplay reduce app.cltrace --baseline old/vendors --candidate new/vendors -o "
               "small.cltrace",
    .options = {options, driver_option_entries, tolerance_option_entries},
};

static void say_limits(const struct clr_reduction *reduction)
{
    for (guint i = 0; i < reduction->kept->len; i++)
        say_text(reduction->kept->pdata[i]);
    if (reduction->out_of_time)
        say("the time is up; reduce the new trace again to go on");
    else if (reduction->launches && !reduction->has_reference)
        say("no driver has run it to its end, so its buffers and data stay, and it expects nothing "
            "of its kernels; give a --baseline that does to go further");
    else if (reduction->launches && !reduction->is_in_bounds)
        say("its buffers and data stay, as its kernels cannot be shown to keep within bounds: they "
            "use shared virtual memory, or go out of bounds already; see `clreplay check`");
}

static void tell(const struct clr_reduction *reduction)
{
    struct clr_texts remains = {reduction->remains->len, (void *)reduction->remains->pdata};
    g_autofree char *failure = test ? NULL : clr_describe_verdict(&reduction->verdict);
    struct stat file = {0};

    stat(output, &file);
    say_limits(reduction);
    if (wants_json) {
        print_json(json_pack(
            "{ss so sI sI sI sI so so sb so?}", "status", "written", "output", json_text(output),
            "launches", (json_int_t)reduction->launches, "launches_before",
            (json_int_t)reduction->launches_before, "bytes", (json_int_t)file.st_size, "tries",
            (json_int_t)reduction->tries, "remains", json_texts(remains), "kept",
            json_texts(clr_texts_of_array(reduction->kept)), "out_of_time", reduction->out_of_time,
            "verdict", test ? NULL : verdict_json(&reduction->verdict)));
        return;
    }
    print("%s: %zu of %zu launches, %zd bytes, after %zu tries\n", output, reduction->launches,
          reduction->launches_before, file.st_size, reduction->tries);
    if (failure)
        print("%s: %s\n", clr_verdict_name(reduction->verdict.status), failure);
    print("It keeps build options, arguments, fill patterns, outputs, and:\n");
    for (size_t i = 0; i < remains.count; i++)
        print("  %s\n", remains.items[i]);
}

int command_reduce(int argc, char **argv)
{
    struct clr_reduction reduction;
    struct clr_comparison comparison;
    struct clr_error err;
    int status;

    if (parse_arguments(&usage, &argc, argv, &err) < 0 ||
        check_tolerances((const char *const *)argv + 1, 1, &err) < 0 ||
        require_output(output, "SMALL", &err) < 0)
        return report(&err);
    comparison = given_comparison();
    status =
        clr_reduce(&comparison, &(struct clr_reduction_request){argv[1], output, test, seconds},
                   &reduction, &err);
    clr_comparison_clear(&comparison);
    if (status == 0)
        tell(&reduction);
    clr_reduction_clear(&reduction);
    return status < 0 ? report(&err) : CLR_OK;
}
