#include "tools/sweep/dispatch.h"

#include "base/host.h"
#include "tools/sweep/label.h"

enum { MAX_TASK = 1 << 18, TASKS_A_RUNNER = 2 };

static double objective(const struct clr_dispatch *dispatch, const char *const *cells)
{
    const struct clr_goal *goal = &dispatch->sweep->goal;
    struct clr_texts measures = dispatch->job.measures;
    size_t column = 0;

    while (column < measures.count && g_strcmp0(measures.items[column], goal->measure) != 0)
        column++;
    return clr_row_value(cells, 1 + dispatch->space.count + column,
                         2 + dispatch->space.count + measures.count);
}

static int take_old_row(struct clr_dispatch *dispatch, const struct clr_result_table *table,
                        size_t index, struct clr_error *err)
{
    const struct clr_row *row = clr_results_row(table, index);
    bool belongs = clr_search_has(dispatch->search, row->point);
    char room[CLR_VALUE_TEXT];

    for (size_t i = 0; belongs && i < dispatch->space.count; i++)
        belongs =
            strcmp(clr_cell_as_given(row->cells[1 + i]),
                   clr_cell_as_given(clr_space_value(
                       &dispatch->space, i, clr_space_cell(&dispatch->space, row->point), room))) ==
            0;
    if (!belongs || (index && row[-1].point == row->point))
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s is another sweep's file: its point %zu is %s; give another -o, or "
                        "leave out --resume",
                        row->path, row->point, belongs ? "there twice" : "not one of this sweep's");
    clr_search_note(dispatch->search, row->point, objective(dispatch, row->cells));
    dispatch->totals.failed += strcmp(row->cells[table->width - 1], CLR_STATUS_OK) != 0;
    return 0;
}

static char **columns_of(const struct clr_dispatch *dispatch)
{
    g_autoptr(GStrvBuilder) columns = g_strv_builder_new();

    g_strv_builder_add(columns, "point");
    for (size_t i = 0; i < dispatch->space.count; i++)
        g_strv_builder_add(columns, dispatch->space.dimensions[i].axis.target);
    for (size_t i = 0; i < dispatch->job.measures.count; i++)
        g_strv_builder_add(columns, dispatch->job.measures.items[i]);
    g_strv_builder_add(columns, "status");
    return g_strv_builder_end(columns);
}

int clr_dispatch_open(struct clr_dispatch *dispatch, struct clr_texts devices,
                      struct clr_error *err)
{
    const struct clr_sweep *sweep = dispatch->sweep;
    struct clr_result_table old = {0};
    struct clr_label label;
    int status = 0;

    dispatch->totals.points = clr_search_count(dispatch->search);
    clr_label_make(&label, sweep, &dispatch->job, &dispatch->space, dispatch->search);
    for (size_t i = 0; i < devices.count; i++)
        clr_label_add_device(&label, devices.items[i]);
    dispatch->writer = clr_result_writer_open(sweep->path, columns_of(dispatch), &label, err);
    if (!dispatch->writer)
        return -1;
    if (sweep->resume)
        status = clr_result_writer_read_old(dispatch->writer, &old, sweep->options.notes, err);
    for (size_t i = 0; status == 0 && i < clr_results_count(&old); i++)
        status = take_old_row(dispatch, &old, i, err);
    if (status == 0 && clr_results_count(&old))
        status = clr_result_writer_go_on(dispatch->writer, &old, err);
    dispatch->totals.resumed = dispatch->totals.done = status == 0 ? clr_results_count(&old) : 0;
    clr_results_clear(&old);
    return status;
}

/* Tasks shrink towards the end, so that devices of any speed finish together. */
uint64_t clr_dispatch_take(struct clr_dispatch *dispatch, GArray *points)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&dispatch->lock);
    uint64_t left = clr_search_left(dispatch->search);
    uint64_t share = dispatch->runners > 1 ? left / dispatch->runners / TASKS_A_RUNNER + 1 : left;

    (void)locked;
    g_array_set_size(points, 0);
    if (!dispatch->failure.code)
        clr_search_take(dispatch->search, points, MIN(share, MAX_TASK));
    if (dispatch->sweep->search == CLR_SEARCH_ANNEAL)
        return 0;
    return clr_search_left(dispatch->search) / MAX(dispatch->runners, 1);
}

/* The library's caller gets it in its own locale. */
static bool observe(const struct clr_dispatch *dispatch, const char *lines)
{
    locale_t own = uselocale(clr_host_locale());
    bool goes_on = dispatch->sweep->observe(dispatch->sweep->context, lines, &dispatch->totals);

    uselocale(own);
    return goes_on;
}

int clr_dispatch_deliver(struct clr_dispatch *dispatch, const char *device, const uint32_t *points,
                         const struct clr_rows_message *rows, struct clr_error *err)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&dispatch->lock);

    (void)locked;
    if (dispatch->failure.code) {
        *err = dispatch->failure;
        return -1;
    }
    if (clr_result_writer_add(dispatch->writer, points, rows->count, rows->lines, device, err) < 0)
        return -1;
    if (dispatch->sweep->search == CLR_SEARCH_ANNEAL) {
        struct clr_csv *table = clr_csv_parse(rows->lines, strlen(rows->lines), ',');

        clr_search_note(dispatch->search, *points, objective(dispatch, clr_csv_cells(table, 0)));
        clr_csv_free(table);
    }
    dispatch->totals.done += rows->count;
    dispatch->totals.failed += rows->failed;
    if (observe(dispatch, rows->lines))
        return 0;
    clr_error_set(&dispatch->failure, CLR_FAILED, "the caller has stopped the sweep");
    *err = dispatch->failure;
    return -1;
}

int clr_dispatch_fail_point(struct clr_dispatch *dispatch, const char *device, uint32_t point,
                            const char *status, struct clr_error *err)
{
    g_autoptr(GString) text = g_string_new(NULL);

    clr_append_failed_row(&(struct clr_lines){text}, &dispatch->space, dispatch->job.measures.count,
                          point, status);
    return clr_dispatch_deliver(dispatch, device, &point,
                                &(struct clr_rows_message){text->str, 1, 1}, err);
}
