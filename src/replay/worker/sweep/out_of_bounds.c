#include "replay/worker/sweep/out_of_bounds.h"

#include "graph/access.h"
#include "replay/engine/views.h"

#include <xxhash.h>

/* A race with two outcomes follows the guards through this many runs once in 65,536 times. */
enum { CONFIRMING_RUNS = 16 };
enum { DIGEST_PIECE = 16 << 20 };

static bool is_input(const struct clr_plan *plan, const struct clr_memory *root)
{
    return !clr_plan_is_per_point(plan, root) && !root->is_program_state && !root->is_address_space;
}

/* It goes along the last dimension in pieces, so that the host never holds a large copy. */
static int add_to_digest(struct clr_executor *executor, struct clr_memory *memory, uint64_t *digest,
                         struct clr_error *err)
{
    const struct clr_extent whole = clr_whole_extent(memory);
    struct clr_transfer read = {.from = {memory}, .extent = whole};
    size_t axis = 2;
    size_t step;

    while (axis && whole.size[axis] == 1)
        axis--;
    step = MAX(DIGEST_PIECE / (clr_whole_size(memory) / whole.size[axis]), 1);
    for (size_t at = 0; at < whole.size[axis]; at += step) {
        g_autoptr(GBytes) bytes = NULL;

        read.from.place.origin[axis] = at;
        read.extent.size[axis] = MIN(step, whole.size[axis] - at);
        bytes = clr_view(executor, &read, err);
        if (!bytes)
            return -1;
        *digest =
            XXH3_64bits_withSeed(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), *digest);
    }
    return 0;
}

int clr_digest_inputs(const struct clr_prepared_plan *prepared, uint64_t *digest,
                      struct clr_error *err)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct clr_access access;

    *digest = 0;
    /* With a plan for each point, any damage has the common work run again: see clr_group_free. */
    for (guint i = 0; prepared->space->group > 1 && i < prepared->plan.body->len; i++) {
        CLR_EACH_ACCESS (prepared->plan.body->pdata[i], access) {
            if (is_input(&prepared->plan, access.root) && g_hash_table_add(seen, access.root) &&
                add_to_digest(prepared->executor, access.root, digest, err) < 0)
                return -1;
        }
    }
    return 0;
}

int clr_fail_worker(const struct clr_prepared_plan *prepared, struct clr_error *err)
{
    prepared->device->failed = true;
    return clr_fail_in(err, "failed");
}

int clr_check_inputs(const struct clr_prepared_plan *prepared, struct clr_error *err)
{
    uint64_t digest;

    for (guint i = 0; i < prepared->reads->len; i++) {
        struct clr_reduced_output *reduced =
            clr_prepared_reduced(prepared, clr_read_of(prepared->reads->pdata[i]));

        if (reduced)
            clr_reduced_output_forget(reduced);
    }
    if (clr_digest_inputs(prepared, &digest, err) < 0)
        return -1;
    if (digest == prepared->input_digest)
        return 0;
    clr_error_set(err, CLR_FAILED, "out of bounds: a store into memory that all points share");
    return clr_fail_worker(prepared, err);
}

int clr_repair_guards(const struct clr_prepared_plan *prepared, struct clr_damage *damage,
                      struct clr_error *err)
{
    struct clr_damage found;

    if (clr_guards_mend(prepared->guards, &found, err) < 0)
        return -1;
    if (!damage->guard)
        *damage = found;
    if (!damage->guard)
        return 0;
    if (!found.may_go_further)
        return clr_check_inputs(prepared, err);
    clr_fail_stray_store(*damage, NULL, err);
    return clr_fail_worker(prepared, err);
}

/* Runs the launches one by one. *culprit stays NULL if the store does not happen again. */
static int find_store(const struct clr_prepared_plan *prepared, struct clr_damage damage,
                      const struct clr_launch **culprit, struct clr_error *err)
{
    bool found = false;

    clr_prepared_reset_programs(prepared);
    for (guint i = 0; i < prepared->plan.body->len && !found; i++) {
        const struct clr_op *op = prepared->plan.body->pdata[i];

        if (!clr_read_of(op) && clr_prepared_execute(prepared, op, NULL, err) < 0)
            return -1;
        if (clr_launch_of(op) && clr_guards_have_damage(prepared->guards, damage, &found, err) < 0)
            return -1;
        *culprit = found ? &op->launch : NULL;
    }
    return clr_repair_guards(prepared, &damage, err);
}

int clr_explain_store(const struct clr_prepared_plan *prepared, struct clr_damage damage,
                      char **status, struct clr_error *err)
{
    const struct clr_launch *culprit = NULL;

    if (damage.guard->writers->len > 1 && find_store(prepared, damage, &culprit, err) < 0)
        return -1;
    clr_fail_stray_store(damage, culprit, err);
    *status = clr_failed_status(err);
    return 0;
}

/* Runs the point with that many guards inverted. */
static int digest_run(const struct clr_prepared_plan *prepared, size_t inverted, uint64_t *digest,
                      struct clr_error *err)
{
    g_autoptr(GPtrArray) outputs = clr_outputs_for(prepared, prepared->reads);

    clr_prepared_reset_programs(prepared);
    if (clr_guards_invert(prepared->guards, inverted, err) < 0 ||
        clr_prepared_enqueue(prepared, prepared->plan.body, outputs, err) < 0 ||
        clr_prepared_collect(prepared, outputs, err) < 0)
        return -1;
    *digest = 0;
    for (guint i = 0; i < outputs->len; i++) {
        const struct clr_output *output = outputs->pdata[i];

        *digest = XXH3_64bits_withSeed(clr_executor_bytes(prepared->executor, output), output->size,
                                       *digest);
    }
    return 0;
}

/* *guard gets one whose value the outputs follow, and stays NULL if they vary by themselves. */
static int find_read(const struct clr_prepared_plan *prepared, const struct clr_guard **guard,
                     struct clr_error *err)
{
    size_t harmless = 0;
    size_t harmful = clr_guards_count(prepared->guards);
    uint64_t digests[2];
    uint64_t digest;

    for (size_t run = 0; run < CONFIRMING_RUNS; run++) {
        if (digest_run(prepared, run % 2 * harmful, &digest, err) < 0)
            return -1;
        if (run < 2)
            digests[run] = digest;
        if (digest != digests[run % 2] || (run == 1 && digest == digests[0]))
            return 0;
    }
    while (harmful - harmless > 1) {
        size_t middle = (harmless + harmful) / 2;

        if (digest_run(prepared, middle, &digest, err) < 0)
            return -1;
        if (digest == digests[0])
            harmless = middle;
        else
            harmful = middle;
    }
    *guard = harmful ? clr_guard_at(prepared->guards, harmless) : NULL;
    return 0;
}

int clr_explain_difference(const struct clr_prepared_plan *prepared, char **status,
                           struct clr_error *err)
{
    const struct clr_guard *guard = NULL;
    struct clr_damage damage = {0};

    if (clr_guards_set(prepared->guards, CLR_GUARD_USUAL, err) < 0 ||
        find_read(prepared, &guard, err) < 0 || clr_guards_invert(prepared->guards, 0, err) < 0 ||
        clr_repair_guards(prepared, &damage, err) < 0)
        return -1;
    if (guard) {
        clr_fail_stray_read(guard, err);
        *status = clr_failed_status(err);
    }
    return 0;
}
