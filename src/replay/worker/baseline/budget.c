#include "replay/worker/baseline/budget.h"

#include <xxhash.h>

enum {
    FIRST_COMMANDS = 2,
    MAX_SETTINGS = 6,
    /* The first commands may overdraw the budget until the file has this size. */
    MAX_OVERDRAWN = 64 << 20,
    /* But not for memory that has filled up bit by bit, as that may be all that was written. */
    MAX_CHANGES_AT_ONCE = 8,
    /* While the budget is tight, one in so many commands that it could pay for is chosen. A fixed
     * rhythm could meet the same kernel of a loop each time. */
    CHANCE = 3,
    PLENTY = 4,
};

struct kind {
    uint64_t commands;
    size_t latest_change;
    size_t setting_count;
    uint64_t settings[MAX_SETTINGS];
};

void clr_budget_init(struct clr_budget *budget, const struct clr_keep_message *request)
{
    *budget = (struct clr_budget){
        .request = request,
        .kinds = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free)};
}

void clr_budget_clear(struct clr_budget *budget)
{
    g_hash_table_unref(budget->kinds);
}

static struct kind *kind_of(struct clr_budget *budget, const struct clr_op *op)
{
    const struct clr_kernel *kernel = clr_launch_of(op) ? op->launch.kernel : NULL;
    const char *name = kernel ? kernel->name : clr_op_name(op->kind);
    uint64_t key = XXH3_64bits_withSeed(name, strlen(name),
                                        kernel && kernel->program ? kernel->program->number : 0);
    struct kind *kind = g_hash_table_lookup(budget->kinds, &key);

    if (!kind) {
        kind = g_new0(struct kind, 1);
        g_hash_table_insert(budget->kinds, g_memdup2(&key, sizeof key), kind);
    }
    return kind;
}

/* It covers a launch's range and its arguments but for memory, or the extent of a transfer. */
static uint64_t setting_of(const struct clr_op *op)
{
    const struct clr_launch *launch = clr_launch_of(op);
    uint64_t hash;

    if (!launch)
        return XXH3_64bits(&op->transfer.extent, sizeof op->transfer.extent);
    hash = XXH3_64bits(&launch->range, sizeof launch->range);
    for (size_t i = 0; i < launch->kernel->count; i++)
        if (launch->args[i].kind == CLR_VALUE_BYTES)
            hash =
                XXH3_64bits_withSeed(clr_value_bytes(&launch->args[i]), launch->args[i].size, hash);
    return hash;
}

static bool is_among_first(struct kind *kind, const struct clr_op *op)
{
    bool is_new = kind->setting_count < MAX_SETTINGS;
    uint64_t setting = is_new ? setting_of(op) : 0;

    for (size_t i = 0; i < kind->setting_count; i++)
        is_new &= kind->settings[i] != setting;
    if (is_new)
        kind->settings[kind->setting_count++] = setting;
    return kind->commands++ < FIRST_COMMANDS || is_new;
}

bool clr_budget_varies(const struct clr_budget *budget, const struct clr_op *op)
{
    struct clr_texts kernels = budget->request->varying;

    for (size_t i = 0; clr_launch_of(op) && i < kernels.count; i++)
        if (strcmp(kernels.items[i], op->launch.kernel->name) == 0)
            return true;
    return false;
}

/* Cheap commands wait for the dear ones, or they would take all that comes in. */
static bool can_pay(struct clr_budget *budget, uint64_t step, size_t cost, uint64_t left)
{
    if (cost >= left && cost <= MAX_CHANGES_AT_ONCE * budget->largest)
        budget->wanted = MAX(budget->wanted, cost);
    cost = MAX(cost, budget->wanted);
    if (cost >= left || (PLENTY * cost >= left && XXH3_64bits(&step, sizeof step) % CHANCE))
        return false;
    budget->wanted = 0;
    return true;
}

enum clr_keeping clr_budget_choose(struct clr_budget *budget, const struct clr_op *op,
                                   uint64_t step, size_t unkept)
{
    const struct clr_keep_message *request = budget->request;
    struct kind *kind = kind_of(budget, op);
    uint64_t allowed = request->spare + budget->changed * request->percent / 100;
    uint64_t left = allowed - MIN(allowed, budget->spent);
    size_t cost = unkept + kind->latest_change;
    bool is_first = is_among_first(kind, op);
    bool may_overdraw = budget->spent < MAX_OVERDRAWN;

    if (request->keeps_all || (may_overdraw && clr_budget_varies(budget, op)))
        return CLR_KEEP_VALUES;
    if (is_first &&
        (unkept < left ||
         (may_overdraw && (clr_result_of(op) || unkept <= MAX_CHANGES_AT_ONCE * budget->largest))))
        return CLR_KEEP_VALUES;
    if (is_first)
        return CLR_KEEP_MANY_SAMPLES;
    return can_pay(budget, step, cost, left) ? CLR_KEEP_VALUES : CLR_KEEP_FEW_SAMPLES;
}

void clr_budget_note_change(struct clr_budget *budget, const struct clr_op *op, size_t changed)
{
    kind_of(budget, op)->latest_change = changed;
    budget->largest = MAX(budget->largest, changed);
    if (clr_launch_of(op))
        budget->changed += changed;
}
