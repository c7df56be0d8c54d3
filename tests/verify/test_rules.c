#include "support/unit.h"
#include "verify/comparator.h"

#include <math.h>

static struct clr_comparator comparator_of(const char *text, struct clr_output output,
                                           bool is_for_commands)
{
    struct clr_tolerances tolerances = {.is_for_commands = is_for_commands};
    struct clr_error err;

    output.origin.kernel = "blur";
    output.origin.argument = "dst";
    assert_int_equal(clr_rules_intern(text, &tolerances.rules, &err), 0);
    return clr_comparator_for(&tolerances, NULL, &output);
}

static struct clr_output output_of(const char *type, size_t size)
{
    return (struct clr_output){.size = size, .extent.size = {size, 1, 1}, .origin.type = type};
}

static size_t count_wrong(struct clr_comparator comparator, struct clr_arrays arrays)
{
    g_autofree unsigned char *wrong = g_malloc(arrays.size);
    size_t count = clr_compare_arrays(&comparator, arrays, wrong).elements;

    /* A report compares the marked bytes again. */
    arrays.counted = wrong;
    assert_int_equal(clr_compare_arrays(&comparator, arrays, NULL).elements, count);
    return count;
}

#define ARRAYS ((struct clr_arrays){(const void *)actual, (const void *)expected, sizeof actual})
#define WRONG(type, text) \
    count_wrong(comparator_of(text, output_of(type, sizeof actual), false), ARRAYS)

static void integers_keep_all_their_digits(void **state)
{
    const int64_t actual[] = {INT64_MAX - 3, -1};
    const int64_t expected[] = {INT64_MAX, 1};

    (void)state;
    assert_int_equal(WRONG("long*", "blur.dst distance=3"), 0);
    assert_int_equal(WRONG("long*", "blur.dst distance=2"), 1);
    assert_int_equal(WRONG("long*", "blur.dst ulp=9 atol=9 rtol=9"), 2);
    assert_int_equal(WRONG("ulong*", "blur.dst distance=3"), 1);
    assert_int_equal(WRONG("ulong*", "blur.dst type=long distance=3"), 0);
}

static void norms_are_parts_of_the_whole_buffer(void **state)
{
    const float actual[] = {3, 4, 0.375F, -0.5F, INFINITY};
    const float expected[] = {3, 4, 0, 0, INFINITY};

    (void)state;
    assert_int_equal(WRONG("float*", "blur norm=0.125"), 0);
    assert_int_equal(WRONG("float*", "blur norm=0.124"), 2);
    assert_int_equal(WRONG("float*", "blur maxnorm=0.125"), 0);
    assert_int_equal(WRONG("float*", "blur maxnorm=0.124"), 1);
    assert_int_equal(WRONG("float*", "blur maxnorm=0.125\nblur lanes=1/5 exact"), 1);
}

static void no_norm_hides_a_nan(void **state)
{
    const double actual[] = {NAN, 1e300, INFINITY, 1.5e300};
    const double expected[] = {1, 1e300, 2, 1e300};

    (void)state;
    assert_int_equal(WRONG("double*", "blur norm=1e9 maxnorm=1e9 between=-1e308..1e308"), 2);
    assert_int_equal(WRONG("double*", "blur norm=0.1"), 3);
    assert_int_equal(WRONG("double*", "blur ignore"), 0);
}

static void the_last_rule_for_a_lane_holds(void **state)
{
    const int actual[] = {1, 0, 0, 9, 0, 1, 0, 7};
    const int expected[8] = {0};
    struct clr_output later = output_of("int*", sizeof actual);

    (void)state;
    assert_int_equal(WRONG("int4*", "blur lanes=w ignore"), 2);
    assert_int_equal(WRONG("int4*", "b*.d?t distance=1\nblur lanes=3/4 between=0..8"), 1);
    assert_int_equal(WRONG("int4*", "blur lanes=w ignore\n*.* distance=1"), 2);
    assert_int_equal(WRONG("int4*", "*.* ignore\nblur.dst lanes=0,2-3/5 exact"), 4);
    assert_int_equal(WRONG("int4*", "blur.src ignore\nblurs ignore"), 4);
    later.place.origin[0] = sizeof(int);
    assert_int_equal(count_wrong(comparator_of("blur lanes=x ignore", later, false), ARRAYS), 2);
}

static void rules_for_outputs_come_first_and_only_there(void **state)
{
    static const char text[] = "blur outputs distance=5\nblur distance=1";
    const int actual[] = {1, 5};
    const int expected[2] = {0};

    (void)state;
    assert_int_equal(WRONG("int*", text), 0);
    assert_int_equal(count_wrong(comparator_of(text, output_of("int*", 8), true), ARRAYS), 1);
}

static void elements_move_whole_and_keep_their_counts(void **state)
{
    const int actual[] = {3, 4, 1, 2, 6, 5, 7, 7};
    const int expected[] = {1, 2, 3, 4, 5, 6, 7, 7};

    (void)state;
    assert_int_equal(WRONG("int*", "blur unordered"), 0);
    assert_int_equal(WRONG("int2*", "blur unordered"), 2);
    assert_int_equal(WRONG("int2*", "blur unordered=1"), 0);
    assert_int_equal(WRONG("int*", "blur unordered=2"), 2);
    assert_int_equal(WRONG("int*", "blur unordered within=2"), 4);
    assert_int_equal(WRONG("int*", "blur unordered within=4"), 0);
}

static void a_value_that_stands_twice_is_wrong_once(void **state)
{
    const int actual[] = {2, 2, 1, 3};
    const int expected[] = {1, 3, 4, 2};

    (void)state;
    assert_int_equal(WRONG("int*", "blur unordered"), 1);
}

static void moved_elements_may_be_rounded(void **state)
{
    const float actual[] = {0x1.000002p0F, 1, 1, 2, 5, 0};
    const float expected[] = {0x1.000002p0F, 2, 5, 0, 1, 1};

    (void)state;
    assert_int_not_equal(WRONG("float2*", "blur unordered"), 0);
    assert_int_equal(WRONG("float2*", "blur unordered\nblur lanes=0/2 ulp=1"), 0);
}

static void a_mistake_is_named_with_its_line(void **state)
{
    static const char *const mistakes[][2] = {
        {"# a\r\n\r\nblur.dst upl=4", "line 3: there is no word \"upl\"; a rule takes ulp, "},
        {"blur.dst\rblur.dst ulp=1", "line 1: the rule has no bound"},
        {"blur.dst ulp=1,5", "line 1: ulp=1,5: it takes a number"},
        {"blur.dst ulp=-1", "ulp=-1: it takes"},
        {"blur.dst atol=nan", "atol=nan: it takes"},
        {"blur.dst ulp atol=1", "`ulp` has no value"},
        {"blur.dst ulp=1 ulp=2", "`ulp` is there twice"},
        {"blur.dst lanes=4/4 ignore", "lanes=4/4: it takes"},
        {"blur.dst lanes=3 ignore", "lanes=3: it takes"},
        {"blur.dst lanes=w", "no bound"},
        {"blur.dst lanes=w unordered", "for the whole buffer"},
        {"blur.dst unordered=0", "unordered=0: it takes"},
        {"blur.dst unordered=3 within=4", "a multiple"},
        {"blur.dst ulp=1 within=4", "needs `unordered`"},
        {"blur.dst between=2..1", "it takes a range"},
        {"blur.dst exact ulp=1", "drop one"},
        {"blur.dst type=float4", "scalar type"},
        {"blur@3.dst ulp=1", "starts with KERNEL.ARGUMENT"},
        {"ulp=4", "write *.* before"},
    };

    (void)state;
    for (size_t i = 0; i < CLR_COUNT(mistakes); i++) {
        struct clr_error err;

        assert_null(clr_rules_parse(mistakes[i][0], &err));
        if (!strstr(err.message, mistakes[i][1]))
            fail_msg("%s gives: %s", mistakes[i][0], err.message);
    }
}

static void a_rule_may_be_typed_in_many_ways(void **state)
{
    static const char *const texts[] = {"blur.* lanes=xw ulp=4",
                                        "\xef\xbb\xbf  blur\tULP 4 lanes 0,3/4 # caf\xe9\r\n",
                                        "blur.*\xc2\xa0ulp = +4.0 lanes=wx\r"};

    (void)state;
    for (size_t i = 0; i < CLR_COUNT(texts); i++) {
        struct clr_error err;
        g_autoptr(GArray) rules = clr_rules_parse(texts[i], &err);
        g_autoptr(GString) text = g_string_new(NULL);

        assert_true(rules && rules->len == 1);
        clr_append_rule(text, &g_array_index(rules, struct clr_rule, 0), 0);
        assert_string_equal(text->str, texts[0]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_keep_all_their_digits),
        cmocka_unit_test(norms_are_parts_of_the_whole_buffer),
        cmocka_unit_test(no_norm_hides_a_nan),
        cmocka_unit_test(the_last_rule_for_a_lane_holds),
        cmocka_unit_test(rules_for_outputs_come_first_and_only_there),
        cmocka_unit_test(elements_move_whole_and_keep_their_counts),
        cmocka_unit_test(a_value_that_stands_twice_is_wrong_once),
        cmocka_unit_test(moved_elements_may_be_rounded),
        cmocka_unit_test(a_mistake_is_named_with_its_line),
        cmocka_unit_test(a_rule_may_be_typed_in_many_ways),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
