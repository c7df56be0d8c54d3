/* The commands `sweep` and `merge`. */
#include "cli/cli.h"
#include "cli/progress.h"

#include <unistd.h>

/* The library only leaves the best point out then. */
static int check_goal(const char *goal, const char *output, struct clr_error *err)
{
    if (goal && g_file_test(output, G_FILE_TEST_EXISTS) &&
        !g_file_test(output, G_FILE_TEST_IS_REGULAR))
        return fail(err, CLR_BAD_INPUT, "the best point needs -o to be a regular file");
    return 0;
}

static void print_result(const struct clr_sweep_result *result, const char *goal,
                         const char *winners)
{
    const struct clr_sweep_best *best = result->best;

    if (goal && !best)
        say("there is no best point: none is ok and has a number");
    if (best)
        say("the best is point %zu, with %s = %s", best->point, goal, best->value);
    if (best && best->device)
        say("it ran on %s; the points ran on unlike devices", best->device);
    if (best && winners)
        say("kept it in %s, for `clreplay apply`", winners);
    if (wants_json)
        print("%s\n", result->json);
    else if (best)
        print("%s\n", best->flags);
}

static int conclude(const struct clr_sweep_options *options, const struct clr_sweep_result *result)
{
    const char *executor = result->batched ? "batched" : "plain";

    if (result->resumed)
        say("%zu points were done before", result->resumed);
    if (result->failed)
        say("%zu of %zu points failed; the status column says why", result->failed, result->points);
    if (result->checked && result->reruns < result->points)
        say("the program has checked %zu points, and given %zu rows itself", result->checked,
            result->reruns);
    if (options->slurm)
        say("submitted %zu points as job array %s; job %s will merge them into %s, with logs in "
            "%s.shards",
            result->points, result->array_job, result->merge_job, options->output, options->output);
    else if (!wants_json)
        say("wrote %zu points to %s (%s executor, %zu launches)", result->points, options->output,
            options->rerun || result->reruns == result->points ? "rerun" : executor,
            result->launches);
    print_result(result, options->slurm ? NULL : options->goal, options->best);
    return result->failed ? CLR_FAILED : CLR_OK;
}

/* The rows of a sweep that has failed can be resumed from a file, and not from standard output. */
static void leave_unfinished(const char *path)
{
    const struct clr_sweep_result *so_far = latest_progress();
    g_autofree char *partial = g_strconcat(path, ".partial", NULL);
    const char *live = g_file_test(partial, G_FILE_TEST_EXISTS) ? partial : path;

    if (g_strcmp0(path, stand_in) == 0)
        unlink(path);
    else if (so_far->done && g_file_test(live, G_FILE_TEST_IS_REGULAR))
        say("%s has %zu of %zu points; --resume goes on from there", live, so_far->done,
            so_far->points);
}

int command_sweep(struct clr_arguments *arguments, struct clr_error *err)
{
    struct clr_sweep_options *options = clr_arguments_options(arguments);
    const char *trace = *clr_arguments_operands(arguments);
    const struct clr_sweep_result *result;
    struct clr_replay *replay;
    int status = -1;

    if (check_goal(options->goal, options->output, err) < 0 ||
        !(replay = given_replay(arguments, trace, err)))
        return -1;
    options->progress = show_progress;
    result = clr_replay_sweep(replay, options, err);
    clear_progress();
    if (result)
        status = conclude(options, result);
    else
        leave_unfinished(options->output);
    clr_replay_free(replay);
    return status;
}

int command_merge(struct clr_arguments *arguments, struct clr_error *err)
{
    const struct clr_merge_options *options = clr_arguments_options(arguments);
    struct clr_sweep_result *result;

    if (check_goal(options->goal, options->output, err) < 0 || !(result = clr_merge(options, err)))
        return -1;
    if (!wants_json)
        say("wrote %zu points to %s, of which %zu failed", result->points, options->output,
            result->failed);
    print_result(result, options->goal, options->best);
    clr_merge_result_free(result);
    return CLR_OK;
}
