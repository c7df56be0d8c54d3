#include "graph/origins.h"

#include "graph/access.h"

static void clear_origin(void *origin)
{
    clr_unref(((struct clr_origin *)origin)->program);
}

struct clr_object_table *clr_origins_new(void)
{
    return clr_object_table_new(CLR_OBJECT_MEMORY, sizeof(struct clr_origin), clear_origin);
}

static struct clr_origin own_origin(const struct clr_object_table *origins,
                                    const struct clr_memory *memory)
{
    const struct clr_origin *origin = clr_find_entry(origins, memory);

    return origin ? *origin : (struct clr_origin){.type = memory->channel_type};
}

struct clr_origin clr_origin_of(const struct clr_object_table *origins, struct clr_memory *memory)
{
    struct clr_origin own = own_origin(origins, memory);
    struct clr_origin shared = own_origin(origins, clr_memory_owner(memory));

    if (!own.type && !own.kernel)
        return shared;
    /* A later launch through another view may or may not have reached this one. */
    own.in_doubt |= shared.record > own.record || memory->root->is_address_space;
    return own;
}

/* An image keeps the type of its channels. */
static void assign_origin(struct clr_object_table *origins, struct clr_memory *memory,
                          struct clr_origin origin)
{
    struct clr_origin old = own_origin(origins, memory);

    origin.in_doubt |= old.in_doubt || (old.kernel && old.kernel != origin.kernel);
    if (memory->image.type)
        origin.type = old.type;
    origin.has_other_types |= old.has_other_types || (old.kernel && old.type != origin.type);
    clr_origin_assign(clr_entry_of(origins, memory), origin);
}

static void set_origin(struct clr_object_table *origins, struct clr_memory *memory,
                       struct clr_origin origin)
{
    assign_origin(origins, memory, origin);
    if (memory->parent)
        assign_origin(origins, clr_memory_owner(memory),
                      memory->image.type ? own_origin(origins, memory) : origin);
}

/* In a loop, a launch mostly finds the origin that it would set, and so only that one's age
 * changes.
 */
static bool renew_origin(struct clr_object_table *origins, const struct clr_op *op, size_t index,
                         bool written)
{
    const struct clr_kernel *kernel = op->launch.kernel;
    const struct clr_memory *memory = op->launch.args[index].memory;
    struct clr_origin *origin = clr_find_entry(origins, memory);

    if (!origin || !origin->type)
        return false;
    if (!written)
        return true;
    if (memory->parent || origin->kernel != kernel->name || origin->program != kernel->program ||
        origin->type != kernel->params[index].type)
        return false;
    origin->record = op->record;
    origin->launch = op->launch.number;
    origin->argument = clr_argument_name(kernel, index);
    return true;
}

void clr_origins_follow(struct clr_object_table *origins, const struct clr_op *op)
{
    const struct clr_launch *launch = &op->launch;

    if (op->kind == CLR_OP_COPY && clr_origin_of(origins, op->transfer.from.memory).type)
        set_origin(origins, op->transfer.to.memory,
                   clr_origin_of(origins, op->transfer.from.memory));
    for (size_t i = 0; i < clr_op_argument_count(op); i++) {
        const struct clr_param *param = &launch->kernel->params[i];
        struct clr_memory *memory = launch->args[i].memory;
        bool written;

        if (launch->args[i].kind != CLR_VALUE_MEMORY)
            continue;
        written = clr_param_looks_written(param);
        if (renew_origin(origins, op, i, written))
            continue;
        if (written || !clr_origin_of(origins, memory).type)
            set_origin(origins, memory,
                       (struct clr_origin){.kernel = written ? launch->kernel->name : NULL,
                                           .type = *param->type ? param->type : NULL,
                                           .program = launch->kernel->program,
                                           .record = op->record,
                                           .launch = launch->number,
                                           .argument = clr_argument_name(launch->kernel, i)});
    }
}
