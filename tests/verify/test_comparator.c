#include "support/unit.h"
#include "verify/comparator.h"

#include <math.h>

static struct clr_comparator comparator_of(struct clr_output output, const char *ulp)
{
    struct clr_tolerances tolerances = {0};
    struct clr_comparator comparator;
    struct clr_error err;

    output.extent.size[0] = output.size;
    assert_int_equal(clr_tolerances_add(&tolerances, CLR_BOUND_ULP, ulp, &err), 0);
    comparator = clr_comparator_for(&tolerances, NULL, &output);
    clr_tolerances_clear(&tolerances);
    return comparator;
}

static size_t count_wrong(float actual, float expected, const char *ulp)
{
    struct clr_comparator comparator = comparator_of(
        (struct clr_output){.size = sizeof actual, .origin = {.kernel = "blur", .type = "float*"}},
        ulp);
    struct clr_arrays arrays = {(void *)&actual, (void *)&expected, sizeof actual};

    return clr_compare_arrays(&comparator, arrays, NULL).elements;
}

static void zeros_and_nans_are_equal_only_with_a_bound(void **state)
{
    (void)state;
    assert_int_equal(count_wrong(-0.0F, 0, NULL), 1);
    assert_int_equal(count_wrong(-0.0F, 0, "0"), 0);
    assert_int_equal(count_wrong(-NAN, NAN, NULL), 1);
    assert_int_equal(count_wrong(-NAN, NAN, "0"), 0);
    assert_int_equal(count_wrong(-NAN, NAN, "other=0"), 1);
    assert_int_equal(count_wrong(INFINITY, 0x1.fffffep127F, "9"), 1);
}

static void the_last_bound_for_a_kernel_wins(void **state)
{
    (void)state;
    assert_int_equal(count_wrong(0x1.000006p0F, 1, "9,b*=2"), 1);
    assert_int_equal(count_wrong(0x1.000006p0F, 1, "0,b*=2,blur=3,other=0"), 0);
}

static void only_a_normalized_image_has_steps(void **state)
{
    const unsigned char actual[] = {10, 21, 32, 40};
    const unsigned char expected[] = {10, 20, 30, 40};
    struct clr_output image = {.size = 4, .pixel_size = 1, .origin.type = "uchar"};
    struct clr_comparator integers = comparator_of(image, "1");
    struct clr_comparator steps;
    struct clr_arrays arrays = {actual, expected, sizeof actual};
    struct clr_mismatch mismatch;

    (void)state;
    image.normalized = true;
    steps = comparator_of(image, "1");
    mismatch = clr_compare_arrays(&steps, arrays, NULL);
    assert_true(mismatch.elements == 1 && mismatch.first == 2 && mismatch.tolerated == 1);
    assert_int_equal(clr_compare_arrays(&integers, arrays, NULL).elements, 2);
}

static void padding_and_bytes_left_out_are_counted_apart(void **state)
{
    const unsigned char actual[8] = {0, 1, 1, 1, 1, 0, 0, 1};
    const unsigned char expected[8] = {0};
    const unsigned char left_out[8] = {[1] = 1};
    struct clr_output output = {.size = 8, .origin.type = "uchar3*"};
    struct clr_comparator comparator = comparator_of(output, NULL);
    struct clr_arrays arrays = {actual, expected, sizeof actual, left_out};
    unsigned char wrong[8];
    struct clr_mismatch mismatch = clr_compare_arrays(&comparator, arrays, wrong);

    (void)state;
    assert_memory_equal(wrong, ((unsigned char[8]){[2] = 1, [4] = 1}), sizeof wrong);
    assert_true(mismatch.padding == 2 && mismatch.left_out == 1 && mismatch.first == 2);
    /* A read that starts inside a vector has its padding elsewhere. */
    output.place.origin[0] = 1;
    comparator = comparator_of(output, NULL);
    assert_int_equal(clr_compare_arrays(&comparator, arrays, NULL).elements, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zeros_and_nans_are_equal_only_with_a_bound),
        cmocka_unit_test(the_last_bound_for_a_kernel_wins),
        cmocka_unit_test(only_a_normalized_image_has_steps),
        cmocka_unit_test(padding_and_bytes_left_out_are_counted_apart),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
