#include "tools/record/record.h"

#include "tools/record/patch_server.h"
#include "tools/record/program.h"

static bool parse_launch(char *text, uint64_t *number)
{
    return g_ascii_string_to_unsigned(g_strstrip(text), 10, 0, INT64_MAX, number, NULL);
}

static int parse_window(const struct clr_record_options *options, struct clr_spool_options *chosen,
                        struct clr_error *err)
{
    const char *kernel = options->kernel;
    g_auto(GStrv) ends = g_strsplit(options->launches ? options->launches : "0-", "-", 2);
    bool has_first = ends[0] && parse_launch(ends[0], &chosen->first_launch);

    chosen->windowed = options->launches || kernel;
    chosen->last_launch = has_first && ends[1] ? UINT64_MAX : chosen->first_launch;
    if (!has_first || (ends[1] && *ends[1] && !parse_launch(ends[1], &chosen->last_launch)) ||
        chosen->last_launch < chosen->first_launch)
        return clr_fail(err, CLR_BAD_INPUT,
                        "--launches %s: it takes A-B with A up to B, or A, or A- for all from A on",
                        options->launches);
    if (kernel && (!*kernel || g_strlcpy(chosen->kernel, kernel, sizeof chosen->kernel) >=
                                   sizeof chosen->kernel))
        return clr_fail(err, CLR_BAD_INPUT, "--kernel takes a name of 1 to %zu characters",
                        sizeof chosen->kernel - 1);
    return 0;
}

/* Under `mpirun clreplay record`, all ranks are given one name. */
static char *path_for_rank(const char *output)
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

static void fail_for_lack_of_traces(struct clr_recorder *recorder, int program_status)
{
    bool saw_calls = clr_collector_spool(recorder->collector)->control->layer_started;
    struct clr_error err;

    clr_error_set(&err, CLR_CANNOT_RUN, "nothing was recorded: the program (exit status %d) %s",
                  program_status,
                  saw_calls ? "made no OpenCL context"
                            : "made no OpenCL call, found no driver (see `clreplay devices`), or "
                              "has a loader without layers that could not be replaced; for that, "
                              "set CLREPLAY_LOADER to the path of ocl-icd's libOpenCL.so.1");
    clr_recorder_fail(recorder, &err);
}

/* A failed recording decides the exit status, then a failed patch, and then the program. */
static void conclude(struct clr_recorder *recorder, struct clr_patch_server *server,
                     struct clr_ending ending)
{
    int of_patches = server ? clr_patch_server_stop(server) : CLR_OK;
    bool is_good = clr_recorder_finish(recorder, ending);

    if (is_good && !recorder->traces->len)
        fail_for_lack_of_traces(recorder, ending.status);
    recorder->result->program_status = ending.status;
    if (!is_good || !recorder->traces->len)
        recorder->result->code = CLR_CANNOT_RUN;
    else
        recorder->result->code = of_patches ? of_patches : ending.status;
}

static int record(struct clr_recorder *recorder, const struct clr_record_options *options,
                  const struct clr_spool_options *chosen, struct clr_patch_server *server,
                  struct clr_error *err)
{
    g_autofree char *path = path_for_rank(options->output);
    g_autofree char *name = g_path_get_basename(*options->program);
    const char *name_alone[] = {name, NULL};
    struct clr_ending ending;
    int status;

    recorder->collector = clr_collector_open(
        path, clr_texts_of(options->keep_command_line ? options->program : name_alone), chosen,
        err);
    status = recorder->collector ? 0 : -1;
    if (status == 0 && server)
        status = clr_patch_server_start(server, err);
    if (status == 0)
        status = clr_run_recorded(recorder, options, &ending, err);
    if (status == 0)
        conclude(recorder, server, ending);
    else
        err->code = CLR_CANNOT_RUN;
    clr_collector_close(recorder->collector);
    return status;
}

struct clr_record_result *clr_record_program(const struct clr_record_options *options,
                                             struct clr_error *err)
{
    struct clr_recorder recorder = clr_recorder_begin(
        (struct clr_notes){.take = options->note, .context = options->context}, options->interrupt);
    struct clr_texts patches = clr_texts_of(options->patches);
    struct clr_spool_options chosen = {
        .force_source = options->force_source,
        .exact_builds = options->exact_builds || options->exact,
        .exact = options->exact,
        .keep_loader = options->keep_loader,
        .keep_padding = options->keep_padding,
        .no_sites = options->no_sites,
        .times = options->times,
        .patched = patches.count > 0,
        .hash_outputs = options->outputs == CLR_STORE_HASH,
    };
    struct clr_patch_server *server = NULL;
    struct clr_record_result *result;
    int status = parse_window(options, &chosen, err);

    if (status == 0 && chosen.patched && !(server = clr_patch_server_new(&recorder, patches, err)))
        status = -1;
    if (status == 0)
        status = record(&recorder, options, &chosen, server, err);
    clr_patch_server_free(server);
    result = clr_recorder_end(&recorder);
    if (status < 0)
        g_clear_pointer(&result, clr_record_result_free);
    return result;
}
