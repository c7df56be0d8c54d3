/* Every search in the table, on made-up functions. */
#include "support/unit.h"
#include "tools/search/cholesky.h"
#include "tools/sweep/search.h"

#include <math.h>

#define LIST(...) ((const char *[]){__VA_ARGS__, NULL})

enum { SIDE = 40, BUDGET = 90, MOST = 7 };

struct problem {
    struct clr_sweep_settings settings;
    double (*cost)(const char *const *values);
    struct clr_space space;
};

static double number(const char *text)
{
    return g_ascii_strtod(text, NULL);
}

static double cone(const char *const *values)
{
    return number(values[0]) == 3 ? NAN : hypot(number(values[0]) - 27, number(values[1]) - 11);
}

static void open_problem(struct problem *problem)
{
    struct clr_error err;

    problem->settings.options.shards = 1;
    assert_int_equal(clr_space_make(&problem->space, &problem->settings, &err), 0);
}

static double cost_of(const struct problem *problem, uint64_t point)
{
    g_autofree const char **values = clr_space_values(&problem->space, point);

    return problem->cost(values);
}

/* Runs a search to its end, after the uint32_t points in `done`, and adds the others to those. The
 * first `inherited` of them must be rising. Rows come back in reverse order. */
static void finish_search(const struct problem *problem, GArray *done, size_t inherited)
{
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) given = g_array_new(false, false, sizeof(uint64_t));
    struct clr_search search;

    clr_search_start(&search, &problem->settings.options, &problem->space);
    for (size_t i = 0; i < inherited; i++)
        g_array_append_vals(given, &(uint64_t){g_array_index(done, uint32_t, i)}, 1);
    clr_search_inherit(&search, given);
    for (guint i = done->len; i-- > 0;)
        clr_search_resume(&search, g_array_index(done, uint32_t, i),
                          cost_of(problem, g_array_index(done, uint32_t, i)));
    while (search.left) {
        clr_search_ask(&search, g_array_set_size(points, 0), MOST);
        assert_in_range(points->len, 1, search.method->is_serial ? 1 : MOST);
        for (guint i = points->len; i-- > 0;) {
            uint32_t point = g_array_index(points, uint32_t, i);

            assert_true(clr_search_may_choose(&search, point));
            clr_search_tell(&search, point, cost_of(problem, point));
        }
        g_array_append_vals(done, points->data, points->len);
    }
    clr_search_clear(&search);
}

/* Also checks that the budget went to distinct points. */
static double lowest_among(const struct problem *problem, const GArray *done)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    double lowest = INFINITY;

    assert_int_equal(done->len, MIN(problem->settings.options.budget, problem->space.points));
    for (guint i = 0; i < done->len; i++) {
        uint32_t point = g_array_index(done, uint32_t, i);

        assert_true(point < problem->space.points);
        assert_true(g_hash_table_add(seen, GUINT_TO_POINTER(point)));
        lowest = fmin(lowest, cost_of(problem, point));
    }
    return lowest;
}

static double lowest_found(struct problem problem, enum clr_search_kind search, uint64_t budget)
{
    g_autoptr(GArray) done = g_array_new(false, false, sizeof(uint32_t));
    double lowest;

    problem.settings.options.search = search;
    problem.settings.options.budget = budget;
    open_problem(&problem);
    finish_search(&problem, done, 0);
    lowest = lowest_among(&problem, done);
    clr_space_clear(&problem.space);
    return lowest;
}

static void check_resuming(const struct problem *problem, size_t inherited)
{
    g_autoptr(GArray) whole = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) resumed = g_array_new(false, false, sizeof(uint32_t));
    const struct clr_search_method *method = clr_search_method(problem->settings.options.search);
    double lowest;

    for (uint32_t i = 0; i < inherited; i++)
        g_array_append_vals(whole, &(uint32_t){i * (method->takes_first_points ? 2 : 131)}, 1);
    finish_search(problem, whole, inherited);
    lowest = lowest_among(problem, whole);
    assert_true(!method->learns || lowest <= 2);
    finish_search(problem, g_array_append_vals(resumed, whole->data, BUDGET / 3 + 1), inherited);
    assert_int_equal(resumed->len, BUDGET);
    assert_memory_equal(resumed->data, whole->data, BUDGET * sizeof(uint32_t));
}

static void each_spends_its_budget_on_distinct_points_and_resumes(void **state)
{
    struct problem problem = {
        .settings.options = {.vary = LIST("k.x=0..39", "k.y=0..39"), .budget = BUDGET, .seed = 5},
        .cost = cone};
    struct clr_sweep_options *options = &problem.settings.options;

    (void)state;
    open_problem(&problem);
    for (; clr_search_method(options->search); options->search++) {
        options->jobs = 1;
        check_resuming(&problem, 0);
        options->jobs = 4;
        check_resuming(&problem, 12);
    }
    assert_true(options->search > CLR_SEARCH_CMAES);
    clr_space_clear(&problem.space);
}

static double failure(const char *const *values)
{
    (void)values;
    return NAN;
}

static double extreme(const char *const *values)
{
    const double costs[] = {-INFINITY, 1e308, -1e308, 0, 1e-320, INFINITY, NAN};

    return costs[(size_t)(number(values[0]) + number(values[1])) % CLR_COUNT(costs)];
}

static void each_uses_up_a_space_whatever_the_costs(void **state)
{
    const char *const *spaces[] = {LIST("k.x=27", "k.y=11"), LIST("k.x=5,5,5", "k.y=11,11,11"),
                                   LIST("k.x=1..4", "k.y=3,1,2,1"), LIST("k.x=0..49", "k.y=11")};
    double (*const costs[])(const char *const *) = {cone, failure, extreme};

    (void)state;
    for (enum clr_search_kind search = 0; clr_search_method(search); search++)
        for (size_t i = 0; i < CLR_COUNT(spaces); i++)
            for (size_t j = 0; j < CLR_COUNT(costs); j++)
                lowest_found((struct problem){.settings.options.vary = spaces[i], .cost = costs[j]},
                             search, 100);
}

static double decay_error(const char *const *values)
{
    return fabs(exp(-number(values[0])) - exp(-0.7321));
}

static double tilted_valley(const char *const *values)
{
    double x = number(values[0]) - 0.62;
    double y = log10(number(values[1])) + 1.5;

    return hypot(5 * (x + y / 4), x - y / 4);
}

static void fine_axes_converge(void **state)
{
    struct problem line = {.settings.options.vary = LIST("k.x=lin:0:2:20001"), .cost = decay_error};
    struct problem plane = {.settings.options.vary =
                                LIST("k.x=lin:0:1:10001", "k.y=log:1e-4:1:10001"),
                            .cost = tilted_valley};

    (void)state;
    for (uint32_t seed = 0; seed < 3; seed++) {
        line.settings.options.seed = plane.settings.options.seed = seed;
        assert_true(lowest_found(line, CLR_SEARCH_BAYES, 25) < 1e-12);
        assert_true(lowest_found(plane, CLR_SEARCH_BAYES, 50) < 2e-3);
        assert_true(lowest_found(plane, CLR_SEARCH_CMAES, 600) < 1e-3);
    }
}

/* A kernel's time: the best is a tile of 32, a work of 4, float4 and the rows' layout. */
static double kernel_time(const char *const *values)
{
    double tile = number(values[0]);
    double work = number(values[1]);

    if (tile * work > 256)
        return NAN;
    return (1 + pow(log2(tile / 32), 2) / 4) * (1 + fabs(log2(work / 4)) / 3) *
           (fmod(tile, 16) == 0 ? 1 : 1.5) * (strcmp(values[2], "float4") == 0 ? 1 : 1.3) *
           (strcmp(values[3], "rows") == 0 ? 1 : 1.2);
}

static void bayes_tunes_with_texts_conditions_and_failures(void **state)
{
    struct problem problem = {
        .settings.options = {.vary = LIST("define:TILE=4..128:4", "define:WORK=8,1,4,2,16,3,6",
                                          "define:TYPE=float,float2,float4,float8,float16",
                                          "define:LAYOUT=columns,rows,tiles,strips"),
                             .where = LIST("TILE % WORK == 0")},
        .cost = kernel_time};

    (void)state;
    for (; problem.settings.options.seed < 3; problem.settings.options.seed++)
        assert_true(lowest_found(problem, CLR_SEARCH_BAYES, 60) == 1);
}

static void the_columns_of_a_shuffled_table_are_searched_by_their_values(void **state)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    struct problem problem = {.settings.columns = {2, LIST("k.x", "k.y")}, .cost = cone};

    (void)state;
    for (unsigned i = 0; i < SIDE * SIDE; i++) {
        unsigned cell = i * 611 % (SIDE * SIDE);

        g_ptr_array_add(cells, g_strdup_printf("%u", cell / SIDE));
        g_ptr_array_add(cells, g_strdup_printf("%u", cell % SIDE));
    }
    problem.settings.cells = clr_texts_of_array(cells);
    assert_true(lowest_found(problem, CLR_SEARCH_BAYES, 40) == 0);
    assert_true(lowest_found(problem, CLR_SEARCH_CMAES, 150) == 0);
}

static void bayes_goes_on_past_the_samples_of_its_model(void **state)
{
    struct problem problem = {
        .settings.options = {.vary = LIST("k.x=0..39", "k.y=0..39"), .jobs = 100}, .cost = cone};

    (void)state;
    assert_true(lowest_found(problem, CLR_SEARCH_BAYES, 210) == 0);
}

static void cholesky_solves_and_inverts(void **state)
{
    const double matrix[] = {4, 2, -2, 2, 10, 2, -2, 2, 6};
    const double adjugate[] = {56, -16, 24, -16, 20, -12, 24, -12, 36};
    double vector[] = {2, 28, 20};
    double factor[9];
    double inverse[9];

    (void)state;
    memcpy(factor, matrix, sizeof factor);
    assert_true(clr_cholesky_factor(factor, 3));
    clr_cholesky_solve(factor, 3, vector);
    clr_cholesky_solve_transposed(factor, 3, vector);
    clr_cholesky_invert(factor, 3, inverse);
    for (size_t j = 0; j < 3; j++) {
        assert_true(fabs(vector[j] - (double)(j + 1)) < 1e-12);
        for (size_t i = j; i < 3; i++)
            assert_true(fabs(inverse[j * 3 + i] - adjugate[j * 3 + i] / 144) < 1e-12);
    }
    assert_false(clr_cholesky_factor((double[]){1, 2, 2, 1}, 2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_spends_its_budget_on_distinct_points_and_resumes),
        cmocka_unit_test(each_uses_up_a_space_whatever_the_costs),
        cmocka_unit_test(fine_axes_converge),
        cmocka_unit_test(bayes_tunes_with_texts_conditions_and_failures),
        cmocka_unit_test(the_columns_of_a_shuffled_table_are_searched_by_their_values),
        cmocka_unit_test(bayes_goes_on_past_the_samples_of_its_model),
        cmocka_unit_test(cholesky_solves_and_inverts),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
