#include "tools/sweep/checks.h"

/* A number that has no law after so many recordings gets none. */
enum { RUNS_FOR_A_LAW = 10, MAX_ROUNDS = 100, MIN_POINTS_TO_BLAME = 32 };

static const struct clr_sweep *sweep_of(const struct clr_checks *checks)
{
    return checks->tools->dispatch->sweep;
}

static bool infers(const struct clr_checks *checks)
{
    return sweep_of(checks)->settings.options.infer;
}

struct clr_checks *clr_checks_new(struct clr_check_tools *tools, GArray *points, uint64_t rows,
                                  const GArray *suspects)
{
    const struct clr_sweep *sweep = tools->dispatch->sweep;
    struct clr_checks *checks = g_new0(struct clr_checks, 1);

    checks->tools = tools;
    clr_region_make(&checks->region, &sweep->space, points);
    checks->model = clr_host_model_new(checks->region.names, tools->probes.cache);
    checks->chooser = clr_chooser_new(
        &checks->region, MAX(sweep->settings.options.checks, clr_usual_runs(rows)), suspects);
    checks->points = g_array_new(false, false, sizeof(uint32_t));
    checks->mismatches = g_array_new(false, false, sizeof(uint32_t));
    checks->is_blamed = g_new0(bool, sweep->space.count);
    g_strfreev(clr_variables_of_point(sweep, 0, &checks->has_patches));
    return checks;
}

void clr_checks_free(struct clr_checks *checks)
{
    clr_chooser_free(checks->chooser);
    clr_host_model_free(checks->model);
    clr_host_view_free(checks->view);
    clr_host_calls_free(checks->calls);
    clr_catalog_clear(&checks->catalog);
    clr_reader_close(checks->reader);
    clr_live_run_clear(&checks->base);
    clr_region_clear(&checks->region);
    g_array_unref(checks->points);
    g_array_unref(checks->mismatches);
    g_free(checks->is_blamed);
    g_free(checks->why);
    g_free(checks);
}

char *clr_point_text(const struct clr_space *space, uint64_t point, const bool *is_chosen)
{
    g_autofree const char **values = clr_space_values(space, point);
    GString *text = g_string_new(NULL);

    for (size_t i = 0; i < space->count; i++)
        if (!is_chosen || is_chosen[i])
            g_string_append_printf(text, "%s%s=%s", text->len ? ", " : "",
                                   space->dimensions[i].axis.target, values[i]);
    return g_string_free(text, false);
}

static void note_cause(struct clr_checks *checks, uint64_t point, char *phrase)
{
    g_autofree char *own = phrase;
    g_autofree char *place =
        point == CLR_NO_POINT ? NULL : clr_point_text(checks->region.space, point, NULL);

    if (!checks->why)
        checks->why = place ? g_strdup_printf("at %s the program %s", place, own) : g_strdup(own);
}

static void blame_all(struct clr_checks *checks)
{
    for (size_t i = 0; i < checks->region.space->count; i++)
        checks->is_blamed[i] = true;
}

enum clr_check_outcome clr_checks_fail(struct clr_checks *checks, uint64_t point, char *phrase)
{
    note_cause(checks, point, phrase);
    blame_all(checks);
    return CLR_CHECK_FAILS;
}

static int open_trace(struct clr_checks *checks, const char *trace, struct clr_error *err)
{
    checks->trace = checks->tools->probes.trace = trace;
    checks->reader = clr_reader_open(trace, err);
    if (!checks->reader || clr_catalog_read(&checks->catalog, checks->reader, err) < 0)
        return -1;
    checks->calls = clr_host_calls_read(checks->reader, NULL, false, err);
    if (!checks->calls)
        return -1;
    checks->view = clr_host_view_new(sweep_of(checks), &checks->catalog);
    return 0;
}

/* Returns the calls that the graph makes at the run's point, but for the inferred patches. */
static struct clr_host_calls *patched_calls(struct clr_checks *checks,
                                            const struct clr_live_run *run, bool *skips_buffers,
                                            struct clr_error *err)
{
    struct clr_patches *patches = clr_patches_new((struct clr_patch_tools){
        .catalog = &checks->catalog, .probes = checks->tools->probes.cache});
    struct clr_host_calls *calls = NULL;

    if (clr_patches_set(patches, clr_texts_of(run->assignments), err) == 0 &&
        clr_patches_ready(patches, err) == 0) {
        *skips_buffers = clr_patches_replace_buffers(patches);
        calls = clr_host_calls_read(checks->reader, patches, *skips_buffers, err);
    }
    clr_patches_free(patches);
    return calls;
}

/* Returns NULL if the model has taken the run, and else a phrase that says how it differs. */
static char *compare_calls(struct clr_checks *checks, const struct clr_live_run *run,
                           struct clr_reader *reader)
{
    struct clr_law_inputs inputs = clr_region_inputs_at(&checks->region, run->point);
    struct clr_error err;
    bool skips_buffers = false;
    struct clr_host_calls *patched =
        checks->has_patches ? patched_calls(checks, run, &skips_buffers, &err) : NULL;
    const struct clr_host_calls *expected = checks->has_patches ? patched : checks->calls;
    struct clr_host_calls *found =
        expected ? clr_host_calls_read(reader, NULL, skips_buffers, &err) : NULL;
    char *difference = found ? clr_host_calls_difference(expected, found) : NULL;

    if (!found || (!difference &&
                   clr_host_view_add_run(checks->view, (uint32_t)run->point, run->trace, &err) < 0))
        difference = g_strconcat("cannot be held against the trace: ", err.message, NULL);
    if (!difference)
        clr_host_model_add(checks->model, &inputs, expected, g_steal_pointer(&found));
    clr_host_calls_free(found);
    clr_host_calls_free(patched);
    return difference;
}

/* A patch may make a point fail, which is fine if it does so in the graph too. */
static void take_run(struct clr_checks *checks, const struct clr_live_run *run)
{
    uint32_t point = (uint32_t)run->point;
    struct clr_error err;
    struct clr_reader *reader = run->trace ? clr_reader_open(run->trace, &err) : NULL;
    char *difference = NULL;

    g_array_append_val(checks->points, point);
    checks->tools->dispatch->totals->checked++;
    if (reader)
        difference = compare_calls(checks, run, reader);
    else if (!run->trace && !infers(checks))
        clr_host_view_add_run(checks->view, point, NULL, &err);
    else
        difference =
            g_strconcat("gives no trace (", run->trace ? err.message : run->status, ")", NULL);
    clr_reader_close(reader);
    if (!difference)
        return;
    note_cause(checks, point, difference);
    g_array_append_val(checks->mismatches, point);
}

/* Fails if the rows that were resumed are of another device. */
static int name_device(struct clr_checks *checks, const struct clr_live_run *run,
                       struct clr_error *err)
{
    if (!run->trace || clr_live_devices(checks->tools->live).count)
        return 0;
    return clr_result_writer_name_device(checks->tools->dispatch->writer, run->device_title, err);
}

static enum clr_check_outcome take_base(struct clr_checks *checks, struct clr_live_run *run)
{
    struct clr_error err;

    checks->base = *run;
    *run = (struct clr_live_run){0};
    if (!checks->base.trace)
        return clr_checks_fail(checks, checks->base.point,
                               g_strconcat("gives no trace (", checks->base.status, ")", NULL));
    if (open_trace(checks, checks->base.trace, &err) < 0)
        return clr_checks_fail(checks, CLR_NO_POINT, g_strdup(err.message));
    if (!checks->has_patches)
        take_run(checks, &checks->base);
    return CLR_CHECK_HOLDS;
}

/* The graph gets the user's patches, so the trace that it starts from must not have them yet. */
static GArray *runs_for(const struct clr_checks *checks, const uint32_t *points, size_t count)
{
    GArray *runs = g_array_new(false, false, sizeof(struct clr_live_run));

    g_array_set_clear_func(runs, (GDestroyNotify)clr_live_run_clear);
    for (size_t i = 0; i < count; i++) {
        struct clr_live_run run = {.point = points[i]};

        if (i == 0 && !checks->trace && checks->has_patches) {
            run.assignments = clr_variables_of_point(sweep_of(checks), run.point, &(bool){false});
            g_array_append_val(runs, run);
        }
        run.assignments = clr_assignments_of_point(sweep_of(checks), run.point);
        g_array_append_val(runs, run);
    }
    return runs;
}

static enum clr_check_outcome run_at_once(struct clr_checks *checks, const uint32_t *points,
                                          size_t count, struct clr_error *err)
{
    g_autoptr(GArray) array = runs_for(checks, points, count);
    struct clr_live_run *runs = (void *)array->data;

    if (clr_live_run_all(checks->tools->live, runs, array->len, err) < 0 ||
        name_device(checks, runs, err) < 0)
        return CLR_CHECK_ERROR;
    for (guint i = 0; i < array->len; i++) {
        if (checks->trace)
            take_run(checks, &runs[i]);
        else if (take_base(checks, &runs[i]) == CLR_CHECK_FAILS)
            return CLR_CHECK_FAILS;
    }
    return CLR_CHECK_HOLDS;
}

/* Traces may be large, so only a few are kept at a time. It stops soon after a mismatch. */
static enum clr_check_outcome run_points(struct clr_checks *checks, const GArray *points,
                                         struct clr_error *err)
{
    size_t most = 2 * clr_live_jobs(checks->tools->live);
    enum clr_check_outcome outcome = CLR_CHECK_HOLDS;

    for (size_t i = 0; i < points->len && outcome == CLR_CHECK_HOLDS; i += most) {
        outcome = run_at_once(checks, &g_array_index(points, uint32_t, i),
                              MIN(most, points->len - i), err);
        if (outcome == CLR_CHECK_HOLDS && checks->mismatches->len)
            outcome = CLR_CHECK_FAILS;
    }
    return outcome;
}

static bool has_point(const GArray *points, uint64_t point)
{
    for (guint i = 0; i < points->len; i++)
        if (g_array_index(points, uint32_t, i) == point)
            return true;
    return false;
}

/* Returns the point that is the trace's own but for one value of `point`, if the sweep has it. */
static uint64_t step_towards(const struct clr_checks *checks, uint64_t point, size_t axis)
{
    const struct clr_space *space = checks->region.space;
    uint64_t cell = clr_space_cell(space, checks->base.point);
    uint64_t stride = space->dimensions[axis].cell_stride;

    return clr_space_point(space,
                           cell - clr_space_index(space, axis, cell) * stride +
                               clr_space_index(space, axis, clr_space_cell(space, point)) * stride);
}

/* Blames each axis whose value at the point changes the structure by itself, or else all. */
static int blame_for_mismatch(struct clr_checks *checks, uint32_t point, struct clr_error *err)
{
    size_t axes = checks->region.space->count;
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(uint32_t));
    bool has_culprit = false;

    for (size_t i = 0; i < axes; i++) {
        uint64_t step = step_towards(checks, point, i);

        if (step != CLR_NO_POINT && !has_point(checks->points, step) && !has_point(steps, step))
            g_array_append_vals(steps, &(uint32_t){(uint32_t)step}, 1);
    }
    if (steps->len && run_at_once(checks, (void *)steps->data, steps->len, err) == CLR_CHECK_ERROR)
        return -1;
    for (size_t i = 0; i < axes; i++) {
        bool is_culprit = has_point(checks->mismatches, step_towards(checks, point, i));

        checks->is_blamed[i] |= is_culprit;
        has_culprit |= is_culprit;
    }
    if (!has_culprit)
        blame_all(checks);
    return 0;
}

static enum clr_check_outcome check_structure(struct clr_checks *checks, const GArray *points,
                                              struct clr_error *err)
{
    enum clr_check_outcome outcome = run_points(checks, points, err);
    guint count = checks->mismatches->len;

    if (outcome != CLR_CHECK_FAILS)
        return outcome;
    if (!infers(checks) || checks->region.points->len < MIN_POINTS_TO_BLAME) {
        blame_all(checks);
        return CLR_CHECK_FAILS;
    }
    for (guint i = 0; i < count; i++)
        if (blame_for_mismatch(checks, g_array_index(checks->mismatches, uint32_t, i), err) < 0)
            return CLR_CHECK_ERROR;
    return CLR_CHECK_FAILS;
}

static enum clr_check_outcome fail_for_quantity(struct clr_checks *checks,
                                                const struct clr_quantity *quantity)
{
    const struct clr_region *region = &checks->region;
    bool has_culprit = false;

    note_cause(checks, CLR_NO_POINT,
               g_strdup_printf(infers(checks) ? "no formula gives the program's values of %s"
                                              : "the program gives %s other values than the trace",
                               quantity->targets[0]));
    for (size_t i = 0; infers(checks) && i < region->input_count; i++) {
        checks->is_blamed[region->input_axes[i]] = clr_quantity_may_follow(quantity, i);
        has_culprit |= checks->is_blamed[region->input_axes[i]];
    }
    if (!has_culprit)
        blame_all(checks);
    return CLR_CHECK_FAILS;
}

/* No formula takes a word, or a variable beyond those that a law has room for. */
static bool has_other_variables(struct clr_checks *checks)
{
    const struct clr_region *region = &checks->region;

    for (size_t i = 0, inputs = 0; i < region->space->count; i++) {
        if (inputs < region->input_count && region->input_axes[inputs] == i) {
            inputs++;
        } else if (region->axes[i].is_variable && clr_region_varies(region, i)) {
            checks->is_blamed[i] = true;
            note_cause(checks, CLR_NO_POINT,
                       g_strdup_printf(region->axes[i].is_numeric
                                           ? "%s is one variable too many for a formula"
                                           : "the values of %s are no numbers",
                                       region->space->dimensions[i].axis.target));
        }
    }
    return checks->why;
}

enum clr_check_outcome clr_check_corners(struct clr_checks *checks, struct clr_error *err)
{
    g_autoptr(GArray) corners = g_array_new(false, false, sizeof(uint32_t));

    if (infers(checks) && has_other_variables(checks))
        return CLR_CHECK_FAILS;
    if (!infers(checks) && open_trace(checks, sweep_of(checks)->trace, err) < 0)
        return CLR_CHECK_ERROR;
    clr_chooser_corners(checks->chooser, corners);
    return infers(checks) ? check_structure(checks, corners, err)
                          : clr_check_more(checks, corners, err);
}

enum clr_check_outcome clr_check_inside(struct clr_checks *checks, struct clr_error *err)
{
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(uint32_t));
    enum clr_check_outcome outcome = CLR_CHECK_HOLDS;

    for (int round = 0; outcome == CLR_CHECK_HOLDS; round++) {
        const struct clr_quantity *surprise = clr_host_model_update(checks->model);
        const struct clr_quantity *lawless = clr_host_model_unexplained(checks->model);

        if (surprise && !infers(checks))
            return fail_for_quantity(checks, surprise);
        if (lawless && (!lawless->fit || checks->points->len >= RUNS_FOR_A_LAW))
            return fail_for_quantity(checks, lawless);
        if (round == MAX_ROUNDS)
            return clr_checks_fail(checks, CLR_NO_POINT,
                                   g_strdup("too many formulas fit the program's values"));
        g_array_set_size(points, 0);
        clr_chooser_next(checks->chooser, checks->model, lawless ? RUNS_FOR_A_LAW : 0,
                         clr_live_jobs(checks->tools->live), points);
        if (!points->len && !lawless)
            clr_chooser_extremes(checks->chooser, checks->model, checks->region.points, points);
        if (!points->len)
            return lawless ? fail_for_quantity(checks, lawless) : CLR_CHECK_HOLDS;
        outcome = check_structure(checks, points, err);
    }
    return outcome;
}

/* If this fails, the host has reacted to what it saw, and all axes have a part in that. */
enum clr_check_outcome clr_check_more(struct clr_checks *checks, const GArray *points,
                                      struct clr_error *err)
{
    enum clr_check_outcome outcome = run_points(checks, points, err);
    const struct clr_quantity *surprise =
        outcome == CLR_CHECK_HOLDS ? clr_host_model_update(checks->model) : NULL;

    if (surprise)
        outcome = fail_for_quantity(checks, surprise);
    if (outcome == CLR_CHECK_FAILS)
        blame_all(checks);
    return outcome;
}
