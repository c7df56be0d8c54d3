/* The reader of declarations, and the questions that are answered from it. */
#include "clc/declared.h"
#include "clc/parameter_use.h"
#include "clc/reach.h"
#include "clc/value_flow.h"
#include "support/unit.h"

#include <CL/cl.h>

static void append_token(GString *text, const char *before, const struct clr_token *token)
{
    g_string_append_printf(text, "%s%.*s", before, token ? (int)token->length : 0,
                           token ? token->text : "");
}

/* Gives ` v` for a variable, ` f()` for a function, and ` tag{ a b}` for a struct or union. */
static char *declarations_of(const char *source)
{
    g_autoptr(clr_outline) outline = clr_outline_of(source, "-D 'ALIGNED(n)='");
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < outline->variables->len; i++)
        append_token(text, " ", g_array_index(outline->variables, struct clr_variable, i).name);
    for (guint i = 0; i < outline->functions->len; i++) {
        append_token(text, " ",
                     g_array_index(outline->functions, struct clr_source_function, i).name);
        g_string_append(text, "()");
    }
    for (guint i = 0; i < outline->aggregates->len; i++) {
        const struct clr_aggregate *one =
            &g_array_index(outline->aggregates, struct clr_aggregate, i);

        append_token(text, " ", one->tag);
        g_string_append_c(text, '{');
        for (guint j = 0; j < one->members->len; j++)
            append_token(text, " ", one->members->pdata[j]);
        g_string_append(text, one->partial ? " ...}" : "}");
    }
    return g_string_free(text, false);
}

static void lists_declarations(void **state)
{
    static const char *const examples[][2] = {
        {"constant int a[2] = {1, 2}, *b = f(1, 2), c;", " a b c"},
        {"extern constant int a; int f(int b); struct s; enum e { A, B };", ""},
        {"int a __attribute__((aligned(8)));", " a"},
        {"__attribute__((x(1))) kernel void k(int a) __attribute__((y)) { int b; }", " k()"},
        {"struct s make(void) { return (struct s){1}; }", " make()"},
        {"struct ALIGNED(16) s { int a, b[2]; union { int c; float d; }; } v;", " v s{ a b c d}"},
        {"typedef struct { struct in { int a; } b; } t;", " in{ a} { b}"},
        {"#define MORE int b; int c\nstruct s { int a; MORE; };", " s{ a ...}"},
        {"#if A\nvoid f() {\n#else\nvoid f(int a) {\n#endif\n}\nint b;", " b f()"},
        {"void f() { if (a) {", " f()"},
    };

    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autofree char *found = declarations_of(examples[i][0]);

        assert_string_equal(found, examples[i][1]);
    }
}

static void follows_typedefs(void **state)
{
    static const char *const examples[][2] = {
        {"typedef unsigned int t;", "uint "},
        {"typedef\n\tconst  float4 /* a */ u; typedef u t;", "float4 "},
        {"#if A\ntypedef float t;\n#else\ntypedef double t;\n#endif", "float double "},
        {"#if A\ntypedef uint t;\n#else\ntypedef unsigned int t;\n#endif", "uint "},
        {"/* typedef double t; */ typedef char t;", "char "},
        {"typedef float *t; typedef float t[4]; typedef struct { int a; } t;", ""},
        {"typedef t u; typedef u t;", ""},
    };

    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autoptr(clr_outline) outline = clr_outline_of(examples[i][0], "");
        g_autoptr(GArray) types = clr_typedef_meanings(outline, "t*");
        g_autoptr(GString) names = g_string_new(NULL);

        for (guint j = 0; j < types->len; j++)
            g_string_append_printf(names, "%s ",
                                   clr_type_name(g_array_index(types, struct clr_type, j)));
        assert_string_equal(names->str, examples[i][1]);
    }
}

static void reads_parameters(void **state)
{
    g_autoptr(clr_outline) outline = clr_outline_of(
        "void k(int); kernel void k(ARRAY(a, 2), global const unsigned int *restrict b) {}", "");

    (void)state;
    assert_string_equal(clr_param_in_head(outline, "k", 1, 2).name, "b");
    assert_string_equal(clr_param_in_head(outline, "k", 1, 2).type, "unsigned int*");
    assert_string_equal(clr_param_in_head(outline, "k", 1, 3).name, "");
    assert_string_equal(clr_param_in_head(outline, "other", 0, 1).name, "");
}

static void gives_a_macro_one_text_or_none(void **state)
{
    static const char source[] = "#define A (-1)\n#define B 1\n#define B 2\ntypedef int C;";
    static const char *const examples[][3] = {
        {"", "A", "-1"},   {"", "B", NULL},
        {"", "C", NULL},   {"-DB=3 -D B=4", "B", "4"},
        {"-DC", "C", "1"}, {"-D'C=1\n#if C\n#'", "C", "1"},
    };

    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autoptr(clr_outline) outline = clr_outline_of(source, examples[i][0]);
        g_autofree char *text = clr_macro_text(outline, examples[i][1]);

        assert_int_equal(g_strcmp0(text, examples[i][2]), 0);
    }
}

static void follows_calls(void **state)
{
    g_autoptr(clr_outline) outline =
        clr_outline_of("#define COUNT(p) atom_inc(p)\n"
                       "void inner() { barrier(0); COUNT(p); } void outer() { inner(); }\n"
                       "void spare() { printf(0); }\n"
                       "kernel void a() { outer(); }\nkernel void b() { int atomic_number; }",
                       "");
    g_autoptr(GPtrArray) unused = clr_unused_functions(outline, (const char *[]){"a", "b", NULL});
    g_autofree char *kernel = clr_kernel_in_line(outline, strlen(outline->text) - 1);

    (void)state;
    assert_true(clr_function_calls_atomics(outline, "a"));
    assert_false(clr_function_calls_atomics(outline, "b"));
    assert_true(clr_function_may_use(outline, "a", "^barrier$"));
    assert_false(clr_function_may_use(outline, "a", "printf"));
    assert_true(clr_function_may_use(outline, "made_by_a_macro", "printf"));
    assert_int_equal(unused->len, 1);
    assert_true(clr_token_is(((struct clr_source_function *)unused->pdata[0])->name, "spare"));
    assert_string_equal(kernel, "b");
    assert_null(clr_kernel_in_line(outline, 0));
}

static void follows_parameters(void **state)
{
    static const struct clr_param params[] = {
        {.name = "x",
         .type = "int*",
         .address = CL_KERNEL_ARG_ADDRESS_GLOBAL,
         .access = CL_KERNEL_ARG_ACCESS_NONE},
        {.name = "v",
         .type = "pair",
         .address = CL_KERNEL_ARG_ADDRESS_PRIVATE,
         .access = CL_KERNEL_ARG_ACCESS_NONE},
    };
    static const struct {
        const char *body;
        bool casts_x, v_picks_address;
        enum clr_padding_use use_of_v;
    } examples[] = {
        {"x[0] = v.a;", .use_of_v = CLR_USE_MEMBERS},
        {"pair w = v; int i = w.a; x[i] = 1;", .v_picks_address = true, .use_of_v = CLR_USE_WHOLE},
        {"if (v.a) x[0] = 1;", .v_picks_address = true, .use_of_v = CLR_USE_MEMBERS},
        {"int i = 1, m = 7; x[(i + 1) & m] = x[(i - m) & m] + x[i & m] + v.a;",
         .use_of_v = CLR_USE_MEMBERS},
        {"int i; store((pointer)&i, v.a); x[i] = 1;", .v_picks_address = true,
         .use_of_v = CLR_USE_MEMBERS},
        {"x[0] = *(int *)&v;", .v_picks_address = true, .use_of_v = CLR_USE_MIXED},
        {"*(global char *)x = 1;", .casts_x = true, .v_picks_address = true},
    };

    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autofree char *source =
            g_strdup_printf("kernel void k(global int *x, pair v) { %s }", examples[i].body);
        g_autoptr(clr_outline) outline = clr_outline_of(source, "");

        if (clr_pointer_may_be_cast(outline, "k", "x") != examples[i].casts_x ||
            clr_padding_use_of(outline, "k", &params[1]) != examples[i].use_of_v ||
            clr_changes_may_reach_addresses(outline, "k", (struct clr_params){2, params},
                                            (char[]){CLR_SAME_ARGUMENT, CLR_OTHER_ARGUMENT}) !=
                examples[i].v_picks_address)
            fail_msg("%s", examples[i].body);
    }
}

static void keeps_only_a_few_outlines(void **state)
{
    g_autoptr(clr_outline) first = clr_outline_of("int a;", "");
    g_autoptr(clr_outline) same = clr_outline_of("int a;", "");
    g_autoptr(clr_outline) later = NULL;

    (void)state;
    assert_ptr_equal(first, same);
    for (int i = 0; i < 100; i++) {
        g_autofree char *options = g_strdup_printf("-DN=%d", i);
        g_autoptr(clr_outline) other = clr_outline_of("int a;", options);

        assert_ptr_not_equal(first, other);
    }
    later = clr_outline_of("int a;", "");
    assert_ptr_not_equal(first, later);
    assert_int_equal(first->variables->len, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_declarations),
        cmocka_unit_test(follows_typedefs),
        cmocka_unit_test(reads_parameters),
        cmocka_unit_test(gives_a_macro_one_text_or_none),
        cmocka_unit_test(follows_calls),
        cmocka_unit_test(follows_parameters),
        cmocka_unit_test(keeps_only_a_few_outlines),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
