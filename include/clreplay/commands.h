/* The commands and their options, for a program that takes options as text: the clreplay command
 * itself, or a binding for another language. A C program can fill the options structs directly. */
#ifndef CLREPLAY_COMMANDS_H
#define CLREPLAY_COMMANDS_H

#include <clreplay/replay.h>

CLR_BEGIN_DECLARATIONS

/* Where a command line has the program that the command runs. */
enum clr_program_place { CLR_NO_PROGRAM, CLR_PROGRAM_AFTER_DASHES, CLR_PROGRAM_AS_OPERANDS };

struct clr_command_info {
    const char *name;
    const char *summary;  /* one line */
    const char *operands; /* as in "TRACE"; NULL if it takes none */
    const char *description;
    const char *example;
    enum clr_program_place program;
};

struct clr_option {
    const char *name;     /* without its dashes */
    const char *argument; /* as in "FILE", or the choices as in "bytes|hash"; NULL for a flag */
    const char *help;
    char letter; /* its short form, or 0 */
};

/* Both count from 0, and return NULL past the last. */
CLR_API const struct clr_command_info *clr_command_at(size_t index);
CLR_API const struct clr_option *clr_command_option(const struct clr_command_info *command,
                                                    size_t index);

/* The options and operands of one use of a command. It keeps copies of all texts. */
struct clr_arguments;

CLR_API struct clr_arguments *clr_arguments_new(const char *command, struct clr_error *err);
CLR_API void clr_arguments_free(struct clr_arguments *arguments);

/* Acts as --NAME=TEXT does. `text` is NULL for a flag. */
CLR_API int clr_arguments_set(struct clr_arguments *arguments, const char *name, const char *text,
                              struct clr_error *err);

/* Call this once, after the last option. Either list may be NULL. It fails if something is missing,
 * or if options do not fit together. */
CLR_API int clr_arguments_finish(struct clr_arguments *arguments, const char *const *operands,
                                 const char *const *program, struct clr_error *err);

/* The structs that the options have filled: the one for clr_replay_new, and the command's own, such
 * as struct clr_run_options for "run". The caller may set more members, such as callbacks. */
CLR_API struct clr_replay_options *clr_arguments_replay(struct clr_arguments *arguments);
CLR_API void *clr_arguments_options(struct clr_arguments *arguments);
CLR_API const char *const *clr_arguments_operands(const struct clr_arguments *arguments);
CLR_API const char *const *clr_arguments_program(const struct clr_arguments *arguments);

/* All texts that an option was given, and the last of them, with "" for a flag. Both are NULL if it
 * was not given. Options that only shape what is printed, such as "json", have no member. */
CLR_API const char *const *clr_arguments_values(const struct clr_arguments *arguments,
                                                const char *name);
CLR_API const char *clr_arguments_value(const struct clr_arguments *arguments, const char *name);

/* For a program that gives its standard streams to the command. It fails if an output would replace
 * an input, another output or the file behind a stream. An output named "-" gets a temporary file,
 * and *stand_in is then its path, else NULL. clr_arguments_send copies that file to a descriptor,
 * if the command has written it, and removes it. */
CLR_API int clr_arguments_use_streams(struct clr_arguments *arguments, const char **stand_in,
                                      struct clr_error *err);
CLR_API int clr_arguments_send(struct clr_arguments *arguments, int descriptor,
                               struct clr_error *err);

CLR_END_DECLARATIONS

#endif
