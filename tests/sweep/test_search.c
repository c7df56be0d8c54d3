/* Every search in the table, on a made-up function of two axes. */
#include "support/unit.h"
#include "tools/sweep/search.h"

#include <math.h>

enum { SIDE = 40, BUDGET = 150, BEST = 27 * SIDE + 11 };

static struct clr_space space;

static double cost_of(uint64_t point)
{
    uint64_t x = point / SIDE;
    uint64_t y = point % SIDE;

    return x == 3 ? NAN : hypot((double)x - 27, (double)y - 11);
}

/* Runs a search to its end, after the points in `done`, and adds the others to those. */
static void finish_search(const struct clr_sweep_options *options, GArray *done)
{
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(uint32_t));
    struct clr_search search;

    clr_search_start(&search, options, &space);
    for (guint i = done->len; i-- > 0;)
        clr_search_resume(&search, g_array_index(done, uint32_t, i),
                          cost_of(g_array_index(done, uint32_t, i)));
    while (search.left) {
        clr_search_ask(&search, g_array_set_size(points, 0), 7);
        assert_in_range(points->len, 1, search.method->learns ? 1 : 7);
        for (const uint32_t *point = (void *)points->data;
             point < (uint32_t *)(void *)points->data + points->len; point++) {
            assert_true(clr_search_may_choose(&search, *point));
            clr_search_tell(&search, *point, cost_of(*point));
        }
        g_array_append_vals(done, points->data, points->len);
    }
    clr_search_clear(&search);
}

static void each_spends_its_budget_on_distinct_points_and_resumes(void **state)
{
    struct clr_sweep_options options = {.budget = BUDGET, .seed = 5, .shards = 1};

    (void)state;
    for (; clr_search_method(options.search); options.search++) {
        g_autoptr(GArray) whole = g_array_new(false, false, sizeof(uint32_t));
        g_autoptr(GArray) resumed = g_array_new(false, false, sizeof(uint32_t));
        bool seen[SIDE * SIDE] = {false};

        finish_search(&options, whole);
        assert_int_equal(whole->len, BUDGET);
        for (guint i = 0; i < BUDGET; i++) {
            assert_false(seen[g_array_index(whole, uint32_t, i)]);
            seen[g_array_index(whole, uint32_t, i)] = true;
        }
        assert_true(!clr_search_method(options.search)->learns || seen[BEST]);
        finish_search(&options, g_array_append_vals(resumed, whole->data, BUDGET / 3));
        assert_int_equal(resumed->len, BUDGET);
        assert_memory_equal(resumed->data, whole->data, BUDGET * sizeof(uint32_t));
    }
    assert_true(options.search > CLR_SEARCH_ANNEAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_spends_its_budget_on_distinct_points_and_resumes)};
    const struct clr_sweep_settings settings = {
        .options = {.vary = (const char *[]){"k.x=0..39", "k.y=0..39", NULL}}};
    struct clr_error err;
    int status =
        clr_space_make(&space, &settings, &err) < 0 ? 1 : cmocka_run_group_tests(tests, NULL, NULL);

    clr_space_clear(&space);
    return status;
}
