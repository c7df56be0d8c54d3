#include "clc/text/includes.h"
#include "support/unit.h"

#include <glib.h>

/* Each name is found, with the one text that the test has. */
static const struct clr_included *find(void *file, const char *includer, const char *spelling)
{
    (void)includer, (void)spelling;
    return file;
}

static char *expand(const char *source, const char *header)
{
    return clr_expand_includes(source, "-DA=B -D B(x)=A",
                               (struct clr_includer){find, &(struct clr_included){"h", header}});
}

static size_t count_in(const char *text, const char *word)
{
    size_t count = 0;

    for (; (text = strstr(text, word)); text++)
        count++;
    return count;
}

static void test_a_guarded_file_is_copied_once_for_each_branch_that_needs_it(void **state)
{
    char *text = expand("#if X\n#include <h>\n#include <h>\n#else\n#include <h>\n#endif\n"
                        "#include <h>\n#if Y\n#include <h>\n#endif\n",
                        "#ifndef H\n#define H\nbody\n#endif\n");

    (void)state;
    assert_int_equal(count_in(text, "body"), 3);
    free(text);
}

static void test_what_only_looks_like_a_guard(void **state)
{
    static const char *const headers[] = {
        "#ifndef H\n#define H\n#endif\nbody\n",
        "#ifndef H\n#define H\n#else\nbody\n#endif\n",
        "#ifndef H\n#define HH\nbody\n#endif\n",
        "#ifndef H\n#define H\nbody\n#undef H\n#endif\n",
    };

    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
        char *text = expand("#include <h>\n#include <h>\n", headers[i]);

        assert_int_equal(count_in(text, "body"), 2);
        free(text);
    }
}

static void test_an_explosion_is_refused(void **state)
{
    g_autoptr(GString) header = g_string_new(NULL);

    (void)state;
    for (int i = 0; i < 100; i++)
        g_string_append_printf(header, "#include <h>\n%2000s\n", "x");
    assert_null(expand("#include <h>", header->str));
}

static void test_any_text_keeps_its_last_line(void **state)
{
    static const char *const parts[] = {"\n#include ",
                                        "\n#define A",
                                        "\n#define B(x, y) ",
                                        "\n#undef A",
                                        "\n#if 1",
                                        "\n#else",
                                        "\n#endif",
                                        "\n#pragma once",
                                        "A",
                                        "B",
                                        "x",
                                        "(",
                                        ")",
                                        ",",
                                        "#",
                                        "##",
                                        "\"",
                                        "<",
                                        ">",
                                        " ",
                                        "\\",
                                        "/**/",
                                        "//",
                                        "'"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    (void)state;
    for (int round = 0; round < 2000; round++) {
        g_autoptr(GString) source = g_string_new(NULL);
        char *text;

        for (int i = 0; i < 40; i++)
            g_string_append(source, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
        g_string_append(source, "\n\n\nlast");
        text = expand(source->str, "#define A B(A, x)\n");
        assert_true(g_str_has_suffix(text, "\nlast"));
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_guarded_file_is_copied_once_for_each_branch_that_needs_it),
        cmocka_unit_test(test_what_only_looks_like_a_guard),
        cmocka_unit_test(test_an_explosion_is_refused),
        cmocka_unit_test(test_any_text_keeps_its_last_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
