#include "graph/source/source.h"
#include "support/unit.h"

#include <CL/cl.h>

#define KERNEL(body) "kernel void k(global const int *x) { " body " }"
#define MODERN "-cl-std=CL2.0"

struct example {
    const char *source, *options;
    bool holds;
};

static const struct example only_read[] = {
    {KERNEL("int a = max(x[0], x[x[1]]);"), "", true},
    {"#define N 4\n" KERNEL("int a = x[N]; /* (int *)x */"), "-DM=3", true},
    {KERNEL("((global int *)x)[0] = 1;"), "", false},
    {KERNEL("store(&((x[0])));"), "", false},
    {KERNEL("store(x + 1);"), "", false},
    {"#define AT(e) &e\n" KERNEL("store(AT(x[0]));"), "", false},
    {"#define POKE store(x)\n" KERNEL("POKE;"), "", false},
    {"#include \"poke.h\"\n" KERNEL("POKE;"), "", false},
    {KERNEL("store(P);"), "-DP=x", false},
    {"#if A\n" KERNEL("x[0];") "\n#else\n" KERNEL("store(x);") "\n#endif", "", false},
    {"MAKE(k)", "", false},
    {"#if A\nMAKE(k)\n#else\n" KERNEL("x[0];") "\n#endif", "", false},
    {"#define SAME(e) e\n" KERNEL("store(&SAME(x[0]));"), "", false},
    {"#define APPLY(o, e) o e\n" KERNEL("store(APPLY(&, x[0]));"), "", false},
    {"#define JOIN(a, b) a##b\n" KERNEL("store(JOIN(x, ));"), "", false},
    {"#define END }\n" KERNEL("{ END store(x);"), "", false},
    {KERNEL("store(&__extension__ x[0]);"), "", false},
    {KERNEL("store(&\n#if A\ny\n#else\nx[0]\n#endif\n);"), "", false},
    {KERNEL("store(x\n#if A\n[0]\n#endif\n);"), "", false},
    {KERNEL("const_cast<int &>(x[0]) = 1;"), "-cl-std=CLC++", false},
    {KERNEL("int i = x[0] & 7, j = i & x[1]; if (i && x[2]) store(&j);"), "", true},
    {"#define AT(i) x[i]\n" KERNEL("int a = x ? AT(1) + *x : 0;"), "", true},
    {KERNEL("int4 a = vload4(0, x + 4);"), "", true},
    {KERNEL("vstore4(a, 0, x);"), "", false},
    {KERNEL("atomic_inc(x);"), "", false},
    {KERNEL("global const int *row = x + 8; int a = row[1];"), "", true},
    {KERNEL("global const int *row = x + 8; store(row);"), "", false},
    {KERNEL("global int *row = x; row[0] = 1;"), "", false},
    {"int f(int i, global const int *p) { return p[i]; }" KERNEL("f(g(1, 2), x);"), "", true},
    {"void f(int i, global int *p) { p[i] = 1; }" KERNEL("f(1, x);"), "", false},
    {"void f(global int *const p) { p[0] = 1; }" KERNEL("f(x);"), "", false},
    {"global int *f(global const int *p) { return p; }" KERNEL("*f(x) = 1;"), "", false},
};

static const struct example has_state[] = {
    {KERNEL("global int *p = 0;"), MODERN, false},
    {"constant int t[] = {1}; typedef int i; struct s { int a; }; struct s; int f(int);", MODERN,
     false},
    {"const sampler_t s = 0; static int f(void) { int a = 1; return a; }", MODERN, false},
    {"TABLE_SPACE int t[] = {1};", "", false},
    {"static const int n = 1; static int f(int);", "", false},
    {"__global int n;", "", true},
    {"static volatile uint n = 1;", "", true},
    {"global int n __attribute__((aligned(16)));", MODERN, true},
    {"constant int *f(void) { return 0; } constant int *p;", MODERN, true},
    {"void f(void) {} int n[4];", MODERN, true},
    {"struct { int a; } n = {1};", "-cl-std=CL3.0", true},
    {KERNEL("static int calls;"), MODERN, true},
};

static struct clr_program *built(const struct example *example)
{
    struct clr_program *program = clr_object_new(CLR_OBJECT_PROGRAM, 0);

    program->code = g_bytes_new_static(example->source, strlen(example->source));
    program->options = g_strdup(example->options);
    clr_source_annotate(&(struct clr_op){.kind = CLR_OP_BUILD, .program = program});
    return program;
}

static void proves_only_what_is_true(void **state)
{
    static const struct clr_param param = {"x", "int*", CL_KERNEL_ARG_ADDRESS_GLOBAL,
                                           CL_KERNEL_ARG_ACCESS_NONE, CL_KERNEL_ARG_TYPE_CONST};

    (void)state;
    for (size_t i = 0; i < CLR_COUNT(only_read); i++) {
        struct clr_program *program = built(&only_read[i]);
        struct clr_kernel *kernel = clr_kernel_new(0, program, "k", (struct clr_params){1, &param});

        clr_source_annotate(&(struct clr_op){.kind = CLR_OP_LAUNCH, .launch = {kernel}});
        if (kernel->only_read[0] != only_read[i].holds)
            fail_msg("%s", only_read[i].source);
        clr_unref(kernel);
        clr_unref(program);
    }
}

static void finds_program_scope_variables(void **state)
{
    (void)state;
    for (size_t i = 0; i < CLR_COUNT(has_state); i++) {
        struct clr_program *program = built(&has_state[i]);

        if ((program->state != NULL) != has_state[i].holds)
            fail_msg("%s", has_state[i].source);
        clr_unref(program);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(proves_only_what_is_true),
        cmocka_unit_test(finds_program_scope_variables),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
