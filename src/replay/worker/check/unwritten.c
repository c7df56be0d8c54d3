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
    GHashTable *members; /* It gives the group of each new allocation, by its id. */
    struct clr_trial clean;
    struct clr_span poisoned; /* This is a range of groups. */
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
    g_array_append_vals(search->groups, &(struct group){.kernel = clr_ref(kernel), .index = index},
                        1);
    return search->groups->len - 1;
}

/* `kernel` is NULL outside a launch. */
static void meet(struct clr_trial *trial, struct clr_memory *memory, struct clr_kernel *kernel,
                 size_t index)
{
    struct search *search = trial->context;
    struct clr_memory *owner = clr_memory_owner(memory);
    struct clr_storage *storage = clr_executor_storage(trial->executor, owner);
    void *id = GSIZE_TO_POINTER(owner->object.id);
    size_t group = GPOINTER_TO_SIZE(g_hash_table_lookup(search->members, id));

    if (!group && (!storage->defined || g_hash_table_contains(search->members, id))) {
        group = kernel ? find_group(search, kernel, index) : 0;
        g_hash_table_insert(search->members, id, GSIZE_TO_POINTER(group));
    }
    storage->zeroed = group < search->poisoned.begin || group >= search->poisoned.end ||
                      group_at(search, group)->blamed;
}

static int before_op(struct clr_trial *trial, const struct clr_op *op, struct clr_error *err)
{
    const struct clr_transfer *transfer = clr_op_has_transfer(op) ? &op->transfer : NULL;

    (void)err;
    for (size_t i = 0; i < clr_op_argument_count(op); i++)
        if (op->launch.args[i].kind == CLR_VALUE_MEMORY)
            meet(trial, op->launch.args[i].memory, op->launch.kernel, i);
    if (clr_allocation_of(op))
        meet(trial, op->memory, NULL, 0);
    if (transfer && transfer->from.memory)
        meet(trial, transfer->from.memory, NULL, 0);
    if (transfer && transfer->to.memory &&
        clr_transfer_size(transfer) != clr_memory_owner(transfer->to.memory)->size)
        meet(trial, transfer->to.memory, NULL, 0);
    return 0;
}

static int run_trial(struct search *search, struct clr_trial *trial, struct clr_span groups,
                     const size_t *keep, struct clr_error *err)
{
    int status;

    *trial = (struct clr_trial){.inspection = search->inspection,
                                .filler = search->poison,
                                .before = before_op,
                                .context = search,
                                .keep = keep};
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

static void describe(struct search *search, struct clr_site site, const struct clr_output *output,
                     const unsigned char *clean, const unsigned char *dirty)
{
    const struct clr_origin *origin = &output->origin;
    size_t count = 0;
    size_t first = 0;
    bool computed = false;

    for (size_t i = output->size; i > 0; i--) {
        if (clean[i - 1] == dirty[i - 1])
            continue;
        count++;
        first = i - 1;
        computed |= clean[first] || dirty[first] != search->poison;
    }
    if (count)
        clr_report_finding(search->inspection, site, fix,
                           "%zu of the %zu bytes of read%zu%s%s%s %s %s that nothing wrote; the "
                           "first is byte %zu",
                           count, output->size, output->number,
                           origin->kernel ? ", from kernel " : "",
                           origin->kernel ? origin->kernel : "", origin->kernel ? "," : "",
                           computed ? "depend on" : "are",
                           site.argument ? "bytes of this argument's memory" : "memory", first);
}

/* Both trials are run again, to keep the output and to see that neither was chance. */
static int blame(struct search *search, struct clr_span groups, size_t output,
                 struct clr_error *err)
{
    const struct group *group = group_at(search, groups.begin);
    struct clr_site site = {"uninitialized-read"};
    struct clr_trial clean = {0};
    struct clr_trial dirty = {0};
    size_t again;
    int status;

    if (groups.end - groups.begin == 1 && group->kernel)
        site = clr_argument_site(site.rule, group->kernel, group->index);
    status = run_trial(search, &clean, (struct clr_span){0}, &output, err) < 0
                 ? -1
                 : run_trial(search, &dirty, groups, &output, err);
    if (status == 0) {
        clr_trial_forget_unstable(&search->clean, &clean);
        if (clr_trials_differ(&search->clean, &dirty, &again) && again == output)
            describe(search, site, clean.kept, clean.kept_bytes, dirty.kept_bytes);
    }
    for (size_t i = groups.begin; i < groups.end; i++)
        group_at(search, i)->blamed = true;
    clr_trial_clear(&clean);
    clr_trial_clear(&dirty);
    return status;
}

/* Blames the smallest ranges of these groups whose poison changes an output, and sets *found if the
 * poison in all of them does. */
static int narrow(struct search *search, struct clr_span groups, bool *found, struct clr_error *err)
{
    size_t middle = (groups.begin + groups.end) / 2;
    bool found_in_half = false;
    struct clr_trial trial;
    size_t output;
    int status = run_trial(search, &trial, groups, NULL, err);
    bool differs = status == 0 && clr_trials_differ(&search->clean, &trial, &output);

    if (differs && middle > groups.begin && search->trials < MAX_TRIALS &&
        (narrow(search, (struct clr_span){groups.begin, middle}, &found_in_half, err) < 0 ||
         narrow(search, (struct clr_span){middle, groups.end}, &found_in_half, err) < 0))
        status = -1;
    if (status == 0 && differs && !found_in_half)
        status = blame(search, groups, output, err);
    *found |= differs;
    clr_trial_clear(&trial);
    return status;
}

int clr_inspect_unwritten(struct clr_inspection *inspection, struct clr_error *err)
{
    g_autoptr(GArray) groups = g_array_set_size(g_array_new(false, true, sizeof(struct group)), 1);
    g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);
    struct search search = {.inspection = inspection, .groups = groups, .members = members};
    struct clr_trial repeat = {0};
    int status;

    g_array_set_clear_func(groups, clear_group);
    status = run_trial(&search, &search.clean, (struct clr_span){0}, NULL, err);
    if (status == 0 && g_hash_table_size(members) &&
        (status = run_trial(&search, &repeat, (struct clr_span){0}, NULL, err)) == 0) {
        clr_trial_forget_unstable(&search.clean, &repeat);
        for (size_t i = 0; i < CLR_COUNT(poisons) && status == 0; i++) {
            search.poison = poisons[i];
            status = narrow(&search, (struct clr_span){0, groups->len}, &(bool){false}, err);
        }
        if (status == 0 && !clr_trial_has_output(&search.clean))
            status = clr_fail(err, CLR_CANNOT_RUN,
                              "the program uses new memory, and has no stable output that would "
                              "show a read of it; read a result back");
    }
    clr_trial_clear(&repeat);
    clr_trial_clear(&search.clean);
    return status;
}
