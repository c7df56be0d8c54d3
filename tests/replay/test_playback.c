/* The replay loop and a restarted executor, on the first device of the installed drivers. */
#include "replay/engine/playback.h"
#include "support/made_up_trace.h"

#define ADD "__kernel void add(__global int *values, int amount) { values[0] += amount; }"

static struct clr_progress progress;
static struct clr_device device;
static struct clr_executor *executor;
static int last_result;

static void ignore_device(const struct clr_device_message *found)
{
    (void)found;
}

static int open_device(void **state)
{
    g_autoptr(GPtrArray) ids = clr_list_devices(ignore_device, &(cl_uint){0});

    (void)state;
    if (!ids->len)
        return -1;
    clr_device_open(&device, ids->pdata[0], &progress);
    return 0;
}

static int end_test(void **state)
{
    g_clear_pointer(&executor, clr_executor_free);
    return remove_trace(state);
}

static int keep_result(void *unused, const struct clr_op *op, struct clr_error *ignored)
{
    (void)unused, (void)ignored;
    if (clr_result_of(op))
        memcpy(&last_result, clr_executor_bytes(executor, op->transfer.output), sizeof last_result);
    return 0;
}

/* It launches the kernel with 1, 10, 10 and 100 on a new buffer, reads that and releases it. */
static struct clr_playback four_launches(const char *source, const char *options, bool streams)
{
    uint64_t buffer;

    begin_trace(source, options);
    for (int i = 0; streams && i < 3; i++) {
        buffer = put_buffer(CLR_KEPT_OPS_LIMIT);
        put_read(buffer, 0, 4);
        put((struct clr_record){CLR_RELEASE, .release = {buffer}});
    }
    buffer = put_buffer(4);
    put(launch_record(buffer, 1));
    put(launch_record(buffer, 10));
    put(launch_record(buffer, 10));
    put(launch_record(buffer, 100));
    put_read(buffer, 0, 4);
    put((struct clr_record){CLR_RELEASE, .release = {buffer}});
    end_trace();
    executor = clr_executor_new(&device, trace.reader, 0);
    return (struct clr_playback){.executor = executor, .ops = trace.ops, .after = keep_result};
}

static int play_again(struct clr_playback *playback)
{
    progress.set_arg_calls = 0;
    last_result = -1;
    if (clr_executor_restart(executor, &err) < 0 || clr_play(playback, &err) < 0)
        fail_msg("%s", err.message);
    return last_result;
}

static void test_a_second_run_starts_anew_and_sets_only_what_differs(void **state)
{
    struct clr_playback playback = four_launches(ADD, "", false);

    (void)state;
    assert_int_equal(play_again(&playback), 121);
    assert_int_equal(progress.set_arg_calls, 4);
    assert_int_equal(play_again(&playback), 121);
    assert_int_equal(progress.set_arg_calls, 3);
}

static void test_a_second_run_finds_the_variables_of_a_program_as_they_start(void **state)
{
    struct clr_playback playback =
        four_launches("__global int total = 1000;\n"
                      "__kernel void add(__global int *values, int amount)\n"
                      "{ total += amount; values[0] = total; }",
                      "-cl-std=CL2.0", false);

    (void)state;
    for (int run = 0; run < 2; run++)
        assert_int_equal(play_again(&playback), 1121);
}

static void stop_change_and_go_on(bool streams)
{
    struct clr_playback playback = four_launches(ADD, "", streams);

    for (int run = 0; run < 2; run++) {
        g_autofree int *values = NULL;
        struct clr_memory *buffer;

        assert_int_equal(clr_executor_restart(executor, &err), 0);
        assert_int_equal(clr_play_to(&playback, 1, &err), 0);
        assert_int_equal(clr_play_to(&playback, 3, &err), 0);
        assert_int_equal(clr_playback_next(&playback)->launch.number, 3);
        buffer = clr_playback_next(&playback)->launch.args[0].memory;
        values = clr_executor_fetch(executor, buffer, &err);
        assert_int_equal(*values, 21);
        assert_int_equal(clr_executor_store(executor, buffer, &(int){5}, &err), 0);
        assert_int_equal(clr_play(&playback, &err), 0);
        assert_null(clr_playback_next(&playback));
        assert_int_equal(last_result, 105);
    }
    assert_int_equal(clr_ops_are_kept(trace.ops), !streams);
}

static void test_a_kept_trace_stops_at_a_launch_and_goes_on(void **state)
{
    (void)state;
    stop_change_and_go_on(false);
}

static void test_a_streamed_trace_stops_at_a_launch_and_goes_on(void **state)
{
    (void)state;
    stop_change_and_go_on(true);
}

#define TEST(name) cmocka_unit_test_teardown(name, end_test)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_a_second_run_starts_anew_and_sets_only_what_differs),
        TEST(test_a_second_run_finds_the_variables_of_a_program_as_they_start),
        TEST(test_a_kept_trace_stops_at_a_launch_and_goes_on),
        TEST(test_a_streamed_trace_stops_at_a_launch_and_goes_on),
    };

    return cmocka_run_group_tests(tests, open_device, NULL);
}
