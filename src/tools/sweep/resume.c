#include "tools/sweep/resume.h"

#include "tools/sweep/placeholders.h"
#include "tools/sweep/renumbering.h"

struct resume {
    struct clr_sweep *sweep;
    struct clr_result_writer *writer;
    struct clr_earlier_run old;
    GArray *points;    /* by old row: its point in this sweep, or CLR_NO_POINT */
    GArray *inherited; /* see tools/search/method.h */
};

static uint64_t point_of_row(const struct resume *resume, size_t row)
{
    return g_array_index(resume->points, uint64_t, row);
}

static bool has_values_of_its_point(const struct clr_sweep *sweep, const struct clr_row *row)
{
    g_autofree const char **values = NULL;

    if (row->point < sweep->search.problem.range.begin ||
        row->point >= sweep->search.problem.range.end)
        return false;
    values = clr_space_values(&sweep->space, row->point);
    for (size_t i = 0; i < sweep->space.count; i++)
        if (strcmp(clr_cell_as_given(row->cells[1 + i]), clr_cell_as_given(values[i])) != 0)
            return false;
    return true;
}

static int refuse_row(const struct clr_row *row, const char *fault, struct clr_error *err)
{
    return clr_fail(err, CLR_BAD_INPUT,
                    "%s is another sweep's file: its point %zu is %s; give another -o, or leave "
                    "out --resume",
                    row->path, row->point, fault);
}

static void inherit_all(struct resume *resume)
{
    g_array_set_size(resume->inherited, 0);
    for (guint i = 0; i < resume->points->len; i++)
        if (point_of_row(resume, i) != CLR_NO_POINT)
            g_array_append_vals(resume->inherited, &(uint64_t){point_of_row(resume, i)}, 1);
    g_array_sort(resume->inherited, clr_compare_uint64);
}

/* A search can make its choices again only if it starts from the same rows, and proposes as many
 * points at a time. Otherwise it starts afresh from all that there are. */
static int keep_numbers(struct resume *resume, struct clr_error *err)
{
    const struct clr_earlier_run *old = &resume->old;
    bool is_repeatable = old->label.at_once == resume->sweep->search.problem.at_once;

    resume->points = g_array_new(false, false, sizeof(uint64_t));
    for (size_t i = 0; i < clr_results_count(&old->rows); i++) {
        const struct clr_row *row = clr_results_row(&old->rows, i);

        if (!has_values_of_its_point(resume->sweep, row))
            return refuse_row(row, "not one of this sweep's", err);
        g_array_append_val(resume->points, row->point);
    }
    for (size_t i = 0; is_repeatable && i < json_array_size(old->label.inherited); i++) {
        uint64_t point = (uint64_t)json_integer_value(json_array_get(old->label.inherited, i));

        is_repeatable = g_array_binary_search(resume->points, &point, clr_compare_uint64, NULL) &&
                        (!i || point > g_array_index(resume->inherited, uint64_t, i - 1));
        g_array_append_val(resume->inherited, point);
    }
    if (!is_repeatable)
        inherit_all(resume);
    return 0;
}

static bool program_takes_point(const struct clr_sweep_options *options)
{
    g_autoptr(GHashTable) names = clr_names_in_command(options);

    return g_hash_table_contains(names, "point");
}

/* Rows may fall out of a sweep that has grown, as when a lin: gets another count. Where it has not
 * grown, that is more likely a slip, and is refused. */
static int give_new_numbers(struct resume *resume, struct clr_error *err)
{
    const struct clr_sweep *sweep = resume->sweep;
    const struct clr_earlier_run *old = &resume->old;
    const struct clr_row *lost = NULL;
    bool any_moves = false;

    resume->points = clr_renumber(&old->rows, &sweep->space);
    for (guint i = resume->points->len; i-- > 0;) {
        uint64_t *point = &g_array_index(resume->points, uint64_t, i);

        if (*point >= sweep->search.problem.range.end) {
            *point = CLR_NO_POINT;
            lost = clr_results_row(&old->rows, i);
        }
        any_moves |= *point != clr_results_row(&old->rows, i)->point;
    }
    inherit_all(resume);
    if (resume->inherited->len > sweep->search.count ||
        (lost && (sweep->space.points <= old->label.points || !resume->inherited->len))) {
        g_autofree char *reason =
            lost ? g_strdup_printf("%s, and its point %zu is not among the new ones", old->changes,
                                   lost->point)
                 : g_strdup_printf("%s, and it has %u rows", old->changes, resume->inherited->len);

        return clr_result_writer_refuse(resume->writer, reason, err);
    }
    if (any_moves && program_takes_point(&sweep->settings.options))
        return clr_fail(err, CLR_BAD_INPUT,
                        "the points of %s would get new numbers, but the program has had the old "
                        "ones as {point}; add values only at the end of the first --vary, or give "
                        "another -o",
                        sweep->settings.options.output);
    return 0;
}

static int tell_search(const struct resume *resume, struct clr_sweep_result *totals,
                       struct clr_error *err)
{
    struct clr_sweep *sweep = resume->sweep;

    clr_search_inherit(&sweep->search, resume->inherited);
    for (guint i = 0; i < resume->points->len; i++) {
        const struct clr_row *row = clr_results_row(&resume->old.rows, i);
        uint64_t point = point_of_row(resume, i);

        if (point == CLR_NO_POINT)
            continue;
        if (!clr_search_may_choose(&sweep->search, point))
            return refuse_row(row, "not one of this sweep's", err);
        clr_search_resume(&sweep->search, point,
                          clr_row_value(row, 1 + sweep->space.count + sweep->goal));
        totals->resumed++;
        totals->done++;
        if (!row->is_ok)
            totals->failed++;
        if (sweep->settings.options.rerun || g_strcmp0(row->method, CLR_METHOD_RERUN) == 0)
            totals->reruns++;
    }
    return 0;
}

static int take_rows(struct resume *resume, struct clr_sweep_result *totals, struct clr_error *err)
{
    const struct clr_sweep *sweep = resume->sweep;
    struct clr_earlier_run *old = &resume->old;

    for (size_t i = 1; i < clr_results_count(&old->rows); i++)
        if (clr_results_row(&old->rows, i - 1)->point == clr_results_row(&old->rows, i)->point)
            return refuse_row(clr_results_row(&old->rows, i), "there twice", err);
    if ((old->changes ? give_new_numbers(resume, err) : keep_numbers(resume, err)) < 0 ||
        tell_search(resume, totals, err) < 0 ||
        clr_result_writer_go_on(resume->writer, old, resume->points, err) < 0)
        return -1;
    if (old->changes && !sweep->search.left && sweep->search.count < sweep->space.points)
        clr_note(sweep->session.notes,
                 "the rows that were kept use up the budget; raise --budget to try new points");
    return 0;
}

int clr_resume(struct clr_sweep *sweep, struct clr_result_writer *writer,
               struct clr_sweep_result *totals, struct clr_error *err)
{
    g_autoptr(GArray) inherited = g_array_new(false, false, sizeof(uint64_t));
    struct resume resume = {.sweep = sweep, .writer = writer, .inherited = inherited};
    int status = clr_result_writer_read_old(writer, &resume.old, err);

    if (status == 0 && clr_results_count(&resume.old.rows))
        status = take_rows(&resume, totals, err);
    g_clear_pointer(&resume.points, g_array_unref);
    clr_earlier_run_clear(&resume.old);
    return status;
}
