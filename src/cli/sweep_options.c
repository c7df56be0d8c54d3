#include "cli/sweep_options.h"

#include "cli/progress.h"
#include "cli/summary.h"

const char *const executor_names[] = {"auto", "plain", "batched"};

/* NULL if the flags fit together. The library checks the rest. */
static const char *find_misfit(struct clr_arguments *arguments, const struct sweep_request *request)
{
    const struct clr_replay_options *replay = clr_arguments_replay(arguments);
    bool has_program = *request->sweep.program;
    bool reruns = clr_arguments_value(arguments, "rerun");
    const struct {
        bool applies;
        const char *message;
    } misfits[] = {
        {reruns && !has_program, "--rerun needs the program, after --"},
        {!reruns && has_program, "a program after -- needs --rerun"},
        {!reruns && !request->trace, "TRACE is missing"},
        {reruns && (replay->ulp || replay->rtol || replay->atol || replay->type),
         "with --rerun, there is no recording that a tolerance could apply to"},
        {request->slurm && request->sweep.search == CLR_SEARCH_ANNEAL,
         "--search anneal runs one point after another; for shards, use random"},
        {request->sweep.shards && request->slurm,
         "--slurm makes its own shards, so it takes no --shard"},
        {request->sbatch.count && !clr_arguments_value(arguments, "slurm"),
         "--sbatch needs --slurm"},
    };

    for (size_t i = 0; i < CLR_COUNT(misfits); i++)
        if (misfits[i].applies)
            return misfits[i].message;
    return NULL;
}

int parse_sweep(struct clr_arguments *arguments, struct sweep_request *request,
                struct clr_error *err)
{
    const struct clr_sweep_options *options = clr_arguments_options(arguments);
    const char *slurm = clr_arguments_value(arguments, "slurm");
    uint64_t least = options->shards ? 0 : 1;
    struct clr_goal goal;

    if (prepare_summary(arguments, options->output, &goal, err) < 0)
        return -1;
    *request = (struct sweep_request){
        .trace =
            clr_arguments_value(arguments, "rerun") ? NULL : *clr_arguments_operands(arguments),
        .sweep = *options,
        .is_slurm_shard = slurm && options->shards,
        .sbatch = clr_texts_of(clr_arguments_values(arguments, "sbatch")),
    };
    if (slurm &&
        !g_ascii_string_to_unsigned(slurm, 10, least, CLR_MAX_SHARDS, &request->slurm, NULL))
        return fail(err, CLR_BAD_INPUT, "--slurm %s: it takes a whole number from %zu to %d", slurm,
                    least, CLR_MAX_SHARDS);
    request->sweep.progress = show_progress;
    request->sweep.count_only = request->slurm;
    request->sweep.goal = goal.measure;
    request->sweep.maximize = goal.maximize;
    request->sweep.no_verify = goal.no_verify;
    if (find_misfit(arguments, request))
        return fail(err, CLR_BAD_INPUT, "%s; see `clreplay sweep --help`",
                    find_misfit(arguments, request));
    return 0;
}
