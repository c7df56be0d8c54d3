#include "replay/worker/sweep/reduction.h"

#include "points/measure_functions.h"
#include "replay/engine/programs.h"
#include "replay/worker/sweep/own_kernels.h"

/* The shape of the tree of kernels/reduce.cl, and the room for its structs. */
enum { LEAF_BYTES = 512, FAN_BITS = 4, MAX_TOP_NODES = 32, NODE_BYTES = 80, MOVES_BYTES = 80 };
enum { HASH_BLOCK = 1024, PARAMETERS = 12 };

struct clr_reduction {
    struct clr_executor *executor;
    size_t size;
    cl_ulong count; /* of the scalars; of the bytes for a hash */
    cl_uint top;    /* the highest level */
    bool is_hash;
    const void *recorded;
    struct clr_kernel *nodes_kernel, *parts_kernel;
    struct clr_kernel *moves_kernel, *element_kernel; /* These may be NULL. */
    struct clr_memory *nodes, *moves, *recorded_copy;
};

/* How many work-items a level takes. */
static size_t width_of(const struct clr_reduction *reduction, unsigned level)
{
    if (reduction->is_hash)
        return ((reduction->size - 1) / HASH_BLOCK + 1) * CLR_HASH_LANES;
    return ((reduction->size - 1) / LEAF_BYTES >> (FAN_BITS * level)) + 1;
}

/* Takes the program. */
static struct clr_reduction *with_kernels(struct clr_reduction reduction,
                                          struct clr_program *program, bool walks)
{
    reduction.nodes_kernel = clr_own_kernel(program, "clr_measure_nodes", PARAMETERS);
    if (walks)
        reduction.moves_kernel = clr_own_kernel(program, "clr_measure_moves", PARAMETERS);
    reduction.parts_kernel = clr_own_kernel(program, "clr_measure_parts", PARAMETERS);
    if (!reduction.is_hash)
        reduction.element_kernel = clr_own_kernel(program, "clr_measure_element", PARAMETERS);
    clr_program_build_ahead(clr_executor_device(reduction.executor), program);
    clr_unref(program);
    return g_memdup2(&reduction, sizeof reduction);
}

static void define(GString *head, const char *name, size_t value)
{
    g_string_append_printf(head, "#define %s %zu\n", name, value);
}

struct clr_reduction *clr_reduction_new(struct clr_executor *executor, size_t size,
                                        struct clr_type type, unsigned parts, const void *recorded)
{
    const struct clr_scalar *scalar = type.scalar;
    struct clr_reduction reduction = {
        .executor = executor, .size = size, .count = size / scalar->size, .recorded = recorded};
    g_autoptr(GString) head = g_string_new(NULL);

    while (width_of(&reduction, reduction.top) > MAX_TOP_NODES)
        reduction.top++;
    define(head, "LEAF_BYTES", LEAF_BYTES);
    define(head, "FAN_BITS", FAN_BITS);
    define(head, "FAN", 1U << FAN_BITS);
    define(head, "NODE_BYTES", NODE_BYTES);
    define(head, "MOVES_BYTES", MOVES_BYTES);
    define(head, "SIZE", scalar->size);
    define(head, "IS_REAL", scalar->family == CLR_REAL);
    define(head, "IS_SIGNED", scalar->family == CLR_SIGNED);
    define(head, "IS_PADDED", type.lanes == 3);
    g_string_append_printf(head, "#define BITS %s\n#define SIGNED_BITS %s\n",
                           clr_scalar_find(CLR_UNSIGNED, scalar->size)->name,
                           clr_scalar_find(CLR_SIGNED, scalar->size)->name);
#define DEFINE_PART(NAME) \
    define(head, "WANTS_" #NAME, parts >> CLR_PART_##NAME & 1U); \
    define(head, "AT_" #NAME, CLR_PART_##NAME *(CLR_PART_BYTES / sizeof(cl_ulong)));
    CLR_REDUCED_PARTS(DEFINE_PART)
    define(head, "WANTS_DIFFERENCES", parts >> CLR_PART_DIFFERENCES & 1U);
    return with_kernels(reduction, clr_own_program(executor, "reduce.cl", head->str),
                        parts & 1U << CLR_PART_SQUARES ||
                            (parts & 1U << CLR_PART_SUM && scalar->family == CLR_REAL));
}

struct clr_reduction *clr_hash_reduction_new(struct clr_executor *executor, size_t size)
{
    g_autoptr(GString) head = g_string_new("__constant ulong secret[] = {");
    uint64_t secret[CLR_HASH_SECRET_WORDS];

    clr_hash_secret(secret);
    for (size_t i = 0; i < CLR_HASH_SECRET_WORDS; i++)
        g_string_append_printf(head, "%" G_GUINT64_FORMAT "UL,", secret[i]);
    g_string_append(head, "};\n");
    return with_kernels(
        (struct clr_reduction){.executor = executor, .size = size, .count = size, .is_hash = true},
        clr_own_program(executor, "hash.cl", head->str), false);
}

void clr_reduction_forget(struct clr_reduction *reduction)
{
    g_clear_pointer(&reduction->nodes, clr_unref);
    g_clear_pointer(&reduction->moves, clr_unref);
    g_clear_pointer(&reduction->recorded_copy, clr_unref);
}

void clr_reduction_free(struct clr_reduction *reduction)
{
    if (!reduction)
        return;
    clr_reduction_forget(reduction);
    clr_unref(reduction->nodes_kernel);
    clr_unref(reduction->moves_kernel);
    clr_unref(reduction->parts_kernel);
    clr_unref(reduction->element_kernel);
    g_free(reduction);
}

struct clr_program *clr_reduction_program(const struct clr_reduction *reduction)
{
    return reduction->nodes_kernel->program;
}

int clr_reduction_build(const struct clr_reduction *reduction, struct clr_error *err)
{
    return clr_build_own_kernel(reduction->executor, reduction->nodes_kernel, err);
}

static int reserve(struct clr_reduction *reduction, size_t points, struct clr_error *err)
{
    size_t nodes = 0;

    for (unsigned level = 0; level <= reduction->top; level++)
        nodes += width_of(reduction, level) * points;
    clr_reserve_buffer(&reduction->nodes,
                       nodes * (reduction->is_hash ? sizeof(cl_ulong) : NODE_BYTES));
    if (reduction->moves_kernel)
        clr_reserve_buffer(&reduction->moves, nodes * MOVES_BYTES);
    return clr_upload_once(reduction->executor, &reduction->recorded_copy, reduction->recorded,
                           reduction->size, err);
}

static int launch(const struct clr_reduction *reduction, struct clr_kernel *kernel, cl_uint level,
                  const struct clr_stretches ends[2], size_t points, struct clr_error *err)
{
    struct clr_value args[PARAMETERS] = {
        clr_buffer_value(ends[0].buffer),
        clr_ulong_value(ends[0].first),
        clr_ulong_value(ends[0].stride),
        clr_ulong_value(reduction->count),
        clr_value_of_bytes(&reduction->top, sizeof reduction->top),
        clr_value_of_bytes(&level, sizeof level),
        clr_buffer_value(reduction->recorded_copy),
        clr_buffer_value(reduction->nodes),
        clr_buffer_value(reduction->moves),
        clr_buffer_value(ends[1].buffer),
        clr_ulong_value(ends[1].first / sizeof(cl_ulong)),
        clr_ulong_value(ends[1].stride / sizeof(cl_ulong)),
    };
    size_t items = reduction->is_hash ? CLR_HASH_LANES : 1;

    if (kernel == reduction->nodes_kernel || kernel == reduction->moves_kernel)
        items = width_of(reduction, level);
    return clr_launch_own(reduction->executor, kernel, args, items, points, err);
}

int clr_reduction_enqueue(struct clr_reduction *reduction, struct clr_stretches from,
                          struct clr_stretches to, size_t points, struct clr_error *err)
{
    const struct clr_stretches ends[] = {from, to};

    if (reserve(reduction, points, err) < 0)
        return -1;
    for (cl_uint level = 0; level <= reduction->top; level++)
        if (launch(reduction, reduction->nodes_kernel, level, ends, points, err) < 0)
            return -1;
    for (cl_uint level = 0; reduction->moves_kernel && level <= reduction->top; level++)
        if (launch(reduction, reduction->moves_kernel, level, ends, points, err) < 0)
            return -1;
    return launch(reduction, reduction->parts_kernel, 0, ends, points, err);
}

int clr_reduction_pick(const struct clr_reduction *reduction, struct clr_stretches from,
                       struct clr_stretches to, size_t points, struct clr_error *err)
{
    return launch(reduction, reduction->element_kernel, 0, (struct clr_stretches[]){from, to},
                  points, err);
}
