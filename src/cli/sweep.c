#include "cli/progress.h"
#include "cli/slurm.h"
#include "cli/summary.h"
#include "cli/sweep_options.h"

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

int command_sweep(int argc, char **argv)
{
    json_auto_t *object = json_object();
    struct sweep_request request;
    struct clr_error err;
    struct clr_replay *replay = parse_sweep(argc, argv, &request, &err) < 0
                                    ? NULL
                                    : given_replay(request.trace, false, &err);
    const struct clr_sweep_result *totals =
        replay ? clr_replay_sweep(replay, &request.sweep, &err) : NULL;
    int status = -1;

    if (totals && request.slurm)
        status = submit_to_slurm(&request, totals->points, object, &err);
    else if (totals)
        status = conclude(&request, totals, object, &err);
    clr_replay_free(replay);
    if (status < 0)
        return report(&err);
    if (wants_json)
        print_json(json_incref(object));
    return status;
}
