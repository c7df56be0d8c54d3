/* What the commands share. The command line is a client of the public library. */
#ifndef CLR_CLI_CLI_H
#define CLR_CLI_CLI_H

#include <clreplay/clreplay.h>
#include <glib.h>
#include <jansson.h>
#include <stdio.h>

/* clang-format off */
#define COMMANDS(X) \
    X(devices) X(record) X(recover) X(info) X(dump) X(calls) X(diff) X(extract) \
    X(run) X(edit) X(sweep) X(merge) \
    X(apply) X(baseline) X(compare) X(bounds) X(reduce) X(trim) X(pack) X(export) X(check) X(view)
/* clang-format on */

/* Each returns the exit status, or -1 with an error for the caller to report. */
#define DECLARE_COMMAND(name) \
    int command_##name(struct clr_arguments *arguments, struct clr_error *err);
COMMANDS(DECLARE_COMMAND)

/* Set by --json. */
extern bool wants_json;

/* Fills the arguments from the words. It exits after --help. */
int parse_words(const struct clr_command_info *command, char **words,
                struct clr_arguments *arguments, struct clr_error *err);

/* The shared options, with notes going to stderr and signals stopping the work. */
struct clr_replay_options *given_options(struct clr_arguments *arguments);

/* A replay with the given options and patches. `trace` is NULL for a command without one. */
struct clr_replay *given_replay(struct clr_arguments *arguments, const char *trace,
                                struct clr_error *err);

/* The temporary file that stands for standard output, or NULL. Messages name it by its role. */
extern const char *stand_in;

/* `say` writes a line to stderr, and `print` writes to stdout. Control characters, which a trace
 * could aim at the terminal, are shown escaped. */
#define say(...) say_taken(g_strdup_printf(__VA_ARGS__))
#define print(...) print_taken(g_strdup_printf(__VA_ARGS__))
void say_taken(char *text);
void print_taken(char *text);
void say_text(const char *text);

/* Fits the `note` member of an options struct. */
void say_note(void *unused, const char *text);

/* Fills the error, and is worth -1. */
#define fail(err, code, ...) fail_taken(err, code, g_strdup_printf(__VA_ARGS__))
int fail_taken(struct clr_error *err, enum clr_code code, char *message);

/* A JSON string, in which bytes that are not UTF-8 are replaced. */
json_t *json_of_text(const char *text);

/* Prints one line, and drops the reference to the value. */
void print_json(json_t *value);

#endif
