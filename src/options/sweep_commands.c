/* The commands that make result files, and the one that applies their winners. */
#include "options/sweep_limits.h"
#include "options/table.h"

static int parse_shard(struct clr_arguments *arguments, const struct clr_option_row *row,
                       const char *text, struct clr_error *err)
{
    struct clr_sweep_options *options = arguments->own;
    g_auto(GStrv) parts = g_strsplit(text, "/", 0);
    g_autofree char *wanted =
        g_strdup_printf("I/N, with I from 0 to N-1 and N up to %d", CLR_MAX_SHARDS);

    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, CLR_MAX_SHARDS, &options->shards, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 0, options->shards - 1, &options->shard, NULL))
        return clr_option_refuse(row, text, wanted, err);
    clr_option_store(arguments, row, text, text);
    return 0;
}

/* The names of the searches, with a bar before each. */
#define SEARCH_CHOICE(NAME, name) "|" #name

static const struct clr_option_row sweep[] = {
    {{"vary", "TARGET=VALUES",
      "Values such as 1,2,4 or 1..100:5 or lin:0:1:101 or log:1e-3:1:7 or glob:*.png; several "
      "multiply. A bare name is a variable, for expr: and for {NAME} in the program's command"},
     CLR_OWN(sweep, vary),
     .file = CLR_READS_VARY},
    {{"points", "FILE.csv", "A list of points, with a column for each target"},
     CLR_OWN(sweep, points_file),
     .once = true,
     .file = CLR_READS_POINTS},
    {{"where", "EXPR", "Keep only the points where this holds, as in 'TILE * local_size <= 256'"},
     CLR_OWN(sweep, where)},
    {{"measure", "EXPR",
      "hash(OUT), sum, min, max, mean, std, l2, maxerr, rmse(OUT,file:obs.npy), OUT[i], time or "
      "spread; with slices, arithmetic and series, as in max(step@*.v[1:-1])/2 (default: "
      "hash(last))"},
     CLR_OWN(sweep, measures)},
    {{"save", "OUTPUT=FILE",
      "Keep an output of each point, in a file such as out-{point}.npy or .png"},
     CLR_OWN(sweep, saves),
     .file = CLR_WRITES_SAVE_FOR_EACH_POINT},
    {{"stack", "OUTPUT=FILE.npy",
      "Keep an output of all points in one array, with the point first"},
     CLR_OWN(sweep, stacks),
     .file = CLR_WRITES_SAVE},
    {{"output", "FILE.csv", "The result file", 'o'},
     CLR_OWN(sweep, output),
     .required = true,
     .file = CLR_WRITES_RESUMABLE_RESULTS},
    {{"executor", "auto|plain|batched",
      "auto (default) batches points where that gains; batched fails where it cannot"},
     CLR_OWN(sweep, executor)},
    {{"measure-on", "auto|host|device",
      "Where the measures are computed, with the same values; auto (default) takes the faster"},
     CLR_OWN(sweep, measure_on)},
    {{"verify", NULL,
      "Reject the points whose outputs leave the tolerance of the recording; a goal that is a "
      "time implies it"},
     CLR_OWN(sweep, verify),
     .in_label = true},
    {{"no-replay-check", NULL,
      "Sweep a trace even if it does not give the recorded outputs unpatched"},
     CLR_OWN(sweep, no_replay_check)},
    {{"warmup", "N", "Untimed runs of each point, for time and spread (default 1)"},
     CLR_OWN(sweep, warmup),
     .most = CLR_MAX_RUNS,
     .zero_is_none = true,
     .in_label = true},
    {{"repeats", "N", "Timed runs of each point (default 5)"},
     CLR_OWN(sweep, repeats),
     .least = 1,
     .most = CLR_MAX_RUNS,
     .in_label = true},
    {{"search", &CLR_SEARCHES(SEARCH_CHOICE)[1],
      "Which points run (default: grid, or with a budget random); the last three learn from a "
      "goal"},
     CLR_OWN(sweep, search)},
    {{"budget", "N", "Run at most this many points (default: all of a grid, else 100)"},
     CLR_OWN(sweep, budget),
     .least = 1,
     .most = CLR_MAX_BUDGET,
     .in_label = true},
    {{"seed", "N", "The seed of a search (default 0)"},
     CLR_OWN(sweep, seed),
     .most = UINT32_MAX,
     .in_label = true},
    {{"resume", NULL,
      "Keep the rows that the result file has, also if axes or the budget have grown"},
     CLR_OWN(sweep, resume)},
    {{"rerun", NULL, "Run the program after -- for each point, with the patches applied live"},
     CLR_OWN(sweep, rerun)},
    {{"infer", NULL,
      "Find how the variables reach the kernels of the program after --, and sweep that as a "
      "graph"},
     CLR_OWN(sweep, infer)},
    {{"checks", "N", "Hold at least this many points against the program (default: 8 or more)"},
     CLR_OWN(sweep, checks),
     .least = 1,
     .most = CLR_MAX_BUDGET},
    {{"env", "NAME=TEXT",
      "A variable of the program's environment; {D} is the value of D, as in its command"},
     CLR_OWN(sweep, environment),
     .in_label = true},
    {{"jobs", "N", "Run this many programs at once (default: one for each device)", 'j'},
     CLR_OWN(sweep, jobs),
     .least = 1,
     .most = CLR_MAX_JOBS},
    {{"shard", "I/N", "Run only part I of N, counted from 0, for `clreplay merge`"},
     .parse = parse_shard},
    {{"slurm", "N", "Submit N shards as a Slurm job array, and their merge"},
     CLR_OWN(sweep, slurm),
     .least = 1,
     .most = CLR_MAX_SHARDS},
    {{"sbatch", "OPTION", "An option for those jobs, as in --sbatch=--gres=gpu:1"},
     CLR_OWN(sweep, sbatch)},
    {{"device", "D", "Part of a platform or device name, P:D, or a driver's path", 'd'},
     CLR_OWN(sweep, devices),
     .file = CLR_READS_DRIVER},
    {{0}},
};

/* clang-format off */
#define SUMMARY_ROWS(command) \
    {{"minimize", "EXPR", "Print the point where this measure is least, as --set flags"}, \
     .once = true}, \
    {{"maximize", "EXPR", "The same, where it is greatest"}, .once = true}, \
    {{"no-verify", NULL, "Rank by time even the points whose outputs are not the recorded ones"}, \
     CLR_OWN(command, no_verify)}, \
    {{"best", "FILE.json", "Keep that point in this file, by device and problem size, for `apply`"}, \
     CLR_OWN(command, best), .file = CLR_WRITES_WINNERS}, \
    {{"html", "FILE", "Write a page with plots and the best points"}, \
     CLR_OWN(command, html), .file = CLR_WRITES_PAGE}
/* clang-format on */

static const struct clr_option_row summary[] = {SUMMARY_ROWS(sweep), {{0}}};

static const struct clr_option_row merge[] = {
    {{"output", "FILE.csv", "The result file", 'o'},
     CLR_OWN(merge, output),
     .required = true,
     .file = CLR_WRITES_RESULTS},
    {{"stack", "OUTPUT=FILE.npy", "Join the arrays that the shards wrote for this --stack"},
     CLR_OWN(merge, stacks),
     .file = CLR_WRITES_SAVE},
    SUMMARY_ROWS(merge),
    {{0}},
};

static int take_goal(const struct clr_arguments *arguments, const char **goal, bool *maximize,
                     struct clr_error *err)
{
    const char *least = clr_arguments_value(arguments, "minimize");
    const char *greatest = clr_arguments_value(arguments, "maximize");

    *goal = least ? least : greatest;
    *maximize = greatest;
    return least && greatest
               ? clr_fail(err, CLR_BAD_INPUT, "give --minimize or --maximize, and not both")
               : 0;
}

static int finish_sweep(struct clr_arguments *arguments, struct clr_error *err)
{
    struct clr_sweep_options *options = arguments->own;
    bool reruns = options->rerun;

    options->program = arguments->program;
    if (options->budget && !clr_arguments_value(arguments, "search"))
        options->search = CLR_SEARCH_RANDOM;
    if (reruns && !*options->program)
        return clr_fail(err, CLR_BAD_INPUT, "--rerun needs the program, after --");
    if (!reruns && !options->infer && !*arguments->operands && *options->program)
        return clr_fail(err, CLR_BAD_INPUT, "a program after -- needs --rerun, --infer or a TRACE");
    if (!reruns && !options->infer && !*arguments->operands)
        return clr_fail(err, CLR_BAD_INPUT, "TRACE is missing");
    return take_goal(arguments, &options->goal, &options->maximize, err);
}

static int finish_merge(struct clr_arguments *arguments, struct clr_error *err)
{
    struct clr_merge_options *options = arguments->own;

    options->shards = arguments->operands;
    return take_goal(arguments, &options->goal, &options->maximize, err);
}

static const struct clr_option_row apply[] = {
    {{"force-source", NULL, "Reject cached binaries, so that the program falls back to its source"},
     CLR_OWN(apply, force_source)},
    {{"keep-loader", NULL,
      "Do not replace an OpenCL loader that has no layers, and do not set LD_AUDIT"},
     CLR_OWN(apply, keep_loader)},
    {{0}},
};

static int finish_apply(struct clr_arguments *arguments, struct clr_error *err)
{
    struct clr_apply_options *options = arguments->own;

    options->tuned = *arguments->operands;
    options->program = arguments->program;
    if (!options->tuned)
        return clr_fail(err, CLR_BAD_INPUT, "TUNED.json is missing");
    return *options->program ? 0 : clr_fail(err, CLR_BAD_INPUT, "the program is missing, after --");
}

const struct clr_command_row clr_sweep_commands[] = {
    {{.name = "sweep",
      .summary = "Replay a trace for many argument values, into a CSV file",
      .operands = "TRACE | [TRACE] [--rerun | --infer] -- PROGRAM ARGS...",
      .description =
          "Replay a trace for each combination of values, and write a row of measures for each.\n"
          "A PROGRAM checks some points, and runs for all if it reacts to them.\n"
          "Several --device share the points.\n"
          "Exit: 0 all points ok; 1 some failed; 2 bad input; 125 cannot run on this device.",
      .example =
          "clreplay sweep app.cltrace --vary axpb.a=1..1000 --measure 'sum(last)' -o results.csv",
      .program = CLR_PROGRAM_AFTER_DASHES},
     .groups = {sweep, summary, clr_tolerance_rows, clr_patch_rows, clr_open_loop_rows,
                clr_worker_rows, clr_sandbox_rows, clr_json_rows},
     .size = sizeof(struct clr_sweep_options),
     .operand_is_optional = true,
     .operand_file = CLR_READS_FILE,
     .finish = finish_sweep},
    {{.name = "merge",
      .summary = "Join the result files of a sweep's shards",
      .operands = "SHARD.csv...",
      .description =
          "Join the result files of `clreplay sweep --shard` into that of the whole sweep.\n"
          "Exit: 0 written; 2 points are missing, doubled or foreign, or other bad input.",
      .example = "clreplay merge -o results.csv shard0.csv shard1.csv"},
     .groups = {merge, clr_json_rows},
     .size = sizeof(struct clr_merge_options),
     .finish = finish_merge,
     .operand_repeats = true,
     .operand_file = CLR_READS_RESULTS},
    {{.name = "apply",
      .summary = "Run a program with the winners that `sweep --best` has kept",
      .operands = "TUNED.json -- PROGRAM [ARGUMENT...]",
      .description =
          "Run an unmodified program with the winners of `clreplay sweep --best`, and record "
          "nothing.\n"
          "A device, size or source that was not tuned is left alone, and named at the end.\n"
          "With --json, what the program prints goes to standard error.\n"
          "Exit: as the program did (128 + signal), 2 for a bad file, or 125 if it cannot start.",
      .example = "clreplay apply tuned.json -- ./app --size 1024",
      .program = CLR_PROGRAM_AFTER_DASHES},
     .groups = {apply, clr_json_rows},
     .size = sizeof(struct clr_apply_options),
     .operand_is_optional = true,
     .finish = finish_apply},
    {{0}},
};
