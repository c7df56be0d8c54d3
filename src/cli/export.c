#include "tools/export/export.h"

#include "cli/verdicts.h"

static char *output;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "A new or empty folder", "DIR"},
    {0},
};

static const struct usage usage = {
    .operands = "TRACE",
    .summary = "Write a trace as a C program that needs only OpenCL, with its kernels, data, a "
               "Makefile and a report "
               "of what that program does on the device.\nExit: 0 written; 2 bad input; 125 no "
               "such device, "
               "or a call that was not recorded.",
    .example = "clreplay export small.cltrace --device new/vendors -o bug && make -C bug run",
    .options = {options, device_option_entries, tolerance_option_entries},
};

static void tell(const struct clr_export_result *result)
{
    const struct clr_exported_run *run = &result->run;

    for (guint i = 0; i < result->kept->len; i++)
        say_text(result->kept->pdata[i]);
    if (wants_json)
        print_json(json_pack("{ss so so? so? so so}", "status", "written", "output",
                             json_text(output), "verdict",
                             run->why_not ? NULL : verdict_json(&run->verdict), "exit_status",
                             run->why_not ? NULL : json_integer(run->exit_status), "not_run",
                             json_text_or_null(run->why_not ? run->why_not : ""), "kept",
                             json_texts(clr_texts_of_array(result->kept))));
    else if (run->why_not)
        say("wrote %s; its program was not run, as %s", output, run->why_not);
    else
        say("wrote %s; running its program gives the verdict \"%s\", on %s", output,
            clr_verdict_name(run->verdict.status), run->device);
}

int command_export(int argc, char **argv)
{
    struct clr_export_result result;
    struct clr_comparison comparison;
    struct clr_error err;
    int status;

    if (parse_arguments(&usage, &argc, argv, &err) < 0 ||
        check_tolerances((const char *const *)argv + 1, 1, &err) < 0)
        return report(&err);
    if (!output) {
        clr_error_set(&err, CLR_BAD_INPUT, "-o DIR is missing; see `clreplay export --help`");
        return report(&err);
    }
    comparison = given_comparison();
    comparison.candidate = comparison.options.device;
    status = clr_export(&comparison, argv[1], output, &result, &err);
    clr_comparison_clear(&comparison);
    if (status == 0)
        tell(&result);
    clr_export_result_clear(&result);
    return status < 0 ? report(&err) : CLR_OK;
}
