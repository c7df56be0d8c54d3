/* The public functions that read a result file. */
#include "api/call.h"
#include "tools/sweep/page.h"
#include "tools/sweep/summary.h"
#include "tools/sweep/typed_column.h"

struct study {
    struct clr_study view; /* It comes first, so that a pointer to it is one to the whole. */
    char *path;
    struct clr_ranking ranking;
    GPtrArray *columns;
    struct clr_sweep_summary *summary; /* It holds the latest best point. */
    char *page;
};

static void add_column(struct study *study, size_t index, enum clr_study_role role)
{
    const struct clr_result_table *table = &study->ranking.table;
    size_t rows = clr_results_count(table);
    g_autofree const char **cells = g_new(const char *, rows);

    for (size_t i = 0; i < rows; i++)
        cells[i] = clr_cell_as_given(clr_results_row(table, i)->cells[index]);
    g_ptr_array_add(study->columns, clr_typed_column_new(clr_cell_as_given(table->header[index]),
                                                         role, cells, rows));
}

static void add_devices(struct study *study)
{
    const struct clr_result_table *table = &study->ranking.table;
    size_t rows = clr_results_count(table);
    g_autofree const char **cells = g_new(const char *, rows);

    for (size_t i = 0; i < rows; i++)
        cells[i] = clr_cell_as_given(clr_results_device(table, clr_results_row(table, i)));
    g_ptr_array_add(study->columns,
                    clr_typed_column_new(CLR_DEVICE_COLUMN, CLR_STUDY_REMARK, cells, rows));
}

static void add_methods(struct study *study)
{
    const struct clr_result_table *table = &study->ranking.table;
    size_t rows = clr_results_count(table);
    g_autofree const char **cells = g_new(const char *, rows);

    for (size_t i = 0; i < rows; i++)
        cells[i] = clr_results_row(table, i)->method;
    g_ptr_array_add(study->columns,
                    clr_typed_column_new(table->method_column, CLR_STUDY_REMARK, cells, rows));
}

static int read_study(struct study *study, struct clr_error *err)
{
    struct clr_ranking *ranking = &study->ranking;
    struct clr_result_table *table = &ranking->table;

    if (clr_ranking_read(ranking, study->path, (struct clr_goal){0}, err) < 0 ||
        (*ranking->label.sweep && clr_results_check_measures(table, ranking->targets, err) < 0))
        return -1;
    clr_results_sort(table);
    add_column(study, 0, CLR_STUDY_POINT);
    for (size_t i = 1; i + 1 < table->width; i++)
        add_column(study, i, i <= ranking->targets ? CLR_STUDY_TARGET : CLR_STUDY_MEASURE);
    if (table->method_column)
        add_methods(study);
    if (table->has_devices)
        add_devices(study);
    add_column(study, table->width - 1, CLR_STUDY_REMARK);
    study->view = (struct clr_study){.rows = clr_results_count(table),
                                     .columns = (void *)study->columns->pdata,
                                     .devices = (void *)ranking->label.devices->pdata};
    return 0;
}

struct clr_study *clr_study_read(const char *path, struct clr_error *err)
{
    struct study *study = g_new0(struct study, 1);
    int status;

    study->path = g_strdup(path);
    study->columns = g_ptr_array_new_null_terminated(1, clr_typed_column_free, true);
    clr_begin_call();
    status = read_study(study, err);
    clr_end_call();
    if (status == 0)
        return &study->view;
    clr_study_free(&study->view);
    return NULL;
}

static void forget_best(struct study *study)
{
    if (study->summary)
        clr_sweep_summary_free(&study->summary->result);
    study->summary = NULL;
}

void clr_study_free(struct clr_study *study)
{
    struct study *whole = (struct study *)study;

    if (!whole)
        return;
    forget_best(whole);
    g_ptr_array_unref(whole->columns);
    clr_ranking_clear(&whole->ranking);
    g_free(whole->page);
    g_free(whole->path);
    g_free(whole);
}

static int aim(struct study *study, struct clr_goal goal, struct clr_error *err)
{
    if (!*study->ranking.label.sweep)
        return clr_fail(
            err, CLR_BAD_INPUT,
            "%s has no label, which tells its targets from its measures; keep the .json "
            "file that the sweep wrote beside it",
            study->path);
    if (clr_check_summary(study->path, goal, NULL, err) < 0)
        return -1;
    return clr_ranking_aim(&study->ranking, goal, err);
}

static int find_best(struct study *study, struct clr_goal goal, struct clr_error *err)
{
    if (aim(study, goal, err) < 0)
        return -1;
    study->summary = clr_sweep_summary_new();
    json_decref(clr_find_best(study->summary, &study->ranking));
    return study->summary->result.best
               ? 0
               : clr_fail(err, CLR_FAILED, "there is no best point: none is ok and has a number");
}

const struct clr_sweep_best *clr_study_best(struct clr_study *study, const char *measure,
                                            bool maximize, struct clr_error *err)
{
    struct study *whole = (struct study *)study;
    int status;

    forget_best(whole);
    clr_begin_call();
    status = find_best(whole, (struct clr_goal){.measure = measure, .maximize = maximize}, err);
    clr_end_call();
    return status < 0 ? NULL : whole->summary->result.best;
}

const char *clr_study_page(struct clr_study *study, const char *goal, bool maximize,
                           struct clr_error *err)
{
    struct study *whole = (struct study *)study;

    g_clear_pointer(&whole->page, g_free);
    clr_begin_call();
    if (aim(whole, (struct clr_goal){.measure = goal, .maximize = maximize}, err) == 0)
        whole->page = clr_make_page(&whole->ranking, NULL);
    clr_end_call();
    return whole->page;
}
