#include "tools/sweep/checked_graph.h"

#include "patch/named_files.h"
#include "tools/sweep/runner.h"

#include <unistd.h>

/* Rows are held back for about so long, which is what a kill can cost. */
enum { SLICE_MICROSECONDS = 20000000, MIN_SLICE = 64, MAX_SLICE_GROWTH = 64 };
/* Their outputs for --stack may take so much memory. */
enum { MAX_HELD_BYTES = 256 << 20 };

/* Some rows that one device has given in a row. */
struct held {
    GArray *points;
    struct clr_rows rows;
    const char *device; /* It is interned. */
};

struct clr_checked_graph {
    struct clr_checks *checks;
    /* This is the user's sweep with another trace, more patches and more measures. */
    struct clr_sweep sweep;
    GPtrArray *patches, *measures;
    struct clr_dispatch dispatch;
    struct clr_runners *runners;

    guint compared;   /* of the checks' points */
    size_t slice;     /* how many points to run before their rows are checked and delivered */
    size_t row_bytes; /* the most that a row has brought for --stack */
    bool holds_rows;
    GArray *held;
    uint64_t held_count;
    GArray *failed; /* These are the held points that the program must decide on. */
};

static struct clr_dispatch *whole_of(const struct clr_checked_graph *graph)
{
    return graph->checks->tools->dispatch;
}

static GArray *new_points(void)
{
    return g_array_new(false, false, sizeof(uint32_t));
}

static void clear_held(void *held)
{
    g_array_unref(((struct held *)held)->points);
    clr_rows_clear(&((struct held *)held)->rows);
}

static GPtrArray *joined(struct clr_texts first, struct clr_texts second)
{
    GPtrArray *texts = g_ptr_array_new_null_terminated(1, g_free, true);

    for (size_t i = 0; i < first.count + second.count; i++)
        g_ptr_array_add(texts,
                        g_strdup(i < first.count ? first.items[i] : second.items[i - first.count]));
    return texts;
}

/* What was inferred are the values as the kernels got them, so those patches come last. */
struct clr_checked_graph *clr_checked_graph_new(struct clr_checks *checks,
                                                const struct clr_sweep *model, char **inferred,
                                                bool saves)
{
    struct clr_checked_graph *graph = g_new0(struct clr_checked_graph, 1);
    struct clr_sweep_settings *settings = &graph->sweep.settings;

    graph->checks = checks;
    graph->patches = joined(clr_texts_of(model->settings.replay.patches), clr_texts_of(inferred));
    graph->measures =
        joined(clr_texts_of_array(model->measures), clr_host_view_measures(checks->view));
    graph->sweep = *model;
    graph->sweep.trace = checks->trace;
    graph->sweep.measures = graph->measures;
    graph->sweep.space = (struct clr_space){0};
    settings->replay.patches = (void *)graph->patches->pdata;
    settings->replay.open_loop = true;
    settings->options.measures = (void *)graph->measures->pdata;
    if (!saves)
        settings->options.saves = NULL;
    clr_dispatch_init(&graph->dispatch, &graph->sweep, whole_of(graph)->totals);
    graph->slice = MIN_SLICE;
    graph->held = g_array_new(false, false, sizeof(struct held));
    g_array_set_clear_func(graph->held, clear_held);
    graph->failed = new_points();
    return graph;
}

void clr_checked_graph_free(struct clr_checked_graph *graph)
{
    if (!graph)
        return;
    clr_runners_close(graph->runners);
    clr_dispatch_clear(&graph->dispatch);
    clr_space_clear(&graph->sweep.space);
    g_ptr_array_unref(graph->patches);
    g_ptr_array_unref(graph->measures);
    g_array_unref(graph->held);
    g_array_unref(graph->failed);
    g_free(graph);
}

void clr_checked_graph_start_saving(struct clr_checked_graph *graph, const struct clr_sweep *model)
{
    g_clear_pointer(&graph->runners, clr_runners_close);
    clr_space_clear(&graph->sweep.space);
    graph->sweep.settings.options.saves = model->settings.options.saves;
}

static void hold_row(struct clr_checked_graph *graph, struct clr_finished_rows finished, size_t row)
{
    const char *device = row ? NULL : clr_intern(finished.device);
    struct held *held =
        graph->held->len ? &g_array_index(graph->held, struct held, graph->held->len - 1) : NULL;

    if (!held || (!row && held->device != device)) {
        g_array_append_vals(
            graph->held,
            &(struct held){.points = new_points(),
                           .rows = clr_rows_new(whole_of(graph)->sweep->measures->len),
                           .device = device},
            1);
        held = &g_array_index(graph->held, struct held, graph->held->len - 1);
    }
    /* Only the trace fails here, and the user has asked for the program. */
    if (finished.rows->outcomes->data[row] == CLR_ROW_FAILED &&
        graph->sweep.settings.options.infer) {
        g_array_append_val(graph->failed, finished.points[row]);
        return;
    }
    g_array_append_val(held->points, finished.points[row]);
    clr_rows_add_copy(&held->rows, finished.rows, row);
    graph->held_count++;
}

static int take_rows(void *context, struct clr_finished_rows finished, struct clr_error *err)
{
    struct clr_checked_graph *graph = context;

    (void)err;
    for (size_t row = 0; row < clr_rows_count(finished.rows); row++) {
        char *difference =
            clr_host_view_add_row(graph->checks->view, finished.points[row], finished.rows, row);
        const GString *stacked = finished.rows->stacked->pdata[row];

        graph->row_bytes = MAX(graph->row_bytes, stacked ? stacked->len : 0);
        if (difference)
            clr_checks_fail(graph->checks, finished.points[row], difference);
        if (graph->holds_rows)
            hold_row(graph, finished, row);
    }
    clr_dispatch_show_progress(whole_of(graph), graph->held_count);
    return 0;
}

static int compare_positions(const void *one, const void *other, void *space)
{
    return clr_compare_uint64(&(uint64_t){clr_space_position(space, *(const uint32_t *)one)},
                              &(uint64_t){clr_space_position(space, *(const uint32_t *)other)});
}

static int open_runners(struct clr_checked_graph *graph, struct clr_error *err)
{
    if (graph->runners)
        return 0;
    if (clr_space_make(&graph->sweep.space, &graph->sweep.settings, err) < 0)
        return -1;
    graph->runners = clr_runners_open(&graph->dispatch, err);
    return graph->runners ? 0 : -1;
}

/* If the user has given the trace, a mistake in the patches or the measures ends the sweep. */
static enum clr_check_outcome judge_error(struct clr_checked_graph *graph,
                                          const struct clr_error *err)
{
    if (err->cause == CLR_CAUSE_SIGNAL ||
        (err->code == CLR_BAD_INPUT && !graph->sweep.settings.options.infer))
        return CLR_CHECK_ERROR;
    return clr_checks_fail(graph->checks, CLR_NO_POINT,
                           g_strconcat("the graph cannot be swept: ", err->message, NULL));
}

static enum clr_check_outcome evaluate(struct clr_checked_graph *graph, GArray *points,
                                       uint64_t more, struct clr_error *err)
{
    const struct clr_dispatch_part part = {
        .points = points, .more = more, .take_rows = take_rows, .context = graph};
    gint64 start;

    if (!points->len)
        return CLR_CHECK_HOLDS;
    clr_dispatch_serve(&graph->dispatch, whole_of(graph), &part);
    if (open_runners(graph, err) < 0)
        return judge_error(graph, err);
    if (graph->sweep.space.structural)
        g_array_sort_with_data(points, compare_positions, &graph->sweep.space);
    start = g_get_monotonic_time();
    if (clr_runners_run(graph->runners, err) < 0)
        return judge_error(graph, err);
    graph->slice = MAX(graph->slice, MIN((size_t)points->len * SLICE_MICROSECONDS /
                                             (size_t)(g_get_monotonic_time() - start + 1),
                                         graph->slice * MAX_SLICE_GROWTH));
    return graph->checks->why ? CLR_CHECK_FAILS : CLR_CHECK_HOLDS;
}

/* If the program then fails at one of these points, no file of the graph's must stand for it. */
static void remove_files(const struct clr_checked_graph *graph, const GArray *points)
{
    for (const char *const *save = graph->sweep.settings.options.saves; save && *save; save++) {
        for (guint i = 0; i < points->len; i++) {
            g_autofree char *number = g_strdup_printf("%u", g_array_index(points, uint32_t, i));
            g_autofree char *path = clr_save_path(clr_file_of_save(*save), number);

            unlink(path);
        }
    }
}

static bool is_sure(const struct clr_checks *checks, uint32_t point)
{
    struct clr_law_inputs inputs;

    if (!clr_host_model_quantities(checks->model)->len)
        return true;
    inputs = clr_region_inputs_at(&checks->region, point);
    return clr_host_model_is_sure(checks->model, &inputs);
}

enum clr_check_outcome clr_checked_graph_compare(struct clr_checked_graph *graph, uint64_t more,
                                                 struct clr_error *err)
{
    const GArray *all = graph->checks->points;
    g_autoptr(GArray) points = new_points();
    enum clr_check_outcome outcome;

    for (; graph->compared < all->len; graph->compared++)
        if (is_sure(graph->checks, g_array_index(all, uint32_t, graph->compared)))
            g_array_append_val(points, g_array_index(all, uint32_t, graph->compared));
    graph->holds_rows = false;
    outcome = evaluate(graph, points, more, err);
    if (outcome == CLR_CHECK_FAILS)
        remove_files(graph, points);
    return outcome;
}

/* A search that learns may go beyond the region, for which the laws have been checked. */
static enum clr_check_outcome check_extremes(struct clr_checked_graph *graph, const GArray *slice,
                                             uint64_t more, struct clr_error *err)
{
    struct clr_checks *checks = graph->checks;
    g_autoptr(GArray) points = new_points();
    enum clr_check_outcome outcome = CLR_CHECK_HOLDS;

    while (outcome == CLR_CHECK_HOLDS) {
        g_array_set_size(points, 0);
        clr_host_view_extremes(checks->view, clr_live_jobs(checks->tools->live), points);
        if (!points->len && whole_of(graph)->sweep->search.method->learns)
            clr_chooser_extremes(checks->chooser, checks->model, slice, points);
        if (!points->len)
            break;
        outcome = clr_check_more(checks, points, err);
        if (outcome == CLR_CHECK_HOLDS)
            outcome = clr_checked_graph_compare(graph, more, err);
    }
    return outcome;
}

static int deliver(struct clr_checked_graph *graph, struct clr_error *err)
{
    for (guint i = 0; i < graph->held->len; i++) {
        const struct held *held = &g_array_index(graph->held, struct held, i);
        struct clr_finished_rows finished = {.points = (void *)held->points->data,
                                             .rows = &held->rows,
                                             .device = held->device,
                                             .is_vouched = true};

        if (held->points->len && clr_dispatch_deliver(whole_of(graph), finished, err) < 0)
            return -1;
    }
    return 0;
}

static enum clr_check_outcome run_slice(struct clr_checked_graph *graph, GArray *slice,
                                        uint64_t more, GArray *others, struct clr_error *err)
{
    enum clr_check_outcome outcome;
    const GArray *left;

    graph->holds_rows = true;
    outcome = evaluate(graph, slice, more, err);
    if (outcome == CLR_CHECK_HOLDS)
        outcome = check_extremes(graph, slice, more, err);
    if (outcome == CLR_CHECK_HOLDS && deliver(graph, err) < 0)
        outcome = CLR_CHECK_ERROR;
    if (outcome == CLR_CHECK_FAILS)
        remove_files(graph, slice);
    if (outcome != CLR_CHECK_HOLDS)
        clr_dispatch_show_progress(whole_of(graph), 0);
    left = outcome == CLR_CHECK_HOLDS ? graph->failed : slice;
    g_array_append_vals(others, left->data, left->len);
    g_array_set_size(graph->failed, 0);
    g_array_set_size(graph->held, 0);
    graph->held_count = 0;
    return outcome;
}

enum clr_check_outcome clr_checked_graph_run(struct clr_checked_graph *graph, const GArray *points,
                                             GArray *others, struct clr_error *err)
{
    g_autoptr(GArray) sure = new_points();
    g_autoptr(GArray) slice = new_points();
    enum clr_check_outcome outcome = CLR_CHECK_HOLDS;

    for (guint i = 0; i < points->len; i++)
        g_array_append_val(is_sure(graph->checks, g_array_index(points, uint32_t, i)) ? sure
                                                                                      : others,
                           g_array_index(points, uint32_t, i));
    if (graph->sweep.space.structural)
        g_array_sort_with_data(sure, compare_positions, &graph->sweep.space);
    for (guint done = 0; done < sure->len; done += slice->len) {
        size_t count = MIN(graph->slice, MAX_HELD_BYTES / (graph->row_bytes + 1) + 1);

        g_array_set_size(slice, 0);
        g_array_append_vals(slice, &g_array_index(sure, uint32_t, done),
                            (guint)MIN(count, sure->len - done));
        if (outcome == CLR_CHECK_HOLDS)
            outcome = run_slice(graph, slice, sure->len - done - slice->len, others, err);
        else
            g_array_append_vals(others, slice->data, slice->len);
    }
    return outcome;
}
