#include "tools/sweep/sweep_size.h"

#include "patch/target.h"
#include "points/measure_text.h"
#include "tools/tuned/problem_size.h"

struct targets {
    GPtrArray *assignments;
    GHashTable *seen;
};

static void add_target(void *context, const char *option, const char *target, const char *value)
{
    struct targets *targets = context;

    (void)option;
    if (g_hash_table_add(targets->seen, g_strdup(target)))
        g_ptr_array_add(targets->assignments, clr_join_assignment(target, value));
}

json_t *clr_size_of_sweep(const struct clr_sweep *sweep, struct clr_error *err)
{
    g_autoptr(GPtrArray) assignments = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    clr_sweep_each_value(sweep, add_target, &(struct targets){assignments, seen});
    return clr_problem_size(sweep->trace, clr_texts_of_array(assignments), err);
}

json_t *clr_launches_for_label(const struct clr_sweep *sweep)
{
    const struct clr_sweep_options *options = &sweep->settings.options;
    bool is_wanted = options->goal || options->shards > 1;
    struct clr_error ignored;

    for (const char *const *measure = options->measures; *measure; measure++)
        is_wanted |= clr_measure_is_from(*measure, CLR_FROM_TIMES);
    return is_wanted && sweep->trace ? clr_size_of_sweep(sweep, &ignored) : NULL;
}
