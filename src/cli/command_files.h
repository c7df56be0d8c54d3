/* What each option and operand does with files, for all commands. */
#ifndef CLR_CLI_COMMAND_FILES_H
#define CLR_CLI_COMMAND_FILES_H

#include "cli/cli.h"

struct command_line {
    const char *command;
    struct clr_texts operands;
    struct clr_texts program; /* that the command runs, with its arguments */
};

/* Fails if an output would cost a file. An option that names standard output gets the path that
 * stands for it. */
int prepare_files(const struct command_line *line, struct clr_error *err);

#endif
