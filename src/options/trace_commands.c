/* The commands that list devices, and that make and read traces. */
#include "options/table.h"

static const struct clr_option_row devices[] = {
    {{"device", "PATH", "List the devices of this vendors folder, .icd file or driver library",
      'd'},
     CLR_SHARED(device),
     .once = true,
     .file = CLR_READS_DRIVER},
    {{0}},
};

static const struct clr_option_row record[] = {
    {{"output", "TRACE", "The trace to write", 'o'},
     CLR_OWN(record, output),
     .required = true,
     .file = CLR_WRITES_TRACE},
    {{"launches", "A-B", "Keep only these launches, with a snapshot of the memory that they need"},
     CLR_OWN(record, launches),
     .once = true},
    {{"kernel", "NAME", "Keep only this kernel's launches, which --launches then counts"},
     CLR_OWN(record, kernel),
     .once = true},
    {{"outputs", "bytes|hash", "Store each output's bytes (the default), or only a digest"},
     CLR_OWN(record, outputs)},
    {{"times", "auto|all|none",
      "Keep the times of as many calls as leave the trace small (the default), of all, or of none"},
     CLR_OWN(record, times)},
    {{"no-sites", NULL,
      "Do not store from which of its functions and lines the program made each call"},
     CLR_OWN(record, no_sites)},
    {{"force-source", NULL, "Reject cached binaries, so that the program falls back to its source"},
     CLR_OWN(record, force_source)},
    {{"exact-builds", NULL,
      "Leave build options and caches alone; arguments may then have no names"},
     CLR_OWN(record, exact_builds)},
    {{"exact", NULL,
      "As --exact-builds, and do not fill new memory with zeros; the trace may then hold freed "
      "heap"},
     CLR_OWN(record, exact)},
    {{"keep-command-line", NULL,
      "Store the program's path and arguments in the trace, and not only its name"},
     CLR_OWN(record, keep_command_line)},
    {{"keep-padding", NULL,
      "Do not clear the padding in struct and 3-vector arguments, which takes a build"},
     CLR_OWN(record, keep_padding)},
    {{"keep-loader", NULL,
      "Do not replace an OpenCL loader that has no layers, and do not set LD_AUDIT"},
     CLR_OWN(record, keep_loader)},
    {{0}},
};

static int finish_record(struct clr_arguments *arguments, struct clr_error *err)
{
    struct clr_record_options *options = arguments->own;

    (void)err;
    options->program = arguments->program;
    options->patches = arguments->replay->patches;
    return 0;
}

static const struct clr_option_row recover[] = {
    {{"output", "TRACE", "The trace to write, in place of the one that `record` was given", 'o'},
     CLR_OWN(recover, output),
     .file = CLR_WRITES_TRACE},
    {{0}},
};

static const struct clr_option_row info[] = {
    {{"all", NULL, "List all inputs and outputs, not the first and last ten"}},
    {{0}},
};

static const struct clr_option_row calls[] = {
    {{"kernel", "NAME",
      "Show only the calls about this kernel; it takes * and ?, and may be repeated"},
     CLR_OWN(calls, kernels)},
    {{"launches", "A-B",
      "Show only these launches, and the calls that lead from the launch before to each"},
     CLR_OWN(calls, launches),
     .once = true},
    {{"function", "NAME",
      "Show only the calls of this function; it takes * and ?, and may be repeated"},
     CLR_OWN(calls, functions)},
    {{"thread", "N", "Show only the calls of this thread"},
     CLR_OWN(calls, thread),
     .least = 1,
     .most = INT64_MAX,
     .once = true},
    {{"failed", NULL, "Show only the calls that gave an error, or never returned"},
     CLR_OWN(calls, failed)},
    {{"stack", NULL,
      "Show each call's whole stack, and not only the way to the program's own code"},
     CLR_OWN(calls, stack)},
    {{0}},
};

const struct clr_command_row clr_trace_commands[] = {
    {{.name = "devices",
      .summary = "List the OpenCL devices",
      .description = "List the OpenCL devices, with the P:D indices that --device takes.",
      .example = "clreplay devices"},
     .groups = {devices, clr_sandbox_rows, clr_json_rows}},
    {{.name = "record",
      .summary = "Run a program and record its OpenCL work into a trace",
      .operands = "-- PROGRAM [ARGUMENT...]",
      .description = "Run a program and record its OpenCL work.\n"
                     "Exit: as the program did (128 + signal), 2 if a patch failed or matched "
                     "nothing, or 125 if the recording failed.",
      .example = "clreplay record -o app.cltrace -- ./app --size 1024",
      .program = CLR_PROGRAM_AS_OPERANDS},
     .groups = {record, clr_patch_rows},
     .size = sizeof(struct clr_record_options),
     .finish = finish_record},
    {{.name = "recover",
      .summary = "Make traces of what a killed `clreplay record` left behind",
      .operands = "[SPOOL]",
      .description =
          "Make traces of the spool folder that `clreplay record` left when it was killed or its\n"
          "disk was full, or of all such folders in TMPDIR.\n"
          "A spool is removed once its traces are written.",
      .example = "clreplay recover -o app.cltrace"},
     .groups = {recover, clr_json_rows},
     .size = sizeof(struct clr_recover_options),
     .operand_is_optional = true},
    {{.name = "info",
      .summary = "Show what a trace holds, and the names to patch and measure",
      .operands = "TRACE",
      .description =
          "Show what a trace holds, and the names that --set, --vary, --save and --measure take.\n"
          "It loads no driver.",
      .example = "clreplay info app.cltrace"},
     .groups = {info, clr_json_rows}},
    {{.name = "calls",
      .summary = "Print a log of the program's calls, with their times and call sites",
      .operands = "TRACE",
      .description = "Print each call on a line: its record's number, time, thread, arguments, "
                     "outcome, launch\n"
                     "number, duration, and the place in the program that made it. A + after a "
                     "time means that\n"
                     "it is an earlier call's. It loads no driver.",
      .example = "clreplay calls app.cltrace --kernel blur --launches 100-120"},
     .groups = {calls, clr_json_rows},
     .size = sizeof(struct clr_calls_options)},
    {{.name = "dump",
      .summary = "Print a trace's records, one a line",
      .operands = "TRACE",
      .description = "Print each record on a line. A launch shows only the arguments that changed.",
      .example = "clreplay dump app.cltrace | grep launch"},
     .groups = {clr_json_rows}},
    {{0}},
};
