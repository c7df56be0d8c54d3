/* The readers of a sweep's files. The input is a points file, a result file and a label at once; or
 * with a form feed in it, the label follows that. */
#include "fuzz.h"

#include "tools/sweep/page.h"
#include "tools/sweep/points_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *mark = size ? memchr(data, '\f', size) : NULL;
    size_t table_size = mark ? (size_t)(mark - data) : size;
    size_t label_start = mark ? table_size + 1 : 0;
    struct clr_points_file points;
    const struct clr_merge_options options = {.size = sizeof options,
                                              .shards = (const char *[]){"input.csv", NULL},
                                              .output = "merged.csv"};
    struct clr_sweep_result *merged;
    struct clr_ranking ranking;
    struct clr_error err;

    write_file("input.csv", data, table_size);
    write_file("input.csv.json", size ? data + label_start : data, size - label_start);
    if (clr_points_file_read(&points, "input.csv", NULL, NULL, &err) == 0)
        g_assert_cmpuint(points.cells->len % points.columns->len, ==, 0);
    clr_points_file_clear(&points);
    merged = clr_merge(&options, &err);
    if (!merged)
        return 0;
    /* What a merge has written must read back. */
    g_assert_cmpint(clr_ranking_read(&ranking, "merged.csv", (struct clr_goal){0}, &err), ==, 0);
    g_assert_cmpuint(clr_results_count(&ranking.table), ==, merged->points);
    clr_write_page(&ranking, NULL, "page.html", &err);
    clr_ranking_clear(&ranking);
    clr_merge_result_free(merged);
    return 0;
}
