/* The rule about outputs that depend on memory that nothing wrote.
 *
 * New memory is filled with zeros in one trial and with a poison in another. If an output follows
 * the filler, the poison is given to fewer and fewer allocations, until those at fault are known.
 */
#include "replay/worker/check/rules.h"
#include "replay/worker/check/trial.h"

enum { MAX_TRIALS = 64 };

/* As floats they are huge and NaN; as integers, large and -1. */
static const unsigned char poisons[] = {0x7f, 0xff};

static const char fix[] =
    "fill the buffer with clEnqueueFillBuffer before its first use, or write "
    "all that is read; new memory is zero on some drivers and dirty on others";

/* The new allocations that one argument is the first to get. The first group has those that no
 * kernel gets. */
struct group {
    struct clr_kernel *kernel;
    size_t index;
    bool blamed;
};

struct search {
    struct clr_inspection *inspection;
    GArray *groups;
    GHashTable *members; /* from the id of each new allocation to the number of its group */
    struct clr_trial clean;
    struct clr_span poisoned; /* the groups */
    unsigned char poison;
    unsigned trials;
};

static void clear_group(void *group)
{
    clr_unref(((struct group *)group)->kernel);
}

static struct group *group_at(const struct search *search, size_t number)
{
    return &g_array_index(search->groups, struct group, number);
}

static size_t find_group(struct search *search, struct clr_kernel *kernel, size_t index)
{
    for (size_t i = 1; i < search->groups->len; i++)
        if (group_at(search, i)->kernel->object.id == kernel->object.id &&
            group_at(search, i)->index == index)
            return i;
    /* Not the kernel itself, which would keep its buffers alive. */
    g_array_append_vals(
        search->groups,
        &(struct group){clr_kernel_new(kernel->object.id, kernel->program, kernel->name,
                                       (struct clr_params){kernel->count, kernel->params}),
                        index},
        1);
    return search->groups->len - 1;
}

/* `kernel` is NULL outside a launch. */
static void meet(struct search *search, struct clr_memory *memory, struct clr_kernel *kernel,
                 size_t index)
{
    struct clr_memory *owner = clr_memory_owner(memory);
    void *id = GSIZE_TO_POINTER(owner->object.id);
    size_t group = GPOINTER_TO_SIZE(g_hash_table_lookup(search->members, id));

    if (!group && (!owner->defined || g_hash_table_contains(search->members, id))) {
        group = kernel ? find_group(search, kernel, index) : 0;
        g_hash_table_insert(search->members, id, GSIZE_TO_POINTER(group));
    }
    owner->zeroed = group < search->poisoned.begin || group >= search->poisoned.end ||
                    group_at(search, group)->blamed;
}

static int execute(struct clr_trial *trial, const struct clr_op *op, struct clr_error *err)
{
    struct search *search = trial->context;
    const struct clr_transfer *transfer = clr_op_has_transfer(op) ? &op->transfer : NULL;

    for (size_t i = 0; op->kind == CLR_OP_LAUNCH && i < op->launch.kernel->count; i++)
        if (op->launch.args[i].kind == CLR_VALUE_MEMORY)
            meet(search, op->launch.args[i].memory, op->launch.kernel, i);
    if (op->kind == CLR_OP_CREATE && op->object->kind == CLR_OBJECT_MEMORY)
        meet(search, (struct clr_memory *)op->object, NULL, 0);
    if (transfer && transfer->from.memory)
        meet(search, transfer->from.memory, NULL, 0);
    if (transfer && transfer->to.memory &&
        clr_transfer_size(transfer) != clr_memory_owner(transfer->to.memory)->size)
        meet(search, transfer->to.memory, NULL, 0);
    return clr_trial_execute(trial, op, err);
}

static int run_trial(struct search *search, struct clr_trial *trial, struct clr_span groups,
                     size_t keep, struct clr_error *err)
{
    int status;

    *trial = (struct clr_trial){search->inspection, search->poison, execute, NULL, search, keep};
    search->poisoned = groups;
    search->trials++;
    if (groups.begin < groups.end)
        clr_report_finding(
            search->inspection, (struct clr_site){"uninitialized-read", .provisional = true}, fix,
            "the replay ends well if new memory is zero, and not if it is 0x%02x", search->poison);
    status = clr_trial_run(trial, err);
    if (status == 0)
        clr_withdraw_finding();
    return status;
}

static void describe(struct search *search, struct clr_site site, const struct clr_output *clean,
                     const struct clr_output *dirty)
{
    const struct clr_origin *origin = &clean->origin;
    size_t count = 0;
    size_t first = 0;
    bool computed = false;

    for (size_t i = clean->size; i > 0; i--) {
        if (clean->bytes[i - 1] == dirty->bytes[i - 1])
            continue;
        count++;
        first = i - 1;
        computed |= clean->bytes[first] || dirty->bytes[first] != search->poison;
    }
    if (count)
        clr_report_finding(search->inspection, site, fix,
                           "%zu of the %zu bytes of read%zu%s%s%s %s %s that nothing wrote; the "
                           "first is byte %zu",
                           count, clean->size, clean->number,
                           origin->kernel ? ", from kernel " : "",
                           origin->kernel ? origin->kernel : "", origin->kernel ? "," : "",
                           computed ? "depend on" : "are",
                           site.argument ? "bytes of this argument's memory" : "memory", first);
}

/* Both trials are run again, to keep the output and to see that neither was chance. */
static int blame(struct search *search, struct clr_span groups, const struct clr_trial *first,
                 struct clr_error *err)
{
    size_t output = clr_trial_difference(&search->clean, first);
    const struct group *group = group_at(search, groups.begin);
    struct clr_site site = {"uninitialized-read"};
    struct clr_trial clean = {0};
    struct clr_trial dirty = {0};
    int status;

    if (groups.end - groups.begin == 1 && group->kernel)
        site = clr_argument_site(site.rule, group->kernel, group->index);
    status = run_trial(search, &clean, (struct clr_span){0}, output, err) < 0
                 ? -1
                 : run_trial(search, &dirty, groups, output, err);
    if (status == 0) {
        clr_trial_forget_unstable(&search->clean, &clean);
        if (clr_trial_difference(&search->clean, &dirty) == output)
            describe(search, site, clean.kept, dirty.kept);
    }
    for (size_t i = groups.begin; i < groups.end; i++)
        group_at(search, i)->blamed = true;
    clr_trial_clear(&clean);
    clr_trial_clear(&dirty);
    return status;
}

/* Returns whether the poison in these groups changes an output, or -1. */
static int narrow(struct search *search, struct clr_span groups, struct clr_error *err)
{
    size_t middle = (groups.begin + groups.end) / 2;
    struct clr_trial trial;
    int found = run_trial(search, &trial, groups, 0, err);
    int halves[2] = {0, 0};

    if (found == 0)
        found = clr_trial_difference(&search->clean, &trial) > 0;
    if (found > 0 && middle > groups.begin && search->trials < MAX_TRIALS) {
        halves[0] = narrow(search, (struct clr_span){groups.begin, middle}, err);
        if (halves[0] >= 0)
            halves[1] = narrow(search, (struct clr_span){middle, groups.end}, err);
    }
    if (halves[0] < 0 || halves[1] < 0 ||
        (found > 0 && !halves[0] && !halves[1] && blame(search, groups, &trial, err) < 0))
        found = -1;
    clr_trial_clear(&trial);
    return found;
}

int clr_inspect_unwritten(struct clr_inspection *inspection, struct clr_error *err)
{
    g_autoptr(GArray) groups = g_array_set_size(g_array_new(false, true, sizeof(struct group)), 1);
    g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);
    struct search search = {inspection, groups, members};
    struct clr_trial repeat = {0};
    int status;

    g_array_set_clear_func(groups, clear_group);
    status = run_trial(&search, &search.clean, (struct clr_span){0}, 0, err);
    if (status == 0 && g_hash_table_size(members) &&
        (status = run_trial(&search, &repeat, (struct clr_span){0}, 0, err)) == 0) {
        clr_trial_forget_unstable(&search.clean, &repeat);
        for (size_t i = 0; i < CLR_COUNT(poisons) && status >= 0; i++) {
            search.poison = poisons[i];
            status = narrow(&search, (struct clr_span){0, groups->len}, err);
        }
        if (status >= 0 && !clr_trial_has_output(&search.clean))
            status = clr_fail(err, CLR_CANNOT_RUN,
                              "the program uses new memory, and has no stable output that would "
                              "show a read of it; read a result back");
    }
    clr_trial_clear(&repeat);
    clr_trial_clear(&search.clean);
    return status < 0 ? -1 : 0;
}
