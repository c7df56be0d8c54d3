#include "graph/resolve/ops.h"

#include "graph/passes/gates.h"

/* What a driver holds for an event and for a build, roughly. */
enum { EVENT_COST = 512, BUILD_COST = CLR_KEPT_OPS_LIMIT / 256 };

struct clr_ops {
    struct clr_reader *reader;
    struct clr_summary summary;
    GPtrArray *kept; /* These have passed no filter and no gates. NULL if they are not kept. */
    struct clr_summary kept_summary;
    size_t passes;
    bool have_no_limit;
    size_t exceeded_limit; /* The ops have not fitted when they could take so many bytes. */
};

/* A total, and the most of it that is in use at one time. Only the rest is due to keeping. */
struct usage {
    size_t total, current, peak;
};

/* The ops that a streaming pass has collected so far. */
struct collection {
    GPtrArray *ops;
    struct clr_object_table *counted; /* It has an entry for each memory object in `usage`. */
    struct usage memory, outputs;
    size_t op_bytes, op_limit, driver_bytes;
};

struct clr_pass {
    struct clr_ops *ops;
    struct clr_route route;
    bool has_ended;

    /* A pass over kept ops uses these. */
    guint position;
    struct clr_gates gates;

    /* A pass that streams uses these. */
    struct clr_resolver *resolver;
    struct collection collection;
};

struct clr_ops *clr_ops_new(struct clr_reader *reader)
{
    struct clr_ops *ops = g_new0(struct clr_ops, 1);

    ops->reader = reader;
    return ops;
}

struct clr_ops *clr_ops_new_unlimited(struct clr_reader *reader)
{
    struct clr_ops *ops = clr_ops_new(reader);

    ops->have_no_limit = true;
    return ops;
}

void clr_ops_free(struct clr_ops *ops)
{
    if (!ops)
        return;
    g_clear_pointer(&ops->kept, g_ptr_array_unref);
    clr_summary_clear(&ops->summary);
    clr_summary_clear(&ops->kept_summary);
    g_free(ops);
}

struct clr_reader *clr_ops_reader(const struct clr_ops *ops)
{
    return ops->reader;
}

bool clr_ops_are_kept(const struct clr_ops *ops)
{
    return ops->kept;
}

const struct clr_summary *clr_ops_summary(const struct clr_ops *ops)
{
    return &ops->summary;
}

static void use(struct usage *usage, size_t size)
{
    usage->total += size;
    usage->current += size;
    usage->peak = MAX(usage->peak, usage->current);
}

/* Adds the cost of keeping this op, and returns whether all so far can be kept. */
static bool add_cost(struct collection *collection, const struct clr_op *op)
{
    struct clr_memory *memory;

    collection->op_bytes += clr_op_size(op);
    if (op->event)
        collection->driver_bytes += EVENT_COST;
    if (op->kind == CLR_OP_BUILD)
        collection->driver_bytes += BUILD_COST;
    CLR_EACH_MEMORY (op, memory) {
        const struct clr_memory *owner = clr_memory_owner(memory);

        if (!clr_find_entry(collection->counted, owner))
            use(&collection->memory, owner->size);
        clr_entry_of(collection->counted, owner);
    }
    if (op->kind == CLR_OP_RELEASE && clr_find_entry(collection->counted, op->memory))
        collection->memory.current -= op->memory->size;
    if (clr_read_of(op))
        use(&collection->outputs, op->transfer.output->size);
    if (clr_result_of(op))
        collection->outputs.current -= op->transfer.output->size;
    return collection->op_bytes <= collection->op_limit &&
           collection->op_bytes + collection->driver_bytes +
                   (collection->memory.total - collection->memory.peak) +
                   (collection->outputs.total - collection->outputs.peak) <=
               CLR_KEPT_OPS_LIMIT;
}

static void clear_collection(struct collection *collection)
{
    g_clear_pointer(&collection->counted, clr_object_table_free);
    g_clear_pointer(&collection->ops, g_ptr_array_unref);
}

static int filter(const struct clr_pass *pass, const struct clr_op *op, struct clr_sink next,
                  struct clr_error *err)
{
    const struct clr_filter *own = &pass->route.filter;

    return own->pass ? own->pass(own->context, op, next, err) : next.take(next.context, op, err);
}

static int collect(void *context, const struct clr_op *op, struct clr_sink next,
                   struct clr_error *err)
{
    struct clr_pass *pass = context;
    struct collection *collection = &pass->collection;

    if (collection->ops && !pass->ops->have_no_limit && !add_cost(collection, op)) {
        clear_collection(collection);
        pass->ops->exceeded_limit = collection->op_limit;
        clr_resolver_skip_as(pass->resolver, &pass->route);
    }
    if (collection->ops)
        g_ptr_array_add(collection->ops, clr_op_copy(op));
    return filter(pass, op, next, err);
}

struct clr_pass *clr_pass_new(struct clr_ops *ops, struct clr_route route)
{
    struct clr_pass *pass = g_new(struct clr_pass, 1);

    *pass = (struct clr_pass){.ops = ops, .route = route, .gates = {.sink = route.sink}};
    if (ops->kept && !route.observe)
        return pass;
    pass->collection.op_limit =
        ops->passes++ < CLR_EARLY_PASSES ? CLR_EARLY_OPS_LIMIT : CLR_KEPT_OPS_LIMIT;
    if (!route.observe && !route.keeps_nothing && pass->collection.op_limit > ops->exceeded_limit) {
        pass->collection.ops = g_ptr_array_new_with_free_func(clr_op_free);
        pass->collection.counted = clr_object_table_new(CLR_OBJECT_MEMORY, sizeof(bool), NULL);
        route.filter = (struct clr_filter){.pass = collect, .context = pass};
        route.skips_changes = route.skips_repeats = false;
    }
    clr_reader_rewind(ops->reader);
    pass->resolver = clr_resolver_new(ops->reader, route, &ops->summary);
    return pass;
}

void clr_pass_free(struct clr_pass *pass)
{
    if (!pass)
        return;
    /* A pass that observes records counts anew, and may not have got to the end. */
    if (pass->resolver && pass->ops->kept && !pass->has_ended) {
        clr_summary_clear(&pass->ops->summary);
        pass->ops->summary = clr_summary_copy(&pass->ops->kept_summary);
    }
    g_clear_pointer(&pass->resolver, clr_resolver_free);
    clear_collection(&pass->collection);
    clr_gates_clear(&pass->gates);
    g_free(pass);
}

int clr_pass_step(struct clr_pass *pass, struct clr_error *err)
{
    struct clr_ops *ops = pass->ops;

    if (!pass->resolver) {
        pass->has_ended = pass->position == ops->kept->len;
        if (pass->has_ended)
            return 0;
        return filter(pass, ops->kept->pdata[pass->position++],
                      (struct clr_sink){.take = clr_gates_take, .context = &pass->gates}, err);
    }
    if (clr_resolver_step(pass->resolver, &pass->has_ended, err) < 0)
        return -1;
    if (pass->has_ended && pass->collection.ops) {
        ops->kept = g_steal_pointer(&pass->collection.ops);
        ops->kept_summary = clr_summary_copy(&ops->summary);
    }
    return 0;
}

bool clr_pass_has_ended(const struct clr_pass *pass)
{
    return pass->has_ended;
}

int clr_ops_walk(struct clr_ops *ops, struct clr_route route, struct clr_error *err)
{
    struct clr_pass *pass = clr_pass_new(ops, route);
    int status = 0;

    while (status == 0 && !pass->has_ended)
        status = clr_pass_step(pass, err);
    clr_pass_free(pass);
    return status;
}
