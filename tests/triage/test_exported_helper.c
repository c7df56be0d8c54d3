/* An exported program has its own copy of the comparison, which must agree with the comparator. */
#include "../../src/tools/export/exported/comparison.h"
#include "support/unit.h"
#include "verify/comparator.h"

enum { ROUNDS = 40000, MOST_RULES = 3, ELEMENTS = 16, MOST_BYTES = ELEMENTS * sizeof(uint64_t) };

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

static struct clr_rule random_rule(GRand *random, bool has_lanes)
{
    static const char *const lanes[] = {"01", "10", "1110", "0001"};
    static const double bounds[] = {0, 0, 0, 0, 0, 1e-7, 1e-3, 0.3, 1, 3, 1e30};
    static const double ends[] = {-1e30, -2, -1e-3, 0, 1, 100, 1e19};
    struct clr_rule rule = {.lanes = has_lanes ? PICK(random, lanes) : NULL,
                            .has_bounds = g_rand_boolean(random),
                            .ignores = !g_rand_int_range(random, 0, 12),
                            .has_range = !g_rand_int_range(random, 0, 6),
                            .low = PICK(random, ends),
                            .high = PICK(random, ends)};
    double *members[] = {&rule.ulp,      &rule.relative, &rule.absolute,
                         &rule.distance, &rule.norm,     &rule.max_norm};

    rule.stride = has_lanes ? strlen(rule.lanes) : 0;
    for (size_t i = 0; rule.has_bounds && i < CLR_COUNT(members); i++)
        *members[i] = PICK(random, bounds);
    return rule;
}

static struct line line_of(const struct clr_rule *rule)
{
    return (struct line){.lanes = rule->lanes,
                         .stride = rule->stride,
                         .has_bounds = rule->has_bounds,
                         .ulp = rule->ulp,
                         .rtol = rule->relative,
                         .atol = rule->absolute,
                         .distance = rule->distance,
                         .norm = rule->norm,
                         .max_norm = rule->max_norm,
                         .ignores = rule->ignores,
                         .has_range = rule->has_range,
                         .low = rule->low,
                         .high = rule->high};
}

static void add_rules(GRand *random, struct clr_comparator *comparator, struct clr_rule *rules,
                      struct line *lines)
{
    size_t count = (size_t)g_rand_int_range(random, 1, MOST_RULES + 1);
    bool ends_whole = g_rand_int_range(random, 0, 4);

    for (size_t i = 0; i < count; i++) {
        rules[i] = random_rule(random, i + 1 < count || !ends_whole);
        rules[i].type = g_rand_boolean(random) ? comparator->scalar : NULL;
        lines[i] = line_of(&rules[i]);
        /* An export gives `rtol` to integers only if the rule names their type. */
        if (!comparator->is_real && !rules[i].type)
            lines[i].rtol = 0;
        comparator->bounds.rules[i] = &rules[i];
    }
    comparator->bounds.rule_count = count;
    comparator->is_retyped = !g_rand_int_range(random, 0, 5);
    comparator->first = (size_t)g_rand_int_range(random, 0, 4);
    if (ends_whole && g_rand_boolean(random)) {
        /* A group has whole periods of the lanes and of the padding. */
        bool has_period = count > 1 || comparator->layout.size;

        comparator->group = comparator->scalar->size << (has_period ? 2 : g_rand_boolean(random));
        comparator->block = g_rand_boolean(random) ? 2 * comparator->group : 0;
    }
}

static void shuffle(GRand *random, unsigned char *bytes, size_t size, size_t group)
{
    for (size_t at = 0; group && at < size; at += group) {
        size_t other = group * (size_t)g_rand_int_range(random, 0, (gint32)(size / group));
        unsigned char kept[MOST_BYTES];

        memcpy(kept, bytes + at, group);
        memmove(bytes + at, bytes + other, group);
        memcpy(bytes + other, kept, group);
    }
}

static struct rules rules_of(const struct clr_comparator *comparator, unsigned char *is_used,
                             const struct line *lines)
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
                          .is_used = (const char *)is_used,
                          .lines = lines,
                          .line_count = comparator->bounds.rule_count,
                          .is_retyped = comparator->is_retyped,
                          .first = comparator->first,
                          .group = comparator->group,
                          .block = comparator->block};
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
        struct clr_rule file[MOST_RULES];
        struct line lines[MOST_RULES];
        struct clr_arrays arrays = {.actual = actual,
                                    .expected = expected,
                                    .size = ELEMENTS * comparator.scalar->size,
                                    .left_out = round % 4 ? NULL : left_out};
        struct clr_mismatch right;
        struct mismatch found;
        struct rules rules;

        if (round % 3)
            add_rules(random, &comparator, file, lines);
        rules = rules_of(&comparator, is_used, lines);
        fill(random, rules.size, actual, expected);
        shuffle(random, actual, arrays.size, comparator.group);
        for (size_t i = 0; i < arrays.size; i++)
            left_out[i] = (unsigned char)g_rand_boolean(random);
        is_other_driver = g_rand_boolean(random);
        comparator.bounds.given =
            (comparator.bounds.given || is_other_driver) && !comparator.is_retyped;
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
