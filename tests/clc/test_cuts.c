/* The material for shrinking a kernel: its layout, its dead code and its cuts. */
#include "clc/shrink/cuts.h"
#include "clc/shrink/dead_code.h"
#include "support/unit.h"

/* Frees the syntax. Layout does not count. */
static void assert_source(struct clr_syntax *syntax, const char *expected)
{
    g_autoptr(clr_syntax) owned = syntax;
    g_autoptr(clr_syntax) wanted = clr_syntax_read(expected);
    g_autofree char *text = clr_syntax_format(owned);
    g_autofree char *wanted_text = clr_syntax_format(wanted);

    assert_string_equal(text, wanted_text);
}

static void a_source_is_laid_out(void **state)
{
    g_autoptr(clr_syntax) syntax = clr_syntax_read(
        "#define N 4 /* four */\ntypedef struct{int a;float*b;}S;kernel void k(global S*s,int n){"
        "float4 v=(float4)(1.5e-3f,- -n,n*-2,.5f);local int*p=(local int*)&s->a;\n#pragma unroll\n"
        "for(int i=0;i<N;i++)if(i&1)s[i].a+=n*i;else if(!n){v.x++;}else{}"
        "do n--;while(n>0);switch(n){case 1:n=n?(int)v.x:*p;break;}int t[2]={1,2};}");
    g_autofree char *text = clr_syntax_format(syntax);

    (void)state;
    assert_string_equal(text, "#define N 4\n"
                              "typedef struct {\n"
                              "    int a;\n"
                              "    float *b;\n"
                              "} S;\n"
                              "\n"
                              "kernel void k(global S *s, int n) {\n"
                              "    float4 v = (float4)(1.5e-3f, - -n, n * -2, .5f);\n"
                              "    local int *p = (local int *)&s->a;\n"
                              "#pragma unroll\n"
                              "    for (int i = 0; i < N; i++)\n"
                              "        if (i & 1)\n"
                              "            s[i].a += n * i;\n"
                              "        else if (!n) {\n"
                              "            v.x++;\n"
                              "        } else {}\n"
                              "    do\n"
                              "        n--;\n"
                              "    while (n > 0);\n"
                              "    switch (n) {\n"
                              "    case 1:\n"
                              "        n = n ? (int)v.x : *p;\n"
                              "        break;\n"
                              "    }\n"
                              "    int t[2] = {1, 2};\n"
                              "}\n");
}

static void what_is_no_code_is_refused(void **state)
{
    g_autofree char *open = g_strnfill(1000, '{');
    g_autofree char *close = g_strnfill(1000, '}');
    g_autofree char *deep = g_strconcat(open, close, NULL);
    const char *const sources[] = {"void f() {", "int a[1);", "}{", "char c = 'a;", "a # b", deep};

    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        assert_null(clr_syntax_read(sources[i]));
}

static void dead_code_goes_and_effects_stay(void **state)
{
    g_autoptr(clr_syntax) syntax = clr_syntax_read(
        "#define IDLE 1\n#define USED hidden\ntypedef int T; int pure(T a) { return a + IDLE; }"
        "int store(global int *p) { return *p = 1; }"
        "kernel void k(global int *v) { int a = 1; int b = pure(a); int hidden = 2;"
        "  for (int i = 0; i < 3; i++) { a += b; b ^= a; }"
        "  int c = store(v); int d = atomic_inc(v); global int *p = v; p[1] = USED;"
        "  if (v[0]) a++; else v[2] = 0; if (v[1]) barrier(0); else b--; }");

    (void)state;
    assert_source(clr_without_dead_code(syntax),
                  "#define USED hidden\nint store(global int *p) { return *p = 1; }"
                  "kernel void k(global int *v) { int hidden = 2;"
                  "  int c = store(v); int d = atomic_inc(v); global int *p = v; p[1] = USED;"
                  "  if (v[0]) {} else v[2] = 0; if (v[1]) barrier(0); }");
}

/* `taken` has a 1 or a 0 for each cut that the body of a kernel is expected to have. */
static void assert_cuts(enum clr_cut_kind kind, const char *body, const char *taken,
                        const char *rest)
{
    g_autofree char *source = g_strdup_printf("kernel void k(int n) { %s }", body);
    g_autofree char *expected = g_strdup_printf("kernel void k(int n) { %s }", rest);
    g_autoptr(clr_syntax) syntax = clr_syntax_read(source);
    g_autoptr(GArray) cuts = clr_list_cuts(syntax, kind);
    g_autofree bool *is_taken = g_new(bool, cuts->len);

    assert_int_equal(cuts->len, strlen(taken));
    for (guint i = 0; i < cuts->len; i++)
        is_taken[i] = taken[i] == '1';
    assert_source(clr_apply_cuts(syntax, cuts, is_taken), expected);
}

static void cuts_leave_valid_code(void **state)
{
    (void)state;
    assert_cuts(CLR_CUT_KERNEL_STATEMENTS,
                "int a = n * 3; int b = a + n; float c = b; f(b, c, s.b);", "1110",
                "float c = 0; f(n, c, s.b);");
    assert_cuts(CLR_CUT_KERNEL_STATEMENTS, "if (n) { f(); } else g(); h();", "0011",
                "if (n) { f(); }");
    assert_cuts(CLR_CUT_FRAMES, "for (int i = 0; i < n; i++) { if (i) f(); else { g(); } }", "101",
                "int i = 0; g();");
    assert_cuts(CLR_CUT_LATER_TERMS, "int *p = &n, q; v[n + 1] = n * -f(n) + (n ? 2 : 3);", "11101",
                "int *p = &n; v[n] = n + (2);");
    assert_cuts(CLR_CUT_EARLIER_TERMS, "v[0] = n * 2 + min(1, n - 3);", "110",
                "v[0] = 2 + (n - 3);");
    assert_cuts(CLR_CUT_CALLS, "barrier(1); n = f(g(n), 1) + get_local_id(0);", "11",
                "barrier(1); n = n + get_local_id(0);");
    assert_cuts(CLR_CUT_INITIALISERS, "int a[2] = {1, 2}; int b = n + 1; int c = 0;", "11",
                "int a[2] = {0}; int b = 0; int c = 0;");
}

static void only_an_unused_parameter_goes(void **state)
{
    g_autoptr(clr_syntax) syntax = clr_syntax_read("kernel void k(int a, int *b, int c) { *b; }");

    (void)state;
    assert_source(clr_without_parameter(syntax, "k", 0, 3), "kernel void k(int *b, int c) { *b; }");
    assert_source(clr_without_parameter(syntax, "k", 2, 3), "kernel void k(int a, int *b) { *b; }");
    assert_null(clr_without_parameter(syntax, "k", 1, 3));
    assert_null(clr_without_parameter(syntax, "k", 0, 4));
    assert_null(clr_without_parameter(syntax, "other", 0, 3));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_source_is_laid_out),
        cmocka_unit_test(what_is_no_code_is_refused),
        cmocka_unit_test(dead_code_goes_and_effects_stay),
        cmocka_unit_test(cuts_leave_valid_code),
        cmocka_unit_test(only_an_unused_parameter_goes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
