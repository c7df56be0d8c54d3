#include "cli/progress.h"
#include "cli/slurm.h"
#include "cli/summary.h"
#include "cli/sweep_options.h"

static int run(const struct sweep_request *request, json_t *object, struct clr_error *err)
{
    const struct clr_sweep *sweep = &request->sweep;
    struct clr_sweep_totals totals;
    const char *executor;

    if (clr_sweep(sweep, &totals, err) < 0)
        return -1;
    clear_progress();
    executor = sweep->program.count
                   ? "rerun"
                   : executor_names[totals.batched ? CLR_EXECUTOR_BATCHED : CLR_EXECUTOR_PLAIN];
    if (totals.resumed)
        say("%zu points were done before", totals.resumed);
    if (totals.failed)
        say("%zu of %zu points failed; the status column says why", totals.failed, totals.points);
    if (!wants_json)
        say("wrote %zu points to %s (%s executor, %zu launches)", totals.points, sweep->path,
            executor, totals.launches);
    json_object_update_new(
        object, json_pack("{sI sI sI ss sI sI}", "points", (json_int_t)totals.points, "failed",
                          (json_int_t)totals.failed, "resumed", (json_int_t)totals.resumed,
                          "executor", executor, "launches", (json_int_t)totals.launches,
                          "set_arg_calls", (json_int_t)totals.set_arg_calls));
    if (!request->is_slurm_shard && summarize(sweep->path, object, err) < 0)
        return -1;
    return totals.failed ? CLR_FAILED : CLR_OK;
}

int command_sweep(int argc, char **argv)
{
    g_auto(GStrv) words = g_strdupv(argv);
    json_auto_t *object = json_object();
    struct sweep_request request;
    struct clr_error err;
    int status = parse_sweep(argc, argv, &request, &err);

    if (status == 0 && request.slurm)
        status =
            submit_to_slurm(&request.sweep, words, request.slurm, request.sbatch, object, &err);
    else if (status == 0)
        status = run(&request, object, &err);
    if (status < 0)
        return report(&err);
    if (wants_json)
        print_json(json_incref(object));
    return status;
}
