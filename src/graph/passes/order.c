#include "graph/passes/order.h"

#include <CL/cl.h>

struct queue_clocks {
    GArray *floor; /* Each new command waits for this clock. */
    GArray *all;
};

static GArray *new_clock(void)
{
    return g_array_new(false, true, sizeof(uint64_t));
}

static uint64_t *count_in(GArray *clock, size_t chain)
{
    g_array_set_size(clock, MAX(clock->len, (guint)chain + 1));
    return &g_array_index(clock, uint64_t, chain);
}

static void join(GArray *clock, const GArray *other)
{
    for (guint i = other ? other->len : 0; i > 0; i--) {
        uint64_t *count = count_in(clock, i - 1);

        *count = MAX(*count, g_array_index(other, uint64_t, i - 1));
    }
}

static void clear_clocks(void *clocks)
{
    g_array_unref(((struct queue_clocks *)clocks)->floor);
    g_array_unref(((struct queue_clocks *)clocks)->all);
}

static struct queue_clocks *clocks_of(struct clr_order_state *order, const struct clr_queue *queue)
{
    struct queue_clocks *clocks = clr_entry_of(order->queues, queue);

    if (!clocks->all)
        *clocks = (struct queue_clocks){.floor = new_clock(), .all = new_clock()};
    return clocks;
}

static void join_waits(const struct clr_order_state *order, GArray *clock, const struct clr_op *op)
{
    for (size_t i = 0; i < op->wait_count; i++) {
        GArray **event = clr_find_entry(order->events, op->waits[i]);

        join(clock, event ? *event : NULL);
    }
}

/* Extends the first chain that is done before the command. */
static struct clr_tick place(struct clr_order_state *order)
{
    size_t chain = 0;

    while (*count_in(order->current, chain) < *count_in(order->lengths, chain))
        chain++;
    if (chain == CLR_MAX_CHAINS) {
        order->overflowed = true;
        join(order->host, order->lengths);
        join(order->current, order->lengths);
        chain = 0;
    }
    *count_in(order->current, chain) = ++*count_in(order->lengths, chain);
    return (struct clr_tick){chain, *count_in(order->lengths, chain)};
}

static struct clr_tick follow_command(struct clr_order_state *order, const struct clr_op *op)
{
    struct queue_clocks *queue = op->queue ? clocks_of(order, op->queue) : NULL;
    struct clr_tick tick;

    g_array_set_size(order->current, 0);
    join(order->current, order->host);
    if (queue)
        join(order->current, clr_op_awaits_queue(op) ? queue->all : queue->floor);
    join_waits(order, order->current, op);
    tick = place(order);
    if (queue)
        join(queue->all, order->current);
    if (queue && (op->barrier || !(op->queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)))
        join(queue->floor, order->current);
    if (op->event && !clr_find_entry(order->events, op->event))
        *(GArray **)clr_entry_of(order->events, op->event) = g_array_copy(order->current);
    if (op->blocking)
        join(order->host, order->current);
    return tick;
}

struct clr_tick clr_order_follow(struct clr_order_state *order, const struct clr_op *op)
{
    if (!order->lengths)
        *order = (struct clr_order_state){
            .lengths = new_clock(),
            .host = new_clock(),
            .current = new_clock(),
            .queues =
                clr_object_table_new(CLR_OBJECT_QUEUE, sizeof(struct queue_clocks), clear_clocks),
            .events =
                clr_object_table_new(CLR_OBJECT_EVENT, sizeof(GArray *), clr_clear_array_entry),
        };
    if (clr_op_is_command(op))
        return follow_command(order, op);
    if (clr_op_awaits_queue(op))
        join(order->host, clocks_of(order, op->queue)->all);
    if (clr_op_is(op, CLR_TRAIT_HOST_WAITS))
        join_waits(order, order->host, op);
    return (struct clr_tick){0};
}

void clr_order_clear(struct clr_order_state *order)
{
    g_clear_pointer(&order->lengths, g_array_unref);
    g_clear_pointer(&order->host, g_array_unref);
    g_clear_pointer(&order->current, g_array_unref);
    g_clear_pointer(&order->queues, clr_object_table_free);
    g_clear_pointer(&order->events, clr_object_table_free);
}

bool clr_order_precedes(const struct clr_order_state *order, struct clr_tick earlier)
{
    return *count_in(order->current, earlier.chain) >= earlier.count;
}
