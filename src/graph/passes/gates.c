#include "graph/passes/gates.h"

#include <CL/cl.h>

static bool is_behind_queue(const struct clr_op *op)
{
    const struct clr_queue *queue = op->queue;
    bool awaits_all = op->kind == CLR_OP_FINISH || (op->kind == CLR_OP_MARKER && !op->wait_count);

    if (!queue || op->kind == CLR_OP_FLUSH)
        return false;
    if (awaits_all || !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        return queue->held > 0;
    return queue->held_barriers > 0;
}

/* The read whose bytes the op needs. */
static const struct clr_output *awaited_output(const struct clr_op *op)
{
    return op->kind == CLR_OP_RESULT || op->kind == CLR_OP_WRITE ? op->transfer.output : NULL;
}

static bool must_wait(const struct clr_gates *gates, const struct clr_op *op)
{
    const struct clr_output *output = awaited_output(op);

    for (size_t i = 0; i < op->wait_count; i++)
        if (op->waits[i]->held)
            return true;
    return is_behind_queue(op) || (output && output->held) ||
           (op->kind == CLR_OP_RELEASE && gates->held.length);
}

static bool is_aborted(const struct clr_op *op)
{
    const struct clr_output *output = awaited_output(op);

    for (size_t i = 0; clr_op_is_command(op) && i < op->wait_count; i++)
        if (op->waits[i]->aborted)
            return true;
    return output && output->aborted;
}

static void mark(const struct clr_op *op, bool held, bool aborted)
{
    if (op->event) {
        op->event->held = held;
        op->event->aborted = aborted;
    }
    if (op->kind == CLR_OP_READ) {
        op->transfer.output->held = held;
        op->transfer.output->aborted = aborted;
    }
}

static void add_weight(struct clr_gates *gates, const struct clr_op *op)
{
    size_t bytes = sizeof *op + op->wait_count * sizeof(void *);

    for (size_t i = 0; op->kind == CLR_OP_LAUNCH && i < op->launch.kernel->count; i++)
        bytes += sizeof(struct clr_value) +
                 (op->launch.args[i].kind == CLR_VALUE_BYTES ? op->launch.args[i].size : 0);
    if (clr_op_has_transfer(op) || op->kind == CLR_OP_RESULT)
        bytes += op->transfer.data.bytes ? op->transfer.data.size
                                         : op->transfer.data.runs.count * sizeof(uint64_t);
    gates->weight += (int64_t)bytes;
    clr_quota_use(gates->quotas, CLR_QUOTA_HELD, (int64_t)bytes);
}

int clr_gates_pass(struct clr_gates *gates, const struct clr_op *op, struct clr_error *err)
{
    bool aborted = is_aborted(op);
    bool held = !aborted && must_wait(gates, op);

    mark(op, held, aborted);
    if (!held)
        return aborted ? 0 : gates->sink.take(gates->sink.context, op, err);
    if (op->queue && clr_op_is_command(op)) {
        op->queue->held++;
        op->queue->held_barriers += op->barrier;
    }
    add_weight(gates, op);
    g_queue_push_tail(&gates->held, clr_op_copy(op));
    return 0;
}

int clr_gates_open(struct clr_gates *gates, struct clr_event *event, bool aborted,
                   struct clr_error *err)
{
    GQueue waiting = gates->held;
    int status = 0;

    event->held = false;
    event->aborted = aborted;
    g_queue_init(&gates->held);
    clr_quota_use(gates->quotas, CLR_QUOTA_HELD, -gates->weight);
    gates->weight = 0;
    for (const GList *link = waiting.head; link; link = link->next) {
        struct clr_queue *queue = ((struct clr_op *)link->data)->queue;

        if (queue)
            queue->held = queue->held_barriers = 0;
    }
    for (const GList *link = waiting.head; link && status == 0; link = link->next)
        status = clr_gates_pass(gates, link->data, err);
    g_queue_clear_full(&waiting, clr_op_free);
    return status;
}

void clr_gates_rewrite(struct clr_gates *gates, uint64_t write_id, const struct clr_payload *data)
{
    for (const GList *link = gates->held.head; link; link = link->next) {
        struct clr_op *op = link->data;

        if (op->kind == CLR_OP_WRITE && op->transfer.write_id == write_id &&
            op->transfer.data.size == data->size)
            clr_payload_assign(&op->transfer.data, data);
    }
}

void clr_gates_clear(struct clr_gates *gates)
{
    g_queue_clear_full(&gates->held, clr_op_free);
}
