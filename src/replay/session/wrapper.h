/* A tool that the workers of the chosen device run under: gdb, or the command of --wrap.
 *
 * The worker is confined all the same. Most tools stay outside, and the worker confines itself as
 * ever. Valgrind shares the worker's process and cannot pass those system calls on, so it is
 * started within the confinement. */
#ifndef CLR_REPLAY_SESSION_WRAPPER_H
#define CLR_REPLAY_SESSION_WRAPPER_H

#include "base/error.h"

#include <glib.h>
#include <stdbool.h>

struct clr_wrapper {
    char **words; /* The first is a full path. */
    const char *name;
    bool is_debugger; /* It gets the standard streams. */
    bool is_valgrind;
    /* This is the first exit status other than 0 that it has given for a worker that ended well. */
    int status;
};

/* Both fail if the tool is not installed. The command is split into words as a shell would. */
struct clr_wrapper *clr_wrapper_new(const char *command, struct clr_error *err);
struct clr_wrapper *clr_debugger_new(struct clr_error *err);
void clr_wrapper_free(struct clr_wrapper *wrapper);

/* Returns a descriptor of gdb's first commands, or else of valgrind's suppressions, or -1. The tool
 * is to have it as CLR_SCRIPT_FD. */
int clr_wrapper_script(const struct clr_wrapper *wrapper);

/* Adds the words that come before the worker's. */
void clr_wrapper_add_words(const struct clr_wrapper *wrapper, GStrvBuilder *words);

/* Takes the worker's environment, and returns that of the tool. */
char **clr_wrapper_environment(const struct clr_wrapper *wrapper, char **environment,
                               bool is_confined);

#endif
