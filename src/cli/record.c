#include "cli/cli.h"
#include "cli/patch_server.h"
#include "cli/recorded_program.h"
#include "cli/recordings.h"

static char *output;
static gboolean force_source;
static gboolean exact_builds;
static gboolean exact;
static gboolean keep_loader;
static gboolean keep_command_line;
static gboolean keep_padding;
static char *launches;
static char *kernel;
static char *outputs;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The trace to write", "TRACE"},
    {"launches", 0, 0, G_OPTION_ARG_FILENAME, &launches,
     "Keep only these launches, with a snapshot of the memory that they need", "A-B"},
    {"kernel", 0, 0, G_OPTION_ARG_FILENAME, &kernel,
     "Keep only this kernel's launches, which --launches then counts", "NAME"},
    {"outputs", 0, 0, G_OPTION_ARG_FILENAME, &outputs,
     "Store each output's bytes (the default), or only a digest", "bytes|hash"},
    {"force-source", 0, 0, G_OPTION_ARG_NONE, &force_source,
     "Reject cached binaries, so that the program falls back to its source", NULL},
    {"exact-builds", 0, 0, G_OPTION_ARG_NONE, &exact_builds,
     "Leave build options and caches alone; arguments may then have no names", NULL},
    {"exact", 0, 0, G_OPTION_ARG_NONE, &exact,
     "As --exact-builds, and do not fill new memory with zeros; the trace may then hold freed heap",
     NULL},
    {"keep-command-line", 0, 0, G_OPTION_ARG_NONE, &keep_command_line,
     "Store the program's path and arguments in the trace, and not only its name", NULL},
    {"keep-padding", 0, 0, G_OPTION_ARG_NONE, &keep_padding,
     "Do not clear the padding in struct and 3-vector arguments, which takes a build", NULL},
    {"keep-loader", 0, 0, G_OPTION_ARG_NONE, &keep_loader,
     "Do not replace an OpenCL loader that has no layers, and do not set LD_AUDIT", NULL},
    {0},
};

static const struct usage usage = {
    .operands = "-- PROGRAM [ARGUMENT...]",
    .summary = "Run a program and record its OpenCL work.\n"
               "Exit: as the program did (128 + signal), 2 if a patch failed or matched nothing, "
               "or 125 if "
               "the recording failed.",
    .example = "clreplay record -o app.cltrace -- ./app --size 1024",
    .options = {options, patch_option_entries},
    .runs_program = true,
};

static bool parse_launch(char *text, uint64_t *number)
{
    return g_ascii_string_to_unsigned(g_strstrip(text), 10, 0, INT64_MAX, number, NULL);
}

static int parse_window(struct clr_spool_options *chosen, struct clr_error *err)
{
    g_auto(GStrv) ends = g_strsplit(launches ? launches : "0-", "-", 2);
    bool good = ends[0] && parse_launch(ends[0], &chosen->first_launch);

    chosen->windowed = launches || kernel;
    chosen->last_launch = good && ends[1] ? UINT64_MAX : chosen->first_launch;
    if (!good || (ends[1] && *ends[1] && !parse_launch(ends[1], &chosen->last_launch)) ||
        chosen->last_launch < chosen->first_launch)
        return clr_fail(err, CLR_BAD_INPUT,
                        "--launches %s: it takes A-B with A up to B, or A, or A- for all from A on",
                        launches);
    if (kernel && (!*kernel || g_strlcpy(chosen->kernel, kernel, sizeof chosen->kernel) >=
                                   sizeof chosen->kernel))
        return clr_fail(err, CLR_BAD_INPUT, "--kernel takes a name of 1 to %zu characters",
                        sizeof chosen->kernel - 1);
    return 0;
}

static int parse_options(struct clr_spool_options *chosen, struct clr_error *err)
{
    *chosen = (struct clr_spool_options){
        .force_source = force_source,
        .exact_builds = exact_builds || exact,
        .exact = exact,
        .keep_loader = keep_loader,
        .keep_padding = keep_padding,
        .patched = given_patches().count,
        .hash_outputs = outputs && g_ascii_strcasecmp(outputs, "hash") == 0,
    };
    if (!output)
        return clr_fail(err, CLR_BAD_INPUT, "-o TRACE is missing; see `clreplay record --help`");
    if (outputs && !chosen->hash_outputs && g_ascii_strcasecmp(outputs, "bytes") != 0)
        return clr_fail(err, CLR_BAD_INPUT, "--outputs %s: it takes bytes or hash", outputs);
    return parse_window(chosen, err);
}

/* Under `mpirun clreplay record`, all ranks are given one name. */
static char *path_for_rank(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"};

    for (size_t i = 0; i < CLR_COUNT(variables); i++) {
        const char *text = g_getenv(variables[i]);
        guint64 rank;

        if (text && g_ascii_string_to_unsigned(text, 10, 1, UINT32_MAX, &rank, NULL)) {
            g_autofree char *infix = g_strdup_printf("rank%zu", rank);

            return clr_path_with_infix(output, infix);
        }
    }
    return g_strdup(output);
}

static int conclude(struct clr_collector *collector, struct clr_ending ending)
{
    size_t count = clr_collector_finish(collector, ending);
    bool good = conclude_recordings(collector, count);
    bool any = false;

    for (size_t i = 0; i < count; i++)
        any |= clr_collector_recording(collector, i)->path != NULL;
    if (any || !good)
        return good ? ending.status : CLR_CANNOT_RUN;
    if (clr_collector_spool(collector)->control->layer_started)
        say("nothing was recorded: the program (exit status %d) made no OpenCL context",
            ending.status);
    else
        say("nothing was recorded: the program (exit status %d) made no OpenCL call, found no "
            "driver (see `clreplay devices`), or has a loader without layers that could not be "
            "replaced; for that, set CLREPLAY_LOADER to the path of ocl-icd's libOpenCL.so.1",
            ending.status);
    return CLR_CANNOT_RUN;
}

static int record(char **command, const struct clr_spool_options *chosen,
                  struct patch_server *server)
{
    g_autofree char *path = path_for_rank();
    g_autofree char *name = g_path_get_basename(command[0]);
    char *name_alone[] = {name, NULL};
    struct clr_error err;
    struct clr_collector *collector = clr_collector_open(
        path, clr_texts_of(keep_command_line ? command : name_alone), chosen, &err);
    struct clr_ending ending;
    int status = CLR_CANNOT_RUN;
    int of_patches = CLR_OK;

    if (collector &&
        (!server ||
         patch_server_start(server, clr_collector_spool(collector)->folder, &err) == 0) &&
        run_recorded_program(command, collector, &ending, &err) == 0) {
        of_patches = server ? patch_server_stop(server) : CLR_OK;
        status = conclude(collector, ending);
    } else {
        say_text(err.message);
    }
    clr_collector_close(collector);
    return of_patches && status != CLR_CANNOT_RUN ? of_patches : status;
}

int command_record(int argc, char **argv)
{
    struct patch_server *server = NULL;
    struct clr_spool_options chosen;
    struct clr_error err;
    int status;

    if (parse_arguments(&usage, &argc, argv, &err) < 0 || parse_options(&chosen, &err) < 0 ||
        (chosen.patched && !(server = patch_server_new(given_patches(), &err))))
        return report(&err);
    argv[argc] = NULL;
    status = record(argv + 1, &chosen, server);
    patch_server_free(server);
    return status;
}
