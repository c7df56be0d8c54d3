#include "tools/sweep/merge.h"

#include "cli/summary.h"

static char *output;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The result file", "FILE.csv"},
    {0},
};

static const struct usage usage = {
    .operands = "SHARD.csv...",
    .summary = "Join the result files of `clreplay sweep --shard` into that of the whole sweep.\n"
               "Exit: 0 written; 2 points are missing, doubled or foreign, or other bad input.",
    .example = "clreplay merge -o results.csv shard0.csv shard1.csv",
    .options = {options, summary_option_entries},
    .repeated = true,
};

int command_merge(int argc, char **argv)
{
    json_auto_t *object = NULL;
    struct clr_sweep_result totals;
    struct clr_error err;
    struct clr_goal goal;

    if (parse_arguments(&usage, &argc, argv, &err) < 0 ||
        require_output(output, "FILE.csv", &err) < 0)
        return report(&err);
    if (prepare_summary(output, &goal, &err) < 0 ||
        clr_merge((struct clr_texts){(size_t)argc - 1, (void *)(argv + 1)}, output, goal, &totals,
                  &err) < 0)
        return report(&err);
    if (!wants_json)
        say("wrote %zu points to %s, of which %zu failed", totals.points, output, totals.failed);
    object = json_pack("{sI sI}", "points", (json_int_t)totals.points, "failed",
                       (json_int_t)totals.failed);
    if (summarize(output, object, &err) < 0)
        return report(&err);
    if (wants_json)
        print_json(json_incref(object));
    return CLR_OK;
}
