#include "base/error.h"
#include "clc/inlined_files.h"
#include "report/host_paths.h"
#include "support/unit.h"

struct example {
    const char *given, *expected;
    bool may_matter;
};

static void check(const struct example *examples, size_t count,
                  char *(*clean)(const char *text, bool *may_matter))
{
    for (size_t i = 0; i < count; i++) {
        bool may_matter = false;
        g_autofree char *text = clean(examples[i].given, &may_matter);

        assert_string_equal(text, examples[i].expected ? examples[i].expected : examples[i].given);
        assert_int_equal(may_matter, examples[i].may_matter);
    }
}

static void options_lose_their_folders(void **state)
{
    static const struct example examples[] = {
        {"-I /home/ann/cl -DN=4", "-DN=4"},
        {"-DN=4 -I/home/ann -w", "-DN=4 -w"},
        {"-I \"/home/Ann Lee/cl\" -I'/home/a -b' -w", "-w"},
        {"\"-I/home/Ann Lee\" \"-I\" \"/home/ann\" -w", "-w"},
        {"-I /home/Ann\\ Lee/cl -I /home/Ann Lee/cl -w", "-w"},
        {"-isystem /home/ann -iquote../ann --include-directory=/home/ann -I.", ""},
        {"-w -I", "-w"},
        {"-D ROOT=/home/ann -DF=\"/home/Ann Lee/a b.h\"", "-D ROOT=... -DF=\"a b.h\"", true},
        {"-DF=\\\"/home/ann.lee\\\" -s /home/ann/k.cl", "-DF=\\\"...\\\" -s k.cl", true},
        {"-DHALF=(a/b/c) -D THIRD=1.0/3/x  -DTEXT=\"a -I b\"", NULL},
    };

    (void)state;
    check(examples, CLR_COUNT(examples), clr_options_without_paths);
}

static void a_source_keeps_its_code(void **state)
{
    static const struct example examples[] = {
        {"#line 1 \"/home/ann/a.h\"\n# 7 \"work/ann/b.h\" 2\n", "#line 1 \"a.h\"\n# 7 \"b.h\" 2\n"},
        {"x; //home/ann\n/* from /home/ann/gen.py*/ y; // see /home/ann/k\n",
         "x; //home/ann\n/* from gen.py*/ y; // see ...\n"},
        {"#include \"/home/Ann Lee/a.h\"\n#include </home/ann/b.h>\n",
         "#include \"a.h\"\n#include <b.h>\n", true},
        {"#include \"../../home/ann/a.h\"\n", "#include \"a.h\"\n", true},
        {"#define ROOT /home/ann/cl\n#define F \"/home/ann/a.h\"\n",
         "#define ROOT ...\n#define F \"a.h\"\n", true},
        {"#define THIRD(x) (x) /3/1\n#if 8 /2/2\n#endif\nint y = x /a/b, z = '/';\n", NULL},
        {"/* http://example.org/a/b and/or x/y/z */", NULL},
        {"#include <a.h>\n", NULL, true},
    };

    (void)state;
    check(examples, CLR_COUNT(examples), clr_source_without_paths);
}

static char *clean_text(const char *text, bool *may_matter)
{
    *may_matter = false;
    return clr_text_without_paths(text);
}

static void a_log_keeps_the_names_of_files(void **state)
{
    static const struct example examples[] = {
        {"warning: /home/ann/.cache/pocl/x.cl:3:1: a / b", "warning: x.cl:3:1: a / b"},
        {"In file included from /home/Ann Lee/a.h:1:", "In file included from a.h:1:"},
        {"k.v=file:/home/ann/v.npy,file:~/in/w.npy", "k.v=file:v.npy,file:w.npy"},
        {"options+=-I/home/ann", "options+=-I..."},
        {"'/home/ann/a.h' file not found", "'a.h' file not found"},
    };

    (void)state;
    check(examples, CLR_COUNT(examples), clean_text);
}

static char *clean_skipped(const char *source, bool *may_matter)
{
    *may_matter = false;
    return clr_source_without_skipped_files(source);
}

static void only_files_that_no_compiler_reads_are_skipped(void **state)
{
    static const struct example examples[] = {
        {"#if 0\n#line 1 \"a\"\nA\n#if X\n#line 1 \"b\"\nB\n#line 4 \"a\"\n#endif\n"
         "#line 3 \"source\"\nS\n#else\n#line 1 \"c\"\nC\n#line 6 \"source\"\n#endif\n",
         "#if 0\n#line 3 \"source\"\nS\n#else\n#line 1 \"c\"\nC\n#line 6 \"source\"\n#endif\n"},
        {"#if 1\n#elif X\n#ifndef ONCE\n#line 1 \"a\"\nA\n#endif\n#endif\n",
         "#if 1\n#elif X\n#ifndef ONCE\n#endif\n#endif\n"},
        {"#if 0\n#elif 1 && P == 2\n#line 1 \"a\"\nA\n#endif\n", NULL},
        {"#ifdef X\n#line 1 \"a\"\nA\n#line 3 \"source\"\n#endif\n#endif\n", NULL},
    };

    (void)state;
    check(examples, CLR_COUNT(examples), clean_skipped);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_lose_their_folders),
        cmocka_unit_test(a_source_keeps_its_code),
        cmocka_unit_test(a_log_keeps_the_names_of_files),
        cmocka_unit_test(only_files_that_no_compiler_reads_are_skipped),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
