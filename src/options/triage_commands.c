/* The commands that find out why a trace fails, and prepare it for a bug report. */
#include "options/table.h"

#define BASELINE_ROW(command) \
    { \
        {"baseline", "D", \
         "The driver that is right, as --device takes it, or a file or folder that `baseline` " \
         "has written (default: the recording)"}, \
            CLR_OWN(command, baseline), .once = true, .file = CLR_READS_DRIVER \
    }

/* clang-format off */
#define SIDE_ROWS(command) \
    {{"baseline-set", "TARGET=VALUE", "Patch the baseline alone, as with options+=-cl-opt-disable"}, \
     CLR_OWN(command, baseline_patches), .file = CLR_READS_PATCH}, \
    {{"baseline-env", "NAME=VALUE", "Set this variable for the baseline's driver alone"}, \
     CLR_OWN(command, baseline_environment)}, \
    {{"candidate-set", "TARGET=VALUE", "Patch the candidate alone, as to try a workaround"}, \
     CLR_SHARED(patches), .file = CLR_READS_PATCH}, \
    {{"candidate-env", "NAME=VALUE", \
      "Set this variable for the candidate's driver alone. With any of these four and no " \
      "--baseline, one device is on both sides"}, \
     CLR_SHARED(environment)}
/* clang-format on */

static const struct clr_option_row candidate[] = {
    {{"candidate", "D", "The driver under test"},
     CLR_SHARED(device),
     .once = true,
     .file = CLR_READS_DRIVER},
    {{0}},
};

static const struct clr_option_row compare[] = {
    BASELINE_ROW(compare),
    SIDE_ROWS(compare),
    {{"every-launch", NULL, "Compare memory after each command even if all outputs are equal"},
     CLR_OWN(compare, every_launch)},
    {{"slower-than", "RATIO",
      "Time each kernel and build, and fail past this ratio, as in 1.2 or 20%"},
     CLR_OWN(compare, slower_than)},
    {{"rounds", "N", "The most rounds of timing (default 20)"},
     CLR_OWN(compare, rounds),
     .least = 5,
     .most = INT32_MAX},
    {{"keep-builds", "DIR",
      "Write both sides' sources, options, build logs and binaries into this new or empty folder"},
     CLR_OWN(compare, keep_builds),
     .file = CLR_WRITES_FOLDER},
    {{"wrap", "COMMAND", "Run the candidate's driver under this tool, such as 'valgrind -q'"},
     CLR_SHARED(wrap),
     .once = true},
    {{"known", "FILE", "Known failures: on each line a trace, then maybe its kernels"},
     CLR_OWN(compare, known),
     .once = true,
     .file = CLR_READS_FILE},
    {{"junit", "FILE", "Write a JUnit report"}, CLR_OWN(compare, junit), .file = CLR_WRITES_JUNIT},
    {{"html", "FILE", "Write a page with both sides' values, timings and sources"},
     CLR_OWN(compare, html),
     .file = CLR_WRITES_PAGE},
    {{0}},
};

static const struct clr_option_row baseline[] = {
    {{"output", "FILE|DIR",
      "The .clbase file to write, or a folder for several (default: beside each trace)", 'o'},
     CLR_OWN(baseline, output),
     .file = CLR_WRITES_BASELINES},
    {{"keep", "SHARE",
      "Keep values for this share of the memory that launches change, or `all` (default 8%)"},
     CLR_OWN(baseline, keep)},
    {{0}},
};

static const struct clr_option_row bounds[] = {
    {{"output", "FILE", "The file of bounds to write", 'o'},
     CLR_OWN(bounds, output),
     .required = true,
     .file = CLR_WRITES_BOUNDS},
    {{"device", "D",
      "A driver that you trust: part of its name, P:D, or its path; give two or more", 'd'},
     CLR_OWN(bounds, devices),
     .file = CLR_READS_DRIVER},
    {{"margin", "N",
      "Allow this many times the largest difference, and more where runs vary (default 4)"},
     CLR_OWN(bounds, margin),
     .least = 1,
     .most = 1000},
    {{0}},
};

static const struct clr_option_row reduce[] = {
    {{"output", "SMALL", "The trace to write", 'o'},
     CLR_OWN(reduce, output),
     .required = true,
     .file = CLR_WRITES_TRACE},
    BASELINE_ROW(reduce),
    SIDE_ROWS(reduce),
    {{"test", "COMMAND",
      "Keep this shell command's exit status, in place of a verdict; it gets the trace as $1"},
     CLR_OWN(reduce, test),
     .once = true,
     .file = CLR_READS_SHELL_COMMAND},
    {{"time-limit", "SECONDS", "Keep what there is after this long (default 600; 0 for never)"},
     CLR_OWN(reduce, time_limit),
     .zero_is_none = true},
    {{"keep-kernels", NULL, "Leave the kernels' bodies whole, which C-Vise would shrink"},
     CLR_OWN(reduce, keep_kernels)},
    {{"trusted", "D", "A second driver that is right, to judge smaller kernels beside Oclgrind"},
     CLR_OWN(reduce, trusted),
     .once = true,
     .file = CLR_READS_DRIVER},
    {{0}},
};

static const struct clr_option_row view[] = {
    {{"output", "FILE", "The page to write", 'o'},
     CLR_OWN(view, output),
     .required = true,
     .file = CLR_WRITES_PAGE},
    {{"after", "LAUNCHES", "Show the buffers after these launches: 17, 17-20, KERNEL@3 or KERNEL"},
     CLR_OWN(view, after)},
    {{"buffer", "NAME", "Make room for this upload or output first: write3, read7 or last"},
     CLR_OWN(view, buffers)},
    {{"max-data", "SIZE", "The most bytes of buffers that the page holds (default 16M)"},
     CLR_OWN(view, max_data),
     .parse = clr_option_parse_size},
    {{"no-replay", NULL, "Load no driver, and leave out the device's times"},
     CLR_OWN(view, no_replay)},
    {{0}},
};

static const struct clr_option_row trim[] = {
    {{"output", "PART", "The trace to write", 'o'},
     CLR_OWN(trim, output),
     .required = true,
     .file = CLR_WRITES_TRACE},
    {{"launches", "A-B", "The launches to keep, counted from 0: 7, 7-9 or 7-"},
     CLR_OWN(trim, launches),
     .once = true},
    {{0}},
};

static const struct clr_option_row pack[] = {
    {{"output", "NEW", "The trace to write (default: replace TRACE)", 'o'},
     CLR_OWN(pack, output),
     .file = CLR_WRITES_TRACE},
    {{0}},
};

/* With this, the options of a comparison serve for its export as they are. */
static int parse_candidate(struct clr_arguments *arguments, const struct clr_option_row *row,
                           const char *text, struct clr_error *err)
{
    (void)row;
    return clr_arguments_set(arguments, "device", text, err);
}

static const struct clr_option_row export[] = {
    {{"output", "DIR", "A new or empty folder", 'o'},
     CLR_OWN(export, output),
     .required = true,
     .file = CLR_WRITES_FOLDER},
    BASELINE_ROW(export),
    {{"candidate", "D", "The same as --device"}, .parse = parse_candidate},
    SIDE_ROWS(export),
    {{0}},
};

static const struct clr_option_row check[] = {
    {{"also", "D", "Try the builds on this driver too, beside the installed ones"},
     CLR_OWN(check, also),
     .file = CLR_READS_DRIVER},
    {{0}},
};

const struct clr_command_row clr_triage_commands[] = {
    {{.name = "compare",
      .summary = "Replay traces on two drivers, and find the launch that differs",
      .operands = "TRACE|FOLDER...",
      .description =
          "Replay traces on two drivers, and name the first launch whose memory differs.\n"
          "Exit: 0 same, unstable or known; 1 differs, crashed, hung, build-failed or slower; 2 "
          "bad input; 125 inconclusive, or cannot run on a device.",
      .example = "clreplay compare traces/ --baseline old/vendors --candidate new/vendors --html "
                 "report.html"},
     .groups = {candidate, compare, clr_portable_rows, clr_tolerance_rows, clr_worker_rows,
                clr_sandbox_rows, clr_json_rows},
     .operand_repeats = true,
     .size = sizeof(struct clr_compare_options),
     .operand_file = CLR_READS_FILE},
    {{.name = "baseline",
      .summary = "Store a driver's results, to compare with once it is gone",
      .operands = "TRACE|FOLDER...",
      .description =
          "Store what `compare --baseline FILE` needs of this device, to name the first launch "
          "that differs later or on another machine.\n"
          "Exit: 0 written; 1 the replay crashed or hung; 2 bad input; 125 cannot run on this "
          "device.",
      .example = "clreplay baseline app.cltrace --device old/vendors -o app.clbase"},
     .groups = {baseline, clr_device_rows, clr_worker_rows, clr_sandbox_rows, clr_json_rows},
     .operand_repeats = true,
     .size = sizeof(struct clr_baseline_options),
     .operand_file = CLR_READS_FILE},
    {{.name = "bounds",
      .summary = "Propose bounds from what trusted drivers differ in",
      .operands = "TRACE|FOLDER...",
      .description =
          "Write a file for --bounds that allows what the drivers legally differ in, by kernel and "
          "argument. A wrong difference gets no bound and is named, and with three drivers so is "
          "the odd one out.\n"
          "Exit: 0 written; 1 written, but something is wrong, crashed or hung; 2 bad input; 125 "
          "no bound holds somewhere, or cannot run on a device.",
      .example = "clreplay bounds traces/ --device pocl --device intel -o bounds.txt"},
     .groups = {bounds, clr_worker_rows, clr_sandbox_rows, clr_json_rows},
     .operand_repeats = true,
     .size = sizeof(struct clr_bounds_options),
     .operand_file = CLR_READS_FILE},
    {{.name = "reduce",
      .summary = "Shrink a trace while it fails in the same way",
      .operands = "TRACE",
      .description =
          "Shrink a trace while it differs, crashes, hangs or fails to build in the same way. "
          "With C-Vise and Oclgrind installed, its kernels shrink too.\n"
          "Exit: 0 written; 1 the failure does not come again; 2 no failure, or bad input; 125 "
          "cannot run on a device, or the time is up before the failure is confirmed.",
      .example = "clreplay reduce app.cltrace --baseline old/vendors --candidate new/vendors -o "
                 "small.cltrace"},
     .groups = {reduce, candidate, clr_portable_rows, clr_tolerance_rows, clr_worker_rows,
                clr_sandbox_rows, clr_json_rows},
     .size = sizeof(struct clr_reduce_options),
     .operand_file = CLR_READS_FILE},
    {{.name = "view",
      .summary = "Write a trace as a web page, with its timeline, sources and buffers",
      .operands = "TRACE",
      .description =
          "Write one page that loads nothing: the timeline by queue, the launches with their "
          "arguments, the sources, and the buffers. Its times are from a replay, if there is a "
          "device.\n"
          "Exit: 0 written, even if the replay failed; 2 bad input; 125 no device for --device or "
          "--after.",
      .example = "clreplay view app.cltrace --after blur@3 -o trace.html"},
     .groups = {view, clr_device_rows, clr_worker_rows, clr_sandbox_rows, clr_json_rows},
     .size = sizeof(struct clr_view_options),
     .operand_file = CLR_READS_FILE},
    {{.name = "trim",
      .summary = "Cut a range of launches out of a trace",
      .operands = "TRACE",
      .description = "Write a trace of some launches. It starts with the memory that they use, "
                     "and expects what they write, both as this device gives them.\n"
                     "Exit: 0 written; 1 the replay crashed or hung; 2 bad input; 125 cannot run "
                     "on this device.",
      .example = "clreplay trim app.cltrace --launches 5000-5010 -o part.cltrace"},
     .groups = {trim, clr_device_rows, clr_worker_rows, clr_sandbox_rows, clr_json_rows},
     .size = sizeof(struct clr_trim_options),
     .operand_file = CLR_READS_FILE},
    {{.name = "pack",
      .summary = "Compress a trace and clear what is private, for sharing",
      .operands = "TRACE",
      .description =
          "Make a trace fit to share: compress it as far as it goes, and clear its command line, "
          "the paths of this machine and the padding in structs and vectors. Where that could "
          "change what a kernel computes, a replay shows that it does not.\n"
          "Exit: 0 written; 2 bad input; 125 it needs a device, or the paths that it has.",
      .example = "clreplay pack app.cltrace -o shared.cltrace"},
     .groups = {pack, clr_device_rows, clr_worker_rows, clr_sandbox_rows, clr_json_rows},
     .size = sizeof(struct clr_pack_options),
     .operand_file = CLR_READS_FILE},
    {{.name = "export",
      .summary = "Write a trace as a C program, with a report",
      .operands = "TRACE",
      .description =
          "Write a trace as a C program that needs only OpenCL, with its kernels, data, a "
          "Makefile and a report of what that program does on the device.\n"
          "Exit: 0 written; 2 bad input; 125 no such device, or a call that was not recorded.",
      .example = "clreplay export small.cltrace --device new/vendors -o bug && make -C bug run"},
     .groups = {export, clr_portable_rows, clr_tolerance_rows, clr_device_rows, clr_worker_rows,
                clr_sandbox_rows, clr_json_rows},
     .size = sizeof(struct clr_export_options),
     .operand_file = CLR_READS_FILE},
    {{.name = "check",
      .summary = "Find the faults that make a program unportable",
      .operands = "TRACE",
      .description = "Find the faults that make a program unportable, each with its fix.\n"
                     "Exit: 0 none; 1 findings; 2 bad input; 125 none, but some rules cannot run "
                     "on this device.",
      .example = "clreplay check app.cltrace"},
     .groups = {check, clr_device_rows, clr_worker_rows, clr_sandbox_rows, clr_json_rows},
     .size = sizeof(struct clr_check_options),
     .operand_file = CLR_READS_FILE},
    {{0}},
};
