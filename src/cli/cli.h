/* What the subcommands share: options, messages and JSON. */
#ifndef CLR_CLI_CLI_H
#define CLR_CLI_CLI_H

#include "replay/session/session.h"
#include "report/json.h"

#include <clreplay/clreplay.h>

/* Each gets the arguments from its own name on, and returns the exit status. */
int command_devices(int argc, char **argv);
int command_record(int argc, char **argv);
int command_recover(int argc, char **argv);
int command_info(int argc, char **argv);
int command_dump(int argc, char **argv);
int command_run(int argc, char **argv);
int command_sweep(int argc, char **argv);
int command_merge(int argc, char **argv);
int command_edit(int argc, char **argv);
int command_check(int argc, char **argv);
int command_compare(int argc, char **argv);
int command_reduce(int argc, char **argv);
int command_trim(int argc, char **argv);
int command_export(int argc, char **argv);
int command_pack(int argc, char **argv);

struct usage {
    const char *operands; /* as in "TRACE"; NULL for none */
    const char *summary;
    const char *example;
    const GOptionEntry *options[6]; /* the unused ones are NULL */
    bool optional;                  /* the operand is */
    bool repeated;                  /* the operand may be */
    bool several_devices;
    bool runs_program; /* takes a command line, and has no --json */
};

/* Set by --json. */
extern gboolean wants_json;

/* Leaves the operands in argv[1] and on, and fails if an output would cost a file: see
 * command_files.c. A program to run may follow the `argc` words, after "--". Exits after --help. */
int parse_arguments(const struct usage *usage, int *argc, char **argv, struct clr_error *err);

/* Fails unless -o was given and can be written. `what` is its name in the help. */
int require_output(const char *output, const char *what, struct clr_error *err);

/* --set and -D, and what they have given, as TARGET=VALUE. */
extern const GOptionEntry patch_option_entries[];
struct clr_texts given_patches(void);

/* The options of all commands that replay. */
struct replay_options {
    char **devices;
    gboolean sandbox, open_loop;
    double timeout;
    char *ulp, *rtol, *atol, *type;
};

extern struct replay_options replay_options;
/* clang-format off */
#define WORKER_OPTION_ENTRIES \
    {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &replay_options.timeout, \
     "Call a command hung after this long (default 60; 0 for never)", "SECONDS"}, \
    {"sandbox", 0, 0, G_OPTION_ARG_NONE, &replay_options.sandbox, \
     "Run the kernels under bubblewrap, with no network and no home folder", NULL}
/* clang-format on */

extern const GOptionEntry device_option_entries[], loop_option_entries[],
    tolerance_option_entries[];

/* With what those options and the patches have given. */
struct clr_replay *given_replay(const char *trace, bool keep_stdout, struct clr_error *err);
struct clr_job_message given_job(const char *trace);
struct clr_session_options supervisor_options(bool keep_stdout);
struct clr_session *start_supervisor(bool keep_stdout);

/* Control characters, which a trace could aim at the terminal, are shown escaped. */
#define say(...) say_taken(g_strdup_printf(__VA_ARGS__))
#define print(...) print_taken(g_strdup_printf(__VA_ARGS__))
void say_taken(char *text);
void print_taken(char *text);
void say_text(const char *text);

/* Says the error, under --json as an object too, and returns its code. */
int report(const struct clr_error *err);

/* One line. Takes the value. */
void print_json(json_t *value);

#endif
