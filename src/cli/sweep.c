#include "sweep/sweep.h"

#include "cli/cli.h"

static char **varies;
static char **measures;
static char *output;
static char *executor;

static const GOptionEntry options[] = {
    {"vary", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &varies,
     "Values such as 1,2,4 or 1..100:5 or lin:0:1:101 or log:1e-3:1:7; several multiply",
     "TARGET=VALUES"},
    {"measure", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &measures,
     "hash(OUT), sum, min, max, mean, l2, maxerr or OUT[i] (default: hash(last))", "EXPR"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The result file", "FILE.csv"},
    {"executor", 0, 0, G_OPTION_ARG_FILENAME, &executor,
     "auto (default) batches points where it can; batched fails where it cannot",
     "auto|plain|batched"},
    {0},
};

static const struct usage usage = {
    .operands = "TRACE",
    .summary =
        "Replay a trace for each combination of values, and write a row of measures for each.\n"
        "Exit: 0 all points ok; 1 some failed; 2 bad input; 125 cannot run on this device.",
    .example =
        "clreplay sweep app.cltrace --vary axpb.a=1..1000 --measure 'sum(last)' -o results.csv",
    .options = {options, patch_option_entries, loop_option_entries, device_option_entries},
};

static const char *const executors[] = {
    [CLR_EXECUTOR_AUTO] = "auto",
    [CLR_EXECUTOR_PLAIN] = "plain",
    [CLR_EXECUTOR_BATCHED] = "batched",
};

static int make_job(struct clr_job_message *job, const char *trace, struct clr_error *err)
{
    static const char *const default_measure = "hash(last)";

    *job = (struct clr_job_message){
        .trace = trace,
        .sets = given_patches(),
        .open_loop = (uint64_t)replay_options.open_loop,
        .varies = texts_of(varies),
        .measures = measures ? texts_of(measures) : (struct clr_texts){1, &default_measure},
    };
    if (!varies || !output)
        return clr_fail(err, CLR_BAD_INPUT, "%s is missing; see `clreplay sweep --help`",
                        varies ? "-o FILE.csv" : "--vary TARGET=VALUES");
    while (executor && g_ascii_strcasecmp(executor, executors[job->executor]) != 0)
        if (++job->executor == CLR_COUNT(executors))
            return clr_fail(err, CLR_BAD_INPUT, "--executor %s: it takes auto, plain or batched",
                            executor);
    return 0;
}

static void print_totals(const struct clr_sweep_totals *totals)
{
    const char *used = executors[totals->batched ? CLR_EXECUTOR_BATCHED : CLR_EXECUTOR_PLAIN];

    if (totals->failed)
        say("%zu of %zu points failed; the status column says why", totals->failed, totals->points);
    if (wants_json)
        print_json(json_pack("{sI sI ss sI sI}", "points", (json_int_t)totals->points, "failed",
                             (json_int_t)totals->failed, "executor", used, "launches",
                             (json_int_t)totals->launches, "set_arg_calls",
                             (json_int_t)totals->set_arg_calls));
    else
        say("wrote %zu points to %s (%s executor, %zu launches)", totals->points, output, used,
            totals->launches);
}

int command_sweep(int argc, char **argv)
{
    struct clr_supervisor *supervisor;
    struct clr_sweep_totals totals;
    struct clr_job_message job;
    struct clr_error err;
    int status;

    if (parse_arguments(&usage, &argc, argv, &err) < 0 || make_job(&job, argv[1], &err) < 0)
        return report(&err);
    supervisor = start_supervisor(false);
    status = clr_sweep(supervisor, &job, output, &totals, &err);
    clr_supervisor_free(supervisor);
    if (status < 0)
        return report(&err);
    print_totals(&totals);
    return totals.failed ? CLR_FAILED : CLR_OK;
}
