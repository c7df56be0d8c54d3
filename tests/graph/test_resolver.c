/* The resolver, and the keeping of its ops, on made-up records. */
#include "support/made_up_trace.h"

static int describe(void *context, const struct clr_op *op, struct clr_error *unused)
{
    const struct clr_transfer *transfer = &op->transfer;
    GString *text = context;
    int amount;

    (void)unused;
    if (clr_launch_of(op)) {
        memcpy(&amount, clr_value_bytes(&op->launch.args[1]), sizeof amount);
        g_string_append_printf(text, "launch%zu(%d%s) ", op->launch.number, amount,
                               op->launch.args[1].changed ? "" : " again");
    } else if (clr_read_of(op)) {
        g_string_append_printf(text, "read%zu(%zu+%zu of %s) ", transfer->output->number,
                               transfer->output->place.origin[0], transfer->output->size,
                               transfer->output->origin.kernel ? "add" : "none");
    } else if (op->kind == CLR_OP_WRITE) {
        g_string_append_printf(text, "write(%zu+%zu) ", transfer->to.place.origin[0],
                               clr_transfer_size(transfer));
    } else if (op->kind == CLR_OP_MISSING) {
        g_string_append_printf(text, "missing(%s) ", op->missing);
    }
    return 0;
}

/* The first pass reads the file, and the second takes what the first has kept. */
static void assert_resolved(const char *expected)
{
    struct clr_ops *ops = end_trace();

    for (int pass = 0; pass < 2; pass++) {
        g_autoptr(GString) text = g_string_new(NULL);

        assert_int_equal(clr_ops_walk(ops, (struct clr_route){.sink = {describe, text}}, &err), 0);
        assert_string_equal(g_strchomp(text->str), expected);
        assert_true(clr_ops_are_kept(ops));
    }
}

static void test_a_rejected_launch_is_left_out_but_its_arguments_stay_set(void **state)
{
    struct clr_record rejected;
    uint64_t buffer;

    (void)state;
    begin_trace("", "");
    buffer = put_buffer(64);
    put(launch_record(buffer, 1));
    put(launch_record(buffer, 1));
    rejected = launch_record(buffer, 2);
    rejected.status = CL_INVALID_WORK_GROUP_SIZE;
    put(rejected);
    put(launch_record(buffer, 2));
    assert_resolved("launch0(1) launch1(1 again) launch2(2)");
    assert_int_equal(clr_ops_summary(trace.ops)->rejected, 1);
}

static void test_a_read_knows_its_place_in_the_owner_and_its_writer(void **state)
{
    uint64_t whole;
    uint64_t part;

    (void)state;
    begin_trace("", "");
    whole = put_buffer(512);
    part = trace.next_id++;
    put((struct clr_record){CLR_SUB_BUFFER, .sub_buffer = {part, whole, 0, 128, 64}});
    put_read(part, 8, 16);
    put(launch_record(part, 1));
    put_read(whole, 0, 512);
    put_read(part, 60, 8);
    put((struct clr_record){CLR_RELEASE, .release = {part}});
    put_read(part, 0, 4);
    assert_resolved("read0(136+16 of none) launch0(1) read1(0+512 of add) "
                    "missing(a range outside its buffer or image) "
                    "missing(a buffer or image that the trace does not hold)");
}

static void test_an_unmap_uploads_the_whole_numbers_that_the_host_changed(void **state)
{
    const int before[16] = {0};
    const int after[16] = {[2] = 0x100, [3] = 1, [9] = 0x1000000};
    const struct clr_extent all = {{sizeof before, 1, 1}};
    uint64_t buffer;
    uint64_t map;

    (void)state;
    begin_trace("", "");
    buffer = put_buffer(sizeof before);
    map = trace.next_id++;
    put(launch_record(buffer, 1));
    put((struct clr_record){CLR_MAP, .map = {map, {buffer}, all, true, CL_MAP_WRITE}});
    put((struct clr_record){CLR_MAPPED, .mapped = {map, {sizeof before, before}}});
    put((struct clr_record){CLR_UNMAP,
                            .unmap = {map, {buffer}, all, CL_MAP_WRITE, {sizeof after, after}}});
    assert_resolved("launch0(1) write(8+8) write(36+4)");
}

static void test_kept_ops_wait_for_a_user_event_in_each_pass(void **state)
{
    struct clr_record held;
    uint64_t gate;
    uint64_t buffer;

    (void)state;
    begin_trace("", "");
    buffer = put_buffer(64);
    gate = trace.next_id++;
    put((struct clr_record){CLR_USER_EVENT, .user_event = {gate, CONTEXT}});
    held = launch_record(buffer, 1);
    held.command.waits = (struct clr_numbers){1, &gate};
    put(held);
    put((struct clr_record){CLR_STORE, .store = {{buffer}, {{4, 1, 1}}, {4, "abcd"}}});
    put((struct clr_record){CLR_SET_EVENT, .set_event = {gate}});
    assert_resolved("write(0+4) launch0(1)");
}

static int give_up(void *context, struct clr_resolver *resolver, const struct clr_record *record,
                   struct clr_error *failure)
{
    (void)context, (void)resolver, (void)record;
    return clr_fail(failure, CLR_FAILED, "it gives up");
}

static void test_a_failed_pass_over_the_records_leaves_the_counts_of_kept_ops(void **state)
{
    (void)state;
    begin_trace("", "");
    put(launch_record(put_buffer(64), 1));
    assert_resolved("launch0(1)");
    assert_int_equal(clr_ops_walk(trace.ops, (struct clr_route){.observe = give_up}, &err), -1);
    assert_int_equal(clr_ops_summary(trace.ops)->launches, 1);
}

static int note_indexes(void *highest, const struct clr_op *op, struct clr_error *unused)
{
    const struct clr_memory *memory;

    (void)unused;
    CLR_EACH_MEMORY (op, memory)
        *(unsigned *)highest = MAX(*(unsigned *)highest, memory->object.index);
    return 0;
}

static void test_a_trace_that_releases_much_memory_streams(void **state)
{
    unsigned highest = 0;
    struct clr_ops *ops;

    (void)state;
    begin_trace("", "");
    for (int i = 0; i < 1000; i++) {
        uint64_t buffer = put_buffer(CLR_KEPT_OPS_LIMIT / 4);

        put(launch_record(buffer, i));
        put((struct clr_record){CLR_RELEASE, .release = {buffer}});
    }
    ops = end_trace();
    for (int pass = 0; pass < 2; pass++) {
        assert_int_equal(
            clr_ops_walk(ops, (struct clr_route){.sink = {note_indexes, &highest}}, &err), 0);
        assert_false(clr_ops_are_kept(ops));
        assert_int_equal(clr_ops_summary(ops)->launches, 1000);
    }
    assert_in_range(highest, 0, 10);
}

static void test_many_launches_are_kept_once_the_trace_is_used_again_and_again(void **state)
{
    struct clr_ops *ops;
    uint64_t buffer;

    (void)state;
    begin_trace("", "");
    buffer = put_buffer(64);
    for (size_t i = 0; i < CLR_EARLY_OPS_LIMIT / sizeof(struct clr_op); i++)
        put(launch_record(buffer, 1));
    ops = end_trace();
    for (int pass = 0; pass <= CLR_EARLY_PASSES; pass++) {
        assert_false(clr_ops_are_kept(ops));
        assert_int_equal(clr_ops_walk(ops, (struct clr_route){.sink = {clr_ignore_op}}, &err), 0);
    }
    assert_true(clr_ops_are_kept(ops));
}

static void test_large_memory_that_is_in_use_at_once_costs_nothing_to_keep(void **state)
{
    (void)state;
    begin_trace("", "");
    put(launch_record(put_buffer((size_t)100 * CLR_KEPT_OPS_LIMIT), 1));
    put(launch_record(put_buffer((size_t)100 * CLR_KEPT_OPS_LIMIT), 2));
    assert_resolved("launch0(1) launch1(2)");
}

#define TEST(name) cmocka_unit_test_teardown(name, remove_trace)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_a_rejected_launch_is_left_out_but_its_arguments_stay_set),
        TEST(test_a_read_knows_its_place_in_the_owner_and_its_writer),
        TEST(test_an_unmap_uploads_the_whole_numbers_that_the_host_changed),
        TEST(test_kept_ops_wait_for_a_user_event_in_each_pass),
        TEST(test_a_trace_that_releases_much_memory_streams),
        TEST(test_many_launches_are_kept_once_the_trace_is_used_again_and_again),
        TEST(test_a_failed_pass_over_the_records_leaves_the_counts_of_kept_ops),
        TEST(test_large_memory_that_is_in_use_at_once_costs_nothing_to_keep),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
