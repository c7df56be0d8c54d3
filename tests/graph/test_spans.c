#include "graph/spans.h"
#include "support/unit.h"

enum { SIZE = 48, ROUNDS = 5000 };

static struct clr_span random_span(GRand *random)
{
    gint32 begin = g_rand_int_range(random, 0, SIZE);

    return (struct clr_span){(size_t)begin,
                             (size_t)g_rand_int_range(random, begin, MIN(begin + 12, SIZE)) + 1};
}

static void check_queries(const struct clr_spans *spans, const bool *members, struct clr_span span)
{
    const bool *outside = memchr(members + span.begin, false, span.end - span.begin);
    struct clr_span gap;

    assert_int_equal(clr_spans_touch(spans, span),
                     memchr(members + span.begin, true, span.end - span.begin) != NULL);
    assert_int_equal(clr_spans_gap(spans, span, &gap), outside != NULL);
    if (!outside)
        return;
    assert_int_equal(gap.begin, outside - members);
    assert_null(memchr(outside, true, gap.end - gap.begin));
    assert_true(gap.end == span.end || members[gap.end]);
}

static void agrees_with_a_bitmap(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct clr_spans spans = {0};
    bool members[SIZE] = {false};

    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        struct clr_span span = random_span(random);
        bool add = g_rand_boolean(random);

        check_queries(&spans, members, random_span(random));
        (add ? clr_spans_add : clr_spans_remove)(&spans, span);
        memset(members + span.begin, add, span.end - span.begin);
    }
    clr_spans_clear(&spans);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_a_bitmap)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
