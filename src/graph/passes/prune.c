#include "graph/passes/prune.h"

#include "graph/access.h"

void clr_graph_init(struct clr_graph *graph)
{
    graph->nodes = g_ptr_array_new_with_free_func(clr_op_free);
    graph->relays = g_hash_table_new_full(NULL, NULL, NULL, clr_unref);
    graph->measured = clr_object_table_new(CLR_OBJECT_OUTPUT, sizeof(bool), NULL);
}

void clr_graph_clear(struct clr_graph *graph)
{
    g_clear_pointer(&graph->nodes, g_ptr_array_unref);
    g_clear_pointer(&graph->relays, g_hash_table_unref);
    g_clear_pointer(&graph->measured, clr_object_table_free);
}

void clr_graph_measure(struct clr_graph *graph, const struct clr_output *output)
{
    clr_entry_of(graph->measured, output);
}

struct clr_op *clr_copy_node(struct clr_side from, struct clr_side to, struct clr_extent extent,
                             uint64_t record)
{
    return clr_op_copy(&(struct clr_op){
        .kind = CLR_OP_COPY,
        .record = record,
        .transfer = {.from = from, .to = to, .extent = extent},
    });
}

struct clr_op *clr_fill_node(struct clr_memory *buffer, struct clr_span span,
                             struct clr_payload pattern, uint64_t record)
{
    return clr_op_copy(&(struct clr_op){
        .kind = CLR_OP_FILL,
        .record = record,
        .transfer = {.to = clr_side_at(buffer, span.begin),
                     .extent = {{span.end - span.begin, 1, 1}},
                     .data = pattern},
    });
}

/* Data that the host only passes from a read to a write stays on the device. */
static void add_relayed_write(struct clr_graph *graph, const struct clr_op *op)
{
    const struct clr_transfer *write = &op->transfer;
    struct clr_memory *relay = g_hash_table_lookup(graph->relays, write->output);

    if (!relay) {
        relay = clr_buffer_new(0, write->output->size, 0);
        g_hash_table_insert(graph->relays, write->output, relay);
    }
    g_ptr_array_add(graph->nodes, clr_copy_node(clr_side_at(relay, write->output_offset), write->to,
                                                write->extent, op->record));
}

/* SVM is made once and used in place, so each point must find it empty again. */
static void add_clearing(struct clr_graph *graph, const struct clr_op *op)
{
    static const uint32_t zero;
    struct clr_memory *memory = op->memory;
    struct clr_payload pattern = {.size = memory->size % sizeof zero ? 1 : sizeof zero,
                                  .bytes = &zero};

    g_ptr_array_add(graph->nodes,
                    clr_fill_node(memory, (struct clr_span){0, memory->size}, pattern, op->record));
}

void clr_graph_add(struct clr_graph *graph, const struct clr_op *op)
{
    struct clr_op node = *op;

    if (op->kind != CLR_OP_CREATE && !clr_op_is(op, CLR_TRAIT_USES_MEMORY))
        return;
    if (op->kind == CLR_OP_WRITE && op->transfer.output) {
        add_relayed_write(graph, op);
        return;
    }
    node.queue = NULL;
    node.event = NULL;
    node.wait_count = 0;
    node.blocking = node.direct = false;
    g_ptr_array_add(graph->nodes, clr_op_copy(&node));
    if (clr_allocation_of(op))
        add_clearing(graph, op);
}

static void clear_spans(void *spans)
{
    clr_spans_clear(spans);
}

/* Takes the node, and goes backwards: `needed` has the bytes that later, kept nodes read. */
static void keep_if_needed(const struct clr_graph *graph, GPtrArray *kept,
                           struct clr_object_table *needed, struct clr_op *node)
{
    bool keep = node->kind == CLR_OP_CREATE || (clr_launch_of(node) && node->launch.timed) ||
                (clr_read_of(node) && clr_find_entry(graph->measured, node->transfer.output));
    struct clr_access access;

    CLR_EACH_REACH (node, access)
        keep |= access.writes && clr_spans_touch(clr_entry_of(needed, access.root), access.span);
    if (!keep) {
        clr_op_free(node);
        return;
    }
    CLR_EACH_REACH (node, access)
        if (!access.reads)
            clr_spans_remove(clr_entry_of(needed, access.root), access.span);
    CLR_EACH_REACH (node, access)
        if (access.reads)
            clr_spans_add(clr_entry_of(needed, access.root), access.span);
    g_ptr_array_add(kept, node);
}

void clr_graph_prune(struct clr_graph *graph)
{
    struct clr_object_table *needed =
        clr_object_table_new(CLR_OBJECT_MEMORY, sizeof(struct clr_spans), clear_spans);
    g_autoptr(GPtrArray) kept = g_ptr_array_new();

    while (graph->nodes->len) {
        struct clr_op *node = g_ptr_array_steal_index(graph->nodes, graph->nodes->len - 1);
        struct clr_memory *relay = g_hash_table_lookup(graph->relays, clr_read_of(node));

        if (relay)
            keep_if_needed(graph, kept, needed,
                           clr_copy_node(node->transfer.from, clr_side_at(relay, 0),
                                         node->transfer.extent, node->record));
        keep_if_needed(graph, kept, needed, node);
    }
    for (guint i = kept->len; i > 0; i--)
        g_ptr_array_add(graph->nodes, kept->pdata[i - 1]);
    g_hash_table_remove_all(graph->relays);
    clr_object_table_free(needed);
}
