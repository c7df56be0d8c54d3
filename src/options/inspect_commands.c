/* The commands that look into traces without a device. */
#include "options/table.h"

static const struct clr_option_row diff[] = {
    {{"all", NULL, "List all differences and changed lines, not the first 50 of each"},
     CLR_OWN(diff, all)},
    {{0}},
};

static int finish_diff(struct clr_arguments *arguments, struct clr_error *err)
{
    size_t count = clr_texts_of(arguments->operands).count;

    if (count != 2)
        return clr_fail(err, CLR_BAD_INPUT, "diff takes two traces, and has got %zu", count);
    ((struct clr_diff_options *)arguments->own)->other = arguments->operands[1];
    return 0;
}

static const struct clr_option_row extract[] = {
    {{"output", "DIR", "The folder to write, which is new or empty", 'o'},
     CLR_OWN(extract, output),
     .required = true,
     .file = CLR_WRITES_FOLDER},
    {{"only", "WHAT",
      "Write only programs, uploads, outputs, or one such as write3 or last; may be repeated"},
     CLR_OWN(extract, only)},
    {{"npy", NULL, "Write arrays as NumPy's files, with their types and shapes"},
     CLR_OWN(extract, npy)},
    {{0}},
};

const struct clr_command_row clr_inspect_commands[] = {
    {{.name = "diff",
      .summary = "Name what two traces do differently",
      .operands = "TRACE TRACE",
      .description = "Align two traces, and name the sources, options, commands, arguments, "
                     "uploads and outputs that differ. It loads no driver.\n"
                     "Exit: 0 the same; 1 they differ; 2 bad input.",
      .example = "clreplay diff good.cltrace bad.cltrace"},
     .groups = {diff, clr_json_rows},
     .size = sizeof(struct clr_diff_options),
     .operand_repeats = true,
     .operand_file = CLR_READS_FILE,
     .finish = finish_diff},
    {{.name = "extract",
      .summary = "Write a trace's sources, binaries, uploads and outputs as files",
      .operands = "TRACE",
      .description = "Write a trace's sources, included files, build options, binaries, uploads "
                     "and outputs into a folder. It loads no driver.\n"
                     "Exit: 0 written; 2 bad input.",
      .example = "clreplay extract app.cltrace -o parts"},
     .groups = {extract, clr_json_rows},
     .size = sizeof(struct clr_extract_options),
     .operand_file = CLR_READS_FILE},
    {{0}},
};
