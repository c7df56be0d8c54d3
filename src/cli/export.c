#include "triage/export.h"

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
               "of what the device makes of it.\nExit: 0 written; 2 bad input; 125 no such device, "
               "or a call that was not recorded.",
    .example = "clreplay export small.cltrace --device new/vendors -o bug && make -C bug run",
    .options = {options, device_option_entries, tolerance_option_entries},
};

int command_export(int argc, char **argv)
{
    struct clr_verdict verdict;
    struct clr_judge judge;
    struct clr_error err;
    int status;

    if (parse_arguments(&usage, &argc, argv, &err) < 0)
        return report(&err);
    if (!output) {
        clr_error_set(&err, CLR_BAD_INPUT, "-o DIR is missing; see `clreplay export --help`");
        return report(&err);
    }
    judge = given_judge();
    judge.candidate = judge.options.device;
    status = clr_export(&judge, argv[1], output, &verdict, &err);
    if (status == 0 && wants_json)
        print_json(json_pack("{ss so so?}", "status", "written", "output", json_text(output),
                             "verdict",
                             judge.devices[CLR_CANDIDATE] ? verdict_json(&verdict) : NULL));
    else if (status == 0 && judge.devices[CLR_CANDIDATE])
        say("wrote %s; its report has the verdict \"%s\", on %s", output,
            clr_verdict_name(verdict.status), judge.devices[CLR_CANDIDATE]);
    else if (status == 0)
        say("wrote %s; there is no device to replay on, so its report has no actual values",
            output);
    clr_judge_clear(&judge);
    clr_verdict_clear(&verdict);
    return status < 0 ? report(&err) : CLR_OK;
}
