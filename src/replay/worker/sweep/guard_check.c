#include "replay/worker/sweep/guard_check.h"

#include "replay/worker/sweep/own_kernels.h"

enum { LANES = 256, PARAMETERS = 6 };

struct clr_guard_check {
    struct clr_executor *executor;
    struct clr_kernel *kernel;
    const struct clr_guards *guards;
    GPtrArray *watched; /* For each buffer, it has the guard behind and the one in front. */
    struct clr_memory *distances; /* Each of those has a cl_uint for each lane. */
    GPtrArray *reads;
};

struct clr_guard_check *clr_guard_check_new(struct clr_executor *executor,
                                            const struct clr_guards *guards, struct clr_error *err)
{
    struct clr_guard_check *check = g_new(struct clr_guard_check, 1);
    struct clr_program *program = clr_own_program(executor, "guards.cl", "");
    struct clr_op read = {.kind = CLR_OP_READ};

    *check = (struct clr_guard_check){
        .executor = executor,
        .kernel = clr_own_kernel(program, "clr_check_near_guards", PARAMETERS),
        .guards = guards,
        .watched = g_ptr_array_new(),
        .reads = g_ptr_array_new_with_free_func(clr_op_free)};
    clr_unref(program);
    for (size_t i = 0; i < clr_guards_count(guards); i++)
        if (clr_guard_at(guards, i)->is_writable)
            g_ptr_array_add(check->watched, (void *)clr_guard_at(guards, i));
    check->distances = clr_buffer_new(0, sizeof(cl_uint) * LANES * check->watched->len, 0);
    read.transfer = (struct clr_transfer){.from = {check->distances},
                                          .extent = clr_whole_extent(check->distances)};
    g_ptr_array_add(check->reads, clr_op_copy(&read));
    if (clr_build_own_kernel(executor, check->kernel, err) < 0 ||
        clr_guard_check_enqueue(check, err) < 0) {
        clr_executor_device(executor)->failed = false;
        g_clear_pointer(&check, clr_guard_check_free);
    }
    return check;
}

void clr_guard_check_free(struct clr_guard_check *check)
{
    if (!check)
        return;
    g_ptr_array_unref(check->reads);
    g_ptr_array_unref(check->watched);
    clr_unref(check->distances);
    clr_unref(check->kernel);
    g_free(check);
}

int clr_guard_check_enqueue(const struct clr_guard_check *check, struct clr_error *err)
{
    for (guint i = 0; i < check->watched->len; i += 2) {
        const struct clr_guard *behind = check->watched->pdata[i];
        const struct clr_span spans[] = {clr_guard_near_span(behind),
                                         clr_guard_near_span(check->watched->pdata[i + 1])};
        const cl_ulong firsts[] = {spans[0].begin, spans[1].begin};
        const cl_ulong ends[] = {spans[0].end, spans[1].end};
        cl_uint expected =
            (behind->storage->guard_byte ^ clr_guards_value(check->guards)) * 0x01010101U;
        cl_ulong first_distance = (cl_ulong)i * LANES;
        struct clr_value args[PARAMETERS] = {
            {.kind = CLR_VALUE_MEMORY, .memory = behind->storage->padded},
            clr_value_of_bytes(firsts, sizeof firsts),
            clr_value_of_bytes(ends, sizeof ends),
            clr_value_of_bytes(&expected, sizeof expected),
            {.kind = CLR_VALUE_MEMORY, .memory = check->distances},
            clr_value_of_bytes(&first_distance, sizeof first_distance),
        };

        if (clr_launch_own(check->executor, check->kernel, args, LANES, 2, err) < 0)
            return -1;
    }
    return 0;
}

const GPtrArray *clr_guard_check_reads(const struct clr_guard_check *check)
{
    return check->reads;
}

struct clr_damage clr_guard_check_examine(const struct clr_guard_check *check,
                                          const GPtrArray *outputs)
{
    const unsigned char *bytes = clr_executor_bytes(check->executor, outputs->pdata[0]);

    for (guint i = 0; i < check->watched->len; i++) {
        const struct clr_guard *guard = check->watched->pdata[i];
        cl_uint distances[LANES];
        cl_uint nearest = CL_UINT_MAX;

        memcpy(distances, bytes + i * sizeof distances, sizeof distances);
        for (size_t lane = 0; lane < LANES; lane++)
            nearest = MIN(nearest, distances[lane]);
        if (nearest < guard->near)
            return (struct clr_damage){.guard = guard, .distance = nearest};
    }
    return (struct clr_damage){0};
}
