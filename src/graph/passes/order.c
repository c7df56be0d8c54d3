#include "graph/passes/order.h"

#include <CL/cl.h>

struct queue_clocks {
    GArray *floor; /* what each new command waits for */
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

static void drop_clocks(void *clocks)
{
    g_array_unref(((struct queue_clocks *)clocks)->floor);
    g_array_unref(((struct queue_clocks *)clocks)->all);
    g_free(clocks);
}

static struct queue_clocks *clocks_of(struct clr_queue *queue)
{
    if (!queue->object.handle) {
        queue->object.handle = g_memdup2(&(struct queue_clocks){new_clock(), new_clock()},
                                         sizeof(struct queue_clocks));
        queue->object.drop = drop_clocks;
    }
    return queue->object.handle;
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
    struct queue_clocks *queue = op->queue ? clocks_of(op->queue) : NULL;
    struct clr_tick tick;

    g_array_set_size(order->current, 0);
    join(order->current, order->host);
    if (queue)
        join(order->current,
             op->kind == CLR_OP_MARKER && !op->wait_count ? queue->all : queue->floor);
    for (size_t i = 0; i < op->wait_count; i++)
        join(order->current, op->waits[i]->object.handle);
    tick = place(order);
    if (queue)
        join(queue->all, order->current);
    if (queue && (op->barrier || !(op->queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)))
        join(queue->floor, order->current);
    if (op->event && !op->event->object.handle) {
        op->event->object.handle = g_array_copy(order->current);
        op->event->object.drop = (GDestroyNotify)g_array_unref;
    }
    if (op->blocking)
        join(order->host, order->current);
    return tick;
}

struct clr_tick clr_order_follow(struct clr_order_state *order, const struct clr_op *op)
{
    if (!order->lengths)
        *order = (struct clr_order_state){new_clock(), new_clock(), new_clock()};
    if (clr_op_is_command(op))
        return follow_command(order, op);
    if (op->kind == CLR_OP_FINISH)
        join(order->host, clocks_of(op->queue)->all);
    for (size_t i = 0; op->kind == CLR_OP_WAIT && i < op->wait_count; i++)
        join(order->host, op->waits[i]->object.handle);
    return (struct clr_tick){0};
}

void clr_order_clear(struct clr_order_state *order)
{
    g_clear_pointer(&order->lengths, g_array_unref);
    g_clear_pointer(&order->host, g_array_unref);
    g_clear_pointer(&order->current, g_array_unref);
}

bool clr_order_precedes(const struct clr_order_state *order, struct clr_tick earlier)
{
    return *count_in(order->current, earlier.chain) >= earlier.count;
}
