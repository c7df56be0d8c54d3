#include "tools/sweep/sweep.h"

#include "api/call.h"
#include "api/objects.h"
#include "points/measure.h"
#include "points/row.h"
#include "tools/sweep/ranking.h"

#include <math.h>

enum { DEFAULT_BUDGET = 100, DEFAULT_REPEATS = 5 };

struct visitor {
    const struct clr_sweep_options *options;
    struct clr_texts measures;
    bool stopped;
};

static bool visit_row(const struct visitor *visitor, const char *const *cells, size_t width)
{
    size_t count = visitor->measures.count;
    size_t first = width - 1 - count;
    g_autofree const char **given = g_new(const char *, width);
    g_autofree double *numbers = g_new(double, count);

    for (size_t i = 0; i < width; i++)
        given[i] = clr_cell_as_given(cells[i]);
    for (size_t i = 0; i < count; i++)
        numbers[i] =
            clr_is_hash(visitor->measures.items[i]) ? NAN : clr_row_value(cells, first + i, width);
    return visitor->options->visit(visitor->options->context,
                                   &(struct clr_sweep_point){g_ascii_strtoull(*cells, NULL, 10),
                                                             given[width - 1], first - 1, count,
                                                             given + 1, numbers, given + first});
}

static bool observe(void *context, const char *lines, const struct clr_sweep_result *so_far)
{
    struct visitor *visitor = context;
    const struct clr_sweep_options *options = visitor->options;
    struct clr_csv *table = options->visit ? clr_csv_parse(lines, strlen(lines), ',') : NULL;

    for (guint i = 0; table && i < table->rows->len && !visitor->stopped; i++)
        if (clr_csv_row(table, i)->count >= visitor->measures.count + 2)
            visitor->stopped =
                !visit_row(visitor, clr_csv_cells(table, i), clr_csv_row(table, i)->count);
    if (table)
        clr_csv_free(table);
    if (options->progress)
        options->progress(options->context, so_far);
    return !visitor->stopped;
}

/* NULL if the options fit together. */
static const char *find_misfit(const struct clr_sweep *sweep)
{
    const struct clr_job_message *job = &sweep->job;
    bool reruns = sweep->program.count;
    bool anneals = sweep->search == CLR_SEARCH_ANNEAL;
    const struct {
        bool applies;
        const char *message;
    } misfits[] = {
        {reruns == (job->trace != NULL), "a sweep takes either a TRACE or a program to rerun"},
        {!job->varies.count && !sweep->points_file, "--vary TARGET=VALUES is missing"},
        {reruns && (sweep->devices.count || job->verify || job->executor == CLR_EXECUTOR_BATCHED),
         "with --rerun, the program picks its device, and there is no recording to verify or "
         "batch"},
        {reruns && sweep->options.sandbox, "--sandbox holds replays, and not a program to rerun"},
        {anneals && !sweep->goal.measure, "--search anneal needs --minimize or --maximize"},
        {anneals && (sweep->shards > 1 || sweep->devices.count > 1),
         "--search anneal runs one point after another; for shards or several devices, use random"},
        {job->executor > CLR_EXECUTOR_BATCHED || sweep->search > CLR_SEARCH_ANNEAL,
         "there is no such executor or search"},
        {sweep->shard >= sweep->shards || sweep->shards > CLR_MAX_SHARDS,
         "the shard must be below the number of shards, and that at most 1,000,000"},
        {sweep->budget > CLR_MAX_BUDGET || job->warmup > CLR_MAX_RUNS ||
             job->repeats > CLR_MAX_RUNS,
         "a budget is at most 10,000,000, and a point gets at most 1,000,000 runs"},
    };

    for (size_t i = 0; i < CLR_COUNT(misfits); i++)
        if (misfits[i].applies)
            return misfits[i].message;
    return NULL;
}

static GPtrArray *measures_of(const struct clr_sweep_options *options)
{
    GPtrArray *measures = g_ptr_array_new();

    for (const char *const *measure = options->measures; measure && *measure; measure++)
        g_ptr_array_add(measures, (void *)*measure);
    if (options->goal &&
        !g_ptr_array_find_with_equal_func(measures, options->goal, g_str_equal, NULL))
        g_ptr_array_add(measures, (void *)options->goal);
    if (!measures->len)
        g_ptr_array_add(measures, "hash(last)");
    return measures;
}

static struct clr_sweep plan(const struct clr_replay *replay, struct visitor *visitor)
{
    const struct clr_sweep_options *options = visitor->options;
    struct clr_sweep sweep = {
        .job = clr_replay_job(replay),
        .points_file = options->points_file,
        .path = options->output ? options->output : "/dev/null",
        .resume = options->resume,
        .shard = options->shard,
        .shards = MAX(options->shards, 1),
        .search = options->search,
        .budget = options->budget || options->search == CLR_SEARCH_GRID ? options->budget
                                                                        : DEFAULT_BUDGET,
        .seed = options->seed,
        .goal = {options->goal, options->maximize},
        .options = replay->options,
        .devices = clr_texts_of(options->devices),
        .program = clr_texts_of(options->program),
        .observe = observe,
        .context = visitor,
    };

    sweep.job.varies = clr_texts_of(options->vary);
    sweep.job.where = clr_texts_of(options->where);
    sweep.job.saves = clr_texts_of(options->saves);
    sweep.job.measures = visitor->measures;
    sweep.job.executor = options->executor;
    sweep.job.verify = options->verify || (options->goal && clr_is_time_measure(options->goal) &&
                                           !options->no_verify && !sweep.program.count);
    sweep.job.check_replay = !options->no_replay_check;
    sweep.job.warmup = options->warmup ? (uint64_t)MAX(options->warmup, 0) : 1;
    sweep.job.repeats = options->repeats ? options->repeats : DEFAULT_REPEATS;
    return sweep;
}

const struct clr_sweep_result *clr_replay_sweep(struct clr_replay *replay,
                                                const struct clr_sweep_options *options,
                                                struct clr_error *err)
{
    struct clr_sweep_options own;
    int status = clr_take_options(&own, sizeof own, options, err);
    g_autoptr(GPtrArray) measures = measures_of(&own);
    struct visitor visitor = {&own, clr_texts_of_array(measures)};
    struct clr_sweep sweep = plan(replay, &visitor);

    replay->sweep = (struct clr_sweep_result){0};
    if (status == 0 && find_misfit(&sweep))
        status = clr_fail(err, CLR_BAD_INPUT, "%s", find_misfit(&sweep));
    if (status == 0 && own.verify && own.no_verify)
        status = clr_fail(err, CLR_BAD_INPUT, "--verify and --no-verify contradict each other");
    if (status < 0)
        return NULL;
    clr_begin_call();
    status = own.count_only ? clr_sweep_check(&sweep, &replay->sweep.points, err)
                            : clr_sweep(&sweep, &replay->sweep, err);
    clr_end_call();
    replay->sweep.stopped = visitor.stopped;
    return status < 0 && !visitor.stopped ? NULL : &replay->sweep;
}
