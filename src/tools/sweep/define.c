#include "tools/sweep/define.h"

#include "options/sweep_limits.h"
#include "points/measure.h"
#include "tools/sweep/globs.h"
#include "tools/sweep/input_layouts.h"
#include "tools/sweep/sweep_variables.h"

enum { DEFAULT_BUDGET = 100, DEFAULT_REPEATS = 5 };

static void list_measures(struct clr_sweep *sweep)
{
    struct clr_sweep_options *options = &sweep->settings.options;
    GPtrArray *measures = sweep->measures = g_ptr_array_new_null_terminated(1, NULL, true);

    for (const char *const *measure = options->measures; measure && *measure; measure++)
        g_ptr_array_add(measures, (void *)*measure);
    if (options->goal &&
        !g_ptr_array_find_with_equal_func(measures, options->goal, g_str_equal, &sweep->goal)) {
        sweep->goal = measures->len;
        g_ptr_array_add(measures, (void *)options->goal);
    }
    if (!measures->len)
        g_ptr_array_add(measures, "hash(last)");
    options->measures = (void *)measures->pdata;
    sweep->is_hash = g_new(bool, measures->len);
    for (guint i = 0; i < measures->len; i++)
        sweep->is_hash[i] = clr_measure_is_from(measures->pdata[i], CLR_FROM_BYTES);
}

static void fill_in_defaults(struct clr_sweep *sweep)
{
    struct clr_sweep_options *options = &sweep->settings.options;
    const struct clr_search_method *method = clr_search_method(options->search);

    list_measures(sweep);
    if (!sweep->trace && !options->infer && clr_texts_of(options->program).count)
        options->rerun = true;
    if (!options->output)
        options->output = "/dev/null";
    if (!options->budget && method && !method->takes_first_points)
        options->budget = DEFAULT_BUDGET;
    if (!options->no_verify && clr_measure_is_from(options->goal, CLR_FROM_TIMES))
        options->verify = true;
    options->shards = MAX(options->shards, 1);
    options->warmup = options->warmup ? MAX(options->warmup, 0) : 1;
    options->repeats = options->repeats ? options->repeats : DEFAULT_REPEATS;
}

static int check_options(const struct clr_sweep *sweep, struct clr_error *err)
{
    const struct clr_sweep_options *options = &sweep->settings.options;
    const struct clr_search_method *method = clr_search_method(options->search);
    const struct clr_replay_options *replay = &sweep->settings.replay;
    bool has_program = clr_texts_of(options->program).count;
    bool reruns = options->rerun;
    size_t devices = clr_texts_of(options->devices).count;
    const struct {
        bool applies;
        const char *message;
    } mistakes[] = {
        {!has_program && options->infer, "--infer needs the program, after --"},
        {!has_program && !sweep->trace, "a sweep takes either a TRACE or a program to rerun"},
        {!has_program && reruns, "--rerun needs the program, after --"},
        {options->infer && (sweep->trace || reruns),
         "--infer makes its own recordings, and reruns where it must; leave out the TRACE and "
         "--rerun"},
        {options->checks && (!has_program || reruns),
         "--checks is for --infer, and for a TRACE with its program after --"},
        {!has_program && (options->environment || options->jobs > 1),
         "--env and --jobs are for a program, after --"},
        {options->jobs > CLR_MAX_JOBS, "at most 1,024 programs can run at once"},
        {!clr_texts_of(options->vary).count && !options->points_file,
         "--vary TARGET=VALUES is missing"},
        {reruns && options->executor == CLR_EXECUTOR_BATCHED,
         "with --rerun, each point is a run of the program, and none is batched"},
        {options->shards > 1 && options->slurm,
         "--slurm makes its own shards, so it takes no --shard"},
        {options->sbatch && !options->slurm, "--sbatch needs --slurm"},
        {reruns && replay->sandbox, "--sandbox holds replays, and not a program to rerun"},
        {options->executor > CLR_EXECUTOR_BATCHED || !method,
         "there is no such executor or search"},
        {options->measure_on > CLR_MEASURE_ON_DEVICE, "there is no such place to measure"},
        {reruns && options->measure_on == CLR_MEASURE_ON_DEVICE,
         "with --rerun, the host measures what the program reads; leave out --measure-on"},
        {options->shard >= options->shards || MAX(options->shards, options->slurm) > CLR_MAX_SHARDS,
         "the shard must be below the number of shards, and that at most 1,000,000"},
        {options->budget > CLR_MAX_BUDGET || options->warmup > CLR_MAX_RUNS ||
             options->repeats > CLR_MAX_RUNS,
         "a budget is at most 10,000,000, and a point gets at most 1,000,000 runs"},
        {options->verify && options->no_verify, "--verify and --no-verify contradict each other"},
    };

    for (size_t i = 0; i < CLR_COUNT(mistakes); i++)
        if (mistakes[i].applies)
            return clr_fail(err, CLR_BAD_INPUT, "%s", mistakes[i].message);
    if (method->learns && !options->goal)
        return clr_fail(err, CLR_BAD_INPUT, "--search %s needs --minimize or --maximize",
                        clr_search_name(options->search));
    if (method->learns && (options->shards > 1 || options->slurm))
        return clr_fail(err, CLR_BAD_INPUT,
                        "--search %s learns from each row, so it has no shards; use random",
                        clr_search_name(options->search));
    if (method->is_serial && devices > 1)
        return clr_fail(
            err, CLR_BAD_INPUT,
            "--search %s runs one point after another; for several devices, use bayes or cmaes",
            clr_search_name(options->search));
    return 0;
}

/* `reader` is NULL without a trace. */
static int read_points_file(struct clr_sweep *sweep, struct clr_reader *reader,
                            struct clr_error *err)
{
    struct clr_points_file *file = &sweep->points_file;
    g_autoptr(GHashTable) used = clr_names_in_options(&sweep->settings);
    struct clr_catalog catalog = {0};
    int status = reader ? clr_catalog_read(&catalog, reader, err) : 0;

    if (status == 0)
        status = clr_points_file_read(file, sweep->settings.options.points_file,
                                      reader ? &catalog : NULL, used, err);
    if (status == 0 && file->others->len) {
        g_string_prepend(file->others, "--points leaves out the columns that are no targets: ");
        clr_note(sweep->session.notes, file->others->str);
    }
    clr_catalog_clear(&catalog);
    return status;
}

static int expand_globs(struct clr_sweep *sweep, struct clr_error *err)
{
    sweep->vary = clr_expand_globs(clr_texts_of(sweep->settings.options.vary), err);
    sweep->settings.options.vary = (const char *const *)sweep->vary;
    return sweep->vary ? 0 : -1;
}

static void add_input_layouts(struct clr_sweep *sweep)
{
    g_autoptr(GHashTable) pictures = clr_input_pictures_new();

    clr_sweep_each_value(sweep, clr_input_pictures_add, pictures);
    sweep->patches = clr_add_input_layouts(pictures, sweep->trace, &sweep->settings);
    if (sweep->patches)
        sweep->settings.replay.patches = (const char *const *)sweep->patches;
}

int clr_sweep_define(struct clr_sweep *sweep, struct clr_error *err)
{
    struct clr_reader *reader = NULL;
    int status;

    fill_in_defaults(sweep);
    if (check_options(sweep, err) < 0 || expand_globs(sweep, err) < 0 ||
        (sweep->trace && !(reader = clr_reader_open(sweep->trace, err))))
        return -1;
    status = sweep->settings.options.points_file ? read_points_file(sweep, reader, err) : 0;
    clr_reader_close(reader);
    sweep->settings.columns = clr_texts_of_array(sweep->points_file.columns);
    sweep->settings.cells = clr_texts_of_array(sweep->points_file.cells);
    if (status < 0 || clr_space_make(&sweep->space, &sweep->settings, err) < 0 ||
        clr_measures_check(&sweep->settings, &sweep->space, err) < 0 ||
        clr_check_sweep_variables(sweep, err) < 0)
        return -1;
    add_input_layouts(sweep);
    clr_search_start(&sweep->search, &sweep->settings.options, &sweep->space);
    return 0;
}
