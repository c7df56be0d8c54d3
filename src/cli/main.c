#include "base/host.h"
#include "cli/cli.h"
#include "cli/standard_output.h"

#include <errno.h>
#include <locale.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"devices", command_devices, "List the OpenCL devices"},
    {"record", command_record, "Run a program and record its OpenCL work into a trace"},
    {"recover", command_recover, "Make traces of what a killed `clreplay record` left behind"},
    {"info", command_info, "Show what a trace holds, and the names to patch and measure"},
    {"dump", command_dump, "Print a trace's records, one a line"},
    {"run", command_run, "Replay a trace, with patches, and check its outputs"},
    {"sweep", command_sweep, "Replay a trace for many argument values, into a CSV file"},
    {"merge", command_merge, "Join the result files of a sweep's shards"},
    {"edit", command_edit, "Write a patched trace, with fresh expected outputs"},
    {"compare", command_compare, "Replay traces on two drivers, and find the launch that differs"},
    {"reduce", command_reduce, "Shrink a trace while it fails in the same way"},
    {"trim", command_trim, "Cut a range of launches out of a trace"},
    {"pack", command_pack, "Compress a trace and clear what is private, for sharing"},
    {"export", command_export, "Write a trace as a C program, with a report"},
    {"check", command_check, "Find the faults that make a program unportable"},
};

static void print_usage(FILE *stream)
{
    fputs("Usage: clreplay COMMAND [OPTION...]\n\n"
          "Record an OpenCL program, then replay, patch and sweep it on any device.\n\n",
          stream);
    for (size_t i = 0; i < CLR_COUNT(commands); i++)
        fprintf(stream, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs("\n`clreplay COMMAND --help` shows a command's options and an example.\n", stream);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return CLR_BAD_INPUT;
    }
    for (size_t i = 0; i < CLR_COUNT(commands); i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    if (strcmp(argv[1], "--version") == 0) {
        printf("clreplay %s (trace format %d)\n", CLR_VERSION, CLR_FORMAT);
    } else if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_usage(stdout);
    } else {
        say("there is no command \"%s\"; see `clreplay --help`", argv[1]);
        return CLR_BAD_INPUT;
    }
    return CLR_OK;
}

static void do_nothing(int signal)
{
    (void)signal;
}

int main(int argc, char **argv)
{
    struct clr_error err;
    int status;

    clr_fill_standard_descriptors();
    /* Only the character set: numbers keep their decimal point. */
    setlocale(LC_CTYPE, "");
    setvbuf(stderr, NULL, _IOLBF, 0);
    /* A file size limit should be an error like a full disk. Unlike SIG_IGN, a handler does not
     * pass on to a recorded program. */
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = do_nothing}, NULL);
    status = dispatch(argc, argv);
    if (send_diverted_output(&err) < 0)
        return report(&err);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        say("cannot write to standard output: %s", g_strerror(errno));
        return CLR_BAD_INPUT;
    }
    return status;
}
