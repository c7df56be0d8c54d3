#include "cli/cli.h"
#include "cli/recorded_program.h"

static char *output;
static gboolean force_source;
static gboolean exact_builds;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The trace to write", "TRACE"},
    {"force-source", 0, 0, G_OPTION_ARG_NONE, &force_source,
     "Reject cached binaries, so that the program falls back to its source", NULL},
    {"exact-builds", 0, 0, G_OPTION_ARG_NONE, &exact_builds,
     "Leave build options and caches alone; arguments may then have no names", NULL},
    {0},
};

static const struct usage usage = {
    .operands = "-- PROGRAM [ARGUMENT...]",
    .summary = "Run a program and record its OpenCL work.\n"
               "Exit: as the program did (128 + signal), or 125 if the recording failed.",
    .example = "clreplay record -o app.cltrace -- ./app --size 1024",
    .options = {options},
    .runs_program = true,
};

static void announce(const struct clr_recording *recording)
{
    g_autofree char *size = g_format_size(recording->size);
    g_autofree char *unrecorded = g_strjoinv(", ", (char **)recording->unrecorded->pdata);

    say("wrote %s: %zu launch%s, %s", recording->path, recording->launches,
        recording->launches == 1 ? "" : "es", size);
    if (*recording->cut_short)
        say("the trace is incomplete: %s", recording->cut_short);
    if (*unrecorded)
        say("unrecorded, so a replay may fail or differ: %s", unrecorded);
    if (recording->binaries)
        say("programs that came as binaries: %zu. Only this driver can replay them; to get their "
            "source, empty the program's cache or record with --force-source",
            recording->binaries);
}

static int conclude(struct clr_collector *collector, int exit_status)
{
    const struct clr_spool_control *control = clr_collector_control(collector);
    size_t count = clr_collector_finish(collector, exit_status);
    bool failed = !count;

    for (size_t i = 0; i < count; i++) {
        const struct clr_recording *recording = clr_collector_recording(collector, i);

        if (recording->path)
            announce(recording);
        if (recording->error.code)
            say_text(recording->error.message);
        failed |= recording->error.code != 0;
    }
    if (control->process_count > count) {
        say("only the first %d processes were recorded", CLR_MAX_PROCESSES);
        failed = true;
    }
    if (!count && control->layer_started)
        say("nothing was recorded: the program (exit status %d) made no OpenCL context",
            exit_status);
    else if (!count)
        say("nothing was recorded: the program (exit status %d) made no OpenCL call, found no "
            "driver (see `clreplay devices`), or uses a loader without layers, such as the CUDA "
            "toolkit's; for that, put the folder of ocl-icd's libOpenCL.so.1 in LD_LIBRARY_PATH",
            exit_status);
    return failed ? CLR_CANNOT_RUN : exit_status;
}

int command_record(int argc, char **argv)
{
    struct clr_collector *collector;
    struct clr_error err;
    int status;

    if (parse_arguments(&usage, &argc, argv, &err) < 0)
        return report(&err);
    if (!output) {
        say("-o TRACE is missing; see `clreplay record --help`");
        return CLR_BAD_INPUT;
    }
    argv[argc] = NULL;
    collector = clr_collector_open(output, texts_of(argv + 1),
                                   (struct clr_spool_options){force_source, exact_builds}, &err);
    status = collector ? run_recorded_program(argv + 1, collector, &err) : -1;
    if (status < 0)
        say_text(err.message);
    status = status < 0 ? CLR_CANNOT_RUN : conclude(collector, status);
    clr_collector_close(collector);
    return status;
}
