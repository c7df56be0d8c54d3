#include "tools/sweep/ranking.h"

#include "patch/target.h"
#include "points/measure_text.h"
#include "report/shell_word.h"

#include <math.h>

int clr_ranking_read(struct clr_ranking *ranking, const char *path, struct clr_goal goal,
                     struct clr_error *err)
{
    const struct clr_result_table *table = &ranking->table;

    *ranking = (struct clr_ranking){.path = path};
    if (clr_results_add(&ranking->table, path, err) < 0)
        return -1;
    clr_label_read(&ranking->label, path);
    ranking->targets = MIN(ranking->label.targets, table->width - 2);
    return clr_ranking_aim(ranking, goal, err);
}

int clr_ranking_aim(struct clr_ranking *ranking, struct clr_goal goal, struct clr_error *err)
{
    const struct clr_result_table *table = &ranking->table;

    ranking->maximize = goal.maximize;
    ranking->has_goal = goal.measure;
    ranking->column = 0;
    for (size_t i = table->width - 2; i > ranking->targets; i--)
        if (goal.measure ? strcmp(clr_cell_as_given(table->header[i]), goal.measure) == 0
                         : !clr_measure_is_from(table->header[i], CLR_FROM_BYTES) &&
                               !clr_measure_is_series(table->header[i]))
            ranking->column = i;
    if (goal.measure && !ranking->column)
        return clr_fail(err, CLR_BAD_INPUT, "%s has no measure \"%s\"", ranking->path,
                        goal.measure);
    return 0;
}

void clr_ranking_clear(struct clr_ranking *ranking)
{
    clr_results_clear(&ranking->table);
    clr_label_clear(&ranking->label);
}

/* A long double tells all 64-bit integers apart. */
static long double cost_of(const struct clr_ranking *ranking, const struct clr_row *row,
                           bool maximize)
{
    return strtold(row->cells[ranking->column], NULL) * (maximize ? -1 : 1);
}

GPtrArray *clr_ranking_best(const struct clr_ranking *ranking, bool maximize, size_t count)
{
    return clr_ranking_best_on(ranking, NULL, maximize, count);
}

GPtrArray *clr_ranking_best_on(const struct clr_ranking *ranking, const char *device, bool maximize,
                               size_t count)
{
    GPtrArray *best = g_ptr_array_new();

    for (size_t i = 0; ranking->column && i < clr_results_count(&ranking->table); i++) {
        const struct clr_row *row = clr_results_row(&ranking->table, i);
        long double cost = cost_of(ranking, row, maximize);
        guint place = best->len;

        if (isnan(clr_row_value(row, ranking->column)) ||
            (device && g_strcmp0(row->device, device) != 0))
            continue;
        while (place && cost < cost_of(ranking, best->pdata[place - 1], maximize))
            place--;
        g_ptr_array_insert(best, (gint)place, (void *)row);
        g_ptr_array_set_size(best, (gint)MIN(best->len, count));
    }
    return best;
}

char **clr_ranking_patches(const struct clr_ranking *ranking, const struct clr_row *row)
{
    GPtrArray *patches = g_ptr_array_new_null_terminated(1, NULL, true);

    for (char **set = ranking->label.sets; set && *set; set++)
        g_ptr_array_add(patches, g_strdup(*set));
    for (size_t i = 1; i <= ranking->targets; i++)
        g_ptr_array_add(patches, clr_join_assignment(clr_cell_as_given(ranking->table.header[i]),
                                                     clr_cell_as_given(row->cells[i])));
    return (char **)g_ptr_array_free(patches, false);
}

char *clr_ranking_flags(const struct clr_ranking *ranking, const struct clr_row *row)
{
    g_auto(GStrv) patches = clr_ranking_patches(ranking, row);
    GString *flags = g_string_new(NULL);

    for (char **patch = patches; *patch; patch++) {
        g_autofree char *word = clr_shell_word(*patch);

        g_string_append_printf(flags, "%s--set %s", flags->len ? " " : "", word);
    }
    return g_string_free(flags, false);
}
