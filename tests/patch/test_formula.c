#include "patch/formula.h"
#include "support/unit.h"

/* With seed = 0x9E3779B97F4A7C15. The values are Python's, or C's where that has the operator. */
static const char *const values[][2] = {
    {"2 % 2 && 2 > 0", "0"},
    {"3 % 2 && 3 > 0", "1"},
    {"5 && 7", "1"},
    {"0 || 0.0", "0"},
    {"0 || -3", "1"},
    {"not 0", "1"},
    {"!5", "0"},
    {"!!5 + (3 > 2) * 10", "11"},
    {"0 && 1 // 0", "0"},
    {"1 or 1 // 0", "1"},
    {"1 > 2 and 4 or 8", "8"},
    {"1 < 2 and 4 or 8", "4"},
    {"1 ? 0 : 1 // 0", "0"},
    {"0 ? 1 : 0 ? 2 : 3", "3"},
    {"1 != 2 == true", "1"},
    {"1 ~= 1", "0"},
    {"6 & 1 == 0", "1"},
    {"1 + 2 * 3 - 4 - 5", "-2"},
    {"-2 ** 2", "-4"},
    {"2 ^ 3 ^ 2", "512"},
    {"2 ^ -1", "0.5"},
    {"1 / 2**60 == 2**-60", "1"},
    {"7 / 2", "3.5"},
    {"-7 // 2", "-4"},
    {"-7 % 3", "2"},
    {"7.5 % -2", "-0.5"},
    {"fmod(-7, 3)", "-1"},
    {"1 / 0", "inf"},
    {"seed + 1", "11400714819323198486"},
    {"seed % 1000", "485"},
    {"seed % 1e3", "485"},
    {"seed // 10", "1140071481932319848"},
    {"seed / 5", "2280142963864639697"},
    {"seed >> 60", "9"},
    {"-seed >> 200", "-1"},
    {"seed << 4 & 0xFFFFFFFFFFFFFFFFUL", "16390740445785211216"},
    {"seed ~ 0xff | 1", "11400714819323198699"},
    {"~seed % 2**64", "7046029254386353130"},
    {"(seed * 6364136223846793005 + 1) % 18446744073709551616", "1793966070040574642"},
    {"seed > 0", "1"},
    {"seed == seed - 1", "0"},
    {"seed > 11400714819323198484", "1"},
    {"seed / 2 > 1", "1"},
    {"9007199254740993 > 9007199254740992.0", "1"},
    {"maxinteger + 1", "9223372036854775808"},
    {"abs(mininteger)", "9223372036854775808"},
    {"3 ** 40", "12157665459056928801"},
    {"max(1, seed, 2.5) - min(seed, seed - 1)", "1"},
    {"floor(log2(seed))", "63"},
    {"round(2.5) + ceil(-1.5) + trunc(1.9f)", "3"},
    {"math.sqrt(16) + log(8, 2) + atan(0, 1) + deg(pi)", "187"},
};

static const char *const mistakes[][2] = {
    {"2**54 / 3", "would round"},
    {"seed / 2", "would round"},
    {"floor(seed / 3000)", "would round"},
    {"seed * 0.5 % 7", "would round"},
    {"seed + 0.5 == seed", "would round"},
    {"seed * seed * seed % 7", "would round"},
    {"3 ** 100 & 1", "would round"},
    {"1 << 127", "past 127 bits"},
    {"1 >> -1", "negative count"},
    {"1.5 & 1", "whole numbers"},
    {"1 % 0", "by zero"},
    {"1 > 0 and 0 or 5", "A ? 0 : B"},
    {"pow(2)", "second argument"},
    {"sqrt(1, 2)", "a ) is missing"},
    {"1 ? 2", "a : is missing"},
    {"1 = 1", "an operator is missing"},
    {"", "a number or a name is missing"},
};

/* The value as text, or the message. */
static char *outcome_of(const char *text, bool may_round)
{
    const struct clr_number seed = {.integer = 0x9E3779B97F4A7C15U};
    struct clr_error err;
    struct clr_formula *formula = clr_formula_new(text, &(GPtrArray){0}, &err);
    struct clr_number result;
    char digits[CLR_NUMBER_TEXT];
    int status = formula ? clr_formula_evaluate(formula, &seed, may_round, &result, &err) : -1;

    clr_formula_free(formula);
    return g_strdup(status < 0 ? err.message : clr_number_text(result, digits));
}

static void test_values(void **state)
{
    (void)state;
    for (size_t i = 0; i < CLR_COUNT(values); i++) {
        g_autofree char *outcome = outcome_of(values[i][0], false);

        if (strcmp(outcome, values[i][1]) != 0)
            fail_msg("%s gives %s", values[i][0], outcome);
    }
}

static void test_mistakes(void **state)
{
    (void)state;
    for (size_t i = 0; i < CLR_COUNT(mistakes); i++) {
        g_autofree char *outcome = outcome_of(mistakes[i][0], false);

        if (!strstr(outcome, mistakes[i][1]))
            fail_msg("%s gives %s", mistakes[i][0], outcome);
    }
}

static void test_a_result_for_a_float_may_round(void **state)
{
    g_autofree char *outcome = outcome_of("seed / 2**64", true);

    (void)state;
    assert_string_equal(outcome, "0.6180339887498949");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_values),
        cmocka_unit_test(test_mistakes),
        cmocka_unit_test(test_a_result_for_a_float_may_round),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
