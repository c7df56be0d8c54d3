#include "tools/reduce/reduce.h"

#include "base/outfile.h"
#include "cli/verdicts.h"

#include <sys/stat.h>

static const char *output;
static const char *test;
static double seconds = 600;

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

int command_reduce(struct clr_arguments *arguments, struct clr_error *err)
{
    struct clr_reduction reduction;
    struct clr_comparison comparison;
    int status;

    output = clr_arguments_value(arguments, "output");
    test = clr_arguments_value(arguments, "test");
    if (clr_arguments_value(arguments, "time-limit"))
        seconds = g_ascii_strtod(clr_arguments_value(arguments, "time-limit"), NULL);
    if (check_tolerances(arguments, clr_arguments_operands(arguments), 1, err) < 0 ||
        clr_outfile_try(output, err) < 0)
        return -1;
    comparison = given_comparison(arguments);
    status = clr_reduce(
        &comparison,
        &(struct clr_reduction_request){*clr_arguments_operands(arguments), output, test, seconds},
        &reduction, err);
    clr_comparison_clear(&comparison);
    if (status == 0)
        tell(&reduction);
    clr_reduction_clear(&reduction);
    return status < 0 ? -1 : CLR_OK;
}
