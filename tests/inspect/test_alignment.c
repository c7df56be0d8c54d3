#include "support/unit.h"
#include "tools/diff/alignment.h"

#include <glib.h>

enum { SIZE = 40, ROUNDS = 3000, LONG = 30000 };

/* Checks that the pairs rise and have equal keys, and returns their number. */
static size_t count_pairs(struct clr_sequence one, struct clr_sequence other, size_t *equal)
{
    g_autofree size_t *partners = clr_align(one, other);
    size_t pairs = 0;

    *equal = 0;
    for (size_t i = 0, least = 0; i < one.count; i++) {
        if (partners[i] == CLR_UNPAIRED)
            continue;
        assert_in_range(partners[i], least, other.count - 1);
        assert_int_equal(one.items[i].key, other.items[partners[i]].key);
        *equal += one.items[i].digest == other.items[partners[i]].digest;
        least = partners[i] + 1;
        pairs++;
    }
    return pairs;
}

static size_t longest_common(struct clr_sequence one, struct clr_sequence other)
{
    size_t table[SIZE + 1][SIZE + 1] = {0};

    for (size_t i = 0; i < one.count; i++)
        for (size_t j = 0; j < other.count; j++)
            table[i + 1][j + 1] = one.items[i].key == other.items[j].key
                                      ? table[i][j] + 1
                                      : MAX(table[i][j + 1], table[i + 1][j]);
    return table[one.count][other.count];
}

static struct clr_sequence random_sequence(GRand *random, struct clr_item *items, gint32 keys)
{
    size_t count = (size_t)g_rand_int_range(random, 0, SIZE + 1);

    for (size_t i = 0; i < count; i++)
        items[i] = (struct clr_item){(uint64_t)g_rand_int_range(random, 0, keys),
                                     (uint64_t)g_rand_int_range(random, 0, SIZE)};
    return (struct clr_sequence){items, count};
}

static void pairs_as_many_as_the_table_method(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct clr_item items[2][SIZE];

    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        struct clr_sequence one = random_sequence(random, items[0], 1 + round % 7);
        struct clr_sequence other = random_sequence(random, items[1], 1 + round % 5);

        assert_int_equal(count_pairs(one, other, &(size_t){0}), longest_common(one, other));
    }
}

static void finds_the_extra_turns_of_a_loop(void **state)
{
    g_autofree struct clr_item *longer = g_new(struct clr_item, LONG);
    g_autofree struct clr_item *shorter = g_new(struct clr_item, LONG);
    size_t count = 0;
    size_t equal;

    (void)state;
    for (size_t i = 0; i < LONG; i++) {
        longer[i] = (struct clr_item){i % 2, i};
        if (i % 10 < 8 && (i < LONG / 3 || i >= LONG / 2))
            shorter[count++] = longer[i];
    }
    assert_int_equal(count_pairs((struct clr_sequence){longer, LONG},
                                 (struct clr_sequence){shorter, count}, &equal),
                     count);
    assert_int_equal(equal, count);
}

static void goes_on_past_its_limit_of_edits(void **state)
{
    g_autofree struct clr_item *one = g_new(struct clr_item, LONG);
    g_autofree struct clr_item *other = g_new(struct clr_item, LONG);

    (void)state;
    for (size_t i = 0; i < LONG; i++) {
        one[i] = (struct clr_item){i % 2, 1};
        other[i] = (struct clr_item){i % 3 == 0, 2};
    }
    assert_in_range(count_pairs((struct clr_sequence){one, LONG / 3 * 2},
                                (struct clr_sequence){other, LONG}, &(size_t){0}),
                    LONG / 3 * 2 - 100, LONG / 3 * 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(pairs_as_many_as_the_table_method),
                                       cmocka_unit_test(finds_the_extra_turns_of_a_loop),
                                       cmocka_unit_test(goes_on_past_its_limit_of_edits)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
