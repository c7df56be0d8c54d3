/* The lexer, and the three readers on top of it: of tokens, of directives and of comments. */
#include "clc/rewrite.h"
#include "clc/text/directives.h"
#include "clc/tokens.h"
#include "support/unit.h"

static void assert_tokens(struct clr_tokens tokens, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (size_t i = 0; i < tokens.count; i++)
        g_string_append_printf(text, "%s%.*s", i ? "|" : "", (int)tokens.items[i].length,
                               tokens.items[i].text);
    assert_string_equal(text->str, expected);
}

static void splits_code_from_directives(void **state)
{
    static const struct {
        const char *source, *code, *directives;
    } examples[] = {
        {"a+=b$1&&0x1p3f;", "a|+|=|b$1|&|&|0x1p3f|;", ""},
        {"gr\xc3\xb6\xc3\x9f"
         "e\v\f.x",
         "gr\xc3\xb6\xc3\x9f"
         "e|.|x",
         ""},
        {"a /* \n# b */ c // d \\\n e\nf", "a|c|f", ""},
        {"a // b \\ \r\n c\nd", "a|d", ""},
        {"a /*/ b", "a", ""},
        {"\"a // \\\" b\" '\\'' '\"' c", "\"a // \\\" b\"|'\\''|'\"'|c", ""},
        {"\"a\\\r\nb\" c", "\"a\\\r\nb\"|c", ""},
        {"#error can't /*\na", "a", "#|error|can|'t /*"},
        {" /* */ # define A \\\n 1\nb # c", "b|#|c", "#|define|A|1"},
        {"#define A /*\n*/ 1\nb", "b", "#|define|A|1"},
        {"\xef\xbb\xbf#pragma once\r\na", "a", "#|pragma|once"},
        {"\\\n#if 1\n\"\\", "\"\\", "#|if|1"},
    };

    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        struct clr_lexed lexed = clr_lex(examples[i].source);
        struct clr_directive directive = {.end = examples[i].source};

        assert_tokens(lexed.code, examples[i].code);
        assert_tokens(lexed.directives, examples[i].directives);
        /* The recording layer must see a directive exactly where the tokens have one. */
        assert_int_equal(clr_next_directive(&directive), lexed.directives.count > 0);
        if (lexed.directives.count)
            assert_ptr_equal(directive.begin, lexed.directives.items->text);
        clr_lexed_clear(&lexed);
    }
}

static bool may_be_misread(const char *source)
{
    struct clr_lexed lexed = clr_lex(source);

    clr_lexed_clear(&lexed);
    return lexed.may_be_misread;
}

static void admits_what_it_may_misread(void **state)
{
    static const char *const odd[] = {"x<:0:>",    "f() <% %>",    "%:define A", "// a ?\?/\nb",
                                      "sto\\\nre", "a &\\\r\n& b", "#\\ \n#",    "/\\\n* a */"};
    static const char *const plain[] = {"/* 50%: <: */", "\"%:\"", "a \\\nb", "a ? b ?: c",
                                        "a < :"};

    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(odd); i++)
        if (!may_be_misread(odd[i]))
            fail_msg("%s", odd[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(plain); i++)
        if (may_be_misread(plain[i]))
            fail_msg("%s", plain[i]);
}

static void starts_each_branch_at_the_same_depth(void **state)
{
    struct clr_lexed lexed = clr_lex("#if A\nf() {\n#else\ng() {\n#endif\nx; }\ny");
    const struct clr_token *last = &lexed.code.items[lexed.code.count - 1];

    (void)state;
    assert_int_equal(last[-3].depth, 1);
    assert_int_equal(last->depth, 0);
    assert_ptr_equal(clr_closing(&lexed.code.items[3]), last - 1);
    assert_ptr_equal(clr_closing(&lexed.code.items[7]), last - 1);
    clr_lexed_clear(&lexed);
}

static void reads_a_directive_as_one_line(void **state)
{
    struct clr_directive directive = {.end =
                                          "a\n#line 40\n#  define A /* b */ \\\n  \"c  d\" // e\n"};

    (void)state;
    assert_true(clr_next_directive(&directive) && directive.follows_code);
    assert_true(clr_next_directive(&directive) && !directive.follows_code);
    assert_string_equal(directive.name, "define");
    assert_string_equal(directive.operand, "A \"c  d\"");
    assert_int_equal(directive.lines, 41);
    assert_false(clr_next_directive(&directive));
}

static void drops_only_comments_and_line_markers(void **state)
{
    g_autofree char *text = clr_without_comments("#line 3 \"a\"\n#include <b//c.h>\n"
                                                 "d/* e */\"/* f */\" // g\n#error can't // h");

    (void)state;
    assert_string_equal(text, " \n#include <b//c.h>\nd \"/* f */\"  \n#error can't  ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splits_code_from_directives),
        cmocka_unit_test(admits_what_it_may_misread),
        cmocka_unit_test(starts_each_branch_at_the_same_depth),
        cmocka_unit_test(reads_a_directive_as_one_line),
        cmocka_unit_test(drops_only_comments_and_line_markers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
