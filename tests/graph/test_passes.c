/* The passes, on made-up ops. Each op's record is its place in the list, and what a pass gives is
 * written as a letter for the kind and that number: "W0 L2" is the first op, a write, and the
 * third, a launch. */
#include "graph/passes/feedback.h"
#include "graph/passes/gates.h"
#include "graph/passes/order.h"
#include "graph/passes/plan.h"
#include "support/unit.h"

#include <CL/cl.h>

enum { SIZE = 64 };

static GPtrArray *ops;
static GPtrArray *objects;
static struct clr_kernel *kernel; /* It is k(__constant in, __global out, value). */
static struct clr_queue *queue;
static struct clr_error err;

static void *own(void *object)
{
    g_ptr_array_add(objects, object);
    return object;
}

static struct clr_memory *buffer(void)
{
    return own(clr_buffer_new(objects->len, SIZE, 0));
}

static struct clr_event *event(void)
{
    return own(clr_object_new(CLR_OBJECT_EVENT, objects->len));
}

static struct clr_queue *new_queue(uint64_t properties)
{
    struct clr_queue *made = own(clr_object_new(CLR_OBJECT_QUEUE, objects->len));

    made->properties = properties;
    return made;
}

static int begin(void **state)
{
    const struct clr_param params[] = {
        {.name = "in", .type = "int*", .address = CL_KERNEL_ARG_ADDRESS_CONSTANT},
        {.name = "out", .type = "int*", .address = CL_KERNEL_ARG_ADDRESS_GLOBAL},
        {.name = "value", .type = "int", .address = CL_KERNEL_ARG_ADDRESS_PRIVATE}};

    (void)state;
    ops = g_ptr_array_new_with_free_func(clr_op_free);
    objects = g_ptr_array_new_with_free_func(clr_unref);
    kernel = own(clr_kernel_new(1, own(clr_object_new(CLR_OBJECT_PROGRAM, 1)), "k",
                                (struct clr_params){3, params}));
    queue = new_queue(0);
    return 0;
}

static int end(void **state)
{
    (void)state;
    g_ptr_array_unref(ops);
    g_ptr_array_unref(objects);
    return 0;
}

static struct clr_op *add(struct clr_op op)
{
    op.record = ops->len;
    if (clr_op_is_command(&op) || op.kind == CLR_OP_FINISH)
        op.queue = queue;
    g_ptr_array_add(ops, clr_op_copy(&op));
    return ops->pdata[op.record];
}

static struct clr_op *launch(struct clr_memory *in, struct clr_memory *out)
{
    struct clr_value args[] = {{.kind = CLR_VALUE_MEMORY, .memory = in},
                               {.kind = CLR_VALUE_MEMORY, .memory = out},
                               clr_value_of_bytes(&(int){7}, sizeof(int))};

    return add((struct clr_op){.kind = CLR_OP_LAUNCH, .launch = {.kernel = kernel, .args = args}});
}

static struct clr_op *swept(struct clr_op *op)
{
    op->launch.args[2].patched = true;
    op->launch.args[2].slot = 1;
    return op;
}

static struct clr_op *upload(struct clr_memory *to, size_t size)
{
    static const char bytes[SIZE];

    return add(
        (struct clr_op){.kind = CLR_OP_WRITE,
                        .transfer = {.to = {to}, .extent = {{size, 1, 1}}, .data = {size, bytes}}});
}

static struct clr_output *download(struct clr_memory *from)
{
    struct clr_output *output = own(clr_output_new(SIZE));

    output->object.id = objects->len;
    output->place.memory = from->object.id;
    add((struct clr_op){.kind = CLR_OP_READ,
                        .transfer = {.from = {from}, .extent = {{SIZE, 1, 1}}, .output = output}});
    return output;
}

static struct clr_op *waiting(struct clr_op *op, struct clr_event *awaited)
{
    op->waits = g_memdup2(&(struct clr_event *){clr_ref(awaited)}, sizeof(void *));
    op->wait_count = 1;
    return op;
}

static struct clr_event *event_of(struct clr_op *op)
{
    op->event = clr_ref(event());
    return op->event;
}

static struct clr_event *user_event(void)
{
    return add((struct clr_op){.kind = CLR_OP_USER_EVENT, .event = event()})->event;
}

static void set_event(struct clr_event *gate, bool aborts)
{
    add((struct clr_op){.kind = CLR_OP_SET_EVENT, .event = gate, .aborts = aborts});
}

static int spell(void *text, const struct clr_op *op, struct clr_error *unused)
{
    static const char letters[CLR_OP_KIND_COUNT] = {
        [CLR_OP_LAUNCH] = 'L',  [CLR_OP_WRITE] = 'W', [CLR_OP_READ] = 'R',
        [CLR_OP_COPY] = 'C',    [CLR_OP_FILL] = 'F',  [CLR_OP_MARKER] = 'M',
        [CLR_OP_RELEASE] = 'X', [CLR_OP_RESULT] = 'O'};

    (void)unused;
    g_string_append_printf(text, "%s%c%zu", ((GString *)text)->len ? " " : "", letters[op->kind],
                           op->record);
    return 0;
}

static void assert_ops(const GPtrArray *list, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = 0; i < list->len; i++)
        spell(text, list->pdata[i], NULL);
    assert_string_equal(text->str, expected);
}

static void assert_gated(const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct clr_gates gates = {.sink = {spell, text}};

    for (guint i = 0; i < ops->len; i++)
        assert_int_equal(clr_gates_take(&gates, ops->pdata[i], &err), 0);
    clr_gates_clear(&gates);
    assert_string_equal(text->str, expected);
}

static void test_a_held_command_holds_its_queue_and_no_other(void **state)
{
    struct clr_memory *a = buffer();
    struct clr_event *gate = user_event();
    struct clr_event *held = event_of(waiting(upload(a, SIZE), gate));

    (void)state;
    launch(a, a);
    queue = new_queue(0);
    launch(a, a);
    waiting(launch(a, a), held);
    add((struct clr_op){.kind = CLR_OP_RELEASE, .memory = a});
    assert_gated("L3");
    set_event(gate, false);
    assert_gated("L3 W1 L2 L4 X5");
}

static void test_out_of_order_only_a_barrier_holds_the_queue(void **state)
{
    struct clr_memory *a = buffer();
    struct clr_event *gate = user_event();

    (void)state;
    queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    waiting(launch(a, a), gate);
    launch(a, a);
    add((struct clr_op){.kind = CLR_OP_MARKER, .barrier = true});
    launch(a, a);
    set_event(gate, false);
    assert_gated("L2 L1 M3 L4");
}

static void test_an_aborted_event_drops_all_that_depends_on_it(void **state)
{
    struct clr_memory *a = buffer();
    struct clr_event *gate = user_event();
    struct clr_event *dropped = event_of(waiting(launch(a, a), gate));
    struct clr_output *output = download(a);

    (void)state;
    waiting(ops->pdata[2], dropped);
    upload(a, SIZE);
    set_event(gate, true);
    add((struct clr_op){.kind = CLR_OP_RESULT, .transfer = {.output = output}});
    assert_gated("W3");
}

static void test_events_that_are_set_out_of_turn_keep_the_order_of_the_ops(void **state)
{
    struct clr_memory *a = buffer();
    struct clr_event *first = user_event();
    struct clr_event *second = user_event();
    struct clr_event *third = user_event();
    struct clr_event *dropped;

    (void)state;
    waiting(launch(a, a), first);
    dropped = event_of(waiting(launch(a, a), second));
    waiting(launch(a, a), third);
    add((struct clr_op){.kind = CLR_OP_RELEASE, .memory = a});
    queue = new_queue(0);
    waiting(launch(a, a), dropped);
    launch(a, a);
    set_event(third, false);
    assert_gated("");
    set_event(second, true);
    assert_gated("L8");
    set_event(first, false);
    assert_gated("L8 L3 L5 X6");
}

static int take_first_byte(void *byte, const struct clr_op *op, struct clr_error *unused)
{
    (void)unused;
    *(char *)byte = *(const char *)op->transfer.data.bytes;
    return 0;
}

static void test_a_rewrite_changes_the_held_copy_alone(void **state)
{
    struct clr_event *gate = user_event();
    struct clr_op *write = waiting(upload(buffer(), 1), gate);
    char byte = 0;
    struct clr_gates gates = {.sink = {take_first_byte, &byte}};

    (void)state;
    write->transfer.write_id = 5;
    add((struct clr_op){.kind = CLR_OP_REWRITE, .transfer = {.data = {1, "x"}, .write_id = 5}});
    set_event(gate, false);
    for (guint i = 0; i < ops->len; i++)
        clr_gates_take(&gates, ops->pdata[i], &err);
    clr_gates_clear(&gates);
    assert_int_equal(byte, 'x');
    assert_int_equal(*(const char *)write->transfer.data.bytes, 0);
}

/* Whether the first op is certain to be done before the last one starts. */
static bool first_precedes_last(void)
{
    struct clr_order_state order = {0};
    struct clr_tick first = clr_order_follow(&order, ops->pdata[0]);
    bool precedes;

    for (guint i = 1; i < ops->len; i++)
        clr_order_follow(&order, ops->pdata[i]);
    precedes = clr_order_precedes(&order, first);
    clr_order_clear(&order);
    return precedes;
}

static void test_queues_events_and_waits_give_an_order(void **state)
{
    struct clr_queue *first_queue = queue;
    struct clr_memory *a = buffer();
    struct clr_event *first = event_of(launch(a, a));

    (void)state;
    launch(a, a);
    assert_true(first_precedes_last());
    queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    launch(a, a);
    assert_false(first_precedes_last());
    waiting(launch(a, a), first);
    assert_true(first_precedes_last());
    launch(a, a);
    assert_false(first_precedes_last());
    add((struct clr_op){.kind = CLR_OP_MARKER, .barrier = true});
    launch(a, a);
    assert_true(first_precedes_last());
    queue = new_queue(0);
    launch(a, a);
    assert_false(first_precedes_last());
    queue = first_queue;
    add((struct clr_op){.kind = CLR_OP_FINISH});
    queue = new_queue(0);
    launch(a, a);
    assert_true(first_precedes_last());
}

static struct clr_graph pruned(const struct clr_output *measured)
{
    struct clr_graph graph;

    clr_graph_init(&graph);
    for (guint i = 0; i < ops->len; i++)
        clr_graph_add(&graph, ops->pdata[i]);
    clr_graph_measure(&graph, measured);
    clr_graph_prune(&graph);
    return graph;
}

static void assert_pruned(const struct clr_output *measured, const char *expected)
{
    struct clr_graph graph = pruned(measured);

    assert_ops(graph.nodes, expected);
    clr_graph_clear(&graph);
}

static void test_pruning_keeps_what_reaches_the_output(void **state)
{
    struct clr_memory *a = buffer();
    struct clr_memory *b = buffer();
    struct clr_memory *c = buffer();
    struct clr_output *of_b;

    (void)state;
    upload(a, SIZE);     /* 0 is overwritten whole, */
    upload(a, SIZE);     /* 1 only in part. */
    upload(a, SIZE / 2); /* 2 */
    launch(a, b);        /* 3 */
    of_b = download(b);  /* 4 */
    launch(b, c);        /* 5 */
    upload(b, SIZE);     /* 6 comes too late for both. */
    assert_pruned(download(c), "W1 W2 L3 L5 R7");
    assert_pruned(of_b, "W1 W2 L3 R4");
}

static void assert_plan(const struct clr_output *measured, const char *prologue, const char *body)
{
    struct clr_graph graph = pruned(measured);
    struct clr_plan plan;

    clr_plan_make(&plan, &graph);
    assert_ops(plan.prologue, prologue);
    assert_ops(plan.body, body);
    for (guint i = 0; i < plan.body->len; i++) {
        const struct clr_launch *varied = clr_launch_of(plan.body->pdata[i]);

        assert_true(!varied || clr_plan_is_per_point(&plan, varied->args[1].memory));
    }
    clr_plan_clear(&plan);
    clr_graph_clear(&graph);
}

static void test_a_point_repeats_only_what_its_value_reaches(void **state)
{
    struct clr_memory *a = buffer();
    struct clr_memory *b = buffer();
    struct clr_memory *c = buffer();

    (void)state;
    upload(a, SIZE);
    launch(a, b);
    swept(launch(b, c));
    /* Nothing has written c, so each point starts by filling its copy with zeros. */
    assert_plan(download(c), "W0 L1", "F2 L2 R3");
    swept(launch(c, b));
    /* Each point changes b too, so it copies what the prologue has left there. */
    assert_plan(download(b), "W0 L1", "C2 F2 L2 L4 R5");
}

static void test_an_upload_between_varying_launches_goes_to_the_device_once(void **state)
{
    struct clr_memory *a = buffer();
    struct clr_memory *b = buffer();

    (void)state;
    upload(a, SIZE);
    swept(launch(a, b));
    upload(a, SIZE);
    swept(launch(a, b));
    /* The prologue saves the first contents of a before it uploads the second. */
    assert_plan(download(b), "W0 C1 W2", "C1 F1 L1 C3 L3 R4");
}

static struct clr_marks marks_of(const struct clr_output *output, const struct clr_output *seen)
{
    struct clr_feedback feedback = {0};
    struct clr_marks marks;

    for (guint i = 0; i < ops->len; i++) {
        clr_feedback_follow(&feedback, ops->pdata[i]);
        if (seen && clr_read_of(ops->pdata[i]) == seen)
            clr_feedback_observe(&feedback, seen);
    }
    marks = clr_feedback_marks(&feedback, output);
    assert_int_equal(clr_feedback_check(&feedback, output, &err), marks.fed ? -1 : 0);
    clr_feedback_clear(&feedback);
    return marks;
}

static void test_a_patched_value_that_the_host_sees_feeds_later_commands(void **state)
{
    struct clr_memory *a = buffer();
    struct clr_memory *b = buffer();
    struct clr_memory *c = buffer();
    struct clr_output *of_a;
    struct clr_output *of_b;
    struct clr_output *of_c;

    (void)state;
    swept(launch(a, b));
    of_b = download(b);
    of_a = download(a);
    launch(a, c);
    of_c = download(c);
    assert_true(marks_of(of_b, of_b).patched && !marks_of(of_b, of_b).fed);
    assert_true(!marks_of(of_a, of_b).patched && !marks_of(of_a, of_b).fed);
    assert_true(!marks_of(of_c, of_b).patched && marks_of(of_c, of_b).fed);
    assert_false(marks_of(of_c, of_a).fed);
    upload(b, SIZE / 2);
    assert_true(marks_of(download(b), NULL).patched);
    upload(b, SIZE);
    assert_false(marks_of(download(b), NULL).patched);
    add((struct clr_op){.kind = CLR_OP_BYPASS, .memory = b});
    assert_true(marks_of(download(b), NULL).patched);
}

static void append_object(GByteArray *bytes, const void *object, size_t size)
{
    if (object)
        g_byte_array_append(bytes, object, (guint)size);
}

/* The bytes of the ops and of all that they point to, with the counts of references. */
static GByteArray *image_of_graph(void)
{
    GByteArray *bytes = g_byte_array_new();

    for (guint i = 0; i < ops->len; i++) {
        const struct clr_op *op = ops->pdata[i];
        const struct clr_memory *memory;

        append_object(bytes, op, sizeof *op);
        append_object(bytes, op->queue, sizeof *op->queue);
        append_object(bytes, op->event, sizeof *op->event);
        append_object(bytes, clr_read_of(op), sizeof(struct clr_output));
        for (size_t j = 0; j < clr_op_argument_count(op); j++)
            append_object(bytes, &op->launch.args[j], sizeof(struct clr_value));
        CLR_EACH_MEMORY (op, memory)
            append_object(bytes, memory, sizeof *memory);
    }
    append_object(bytes, kernel, sizeof *kernel);
    return bytes;
}

static void test_passes_leave_the_graph_as_it_was(void **state)
{
    struct clr_memory *a = buffer();
    struct clr_memory *b = buffer();
    struct clr_event *gate;
    struct clr_output *output;
    g_autoptr(GByteArray) before = NULL;

    (void)state;
    event_of(upload(a, SIZE));
    gate = user_event();
    waiting(swept(launch(a, b)), gate);
    set_event(gate, false);
    output = download(b);
    before = image_of_graph();
    for (int round = 0; round < 2; round++) {
        g_autoptr(GByteArray) after = NULL;

        assert_gated("W0 L2 R4");
        assert_true(first_precedes_last());
        assert_true(marks_of(output, output).patched);
        assert_plan(output, "W0", "F2 L2 R4");
        after = image_of_graph();
        assert_memory_equal(after->data, before->data, before->len);
    }
}

static void count_clearing(void *entry)
{
    ++**(int **)entry;
}

static void test_an_entry_ends_with_its_object_and_the_index_is_used_again(void **state)
{
    struct clr_object_table *table =
        clr_object_table_new(CLR_OBJECT_EVENT, sizeof(int *), count_clearing);
    int cleared = 0;

    (void)state;
    *(int **)clr_entry_of(table, event()) = &cleared;
    for (int i = 0; i < 10000; i++) {
        struct clr_event *brief = clr_object_new(CLR_OBJECT_EVENT, 0);

        assert_null(clr_find_entry(table, brief));
        *(int **)clr_entry_of(table, brief) = &cleared;
        clr_unref(brief);
        assert_int_equal(cleared, i + 1);
    }
    assert_in_range(table->size, 2, 100);
    clr_object_table_free(table);
    assert_int_equal(cleared, 10001);
}

static void test_an_op_names_its_memory_in_order(void **state)
{
    struct clr_memory *a = buffer();
    struct clr_memory *b = buffer();
    struct clr_memory *const expected[] = {b, a, a, b, b, a};
    const struct clr_memory *memory;
    size_t count = 0;

    (void)state;
    launch(b, a);
    add((struct clr_op){.kind = CLR_OP_COPY, .transfer = {.from = {a}, .to = {b}}});
    add((struct clr_op){.kind = CLR_OP_RELEASE, .memory = a});
    add((struct clr_op){.kind = CLR_OP_CREATE, .object = &queue->object});
    add((struct clr_op){.kind = CLR_OP_CREATE, .memory = b});
    upload(a, 1);
    for (guint i = 0; i < ops->len; i++)
        CLR_EACH_MEMORY (ops->pdata[i], memory)
            assert_ptr_equal(memory, count < CLR_COUNT(expected) ? expected[count++] : NULL);
    assert_int_equal(count, CLR_COUNT(expected));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, begin, end)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_a_held_command_holds_its_queue_and_no_other),
        TEST(test_out_of_order_only_a_barrier_holds_the_queue),
        TEST(test_an_aborted_event_drops_all_that_depends_on_it),
        TEST(test_events_that_are_set_out_of_turn_keep_the_order_of_the_ops),
        TEST(test_a_rewrite_changes_the_held_copy_alone),
        TEST(test_queues_events_and_waits_give_an_order),
        TEST(test_pruning_keeps_what_reaches_the_output),
        TEST(test_a_point_repeats_only_what_its_value_reaches),
        TEST(test_an_upload_between_varying_launches_goes_to_the_device_once),
        TEST(test_a_patched_value_that_the_host_sees_feeds_later_commands),
        TEST(test_passes_leave_the_graph_as_it_was),
        TEST(test_an_entry_ends_with_its_object_and_the_index_is_used_again),
        TEST(test_an_op_names_its_memory_in_order),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
