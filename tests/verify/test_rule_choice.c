/* The rules that are chosen for a difference must allow it, and must not allow a fault. */
#include "base/texts.h"
#include "support/unit.h"
#include "tools/bounds/proposal.h"

#include <math.h>

enum { COUNT = 1024, ROUNDS = 200 };

static struct clr_output output_of(const char *type, size_t size)
{
    return (struct clr_output){.size = size,
                               .extent.size = {size, 1, 1},
                               .origin = {.kernel = "k", .argument = "v", .type = type}};
}

static void add(GPtrArray *list, const char *type, struct clr_arrays arrays,
                enum clr_difference_kind kind)
{
    struct clr_output output = output_of(type, arrays.size);
    struct clr_evidence *evidence = clr_evidence_for(list, "k", "v", false);
    struct clr_spread spread;

    assert_true(clr_spread_measure(&spread, NULL, &output, arrays));
    clr_spreads_add(evidence->spreads, &spread);
    evidence->kinds[kind] = "evidence";
    evidence->varies = kind != CLR_KIND_ROUNDING;
}

static size_t count_wrong(const char *text, const char *type, struct clr_arrays arrays)
{
    struct clr_output output = output_of(type, arrays.size);
    struct clr_tolerances tolerances = {0};
    struct clr_comparator comparator;
    struct clr_error err;

    assert_int_equal(clr_rules_intern(text, &tolerances.rules, &err), 0);
    comparator = clr_comparator_for(&tolerances, NULL, &output);
    return clr_compare_arrays(&comparator, arrays, NULL).elements;
}

/* The text is interned, and has single spaces. */
static const char *text_of(const GPtrArray *list)
{
    g_autoptr(GArray) proposal = clr_propose(list, 4);
    g_autoptr(GString) text = g_string_new(NULL);

    clr_append_proposed_rules(text, proposal);
    while (g_string_replace(text, "  ", " ", 0))
        continue;
    return clr_intern(text->str);
}

static const char *rules_for(const char *type, struct clr_arrays arrays,
                             enum clr_difference_kind kind)
{
    g_autoptr(GPtrArray) list = clr_evidence_list_new();
    struct clr_arrays reversed = {arrays.expected, arrays.actual, arrays.size};

    add(list, type, arrays, kind);
    if (*text_of(list)) {
        assert_int_equal(count_wrong(text_of(list), type, arrays), 0);
        assert_int_equal(count_wrong(text_of(list), type, reversed), 0);
    }
    return text_of(list);
}

#define ARRAYS ((struct clr_arrays){(const void *)actual, (const void *)expected, sizeof actual})

/* Each lane has a size of its own, and is either rounded or has cancelled. */
static void rounding_is_allowed_and_a_fault_is_not(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    float actual[COUNT];
    float expected[COUNT];

    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        size_t victim = (size_t)g_rand_int_range(random, 0, COUNT);
        const char *text;

        for (size_t lane = 0; lane < 4; lane++) {
            double size = pow(10, g_rand_double_range(random, -20, 20));
            double offset = g_rand_boolean(random) ? size : 0;

            for (size_t i = lane; i < COUNT; i += 4) {
                double value = size * g_rand_double_range(random, 0.5, 1.5);

                expected[i] = (float)(value - offset);
                actual[i] =
                    (float)(value * (1 + g_rand_double_range(random, -3e-7, 3e-7)) - offset);
            }
        }
        text = rules_for("float4*", ARRAYS, CLR_KIND_ROUNDING);
        assert_string_not_equal(text, "");
        actual[victim] += 1e-2F * fmaxf(fabsf(expected[victim]), fabsf(expected[victim ^ 4]));
        assert_int_equal(count_wrong(text, "float4*", ARRAYS), 1);
    }
}

static void a_scratch_list_keeps_its_range_and_its_other_lanes(void **state)
{
    int actual[COUNT];
    int expected[COUNT];

    (void)state;
    for (int i = 0; i < COUNT; i++) {
        expected[i] = i % 2 ? i * 7 % 201 : i;
        actual[i] = i % 2 ? i * i % 201 : i;
    }
    assert_string_equal(rules_for("int2*", ARRAYS, CLR_KIND_RACY),
                        "k.v lanes=1/2 between=0..230\n");
    assert_string_equal(rules_for("int2*", ARRAYS, CLR_KIND_UNINITIALISED),
                        "k.v lanes=1/2 ignore\n");
    assert_string_equal(rules_for("int2*", ARRAYS, CLR_KIND_WRONG), "");
}

static void moved_elements_keep_a_bound_on_their_rounding(void **state)
{
    float actual[COUNT];
    float expected[COUNT];

    (void)state;
    for (int i = 0; i < COUNT; i++)
        actual[COUNT - 1 - i] = expected[i] = 1 + (float)i / COUNT;
    assert_string_equal(rules_for("float*", ARRAYS, CLR_KIND_ORDER), "k.v unordered\n");
    actual[5] = nextafterf(actual[5], 0);
    assert_string_equal(rules_for("float*", ARRAYS, CLR_KIND_ORDER), "k.v ulp=16 unordered\n");
}

static void records_move_as_a_whole(void **state)
{
    float actual[COUNT];
    float expected[COUNT];

    (void)state;
    for (int length = 2; length <= 12; length++) {
        int records = COUNT / length;

        for (int is_rounded = 0; is_rounded < 2; is_rounded++) {
            g_autofree char *rule =
                g_strdup_printf("k.v %sunordered=%d\n", is_rounded ? "ulp=16 " : "", length);

            for (int i = 0; i < COUNT; i++)
                actual[i] = expected[i] = 1 + (float)i / COUNT;
            for (int i = 0; i < records * length; i++)
                actual[(records - 1 - i / length) * length + i % length] =
                    is_rounded ? nextafterf(expected[i], 2) : expected[i];
            assert_string_equal(rules_for("float*", ARRAYS, CLR_KIND_ORDER), rule);
            actual[1] = expected[1];
            actual[(records - 1) * length + 1] = expected[(records - 1) * length + 1];
            assert_int_not_equal(count_wrong(rule, "float*", ARRAYS), 0);
        }
    }
}

static void a_record_is_what_all_runs_have_kept_whole(void **state)
{
    g_autoptr(GPtrArray) list = clr_evidence_list_new();
    int actual[COUNT];
    int expected[COUNT];

    (void)state;
    for (int i = 0; i < COUNT; i++)
        actual[i ^ 16] = expected[i] = i;
    add(list, "int2*", ARRAYS, CLR_KIND_ORDER);
    assert_string_equal(text_of(list), "k.v unordered=16\n");
    for (int i = 0; i < COUNT; i++)
        actual[i >= 200 && i < 208 ? i ^ 4 : i ^ 16 * (i >= 256)] = i;
    add(list, "int2*", ARRAYS, CLR_KIND_ORDER);
    assert_string_equal(text_of(list), "k.v unordered=4\n");
}

/* The large numbers have cancelled in part, so that some are many ULP apart. */
static void large_numbers_do_not_hide_small_ones(void **state)
{
    float actual[COUNT];
    float expected[COUNT];

    (void)state;
    for (int i = 0; i < COUNT; i++) {
        expected[i] = i < 800 ? 2500 * (float)(i - 400) + 1024 : 0.1F;
        actual[i] = expected[i] + (i < 800 ? 0.125F : 0);
    }
    assert_string_equal(rules_for("float*", ARRAYS, CLR_KIND_ROUNDING), "k.v ulp=4100\n");
    actual[COUNT - 1] = 0;
    expected[COUNT - 1] = 1e-9F;
    assert_string_equal(rules_for("float*", ARRAYS, CLR_KIND_ROUNDING),
                        "k.v ulp=4100 atol=4e-09\n");
}

static void large_sums_in_fixed_point_do_not_hide_small_ones(void **state)
{
    int64_t actual[COUNT];
    int64_t expected[COUNT];
    const char *text;

    (void)state;
    for (int i = 0; i < COUNT; i++) {
        expected[i] = i % 4 ? -((int64_t)1 << 40) : 1000;
        actual[i] = expected[i] + (i % 4 ? 1 << 20 : 0);
    }
    text = rules_for("long*", ARRAYS, CLR_KIND_ROUNDING);
    assert_string_equal(text, "k.v type=long rtol=3.9e-06\n");
    actual[0] = 0;
    assert_int_equal(count_wrong(text, "long*", ARRAYS), 1);
}

static void sums_that_cancel_get_a_floor_or_else_a_norm(void **state)
{
    g_autoptr(GPtrArray) list = clr_evidence_list_new();
    float actual[COUNT];
    float expected[COUNT];

    (void)state;
    for (int launch = 0; launch < 2; launch++) {
        for (int i = 0; i < COUNT; i++) {
            expected[i] = ldexpf((float)i, -30 * launch);
            actual[i] = ldexpf((float)i + 0x1p-13F, -30 * launch);
        }
        add(list, "float*", ARRAYS, CLR_KIND_ROUNDING);
        assert_string_equal(text_of(list), launch ? "k.v maxnorm=4.8e-07\n" : "k.v atol=0.00049\n");
    }
}

static void few_large_errors_get_a_norm(void **state)
{
    float actual[COUNT];
    float expected[COUNT];

    (void)state;
    for (int i = 0; i < COUNT; i++)
        actual[i] = expected[i] = 1;
    actual[3] = 1.25F;
    assert_string_equal(rules_for("float*", ARRAYS, CLR_KIND_ROUNDING), "k.v norm=0.032\n");
    actual[3] = INFINITY;
    assert_string_equal(rules_for("float*", ARRAYS, CLR_KIND_ROUNDING), "");
}

static void no_norm_rests_on_what_is_left_over_in_a_buffer(void **state)
{
    const float actual[] = {1.0625F, 0.0625F, 0x1p-16F + 0x1p-20F, 3e38F};
    const float expected[] = {1.0625F + 0x1p-23F, 0.0625F, 0x1p-16F, 3e38F};

    (void)state;
    assert_string_equal(rules_for("float*", ARRAYS, CLR_KIND_ROUNDING), "k.v atol=3.9e-06\n");
}

static void one_name_with_two_types_gets_one_rule(void **state)
{
    const float reals[] = {1, 2, 1, 0x1.000002p1F};
    const unsigned char steps[] = {7, 8, 7, 9};
    g_autoptr(GPtrArray) list = clr_evidence_list_new();

    (void)state;
    add(list, "float2*", (struct clr_arrays){(void *)reals, (void *)(reals + 2), 8},
        CLR_KIND_ROUNDING);
    add(list, "uchar*", (struct clr_arrays){steps, steps + 2, 2}, CLR_KIND_ROUNDING);
    assert_string_equal(text_of(list), "k.v ulp=4 distance=2\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounding_is_allowed_and_a_fault_is_not),
        cmocka_unit_test(a_scratch_list_keeps_its_range_and_its_other_lanes),
        cmocka_unit_test(moved_elements_keep_a_bound_on_their_rounding),
        cmocka_unit_test(records_move_as_a_whole),
        cmocka_unit_test(a_record_is_what_all_runs_have_kept_whole),
        cmocka_unit_test(large_numbers_do_not_hide_small_ones),
        cmocka_unit_test(large_sums_in_fixed_point_do_not_hide_small_ones),
        cmocka_unit_test(sums_that_cancel_get_a_floor_or_else_a_norm),
        cmocka_unit_test(few_large_errors_get_a_norm),
        cmocka_unit_test(no_norm_rests_on_what_is_left_over_in_a_buffer),
        cmocka_unit_test(one_name_with_two_types_gets_one_rule),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
