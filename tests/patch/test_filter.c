/* The patches as a filter, on made-up ops and with no device. */
#include "patch/patches.h"
#include "support/unit.h"

#include <CL/cl.h>
#include <malloc.h>

#define SOURCE "#define N 4\nkernel void k(int a, int b, local int *tile) { N; }"

/* What the filter has passed on. */
struct seen {
    GString *launches; /* Each is as `a,b,tile/local size `. */
    char *code, *options;
};

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct seen *seen = context;
    const struct clr_launch *launch = &op->launch;
    int32_t numbers[2];

    (void)err;
    if (op->kind != CLR_OP_LAUNCH)
        return 0;
    memcpy(&numbers[0], clr_value_bytes(&launch->args[0]), sizeof *numbers);
    memcpy(&numbers[1], clr_value_bytes(&launch->args[1]), sizeof *numbers);
    g_string_append_printf(seen->launches, "%d,%d,%zu/%zu ", numbers[0], numbers[1],
                           launch->args[2].size, launch->range.local[0]);
    if (!seen->code) {
        seen->code = g_strdup(g_bytes_get_data(launch->kernel->program->code, NULL));
        seen->options = g_strdup(launch->kernel->program->options);
    }
    return 0;
}

/* A build and two launches, with a = 1 and a = 2. Fails the test if the filter changes them. */
static int send_ops(struct clr_filter filter, struct clr_sink sink, struct clr_error *err)
{
    static const struct clr_param params[] = {
        {.name = "a", .type = "int", .address = CL_KERNEL_ARG_ADDRESS_PRIVATE},
        {.name = "b", .type = "int", .address = CL_KERNEL_ARG_ADDRESS_PRIVATE},
        {.name = "tile", .type = "int*", .address = CL_KERNEL_ARG_ADDRESS_LOCAL},
    };
    struct clr_program *program =
        clr_program_variant(&(struct clr_program){.options = (char[]){"-DM=3"}}, g_strdup(SOURCE));
    struct clr_kernel *kernel = clr_kernel_new(1, program, "k", (struct clr_params){3, params});
    int status;

    program->record = 1;
    status = filter.pass(filter.context, &(struct clr_op){.kind = CLR_OP_BUILD, .program = program},
                         sink, err);
    for (int32_t a = 1; a <= 2 && status == 0; a++) {
        struct clr_value args[] = {clr_value_of_bytes(&a, sizeof a),
                                   clr_value_of_bytes(&(int32_t){10}, sizeof a),
                                   {.kind = CLR_VALUE_LOCAL, .size = 16}};
        struct clr_op op = {.kind = CLR_OP_LAUNCH,
                            .launch = {.kernel = kernel,
                                       .args = args,
                                       .range = {.dimensions = 1, .global = {64}, .local = {4}}}};

        status = filter.pass(filter.context, &op, sink, err);
        assert_memory_equal(clr_value_bytes(&args[0]), &a, sizeof a);
        assert_false(args[0].patched || args[1].patched || args[2].patched);
        assert_int_equal(op.launch.range.local[0], 4);
    }
    assert_ptr_equal(kernel->program, program);
    assert_string_equal(g_bytes_get_data(program->code, NULL), SOURCE);
    assert_string_equal(program->options, "-DM=3");
    assert_null(program->patches);
    clr_unref(kernel);
    clr_unref(program);
    return status;
}

/* Returns the launches, the options and the code after these patches, or else the message. */
static char *outcome_of(const char *assignments)
{
    g_auto(GStrv) sets = g_strsplit(assignments, ";", 0);
    struct clr_patches *patches = clr_patches_new((struct clr_patch_tools){0});
    struct seen seen = {.launches = g_string_new(NULL)};
    struct clr_error err;

    if (clr_patches_set(patches, (struct clr_texts){g_strv_length(sets), (void *)sets}, &err) < 0 ||
        clr_patches_ready(patches, &err) < 0 ||
        send_ops(clr_patches_start(patches), (struct clr_sink){take, &seen}, &err) < 0 ||
        clr_patches_check_matched(patches, &err) < 0)
        g_string_assign(seen.launches, err.message);
    else
        g_string_append_printf(seen.launches, "[%s] %s", seen.options, seen.code);
    clr_patches_free(patches);
    g_free(seen.code);
    g_free(seen.options);
    return g_string_free(seen.launches, false);
}

static void check_outcomes(const char *const examples[][2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *outcome = outcome_of(examples[i][0]);

        if (!strstr(outcome, examples[i][1]))
            fail_msg("%s gives %s", examples[i][0], outcome);
    }
}

static void changes_launches(void **state)
{
    static const char *const examples[][2] = {
        {"k.a=5", "5,10,16/4 5,10,16/4 "},
        {"k@1.0=5;0/k.b=6;*.b=7", "1,7,16/4 5,7,16/4 "},
        {"k.a=expr:recorded*b", "10,10,16/4 20,10,16/4 "},
        {"k.a=expr:b+1;k.b=expr:tile;k.tile=expr:8*local_size;local-size:k=16",
         "129,128,128/16 129,128,128/16 "},
        {"local-size:k.x=expr:global_size//(8*a)", "1,10,16/8 2,10,16/4 "},
        {"local-size:k=auto", "1,10,16/0 "},
        {"k.a=expr:define:N*define:M", "12,10,16/4 "},
        {"k.a=expr:define:N;define:N=expr:recorded+define:M", "7,10,16/4 "},
    };

    (void)state;
    check_outcomes(examples, CLR_COUNT(examples));
}

static void changes_programs_in_the_order_of_their_kinds(void **state)
{
    static const char *const examples[][2] = {
        {"options+=-w;options=-DA;options+=-DB", "[-DA -DB] "},
        {"define:M=expr:recorded*2;options=-DM=5 -w", "[-w] #undef M\n#define M 10\n#line 1\n"},
        {"define:L=undefined;text:N=L",
         "#undef L\nkernel void k(int a, int b, local int *tile) { L; }"},
        {"text:{ N={ x;text:x=y", "{ y; }"},
    };

    (void)state;
    check_outcomes(examples, CLR_COUNT(examples));
}

static void names_mistakes(void **state)
{
    static const char *const examples[][2] = {
        {"k.a", "--set k.a: it has no ="},
        {"local-size:k.w=1", "--set local-size:k.w=1: \"local-size:k.w\" is not a target"},
        {"j.a=1", "no kernel \"j\"; it has k"},
        {"k.til=1", "it has a, b, tile; the nearest is tile"},
        {"k@2.a=1", "has the launches 0 to 1"},
        {"k.a=expr:b;k.b=expr:a", "depends on itself"},
        {"k.a=expr:c", "\"c\" has no value here"},
        {"k.a=expr:recorded/2", "in k@0: 0.5 is no value for int"},
        {"global-size:k=auto", "such as 4096 or 64x64"},
        {"define:Z=1", "has the macro \"Z\"; it has M, N"},
        {"3/options=-w", "no such program from source; it has 0"},
        {"source:0=k.cl", "it takes file:PATH"},
    };

    (void)state;
    check_outcomes(examples, CLR_COUNT(examples));
}

static void patch_with_values(int first, int end)
{
    for (int i = first; i < end; i++) {
        g_autofree char *sets = g_strdup_printf("k.a=%d;k.b=expr:a+%d;define:N=%d", i, i, i);

        g_free(outcome_of(sets));
    }
}

static void keeps_nothing_of_a_freed_set(void **state)
{
    enum { SETS = 1000 };
    size_t before;

    (void)state;
    /* The caches of malloc, whose blocks count as used, take long to fill. */
    patch_with_values(0, 2 * SETS);
    before = mallinfo2().uordblks;
    patch_with_values(2 * SETS, 3 * SETS);
    assert_true(mallinfo2().uordblks < before + 16 * SETS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(changes_launches),
        cmocka_unit_test(changes_programs_in_the_order_of_their_kinds),
        cmocka_unit_test(names_mistakes),
        cmocka_unit_test(keeps_nothing_of_a_freed_set),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
