#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <unistd.h>

bool wants_json;

const char *stand_in;

#define COMMAND_ROW(name) {#name, command_##name},
static const struct {
    const char *name;
    int (*run)(struct clr_arguments *arguments, struct clr_error *err);
} functions[] = {COMMANDS(COMMAND_ROW)};

static void print_usage(FILE *stream)
{
    const struct clr_command_info *command;

    fputs("Usage: clreplay COMMAND [OPTION...]\n\n"
          "Record an OpenCL program, then replay, patch and sweep it on any device.\n\n",
          stream);
    for (size_t i = 0; (command = clr_command_at(i)); i++)
        fprintf(stream, "  %-9s %s\n", command->name, command->summary);
    fputs("\n`clreplay COMMAND --help` shows a command's options and an example.\n", stream);
}

/* Says the error, under --json as an object too, and returns its code. */
static int report(const struct clr_error *err)
{
    say_text(err->message);
    if (wants_json)
        print_json(json_pack("{ss so}", "status",
                             err->code == CLR_CANNOT_RUN ? "unsupported" : "error", "error",
                             json_of_text(err->message)));
    return err->code;
}

static int run_function(const char *name, struct clr_arguments *arguments, struct clr_error *err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        if (strcmp(functions[i].name, name) == 0)
            return functions[i].run(arguments, err);
    return fail(err, CLR_CANNOT_RUN, "clreplay %s is older than libclreplay %s, and has no `%s`",
                CLR_VERSION, clr_version(), name);
}

/* An output named "-" goes to a temporary file, which is sent to standard output at the end. All
 * else that is printed meanwhile goes to stderr. */
static int run_diverted(const char *name, struct clr_arguments *arguments, struct clr_error *err)
{
    int destination = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int status;

    if (destination < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return fail(err, CLR_BAD_INPUT, "cannot write to standard output: %s", g_strerror(errno));
    status = run_function(name, arguments, err);
    if (status < 0)
        status = report(err);
    return clr_arguments_send(arguments, destination, err) < 0 ? -1 : status;
}

static const struct clr_command_info *find_command(const char *name)
{
    const struct clr_command_info *command;
    size_t index = 0;

    while ((command = clr_command_at(index)) && strcmp(command->name, name) != 0)
        index++;
    return command;
}

static int run_command(char **words)
{
    struct clr_error err;
    struct clr_arguments *arguments = clr_arguments_new(words[0], &err);
    int status = arguments ? parse_words(find_command(words[0]), words, arguments, &err) : -1;

    wants_json = arguments && clr_arguments_value(arguments, "json");
    if (status == 0)
        status = clr_arguments_use_streams(arguments, &stand_in, &err);
    if (status == 0)
        status = (stand_in ? run_diverted : run_function)(words[0], arguments, &err);
    if (status < 0)
        status = report(&err);
    stand_in = NULL;
    clr_arguments_free(arguments);
    return status;
}

static int dispatch(char **words)
{
    if (!*words) {
        print_usage(stderr);
        return CLR_BAD_INPUT;
    }
    if (strcmp(*words, "--version") == 0)
        printf("clreplay %s (trace format %d)\n", CLR_VERSION, CLR_FORMAT);
    else if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0)
        print_usage(stdout);
    else
        return run_command(words);
    return CLR_OK;
}

/* /dev/null takes the place of a closed stdin, stdout or stderr, so that no file does. A recorded
 * program still finds them closed. */
static void fill_standard_descriptors(void)
{
    int lowest;

    do
        lowest = open("/dev/null", O_RDWR | O_CLOEXEC);
    while (lowest >= 0 && lowest <= STDERR_FILENO);
    if (lowest >= 0)
        close(lowest);
}

static void do_nothing(int signal)
{
    (void)signal;
}

int main(int argc, char **argv)
{
    int status;

    fill_standard_descriptors();
    /* Only the character set: numbers keep their decimal point. */
    setlocale(LC_CTYPE, "");
    setvbuf(stderr, NULL, _IOLBF, 0);
    /* A file size limit should be an error like a full disk. Unlike SIG_IGN, a handler does not
     * pass on to a recorded program. */
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = do_nothing}, NULL);
    /* If it were ignored, the exit status of workers would be lost. */
    signal(SIGCHLD, SIG_DFL);
    status = dispatch(argv + MIN(argc, 1));
    if (fflush(stdout) != 0 || ferror(stdout)) {
        say("cannot write to standard output: %s", g_strerror(errno));
        return CLR_BAD_INPUT;
    }
    return status;
}
