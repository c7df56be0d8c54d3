#include "cli/cli.h"
#include "cli/patch_server.h"
#include "cli/recorded_program.h"
#include "cli/recordings.h"

static struct clr_record_options given;

static bool parse_launch(char *text, uint64_t *number)
{
    return g_ascii_string_to_unsigned(g_strstrip(text), 10, 0, INT64_MAX, number, NULL);
}

static int parse_window(struct clr_spool_options *chosen, struct clr_error *err)
{
    g_auto(GStrv) ends = g_strsplit(given.launches ? given.launches : "0-", "-", 2);
    bool good = ends[0] && parse_launch(ends[0], &chosen->first_launch);

    chosen->windowed = given.launches || given.kernel;
    chosen->last_launch = good && ends[1] ? UINT64_MAX : chosen->first_launch;
    if (!good || (ends[1] && *ends[1] && !parse_launch(ends[1], &chosen->last_launch)) ||
        chosen->last_launch < chosen->first_launch)
        return clr_fail(err, CLR_BAD_INPUT,
                        "--launches %s: it takes A-B with A up to B, or A, or A- for all from A on",
                        given.launches);
    if (given.kernel &&
        (!*given.kernel ||
         g_strlcpy(chosen->kernel, given.kernel, sizeof chosen->kernel) >= sizeof chosen->kernel))
        return clr_fail(err, CLR_BAD_INPUT, "--kernel takes a name of 1 to %zu characters",
                        sizeof chosen->kernel - 1);
    return 0;
}

static int parse_options(struct clr_spool_options *chosen, struct clr_error *err)
{
    *chosen = (struct clr_spool_options){
        .force_source = given.force_source,
        .exact_builds = given.exact_builds || given.exact,
        .exact = given.exact,
        .keep_loader = given.keep_loader,
        .keep_padding = given.keep_padding,
        .patched = clr_texts_of(given.patches).count,
        .hash_outputs = given.outputs == CLR_STORE_HASH,
    };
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

            return clr_path_with_infix(given.output, infix);
        }
    }
    return g_strdup(given.output);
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
        path, clr_texts_of(given.keep_command_line ? command : name_alone), chosen, &err);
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

int command_record(struct clr_arguments *arguments, struct clr_error *err)
{
    struct patch_server *server = NULL;
    struct clr_spool_options chosen;
    int status;

    given = *(struct clr_record_options *)clr_arguments_options(arguments);
    if (parse_options(&chosen, err) < 0 ||
        (chosen.patched && !(server = patch_server_new(clr_texts_of(given.patches), err))))
        return -1;
    status = record((char **)given.program, &chosen, server);
    patch_server_free(server);
    return status;
}
