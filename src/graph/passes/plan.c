#include "graph/passes/plan.h"

#include "graph/access.h"

/* What the planner knows of one root allocation. Positions count nodes from 1. */
struct allocation {
    /* The first pass over the nodes finds these. */
    struct clr_spans varying; /* These bytes depend on the point. */
    size_t last_fixed_write, first_varying_use, last_varying_use;
    bool dirtied; /* A varying node writes it. */

    struct clr_spans written;  /* The prologue has written these bytes so far. */
    struct clr_spans present;  /* These bytes are valid in the copy. */
    const struct clr_op *fill; /* This is the prologue's latest write, if that is a fill. */
    struct clr_memory *copy;
    GHashTable *copy_views; /* For each view of the root, it has the same view of the copy. */
};

struct planner {
    struct clr_plan *plan;
    GHashTable *allocations;  /* It finds each root's, and keeps the root alive. */
    GHashTable *spare_copies; /* For each size, it has an array of the copies that are unused. */
    size_t position;

    bool splits_by_patch;        /* All that is patched varies, and not only the swept arguments. */
    GHashTable *per_point_nodes; /* NULL, or a set of nodes that an earlier split found to vary */
};

static void free_allocation(void *pointer)
{
    struct allocation *allocation = pointer;

    clr_spans_clear(&allocation->varying);
    clr_spans_clear(&allocation->written);
    clr_spans_clear(&allocation->present);
    clr_unref(allocation->copy);
    g_clear_pointer(&allocation->copy_views, g_hash_table_unref);
    g_free(allocation);
}

static struct allocation *allocation_of(struct planner *planner, struct clr_memory *root)
{
    struct allocation *allocation = g_hash_table_lookup(planner->allocations, root);

    if (!allocation) {
        allocation = g_new0(struct allocation, 1);
        g_hash_table_insert(planner->allocations, clr_ref(root), allocation);
    }
    return allocation;
}

/* A program's variables cannot be copied, and stored pointers do not lead into a copy. So all that
 * uses them is repeated for each point, in place. */
static bool has_no_copy(const struct clr_memory *root)
{
    return root->is_program_state || root->is_address_space;
}

static bool is_patched(const struct clr_op *node)
{
    return clr_launch_of(node) ? clr_launch_is_patched(&node->launch)
                               : clr_op_has_transfer(node) && node->transfer.patched;
}

static bool varies(struct planner *planner, const struct clr_op *node)
{
    struct clr_access access;

    if (planner->splits_by_patch
            ? is_patched(node)
            : planner->per_point_nodes && g_hash_table_contains(planner->per_point_nodes, node))
        return true;
    for (size_t i = 0; i < clr_op_argument_count(node); i++)
        if (node->launch.args[i].slot)
            return true;
    if (node->kind == CLR_OP_WRITE && node->transfer.slot)
        return true;

    CLR_EACH_REACH (node, access)
        if (has_no_copy(access.root) ||
            (access.reads &&
             clr_spans_touch(&allocation_of(planner, access.root)->varying, access.span)))
            return true;
    return node->kind == CLR_OP_READ ||
           (node->kind == CLR_OP_LAUNCH && (node->launch.timed || node->launch.per_point));
}

static bool classify(struct planner *planner, const struct clr_op *node)
{
    bool varying = varies(planner, node);
    struct clr_access access;

    CLR_EACH_REACH (node, access) {
        struct allocation *allocation = allocation_of(planner, access.root);

        if (varying) {
            if (!allocation->first_varying_use)
                allocation->first_varying_use = planner->position;
            allocation->last_varying_use = planner->position;
            allocation->dirtied |= access.writes;
            if (access.writes)
                clr_spans_add(&allocation->varying, access.span);
        } else if (access.writes) {
            allocation->last_fixed_write = planner->position;
            clr_spans_remove(&allocation->varying, access.span);
        }
    }
    return varying;
}

/* Whether the body can use the prologue's own memory. */
static bool is_shared(const struct clr_memory *root, const struct allocation *allocation)
{
    return has_no_copy(root) ||
           (!allocation->dirtied && allocation->last_fixed_write < allocation->first_varying_use);
}

static GPtrArray *spares_like(struct planner *planner, const struct clr_memory *buffer)
{
    GPtrArray *spares = g_hash_table_lookup(planner->spare_copies, GSIZE_TO_POINTER(buffer->size));

    if (!spares) {
        spares = g_ptr_array_new_with_free_func(clr_unref);
        g_hash_table_insert(planner->spare_copies, GSIZE_TO_POINTER(buffer->size), spares);
    }
    return spares;
}

static struct clr_memory *copy_of_root(struct planner *planner, struct clr_memory *root)
{
    struct allocation *allocation = allocation_of(planner, root);
    GPtrArray *spares;

    if (allocation->copy)
        return allocation->copy;
    spares = spares_like(planner, root);
    allocation->copy = spares->len && !root->image.type
                           ? g_ptr_array_steal_index(spares, spares->len - 1)
                           : clr_memory_like(root);
    if (!planner->splits_by_patch)
        clr_entry_of(planner->plan->per_point, allocation->copy);
    return allocation->copy;
}

static struct clr_memory *copy_of(struct planner *planner, struct clr_memory *memory)
{
    struct allocation *allocation = allocation_of(planner, memory->root);

    if (!memory->parent)
        return copy_of_root(planner, memory);
    if (!allocation->copy_views)
        allocation->copy_views = g_hash_table_new_full(NULL, NULL, clr_unref, clr_unref);
    if (!g_hash_table_contains(allocation->copy_views, memory))
        g_hash_table_insert(allocation->copy_views, clr_ref(memory),
                            clr_view_like(memory, copy_of(planner, memory->parent)));
    return g_hash_table_lookup(allocation->copy_views, memory);
}

static void move_to_copy(struct planner *planner, struct clr_memory **memory)
{
    struct clr_memory *old = *memory;

    if (!old || is_shared(old->root, allocation_of(planner, old->root)))
        return;
    *memory = clr_ref(copy_of(planner, old));
    clr_unref(old);
}

/* The pattern that a span holds at this position, if the prologue has not put data there. */
static bool find_pattern(const struct allocation *allocation, struct clr_span span,
                         struct clr_payload *pattern)
{
    static const uint32_t zero;
    struct clr_access fill;

    if (!clr_spans_touch(&allocation->written, span)) {
        *pattern = (struct clr_payload){
            (span.begin | span.end) % sizeof zero ? 1 : sizeof zero, &zero, {0}};
        return true;
    }
    if (!allocation->fill || !clr_next_access(allocation->fill, &(size_t){0}, &fill))
        return false;
    *pattern = allocation->fill->transfer.data;
    return clr_span_covers(fill.span, span) && span.begin % pattern->size == 0 &&
           span.end % pattern->size == 0;
}

static void import(struct planner *planner, struct clr_memory *root, struct clr_span span,
                   uint64_t record)
{
    const struct allocation *allocation = allocation_of(planner, root);
    struct clr_memory *copy = copy_of_root(planner, root);
    struct clr_extent extent = clr_whole_extent(root);
    struct clr_side from = clr_side_at(root, span.begin);
    struct clr_memory *snapshot = NULL;
    struct clr_payload pattern;

    if (!root->image.type && find_pattern(allocation, span, &pattern)) {
        g_ptr_array_add(planner->plan->body, clr_fill_node(copy, span, pattern, record));
        return;
    }
    if (!root->image.type)
        extent.size[0] = span.end - span.begin;
    if (allocation->last_fixed_write > planner->position) {
        snapshot = clr_memory_like(root);
        snapshot->size = span.end - span.begin;
        g_ptr_array_add(planner->plan->prologue,
                        clr_copy_node(from, clr_side_at(snapshot, 0), extent, record));
        from = clr_side_at(snapshot, 0);
    }
    g_ptr_array_add(planner->plan->body,
                    clr_copy_node(from, clr_side_at(copy, span.begin), extent, record));
    clr_unref(snapshot);
}

/* An upload into part of varying memory goes to the device once, and is copied from there. */
static struct clr_op *stage_upload(struct planner *planner, struct clr_op *node)
{
    struct clr_transfer *write = &node->transfer;
    struct clr_memory *staging = clr_buffer_new(0, clr_transfer_size(write), 0);
    struct clr_op *copy =
        clr_copy_node(clr_side_at(staging, 0), write->to, write->extent, node->record);

    clr_unref(write->to.memory);
    write->to = clr_side_at(staging, 0);
    write->extent = clr_whole_extent(staging);
    g_ptr_array_add(planner->plan->prologue, node);
    allocation_of(planner, staging)->first_varying_use = planner->position;
    return copy;
}

static void retire_copies(struct planner *planner, GPtrArray *roots)
{
    for (guint i = 0; i < roots->len; i++) {
        struct clr_memory *root = roots->pdata[i];
        struct allocation *allocation = allocation_of(planner, root);

        if (allocation->copy && !root->image.type)
            g_ptr_array_add(spares_like(planner, root), g_steal_pointer(&allocation->copy));
    }
    g_ptr_array_set_size(roots, 0);
}

/* `last_used` gets the roots that no later varying node uses. */
static void add_to_body(struct planner *planner, struct clr_op *node, GPtrArray *last_used)
{
    struct clr_access access;
    struct clr_span gap;

    if (node->kind == CLR_OP_WRITE && !node->transfer.slot &&
        !(planner->splits_by_patch && is_patched(node)))
        node = stage_upload(planner, node);
    CLR_EACH_REACH (node, access) {
        struct allocation *allocation = allocation_of(planner, access.root);

        if (is_shared(access.root, allocation))
            continue;
        while (access.reads && clr_spans_gap(&allocation->present, access.span, &gap)) {
            import(planner, access.root, gap, node->record);
            clr_spans_add(&allocation->present, gap);
        }
        clr_spans_add(&allocation->present, access.span);
        /* The second split would have to keep the contents of a copy that is used again. */
        if (allocation->last_varying_use == planner->position && !planner->splits_by_patch)
            g_ptr_array_add(last_used, access.root);
    }
    if (node->kind == CLR_OP_LAUNCH) {
        for (size_t i = 0; i < node->launch.kernel->count; i++)
            if (node->launch.args[i].kind == CLR_VALUE_MEMORY)
                move_to_copy(planner, &node->launch.args[i].memory);
    } else {
        move_to_copy(planner, &node->transfer.from.memory);
        move_to_copy(planner, &node->transfer.to.memory);
    }
    g_ptr_array_add(planner->plan->body, node);
}

static void add_to_prologue(struct planner *planner, struct clr_op *node)
{
    struct clr_access access;

    CLR_EACH_REACH (node, access) {
        struct allocation *allocation = allocation_of(planner, access.root);

        if (!access.writes)
            continue;
        clr_spans_add(&allocation->written, access.span);
        clr_spans_remove(&allocation->present, access.span);
        allocation->fill = node->kind == CLR_OP_FILL ? node : NULL;
    }
    g_ptr_array_add(planner->plan->prologue, node);
}

static struct planner new_planner(struct clr_plan *plan)
{
    return (struct planner){
        .plan = plan,
        .allocations = g_hash_table_new_full(NULL, NULL, clr_unref, free_allocation),
        .spare_copies = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
    };
}

static void clear_planner(struct planner *planner)
{
    g_hash_table_unref(planner->spare_copies);
    g_hash_table_unref(planner->allocations);
}

/* Returns whether each node varies, to free. */
static bool *classify_all(struct planner *planner, const GPtrArray *nodes)
{
    bool *varying = g_new0(bool, nodes->len);

    for (guint i = 0; i < nodes->len; i++) {
        planner->position = i + 1;
        varying[i] = classify(planner, nodes->pdata[i]);
    }
    return varying;
}

/* Moves the nodes to the ends of the prologue and the body, and clears the planner. If `per_point`
 * says so of a node, all that the body gets for it goes into `per_point_nodes`. */
static void split(struct planner *planner, GPtrArray *array, const bool *per_point)
{
    g_autofree bool *varying = classify_all(planner, array);
    gsize count = 0;
    g_autofree struct clr_op **nodes = (struct clr_op **)g_ptr_array_steal(array, &count);
    g_autoptr(GPtrArray) last_used = g_ptr_array_new();
    const GPtrArray *body = planner->plan->body;

    for (size_t i = 0; i < count; i++) {
        guint added = body->len;

        planner->position = i + 1;
        if (varying[i])
            add_to_body(planner, nodes[i], last_used);
        else
            add_to_prologue(planner, nodes[i]);
        retire_copies(planner, last_used);
        for (; per_point && per_point[i] && added < body->len; added++)
            g_hash_table_add(planner->per_point_nodes, body->pdata[added]);
    }
    clear_planner(planner);
}

static void start_plan(struct clr_plan *plan)
{
    *plan = (struct clr_plan){
        .prologue = g_ptr_array_new_with_free_func(clr_op_free),
        .body = g_ptr_array_new_with_free_func(clr_op_free),
        .per_point = clr_object_table_new(CLR_OBJECT_MEMORY, sizeof(bool), NULL),
    };
}

void clr_plan_make(struct clr_plan *plan, struct clr_graph *graph)
{
    struct planner planner = new_planner(plan);

    start_plan(plan);
    split(&planner, graph->nodes, NULL);
}

/* What the first split brings in for a per-point node stays with that node in the second, so that
 * its bytes come straight from the common memory and need no third buffer. */
void clr_plan_make_with_common_work(struct clr_plan *plan, struct clr_graph *graph)
{
    g_autoptr(GHashTable) per_point_nodes = g_hash_table_new(NULL, NULL);
    g_autofree bool *per_point = NULL;
    struct planner planner;

    for (guint i = 0; i < graph->nodes->len; i++) {
        if (clr_allocation_of(graph->nodes->pdata[i])) {
            clr_plan_make(plan, graph);
            return;
        }
    }
    start_plan(plan);
    planner = new_planner(plan);
    per_point = classify_all(&planner, graph->nodes);
    clear_planner(&planner);

    planner = new_planner(plan);
    planner.splits_by_patch = true;
    planner.per_point_nodes = per_point_nodes;
    split(&planner, graph->nodes, per_point);
    plan->common = plan->prologue->len;

    planner = new_planner(plan);
    planner.per_point_nodes = per_point_nodes;
    split(&planner, plan->body, NULL);
}

void clr_plan_clear(struct clr_plan *plan)
{
    g_clear_pointer(&plan->prologue, g_ptr_array_unref);
    g_clear_pointer(&plan->body, g_ptr_array_unref);
    g_clear_pointer(&plan->per_point, clr_object_table_free);
}
