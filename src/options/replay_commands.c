/* The commands that replay a trace once. */
#include "options/table.h"

static const struct clr_option_row run[] = {
    {{"env", "NAME=VALUE", "Set this variable for the driver"}, CLR_SHARED(environment)},
    {{"keep-builds", "DIR",
      "Write each program's source, options, build log and binary into this new or empty folder"},
     CLR_OWN(run, keep_builds),
     .file = CLR_WRITES_FOLDER},
    {{"save", "OUTPUT=FILE",
      "Write read0, last, last:float, or the buffer KERNEL@3.ARG after that launch, to a file: "
      "NumPy if it ends in .npy, else raw bytes"},
     CLR_OWN(run, saves),
     .file = CLR_WRITES_SAVE},
    {{"debug", NULL, "Run the driver under gdb, which stops at a crash"}, CLR_OWN(run, debug)},
    {{"stop-at", "LAUNCH", "With --debug, stop before this launch: 17, or KERNEL@3"},
     CLR_OWN(run, stop_at),
     .once = true},
    {{"wrap", "COMMAND", "Run the driver under this tool, such as 'valgrind -q'"},
     CLR_SHARED(wrap),
     .once = true},
    {{"profile", NULL, "Print the time of each kernel and build"}, CLR_OWN(run, profile)},
    {{"timeline", "FILE", "Write each command's time as Chrome trace JSON, for Perfetto"},
     CLR_OWN(run, timeline),
     .file = CLR_WRITES_TIMELINE},
    {{0}},
};

static const struct clr_option_row edit[] = {
    {{"output", "NEW", "The trace to write", 'o'},
     CLR_OWN(edit, output),
     .required = true,
     .file = CLR_WRITES_TRACE},
    {{0}},
};

const struct clr_command_row clr_replay_commands[] = {
    {{.name = "run",
      .summary = "Replay a trace, with patches, and check its outputs",
      .operands = "TRACE",
      .description = "Replay a trace and check each output against the recording.\n"
                     "Exit: 0 match, patched or unchecked; 1 differs, crashed or hung; 2 bad "
                     "input; 125 inconclusive, or cannot run on this device.",
      .example = "clreplay run app.cltrace --device intel --set blur.radius=3 --save last=out.npy"},
     .groups = {clr_patch_rows, clr_open_loop_rows, run, clr_portable_rows, clr_tolerance_rows,
                clr_device_rows, clr_worker_rows, clr_sandbox_rows, clr_json_rows},
     .size = sizeof(struct clr_run_options),
     .operand_file = CLR_READS_FILE},
    {{.name = "edit",
      .summary = "Write a patched trace, with fresh expected outputs",
      .operands = "TRACE",
      .description = "Replay a trace with patches, and write that as a new trace, which expects "
                     "the replay's outputs.\n"
                     "Exit: 0 written; 1 the replay crashed or hung; 2 bad input; 125 cannot run "
                     "on this device.",
      .example = "clreplay edit app.cltrace --set blur.radius=3 -o radius3.cltrace"},
     .groups = {edit, clr_patch_rows, clr_open_loop_rows, clr_device_rows, clr_worker_rows,
                clr_sandbox_rows, clr_json_rows},
     .size = sizeof(struct clr_edit_options),
     .operand_file = CLR_READS_FILE},
    {{0}},
};
