#include "cli/sweep_options.h"

#include "cli/progress.h"
#include "cli/summary.h"

static struct {
    char **varies, **where, **measures, **saves, **sbatch;
    char *points, *output, *executor, *search, *budget, *seed, *warmup, *repeats, *shard, *slurm;
    gboolean verify, no_replay_check, resume, rerun;
} given;

#define TEXT(name, help, example) \
    { \
#name, 0, 0, G_OPTION_ARG_FILENAME, &given.name, help, example \
    }
#define LIST(name, field, help, example) \
    { \
        name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.field, help, example \
    }
#define FLAG(name, help) \
    { \
#name, 0, 0, G_OPTION_ARG_NONE, &given.name, help, NULL \
    }

static const GOptionEntry options[] = {
    LIST("vary", varies,
         "Values such as 1,2,4 or 1..100:5 or lin:0:1:101 or log:1e-3:1:7; several multiply",
         "TARGET=VALUES"),
    TEXT(points, "A list of points, with a column for each target", "FILE.csv"),
    LIST("where", where, "Keep only the points where this holds, as in 'TILE * local_size <= 256'",
         "EXPR"),
    LIST("measure", measures,
         "hash(OUT), sum, min, max, mean, l2, maxerr, OUT[i], time or spread (default: hash(last))",
         "EXPR"),
    LIST("save", saves, "Keep an output of each point, in a file such as out-{point}.npy",
         "OUTPUT=FILE"),
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &given.output, "The result file", "FILE.csv"},
    TEXT(executor, "auto (default) batches points where that gains; batched fails where it cannot",
         "auto|plain|batched"),
    FLAG(verify, "Reject the points whose outputs leave the tolerance of the recording; a goal "
                 "that is a time implies it"),
    {"no-replay-check", 0, 0, G_OPTION_ARG_NONE, &given.no_replay_check,
     "Sweep a trace even if it does not give the recorded outputs unpatched", NULL},
    TEXT(warmup, "Untimed runs of each point, for time and spread (default 1)", "N"),
    TEXT(repeats, "Timed runs of each point (default 5)", "N"),
    TEXT(search, "Which points run (default: grid, or with a budget random)", "grid|random|anneal"),
    TEXT(budget, "Run at most this many points (default: all of a grid, else 100)", "N"),
    TEXT(seed, "Of a search (default 0)", "N"),
    FLAG(resume, "Go on after the rows that the result file has"),
    FLAG(rerun, "Run the program after -- for each point, with the patches applied live"),
    TEXT(shard, "Run only part I of N, counted from 0, for `clreplay merge`", "I/N"),
    TEXT(slurm, "Submit N shards as a Slurm job array, and their merge", "N"),
    LIST("sbatch", sbatch, "An option for those jobs, as in --sbatch=--gres=gpu:1", "OPTION"),
    {0},
};

static const struct usage usage = {
    .operands = "TRACE | --rerun -- PROGRAM ARGS...",
    .summary =
        "Replay a trace for each combination of values, and write a row of measures for each.\n"
        "Several --device share the points.\n"
        "Exit: 0 all points ok; 1 some failed; 2 bad input; 125 cannot run on this device.",
    .example =
        "clreplay sweep app.cltrace --vary axpb.a=1..1000 --measure 'sum(last)' -o results.csv",
    .options = {options, summary_option_entries, tolerance_option_entries, patch_option_entries,
                loop_option_entries, device_option_entries},
    .optional = true,
    .several_devices = true,
};

const char *const executor_names[] = {"auto", "plain", "batched"};
static const char *const search_names[] = {"grid", "random", "anneal"};

static int parse_choice(const char *option, const char *text, const char *const names[3],
                        uint64_t *choice, struct clr_error *err)
{
    for (uint64_t i = 0; text && i < 3; i++) {
        if (g_ascii_strcasecmp(text, names[i]) == 0) {
            *choice = i;
            return 0;
        }
    }
    return !text ? 0
                 : clr_fail(err, CLR_BAD_INPUT, "%s %s: it takes %s, %s or %s", option, text,
                            names[0], names[1], names[2]);
}

static int parse_count(const char *option, const char *text, uint64_t least, uint64_t most,
                       uint64_t *count, struct clr_error *err)
{
    if (!text || g_ascii_string_to_unsigned(text, 10, least, most, count, NULL))
        return 0;
    return clr_fail(err, CLR_BAD_INPUT, "%s %s: it takes a whole number from %zu to %zu", option,
                    text, least, most);
}

static int parse_search(struct clr_sweep_options *sweep, struct clr_error *err)
{
    g_auto(GStrv) parts = g_strsplit(given.shard ? given.shard : "0/1", "/", 0);
    uint64_t search = given.budget ? CLR_SEARCH_RANDOM : CLR_SEARCH_GRID;
    uint64_t seed = 0;

    if (parse_choice("--search", given.search, search_names, &search, err) < 0)
        return -1;
    sweep->search = (enum clr_search_kind)search;
    if (parse_count("--budget", given.budget, 1, CLR_MAX_BUDGET, &sweep->budget, err) < 0 ||
        parse_count("--seed", given.seed, 0, UINT32_MAX, &seed, err) < 0)
        return -1;
    sweep->seed = (uint32_t)seed;
    if (g_strv_length(parts) != 2 ||
        parse_count("", parts[1], 1, CLR_MAX_SHARDS, &sweep->shards, err) < 0 ||
        parse_count("", parts[0], 0, sweep->shards - 1, &sweep->shard, err) < 0)
        return clr_fail(err, CLR_BAD_INPUT,
                        "--shard %s: it takes I/N, with I from 0 to N-1 and N up to %d",
                        given.shard, CLR_MAX_SHARDS);
    return 0;
}

/* NULL if the flags fit together. The library checks the rest. */
static const char *find_misfit(const struct sweep_request *request)
{
    bool has_program = clr_texts_of(request->sweep.program).count;
    const struct {
        bool applies;
        const char *message;
    } misfits[] = {
        {given.rerun && !has_program, "--rerun needs the program, after --"},
        {!given.rerun && has_program, "a program after -- needs --rerun"},
        {!given.rerun && !request->trace, "TRACE is missing"},
        {given.rerun && (replay_options.ulp || replay_options.rtol || replay_options.atol ||
                         replay_options.type),
         "with --rerun, there is no recording that a tolerance could apply to"},
        {request->slurm && request->sweep.search == CLR_SEARCH_ANNEAL,
         "--search anneal runs one point after another; for shards, use random"},
        {given.shard && request->slurm, "--slurm makes its own shards, so it takes no --shard"},
        {given.sbatch && !given.slurm, "--sbatch needs --slurm"},
    };

    for (size_t i = 0; i < CLR_COUNT(misfits); i++)
        if (misfits[i].applies)
            return misfits[i].message;
    return NULL;
}

static int parse_numbers(struct sweep_request *request, struct clr_error *err)
{
    struct clr_sweep_options *sweep = &request->sweep;
    uint64_t executor = CLR_EXECUTOR_AUTO;
    uint64_t warmup = 1;

    if (parse_choice("--executor", given.executor, executor_names, &executor, err) < 0 ||
        parse_count("--warmup", given.warmup, 0, CLR_MAX_RUNS, &warmup, err) < 0 ||
        parse_count("--repeats", given.repeats, 1, CLR_MAX_RUNS, &sweep->repeats, err) < 0 ||
        parse_count("--slurm", given.slurm, !given.shard, CLR_MAX_SHARDS, &request->slurm, err) < 0)
        return -1;
    sweep->executor = (enum clr_executor_choice)executor;
    sweep->warmup = warmup ? (int)warmup : -1;
    sweep->count_only = request->slurm;
    return parse_search(sweep, err);
}

int parse_sweep(int argc, char **argv, struct sweep_request *request, struct clr_error *err)
{
    struct clr_goal goal;
    char **program;
    int own = 0;

    while (own < argc && strcmp(argv[own], "--") != 0)
        own++;
    program = argv + MIN(own + 1, argc);
    if (parse_arguments(&usage, &own, argv, err) < 0)
        return -1;
    if (!given.output)
        return clr_fail(err, CLR_BAD_INPUT, "-o FILE.csv is missing; see `clreplay sweep --help`");
    if (prepare_summary(given.output, &goal, err) < 0)
        return -1;
    *request = (struct sweep_request){
        .trace = own > 1 && !given.rerun ? argv[1] : NULL,
        .is_slurm_shard = given.slurm && given.shard,
        .sbatch = clr_texts_of(given.sbatch),
    };
    request->sweep = (struct clr_sweep_options){
        .size = sizeof request->sweep,
        .vary = (void *)given.varies,
        .measures = (void *)given.measures,
        .where = (void *)given.where,
        .saves = (void *)given.saves,
        .points_file = given.points,
        .progress = show_progress,
        .output = given.output,
        .resume = given.resume,
        .verify = given.verify,
        .no_verify = goal.no_verify,
        .no_replay_check = given.no_replay_check,
        .maximize = goal.maximize,
        .goal = goal.measure,
        .devices = (void *)replay_options.devices,
        .program = (void *)program,
    };
    if (parse_numbers(request, err) < 0)
        return -1;
    if (find_misfit(request))
        return clr_fail(err, CLR_BAD_INPUT, "%s; see `clreplay sweep --help`",
                        find_misfit(request));
    return 0;
}
