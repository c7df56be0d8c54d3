/* A file of bounds. One that is read and written again must give the same text and verdict. */
#include "fuzz.h"
#include "verify/comparator.h"

static char *write_rules(const GArray *rules)
{
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < rules->len; i++) {
        clr_append_rule(text, &g_array_index(rules, struct clr_rule, i), 0);
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, false);
}

/* The two halves of the input serve as the arrays. */
static size_t count_wrong(const GArray *rules, const uint8_t *data, size_t size)
{
    size_t half = size / 2;
    struct clr_tolerances tolerances = {.rules = {rules->len, (void *)rules->data}};
    struct clr_output output = {.size = half,
                                .extent.size = {half, 1, 1},
                                .origin = {.kernel = "blur", .argument = "dst", .type = "short3*"}};
    struct clr_comparator comparator = clr_comparator_for(&tolerances, NULL, &output);
    g_autofree unsigned char *wrong = g_malloc(half + 1);

    return clr_compare_arrays(&comparator, (struct clr_arrays){data, data + half, half}, wrong)
        .elements;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = text_of(data, size);
    struct clr_error err;
    g_autoptr(GArray) rules = clr_rules_parse(text, &err);
    g_autofree char *written = rules ? write_rules(rules) : NULL;
    g_autoptr(GArray) again = rules ? clr_rules_parse(written, &err) : NULL;
    g_autofree char *rewritten = again ? write_rules(again) : NULL;

    g_assert_cmpstr(written, ==, rewritten);
    if (again && size)
        g_assert_cmpuint(count_wrong(rules, data, size), ==, count_wrong(again, data, size));
    return 0;
}
