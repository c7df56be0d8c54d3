/* An exported program has its own copy of the comparison, which must agree with the comparator. */
#include "../../src/tools/export/exported/helpers.h"
#include "support/unit.h"
#include "verify/comparator.h"

enum { ROUNDS = 40000, ELEMENTS = 8, MOST_BYTES = ELEMENTS * sizeof(uint64_t) };

static uint64_t random_bits(GRand *random)
{
    return (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
}

#define PICK(random, array) (array)[g_rand_int_range(random, 0, (gint32)CLR_COUNT(array))]

/* Mostly next to zero, the smallest normal number, one, infinity or the largest integer. */
static uint64_t random_element(GRand *random, size_t size)
{
    uint64_t sign = (uint64_t)1 << (8 * size - 1);
    uint64_t normal = (uint64_t)1 << (size == 8 ? 52 : size == 4 ? 23 : size == 2 ? 10 : 3);
    uint64_t edges[] = {0, normal, sign / 2 - normal, sign - normal, sign - 1, random_bits(random)};

    return (PICK(random, edges) + (uint64_t)g_rand_int_range(random, -2, 3)) ^
           (g_rand_boolean(random) ? sign : 0);
}

static void fill(GRand *random, size_t size, unsigned char *actual, unsigned char *expected)
{
    for (size_t at = 0; at < ELEMENTS * size; at += size) {
        uint64_t one = random_element(random, size);
        uint64_t others[] = {one, one + (uint64_t)g_rand_int_range(random, -5, 6),
                             one ^ (uint64_t)1 << g_rand_int_range(random, 0, 8 * (gint32)size),
                             random_element(random, size)};

        memcpy(expected + at, &one, size);
        memcpy(actual + at, &PICK(random, others), size);
    }
}

static struct clr_comparator random_comparator(GRand *random)
{
    static const char *const types[] = {"half",  "float", "double", "float3", "half3", "char",
                                        "uchar", "short", "ushort", "int3",   "ulong", "long"};
    static const double ulps[] = {0, 0, 1, 2.5, 4, 1e9, 1e19};
    static const double bounds[] = {0, 0, 0, 1e-7, 1e-3, 0.004, 1, 1e30};
    struct clr_type type = clr_type_parse(PICK(random, types));
    struct clr_comparator comparator = {.scalar = type.scalar,
                                        .is_real =
                                            type.scalar->family == CLR_REAL ||
                                            (type.scalar->size <= 2 && g_rand_boolean(random))};

    if (type.lanes == 3)
        comparator.layout = clr_layout_of_type(type);
    if (g_rand_int_range(random, 0, 4))
        comparator.bounds = (struct clr_bounds){.given = true,
                                                .ulp = PICK(random, ulps),
                                                .relative = PICK(random, bounds),
                                                .absolute = PICK(random, bounds)};
    return comparator;
}

static struct rules rules_of(const struct clr_comparator *comparator, unsigned char *is_used)
{
    size_t period = comparator->layout.element_size;

    clr_comparator_clear_padding(comparator, memset(is_used, 1, period), period);
    return (struct rules){.kind = (char)comparator->scalar->family,
                          .size = comparator->scalar->size,
                          .is_normalized = comparator->is_real,
                          .has_bounds = comparator->bounds.given,
                          .ulp = comparator->bounds.ulp,
                          .rtol = comparator->bounds.relative,
                          .atol = comparator->bounds.absolute,
                          .period = period,
                          .is_used = (const char *)is_used};
}

static void agrees_with_the_comparator(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct clr_mismatch total = {0};

    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        struct clr_comparator comparator = random_comparator(random);
        unsigned char actual[MOST_BYTES];
        unsigned char expected[MOST_BYTES];
        unsigned char left_out[MOST_BYTES];
        unsigned char is_used[MOST_BYTES];
        struct rules rules = rules_of(&comparator, is_used);
        struct clr_arrays arrays = {.actual = actual,
                                    .expected = expected,
                                    .size = ELEMENTS * rules.size,
                                    .left_out = round % 4 ? NULL : left_out};
        struct clr_mismatch right;
        struct mismatch found;

        fill(random, rules.size, actual, expected);
        for (size_t i = 0; i < arrays.size; i++)
            left_out[i] = (unsigned char)g_rand_boolean(random);
        is_other_driver = g_rand_boolean(random);
        comparator.bounds.given |= is_other_driver;
        right = clr_compare_arrays(&comparator, arrays, NULL);
        found = compare(&rules, actual, expected, arrays.size, arrays.left_out);
        assert_int_equal(found.count, right.elements);
        assert_int_equal(found.first, right.first);
        total.elements += right.elements;
        total.tolerated += right.tolerated;
        total.padding += right.padding;
    }
    assert_true(total.elements > ROUNDS && total.tolerated > ROUNDS && total.padding > ROUNDS / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_the_comparator)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
