#include "replay/session/wrapper.h"

#include "base/texts.h"
#include "replay/protocol/confinement.h"

#include <sys/mman.h>
#include <unistd.h>

/* The names that start with clreplay_ are those of engine/debugger.h. Gdb stops before any handler
 * runs, so it must itself tell the worker's page of a signal. Without its session, a second worker
 * would only wait. */
static const char gdb_commands[] = "set confirm off\n"
                                   "set startup-with-shell off\n"
                                   "set breakpoint pending on\n"
                                   "set print thread-events off\n"
                                   "set print inferior-events off\n"
                                   "unset environment LINES\n"
                                   "unset environment COLUMNS\n"
                                   "define hook-stop\n"
                                   "  if !$_isvoid($_exitcode)\n"
                                   "    quit $_exitcode\n"
                                   "  end\n"
                                   "  if !$_isvoid($_exitsignal)\n"
                                   "    quit 128 + $_exitsignal\n"
                                   "  end\n"
                                   "  if *(long *)&clreplay_signal\n"
                                   "    set var **(int **)&clreplay_signal = $_siginfo.si_signo\n"
                                   "  end\n"
                                   "end\n"
                                   "define hook-run\n"
                                   "  if !$_isvoid($clreplay_has_run)\n"
                                   "    echo To replay again, run clreplay again.\\n\n"
                                   "    quit\n"
                                   "  end\n"
                                   "  set $clreplay_has_run = 1\n"
                                   "end\n"
                                   "break clreplay_stop\n"
                                   "commands\n"
                                   "  silent\n"
                                   "  printf \"%s\", (char *)&clreplay_stop_text\n"
                                   "end\n";

/* The system's loader reads whole words of a run path, so any driver with one would fail a check.
 */
static const char suppressions[] = "{\n"
                                   "  run-path-in-words\n"
                                   "  Memcheck:Addr8\n"
                                   "  fun:strncmp\n"
                                   "  fun:is_dst\n"
                                   "}\n";

static struct clr_wrapper *new_wrapper(char **words, const char *advice, struct clr_error *err)
{
    char *path = g_find_program_in_path(*words);
    g_autofree char *name = g_path_get_basename(*words);
    struct clr_wrapper *wrapper;

    if (!path) {
        clr_error_set(err, CLR_CANNOT_RUN, "cannot find the program %s; %s", *words, advice);
        g_strfreev(words);
        return NULL;
    }
    g_free(*words);
    *words = path;
    wrapper = g_new(struct clr_wrapper, 1);
    *wrapper = (struct clr_wrapper){.words = words,
                                    .name = clr_intern(name),
                                    .is_valgrind = g_str_has_prefix(name, "valgrind")};
    return wrapper;
}

struct clr_wrapper *clr_wrapper_new(const char *command, struct clr_error *err)
{
    char **words;

    if (g_shell_parse_argv(command, NULL, &words, NULL))
        return new_wrapper(words, "--wrap takes a command that is installed, such as 'valgrind -q'",
                           err);
    clr_error_set(err, CLR_BAD_INPUT,
                  "--wrap \"%s\" is empty, or has an open quote; give a command such as "
                  "'valgrind -q'",
                  command);
    return NULL;
}

struct clr_wrapper *clr_debugger_new(struct clr_error *err)
{
    struct clr_wrapper *wrapper =
        new_wrapper(g_strdupv((char *[]){"gdb", "-q", NULL}),
                    "--debug needs it, and a crash comes with its backtrace without it", err);

    if (wrapper)
        wrapper->is_debugger = true;
    return wrapper;
}

void clr_wrapper_free(struct clr_wrapper *wrapper)
{
    if (wrapper)
        g_strfreev(wrapper->words);
    g_free(wrapper);
}

int clr_wrapper_script(const struct clr_wrapper *wrapper)
{
    const char *script = wrapper->is_debugger ? gdb_commands : suppressions;
    int file = memfd_create("clreplay-script", MFD_CLOEXEC);

    if (file < 0 || write(file, script, strlen(script)) == (ssize_t)strlen(script))
        return file;
    close(file);
    return -1;
}

void clr_wrapper_add_words(const struct clr_wrapper *wrapper, GStrvBuilder *words)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", CLR_SCRIPT_FD);
    g_autofree char *option = g_strconcat("--suppressions=", path, NULL);

    g_strv_builder_add(words, *wrapper->words);
    if (wrapper->is_valgrind)
        g_strv_builder_add(words, option);
    g_strv_builder_addv(words, (const char **)wrapper->words + 1);
    if (wrapper->is_debugger)
        g_strv_builder_add_many(words, "-x", path, "-ex", "run", "--args", NULL);
}

static void pass_on(char ***environment, const char *name)
{
    const char *value = g_getenv(name);

    *environment = value ? g_environ_setenv(*environment, name, value, true)
                         : g_environ_unsetenv(*environment, name);
}

/* The worker's home is a cache that kernels can write. A tool outside the confinement must not take
 * its start-up files or its programs from there, so the worker gets those variables late. */
char **clr_wrapper_environment(const struct clr_wrapper *wrapper, char **environment,
                               bool is_confined)
{
    static const char *const folders[] = {"HOME", "XDG_CACHE_HOME", "TMPDIR", "PATH"};
    g_autofree char *options = NULL;

    if (wrapper->is_debugger)
        environment = g_environ_setenv(environment, CLR_DEBUGGED_VARIABLE, "1", true);
    if (!is_confined)
        return environment;
    if (wrapper->is_valgrind) {
        /* Its server for gdb needs named pipes. */
        options = g_strconcat("--vgdb=no ", clr_variable("VALGRIND_OPTS", ""), NULL);
        pass_on(&environment, "VALGRIND_LIB");
        return g_environ_setenv(environment, "VALGRIND_OPTS", options, true);
    }
    for (size_t i = 0; i < CLR_COUNT(folders); i++) {
        g_autofree char *late = g_strconcat(CLR_LATE_VARIABLE, folders[i], NULL);

        environment =
            g_environ_setenv(environment, late, g_environ_getenv(environment, folders[i]), true);
        pass_on(&environment, folders[i]);
    }
    pass_on(&environment, "TERM");
    pass_on(&environment, "XDG_CONFIG_HOME");
    return environment;
}
