#include "tools/sweep/checked_sweep.h"

#include "report/shell_word.h"
#include "tools/sweep/checked_graph.h"
#include "tools/sweep/ranking.h"
#include "tools/sweep/reference_runs.h"
#include "tools/sweep/rerun.h"

enum {
    MAX_JOBS = 4,   /* unless the user gives --jobs */
    MIN_PART = 16,  /* The checks of a smaller part would run most of its points. */
    MAX_MISSES = 2, /* After so many parts in a row have failed, the rest is not tried. */
    MAX_NOTED_PARTS = 3,
    SAMPLE_POINTS = 4096, /* They stand for the sweep if a search chooses as it goes. */
};

struct study {
    struct clr_check_tools tools;
    /* This is the user's sweep with the jobs of the checks and the session of the graphs. */
    struct clr_sweep model;
    struct clr_session *session;
    char *origin;
    GPtrArray *inferred;
    unsigned misses, noted_parts;
    bool has_given_up;
};

static GArray *new_points(void)
{
    return g_array_new(false, false, sizeof(uint32_t));
}

static CLR_PRINTF(2) void note(const struct study *study, const char *format, ...)
{
    g_autofree char *text = NULL;
    va_list arguments;

    va_start(arguments, format);
    text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    clr_live_note(study->tools.live, text);
}

/* Each session would name its device again. */
static void stop_naming_devices(struct study *study)
{
    study->model.session.no_device_note = true;
    study->tools.dispatch->sweep->session.no_device_note = true;
}

static int pass_on(void *whole, struct clr_finished_rows finished, struct clr_error *err)
{
    return clr_dispatch_deliver(whole, finished, err);
}

static int rerun_points(struct study *study, const GArray *points, struct clr_error *err)
{
    struct clr_dispatch *whole = study->tools.dispatch;
    const struct clr_dispatch_part part = {
        .points = points, .take_rows = pass_on, .context = whole};
    struct clr_dispatch dispatch;
    int status;

    if (!points->len)
        return 0;
    clr_dispatch_init(&dispatch, whole->sweep, whole->totals);
    clr_dispatch_serve(&dispatch, whole, &part);
    status = clr_rerun(&dispatch, err);
    clr_dispatch_clear(&dispatch);
    return status;
}

/* `place` names the part of the sweep that they are for, or is NULL. */
static void note_patches(struct study *study, char **patches, const char *place)
{
    g_autoptr(GString) flags = g_string_new(NULL);

    for (char **patch = patches; *patch; patch++) {
        g_autofree char *word = clr_shell_word(*patch);

        g_string_append_printf(flags, " --set %s", word);
        if (!g_ptr_array_find_with_equal_func(study->inferred, *patch, g_str_equal, NULL))
            g_ptr_array_add(study->inferred, g_strdup(*patch));
    }
    if (flags->len && !place)
        note(study, "inferred%s", flags->str);
    else if (flags->len && study->noted_parts++ < MAX_NOTED_PARTS)
        note(study, "inferred for %s:%s", place, flags->str);
}

/* One trace on its way to standing for the program. */
struct attempt {
    struct clr_checks *checks;
    struct clr_checked_graph *graph;
    char **patches;
    uint64_t rows_before; /* The graphs had given so many at its start. */
};

static uint64_t rows_of_graphs(const struct study *study)
{
    return study->tools.dispatch->totals->done - study->tools.dispatch->totals->reruns;
}

static void start_attempt(struct attempt *attempt, struct study *study, GArray *points,
                          uint64_t rows, const GArray *suspects)
{
    *attempt = (struct attempt){.checks = clr_checks_new(&study->tools, points, rows, suspects),
                                .rows_before = rows_of_graphs(study)};
}

static void end_attempt(struct attempt *attempt, struct study *study, const char *place)
{
    if (attempt->patches && rows_of_graphs(study) > attempt->rows_before)
        note_patches(study, attempt->patches, place);
    if (attempt->graph)
        stop_naming_devices(study);
    clr_checked_graph_free(attempt->graph);
    clr_checks_free(attempt->checks);
    g_strfreev(attempt->patches);
}

/* A trace of the user's is tried after the first runs already, which shows a mistake early. */
static enum clr_check_outcome settle(struct attempt *attempt, struct study *study, uint64_t rows,
                                     bool saves, struct clr_error *err)
{
    struct clr_checks *checks = attempt->checks;
    enum clr_check_outcome outcome = clr_check_corners(checks, err);

    if (outcome == CLR_CHECK_HOLDS && study->model.trace) {
        attempt->graph = clr_checked_graph_new(checks, &study->model, NULL, saves);
        outcome = clr_checked_graph_compare(attempt->graph, rows, err);
    }
    if (outcome == CLR_CHECK_HOLDS)
        outcome = clr_check_inside(checks, err);
    if (outcome != CLR_CHECK_HOLDS)
        return outcome;
    attempt->patches = clr_host_model_patches(checks->model);
    if (!attempt->graph)
        attempt->graph = clr_checked_graph_new(checks, &study->model, attempt->patches, saves);
    return clr_checked_graph_compare(attempt->graph, rows, err);
}

static char *names_of(const struct clr_region *region, const bool *is_chosen)
{
    GString *names = g_string_new(NULL);

    for (size_t i = 0; i < region->space->count; i++)
        if (is_chosen[i] && clr_region_varies(region, i))
            g_string_append_printf(names, "%s%s", names->len ? " and " : "",
                                   region->space->dimensions[i].axis.target);
    return g_string_free(names, false);
}

/* Returns the parts in which the blamed axes stay the same, or NULL if none is worth a trace. */
static GPtrArray *parts_after(const struct clr_checks *checks)
{
    g_autoptr(GPtrArray) parts = clr_region_split(&checks->region, checks->is_blamed);

    for (guint i = 0; parts->len > 1 && i < parts->len; i++)
        if (((GArray *)parts->pdata[i])->len >= MIN_PART)
            return g_steal_pointer(&parts);
    return NULL;
}

static int sweep_points(struct study *study, GArray *points, const GArray *suspects,
                        const char *place, struct clr_error *err);

static int sweep_parts(struct study *study, const GPtrArray *parts, const bool *is_fixed,
                       const GArray *suspects, struct clr_error *err)
{
    g_autoptr(GArray) others = new_points();

    for (guint i = 0; i < parts->len; i++) {
        GArray *part = parts->pdata[i];
        g_autofree char *place = NULL;

        if (part->len < MIN_PART || study->misses >= MAX_MISSES) {
            g_array_append_vals(others, part->data, part->len);
            continue;
        }
        place = clr_point_text(&study->model.space, g_array_index(part, uint32_t, 0), is_fixed);
        if (sweep_points(study, part, suspects, place, err) < 0)
            return -1;
    }
    return rerun_points(study, others, err);
}

static void note_failure(struct study *study, const struct clr_checks *checks, bool has_parts,
                         const char *place)
{
    g_autofree char *names = names_of(&checks->region, checks->is_blamed);

    if (has_parts)
        note(study, "recording the program for each %s, and sweeping the rest: %s", names,
             checks->why);
    else
        note(study, "running the program for each point%s%s: %s", place ? " with " : "",
             place ? place : "", checks->why);
    study->misses += !has_parts;
    study->has_given_up |= !has_parts && !place;
}

/* The runs of a failed attempt have shown values at which the host may do something else. So the
 * parts look at those again, as suspects. */
static int sweep_points(struct study *study, GArray *points, const GArray *suspects,
                        const char *place, struct clr_error *err)
{
    g_autoptr(GArray) others = new_points();
    g_autoptr(GPtrArray) parts = NULL;
    g_autoptr(GArray) runs = NULL;
    g_autofree bool *is_blamed = NULL;
    struct attempt attempt;
    enum clr_check_outcome outcome;

    start_attempt(&attempt, study, points, points->len, suspects);
    outcome = settle(&attempt, study, points->len, true, err);
    if (outcome == CLR_CHECK_HOLDS) {
        outcome = clr_checked_graph_run(attempt.graph, points, others, err);
    } else if (outcome == CLR_CHECK_FAILS) {
        parts = parts_after(attempt.checks);
        g_array_append_vals(others, points->data, points->len);
    }
    if (outcome == CLR_CHECK_FAILS)
        note_failure(study, attempt.checks, parts, place);
    else
        study->misses = 0;
    runs = g_array_ref(attempt.checks->points);
    is_blamed = g_steal_pointer(&attempt.checks->is_blamed);
    end_attempt(&attempt, study, place);
    if (outcome == CLR_CHECK_ERROR)
        return -1;
    return parts ? sweep_parts(study, parts, is_blamed, runs, err)
                 : rerun_points(study, others, err);
}

static int sweep_fixed_points(struct study *study, struct clr_error *err)
{
    while (!study->has_given_up) {
        g_autoptr(GArray) points = new_points();

        clr_dispatch_take(study->tools.dispatch, points);
        if (!points->len)
            break;
        if (sweep_points(study, points, NULL, NULL, err) < 0)
            return -1;
    }
    return 0;
}

static enum clr_check_outcome follow_search(struct attempt *attempt, struct study *study,
                                            struct clr_error *err)
{
    g_autoptr(GArray) points = new_points();
    g_autoptr(GArray) others = new_points();
    enum clr_check_outcome outcome = CLR_CHECK_HOLDS;

    while (outcome == CLR_CHECK_HOLDS) {
        clr_dispatch_take(study->tools.dispatch, points);
        if (!points->len)
            break;
        g_array_set_size(others, 0);
        outcome = clr_checked_graph_run(attempt->graph, points, others, err);
        if (outcome != CLR_CHECK_ERROR && rerun_points(study, others, err) < 0)
            outcome = CLR_CHECK_ERROR;
    }
    return outcome;
}

/* The search is told only of rows that stand. The points of the checks need not be its own, so
 * they must leave no files. */
static int sweep_chosen_points(struct study *study, struct clr_error *err)
{
    const struct clr_sweep_options *options = &study->model.settings.options;
    uint64_t rows = study->tools.dispatch->sweep->search.left;
    g_autoptr(GArray) sample = clr_points_across(&study->model.space, SAMPLE_POINTS);
    struct attempt attempt;
    enum clr_check_outcome outcome;

    start_attempt(&attempt, study, sample, rows, NULL);
    outcome = settle(&attempt, study, 0, false, err);
    if (outcome == CLR_CHECK_HOLDS && clr_texts_of(options->saves).count)
        clr_checked_graph_start_saving(attempt.graph, &study->model);
    if (outcome == CLR_CHECK_HOLDS)
        outcome = follow_search(&attempt, study, err);
    if (outcome == CLR_CHECK_FAILS)
        note_failure(study, attempt.checks, false, NULL);
    end_attempt(&attempt, study, NULL);
    return outcome == CLR_CHECK_ERROR ? -1 : 0;
}

/* Each recording is a new file, which would get a kernel cache of its own. The program's file names
 * one for all of them, which later sweeps find again. */
static void make_model(struct study *study, const struct clr_sweep *sweep)
{
    struct clr_sweep_options *options = &study->model.settings.options;
    struct clr_session_options probing;

    study->model = *sweep;
    if (!options->jobs)
        options->jobs = MIN(g_get_num_processors(), MAX_JOBS);
    if (options->infer) {
        study->origin = g_find_program_in_path(options->program[0]);
        study->model.session.confinement.origin = study->origin;
        study->model.kept_session = &study->session;
    }
    probing = study->model.session;
    probing.no_device_note = true;
    if (clr_texts_of(options->devices).count)
        probing.device = options->devices[0];
    clr_worker_probes_init(&study->tools.probes, probing);
}

static int run_study(struct study *study, struct clr_error *err)
{
    struct clr_dispatch *dispatch = study->tools.dispatch;
    const struct clr_search *search = &dispatch->sweep->search;

    if (clr_live_devices(study->tools.live).count)
        stop_naming_devices(study);
    if (clr_dispatch_open(dispatch, clr_live_devices(study->tools.live), err) < 0)
        return -1;
    if (!search->left)
        return 0;
    if (!dispatch->sweep->trace && clr_needs_references(dispatch->sweep))
        note(study, "running the program for each point: --infer has no one recording for maxerr "
                    "and --verify to compare with");
    else if ((search->method->learns ? sweep_chosen_points : sweep_fixed_points)(study, err) < 0)
        return -1;
    return search->left ? clr_rerun(dispatch, err) : 0;
}

int clr_run_checked(struct clr_dispatch *dispatch, char ***inferred, struct clr_error *err)
{
    struct study study = {.tools = {.dispatch = dispatch},
                          .inferred = g_ptr_array_new_null_terminated(1, NULL, true)};
    int status;

    make_model(&study, dispatch->sweep);
    study.tools.live = clr_live_new(&study.model, err);
    status = study.tools.live ? run_study(&study, err) : -1;
    g_clear_pointer(&study.session, clr_session_free);
    clr_worker_probes_clear(&study.tools.probes);
    clr_live_free(study.tools.live);
    g_free(study.origin);
    *inferred = (char **)g_ptr_array_free(study.inferred, false);
    return status;
}
