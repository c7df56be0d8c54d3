#include "tools/sweep/dispatch.h"

#include "base/host.h"
#include "tools/sweep/resume.h"

enum { MAX_TASK = 1 << 18, TASKS_A_RUNNER = 2 };

void clr_dispatch_init(struct clr_dispatch *dispatch, struct clr_sweep *sweep,
                       struct clr_sweep_result *totals)
{
    *dispatch = (struct clr_dispatch){.sweep = sweep, .totals = totals};
    g_mutex_init(&dispatch->lock);
    g_cond_init(&dispatch->changed);
}

void clr_dispatch_clear(struct clr_dispatch *dispatch)
{
    g_cond_clear(&dispatch->changed);
    g_mutex_clear(&dispatch->lock);
}

void clr_dispatch_serve(struct clr_dispatch *dispatch, const struct clr_dispatch *whole,
                        const struct clr_dispatch_part *part)
{
    dispatch->writer = whole->writer;
    dispatch->part = part;
    dispatch->taken = 0;
}

int clr_dispatch_open(struct clr_dispatch *dispatch, struct clr_texts devices,
                      struct clr_error *err)
{
    if (dispatch->writer)
        return 0;
    dispatch->writer = clr_result_writer_open(dispatch->sweep, devices, err);
    if (!dispatch->writer)
        return -1;
    return dispatch->sweep->settings.options.resume
               ? clr_resume(dispatch->sweep, dispatch->writer, dispatch->totals, err)
               : 0;
}

/* Tasks shrink towards the end, so that devices of any speed finish together. A generation is
 * shared out evenly, as a batch should have the same size each time. */
static size_t share_of(const struct clr_dispatch *dispatch)
{
    struct clr_search *search = &dispatch->sweep->search;
    size_t runners = MAX(dispatch->runners, 1);

    if (search->method->learns)
        return (clr_search_generation(search) + runners - 1) / runners;
    return runners > 1 ? search->left / runners / TASKS_A_RUNNER + 1 : search->left;
}

static uint64_t take_from_part(struct clr_dispatch *dispatch, GArray *points)
{
    const struct clr_dispatch_part *part = dispatch->part;
    size_t runners = MAX(dispatch->runners, 1);
    guint left = dispatch->failure.code ? 0 : part->points->len - dispatch->taken;
    guint count = runners > 1 ? (guint)MIN(left, left / runners / TASKS_A_RUNNER + 1) : left;

    g_array_set_size(points, 0);
    if (count)
        g_array_append_vals(points, &g_array_index(part->points, uint32_t, dispatch->taken), count);
    dispatch->taken += count;
    return (left - count + part->more) / runners;
}

uint64_t clr_dispatch_take(struct clr_dispatch *dispatch, GArray *points)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&dispatch->lock);
    struct clr_search *search = &dispatch->sweep->search;

    if (dispatch->part)
        return take_from_part(dispatch, points);
    g_array_set_size(points, 0);
    while (!dispatch->failure.code) {
        clr_search_ask(search, points, MIN(share_of(dispatch), MAX_TASK));
        if (points->len || !search->left || dispatch->runners <= 1)
            break;
        g_cond_wait(&dispatch->changed, &dispatch->lock);
    }
    return search->left / MAX(dispatch->runners, 1);
}

void clr_dispatch_fail(struct clr_dispatch *dispatch, const struct clr_error *err)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&dispatch->lock);

    if (!dispatch->failure.code)
        dispatch->failure = *err;
    g_cond_broadcast(&dispatch->changed);
}

void clr_dispatch_show_progress(const struct clr_dispatch *dispatch, uint64_t held)
{
    const struct clr_sweep_options *options = &dispatch->sweep->settings.options;
    struct clr_sweep_result so_far = *dispatch->totals;
    locale_t own = uselocale(clr_host_locale());

    so_far.done += held;
    if (options->progress)
        options->progress(options->context, &so_far);
    uselocale(own);
}

int clr_dispatch_deliver(struct clr_dispatch *dispatch, struct clr_finished_rows finished,
                         struct clr_error *err)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&dispatch->lock);
    struct clr_sweep *sweep = dispatch->sweep;

    if (dispatch->failure.code) {
        *err = dispatch->failure;
        return -1;
    }
    if (dispatch->part)
        return dispatch->part->take_rows(dispatch->part->context, finished, err);
    if (clr_result_writer_add(dispatch->writer, finished, err) < 0)
        return -1;
    for (size_t row = 0; row < clr_rows_count(finished.rows); row++) {
        clr_search_tell(&sweep->search, finished.points[row],
                        clr_row_measure(finished.rows, row, sweep->goal));
        dispatch->totals->done++;
        if (finished.rows->outcomes->data[row] != CLR_ROW_OK)
            dispatch->totals->failed++;
    }
    g_cond_broadcast(&dispatch->changed);
    if (clr_rows_are_rerun(sweep, finished))
        dispatch->totals->reruns += clr_rows_count(finished.rows);
    dispatch->totals->stopped = !clr_visit_rows(sweep, finished);
    clr_dispatch_show_progress(dispatch, 0);
    if (!dispatch->totals->stopped)
        return 0;
    clr_error_set(&dispatch->failure, CLR_FAILED, "the caller has stopped the sweep");
    *err = dispatch->failure;
    return -1;
}

int clr_dispatch_fail_point(struct clr_dispatch *dispatch, const char *device, uint32_t point,
                            const char *status, struct clr_error *err)
{
    struct clr_rows rows = clr_rows_new(dispatch->sweep->measures->len);
    int delivered;

    clr_rows_add(&rows, NULL, &(struct clr_result){.failure = status}, err);
    delivered = clr_dispatch_deliver(
        dispatch, (struct clr_finished_rows){.points = &point, .rows = &rows, .device = device},
        err);
    clr_rows_clear(&rows);
    return delivered;
}
