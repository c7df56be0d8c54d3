/* Runs a search of the sweep on stored timings, for searches.py.
 * Usage: search_table SEARCH BUDGET SEEDS < TABLE
 * Each line of the table has a point's values and then its time, with tabs between them. For each
 * seed it prints the lowest time that the search has found. */
#include "tools/sweep/search.h"

#include <math.h>
#include <stdio.h>

struct table {
    GPtrArray *columns, *cells;
    GArray *times;
};

static void read_table(struct table *table)
{
    char line[4096];

    while (fgets(line, sizeof line, stdin)) {
        g_auto(GStrv) words = g_strsplit(line, "\t", 0);
        guint width = g_strv_length(words) - 1;
        double time = g_ascii_strtod(words[width], NULL);

        for (guint i = table->columns->len; i < width; i++)
            g_ptr_array_add(table->columns, g_strdup_printf("define:P%u", i));
        for (guint i = 0; i < width; i++)
            g_ptr_array_add(table->cells, g_strdup(words[i]));
        g_array_append_val(table->times, time);
    }
}

static double lowest_found(const struct clr_sweep_options *options, const struct clr_space *space,
                           const GArray *times)
{
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(uint32_t));
    struct clr_search search;
    double lowest = INFINITY;

    clr_search_start(&search, options, space);
    while (search.left) {
        clr_search_ask(&search, g_array_set_size(points, 0), SIZE_MAX);
        for (guint i = 0; i < points->len; i++) {
            uint32_t point = g_array_index(points, uint32_t, i);

            clr_search_tell(&search, point, g_array_index(times, double, point));
            lowest = fmin(lowest, g_array_index(times, double, point));
        }
    }
    clr_search_clear(&search);
    return lowest;
}

int main(int argc, char **argv)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(double));
    struct clr_sweep_settings settings = {.options = {.shards = 1}};
    struct clr_sweep_options *options = &settings.options;
    struct clr_space space;
    struct clr_error err;
    int status;

    while (argc == 4 && clr_search_name(options->search) &&
           strcmp(clr_search_name(options->search), argv[1]) != 0)
        options->search++;
    if (argc != 4 || !clr_search_name(options->search)) {
        fputs("Usage: search_table SEARCH BUDGET SEEDS < TABLE\n", stderr);
        return 2;
    }
    read_table(&(struct table){.columns = columns, .cells = cells, .times = times});
    settings.columns = clr_texts_of_array(columns);
    settings.cells = clr_texts_of_array(cells);
    options->budget = g_ascii_strtoull(argv[2], NULL, 10);
    status = clr_space_make(&space, &settings, &err);
    if (status < 0)
        fprintf(stderr, "%s\n", err.message);
    for (; status == 0 && options->seed < g_ascii_strtoull(argv[3], NULL, 10); options->seed++)
        printf("%.17g\n", lowest_found(options, &space, times));
    clr_space_clear(&space);
    return status < 0 ? 2 : 0;
}
