#include "cli/progress.h"
#include "cli/slurm.h"
#include "cli/summary.h"
#include "cli/sweep_options.h"
#include "tools/sweep/result_writer.h"

#include <unistd.h>

static int conclude(const struct sweep_request *request, const struct clr_sweep_result *totals,
                    json_t *object, struct clr_error *err)
{
    const char *path = request->sweep.output;
    const char *executor;

    clear_progress();
    executor = !request->trace
                   ? "rerun"
                   : executor_names[totals->batched ? CLR_EXECUTOR_BATCHED : CLR_EXECUTOR_PLAIN];
    if (totals->resumed)
        say("%zu points were done before", totals->resumed);
    if (totals->failed)
        say("%zu of %zu points failed; the status column says why", totals->failed, totals->points);
    if (!wants_json)
        say("wrote %zu points to %s (%s executor, %zu launches)", totals->points, path, executor,
            totals->launches);
    json_object_update_new(
        object, json_pack("{sI sI sI ss sI sI}", "points", (json_int_t)totals->points, "failed",
                          (json_int_t)totals->failed, "resumed", (json_int_t)totals->resumed,
                          "executor", executor, "launches", (json_int_t)totals->launches,
                          "set_arg_calls", (json_int_t)totals->set_arg_calls));
    if (!request->is_slurm_shard && summarize(path, object, err) < 0)
        return -1;
    return totals->failed ? CLR_FAILED : CLR_OK;
}

/* The rows of a sweep that has failed can be resumed from a file, and not from standard output. */
static void leave_unfinished(const char *path)
{
    const struct clr_sweep_result *so_far = latest_progress();
    g_autofree char *aside = clr_live_path_for(path);
    const char *live = g_file_test(aside, G_FILE_TEST_EXISTS) ? aside : path;

    if (g_strcmp0(path, stand_in) == 0)
        unlink(path);
    else if (so_far->done && g_file_test(live, G_FILE_TEST_IS_REGULAR))
        say("%s has %zu of %zu points; --resume goes on from there", live, so_far->done,
            so_far->points);
}

int command_sweep(struct clr_arguments *arguments, struct clr_error *err)
{
    json_auto_t *object = json_object();
    struct sweep_request request;
    struct clr_replay *replay = parse_sweep(arguments, &request, err) < 0
                                    ? NULL
                                    : given_replay(arguments, request.trace, err);
    const struct clr_sweep_result *totals =
        replay ? clr_replay_sweep(replay, &request.sweep, err) : NULL;
    int status = -1;

    if (totals && request.slurm)
        status = submit_to_slurm(&request, typed_words, totals->points, object, err);
    else if (totals)
        status = conclude(&request, totals, object, err);
    else if (replay)
        leave_unfinished(request.sweep.output);
    clr_replay_free(replay);
    if (status < 0)
        return -1;
    if (wants_json)
        print_json(json_incref(object));
    return status;
}
