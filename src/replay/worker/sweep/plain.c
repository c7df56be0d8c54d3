#include "replay/worker/sweep/plain.h"

#include "graph/access.h"
#include "replay/engine/views.h"
#include "replay/worker/sweep/out_of_bounds.h"
#include "replay/worker/sweep/timing.h"

#include <xxhash.h>

enum { MAX_QUEUED_POINTS = 64, CACHED_BYTES = 1 << 20, MAX_QUEUED_BYTES = 4 << 20 };
/* Outputs of more bytes are not worth holding twice for the sake of overlap. */
enum { MAX_DOUBLED_BYTES = 64 << 20 };
/* For fewer points, pinning memory takes longer than it saves. */
enum { MIN_PINNED_POINTS = 32 };

/* What one run of the body gives. */
struct pass {
    GPtrArray *outputs; /* by read: NULL for one that is viewed */
    GPtrArray *guards;
    uint64_t digest;            /* of the viewed ones, if the plan runs each point twice */
    enum clr_guard_value value; /* that the guards should have */
};

/* A queued point. The first pass is used only if the plan runs each point twice. */
struct entry {
    struct pass first, last;
};

struct plain {
    const struct clr_prepared_plan *prepared;
    struct clr_points points;
    struct clr_point_sink sink;
    GPtrArray *swept;   /* the body's arguments that have a slot */
    GHashTable *viewed; /* the set of the reads that are looked at in place, after the body */
    const unsigned char **bytes;
    struct entry ring[MAX_QUEUED_POINTS];
    size_t depth; /* how much of the ring is in use */
    size_t
        limit; /* on the number of queued points: one after a suspicion, and then growing again */

    /* Counts of points, from the first. */
    uint64_t enqueued, delivered;
    uint64_t inspected; /* after which the guards were intact in their whole width */
};

static size_t total_size(const GPtrArray *outputs)
{
    size_t bytes = 0;

    for (guint i = 0; i < outputs->len; i++)
        if (outputs->pdata[i])
            bytes += ((const struct clr_output *)outputs->pdata[i])->size;
    return bytes;
}

static const GPtrArray *guard_reads(const struct clr_prepared_plan *prepared)
{
    return prepared->guard_check ? clr_guard_check_reads(prepared->guard_check)
                                 : clr_guards_reads(prepared->guards);
}

static struct pass new_pass(const struct plain *plain)
{
    const struct clr_prepared_plan *prepared = plain->prepared;
    struct pass pass = {.outputs = clr_outputs_for(prepared, prepared->reads),
                        .guards = clr_outputs_for(prepared, guard_reads(prepared))};

    for (guint i = 0; i < prepared->reads->len; i++)
        if (g_hash_table_contains(plain->viewed, prepared->reads->pdata[i]))
            g_clear_pointer(&pass.outputs->pdata[i], clr_unref);
    return pass;
}

static void pin_ring(const struct plain *plain)
{
    g_autoptr(GPtrArray) outputs = g_ptr_array_new();

    for (const struct entry *entry = plain->ring; entry < plain->ring + plain->depth; entry++) {
        g_ptr_array_extend(outputs, entry->last.outputs, NULL, NULL);
        g_ptr_array_extend(outputs, entry->last.guards, NULL, NULL);
        if (plain->prepared->runs_twice) {
            g_ptr_array_extend(outputs, entry->first.outputs, NULL, NULL);
            g_ptr_array_extend(outputs, entry->first.guards, NULL, NULL);
        }
    }
    clr_executor_pin(plain->prepared->executor, outputs);
}

/* A view shows the memory as the body leaves it, so nothing may write there after the read. */
static void find_viewed(const struct plain *plain)
{
    const struct clr_prepared_plan *prepared = plain->prepared;
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    struct clr_access access;
    bool any = false;

    for (guint i = 0; i < prepared->reads->len; i++)
        any |= clr_is_worth_a_view(prepared->device,
                                   &((const struct clr_op *)prepared->reads->pdata[i])->transfer);
    for (guint i = prepared->plan.body->len; any && i > 0; i--) {
        struct clr_op *op = prepared->plan.body->pdata[i - 1];

        if (clr_read_of(op) && clr_is_worth_a_view(prepared->device, &op->transfer) &&
            !clr_prepared_reduced(prepared, clr_read_of(op)) &&
            !clr_folded_size(prepared->folded, clr_read_of(op)) &&
            !g_hash_table_contains(written, op->transfer.from.memory->root))
            g_hash_table_add(plain->viewed, op);
        CLR_EACH_ACCESS (op, access)
            if (access.writes)
                g_hash_table_add(written, access.root);
    }
}

static void clear_pass(struct pass *pass)
{
    g_ptr_array_unref(pass->outputs);
    g_ptr_array_unref(pass->guards);
}

/* So few that the outputs stay in the caches, unless each queue of points ends with an inspection
 * of guards that are wider than that. */
static size_t queued_bytes(const struct clr_prepared_plan *prepared)
{
    size_t inspected = 0;

    for (size_t i = 0; prepared->runs_twice && i < clr_guards_count(prepared->guards); i++)
        if (clr_guard_at(prepared->guards, i)->is_writable)
            inspected += clr_guard_at(prepared->guards, i)->width;
    return CLAMP(inspected, CACHED_BYTES, MAX_QUEUED_BYTES);
}

static bool have_same_sizes(const GPtrArray *one, const GPtrArray *other)
{
    bool same = one->len == other->len;

    for (guint i = 0; same && i < one->len; i++) {
        const struct clr_output *first = one->pdata[i];
        const struct clr_output *second = other->pdata[i];

        same = first && second ? first->size == second->size : first == second;
    }
    return same;
}

/* A function's single points share their outputs, which are thus worth pinning: a GPU's driver
 * waits in each read to other memory. */
static void take_lasting_entry(struct plain *plain, const struct pass *model)
{
    enum { FIRST_OUTPUTS, FIRST_GUARDS, LAST_OUTPUTS, LAST_GUARDS, LISTS };
    GPtrArray *kept = plain->prepared->lasting_outputs;
    struct entry *entry = plain->ring;
    GPtrArray **lists[LISTS] = {&entry->first.outputs, &entry->first.guards, &entry->last.outputs,
                                &entry->last.guards};

    if (kept->len && have_same_sizes(kept->pdata[LAST_OUTPUTS], model->outputs) &&
        have_same_sizes(kept->pdata[LAST_GUARDS], model->guards)) {
        for (size_t i = 0; i < LISTS; i++)
            *lists[i] = g_ptr_array_ref(kept->pdata[i]);
        return;
    }
    *entry = (struct entry){new_pass(plain), new_pass(plain)};
    g_ptr_array_set_size(kept, 0);
    for (size_t i = 0; i < LISTS; i++)
        g_ptr_array_add(kept, g_ptr_array_ref(*lists[i]));
    if (!plain->prepared->device->is_cpu)
        pin_ring(plain);
}

static void fill_ring(struct plain *plain, const struct pass *model)
{
    const struct clr_space *space = plain->prepared->space;

    if (plain->points.count == 1 && space->later_points && space->group > 1) {
        take_lasting_entry(plain, model);
        return;
    }
    for (size_t i = 0; i < plain->depth; i++)
        plain->ring[i] = (struct entry){new_pass(plain), new_pass(plain)};
    if (plain->points.count >= MIN_PINNED_POINTS && !plain->prepared->device->is_cpu)
        pin_ring(plain);
}

static void set_up(struct plain *plain)
{
    const struct clr_prepared_plan *prepared = plain->prepared;
    struct pass model;
    size_t bytes;

    find_viewed(plain);
    model = new_pass(plain);
    bytes = 1 + total_size(model.outputs) + total_size(model.guards);
    for (guint i = 0; i < prepared->plan.body->len; i++) {
        const struct clr_op *op = prepared->plan.body->pdata[i];

        for (size_t j = 0; j < clr_op_argument_count(op); j++)
            if (op->launch.args[j].slot)
                g_ptr_array_add(plain->swept, &op->launch.args[j]);
    }
    plain->depth = prepared->careful || prepared->timing || g_hash_table_size(plain->viewed) ||
                           bytes > MAX_DOUBLED_BYTES
                       ? 1
                       : CLAMP(queued_bytes(prepared) / bytes, 2, MAX_QUEUED_POINTS);
    plain->limit = plain->depth = MIN(plain->depth, plain->points.count);
    fill_ring(plain, &model);
    clear_pass(&model);
}

static struct entry *entry_at(struct plain *plain, uint64_t index)
{
    return &plain->ring[index % plain->depth];
}

/* Adds the view to `views`, and returns its bytes; or NULL. */
static const unsigned char *view_read(const struct clr_prepared_plan *prepared, size_t read,
                                      GPtrArray *views, struct clr_error *err)
{
    GBytes *view = clr_view(prepared->executor,
                            &((const struct clr_op *)prepared->reads->pdata[read])->transfer, err);

    if (!view)
        return NULL;
    g_ptr_array_add(views, view);
    return g_bytes_get_data(view, NULL);
}

static int deliver(struct plain *plain, const char *failure, struct clr_error *err)
{
    const GPtrArray *outputs = entry_at(plain, plain->delivered)->last.outputs;
    g_autoptr(GPtrArray) views = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    struct clr_timing *timing = plain->prepared->timing;
    struct clr_result result = {.point = plain->points.items[plain->delivered++],
                                .failure = failure,
                                .outputs = plain->bytes};

    for (guint i = 0; i < outputs->len && !failure; i++) {
        plain->bytes[i] = outputs->pdata[i]
                              ? clr_executor_bytes(plain->prepared->executor, outputs->pdata[i])
                              : view_read(plain->prepared, i, views, err);
        if (!outputs->pdata[i] && !plain->bytes[i])
            return -1;
    }
    if (timing && !failure)
        clr_timing_report(timing, &result);
    return plain->sink.take(plain->sink.context, &result, err);
}

/* *damage keeps what it has. */
static int collect(const struct clr_prepared_plan *prepared, const struct pass *pass,
                   struct clr_damage *damage, struct clr_error *err)
{
    if (clr_prepared_collect(prepared, pass->outputs, err) < 0 ||
        clr_prepared_collect(prepared, pass->guards, err) < 0)
        return -1;
    if (!damage->guard)
        *damage = prepared->guard_check
                      ? clr_guard_check_examine(prepared->guard_check, pass->guards)
                      : clr_guards_examine(prepared->guards, pass->guards, pass->value);
    return 0;
}

static bool passes_agree(const struct clr_executor *executor, const struct entry *entry)
{
    for (guint i = 0; i < entry->last.outputs->len; i++) {
        const struct clr_output *first = entry->first.outputs->pdata[i];
        const struct clr_output *last = entry->last.outputs->pdata[i];

        if (last && memcmp(clr_executor_bytes(executor, first), clr_executor_bytes(executor, last),
                           last->size) != 0)
            return false;
    }
    return entry->first.digest == entry->last.digest;
}

/* Gives the body the values of that point. */
static int set_values(const struct plain *plain, uint64_t index, struct clr_error *err)
{
    if (clr_prepared_evaluate(plain->prepared, plain->points.items[index], err) < 0)
        return -1;
    for (guint i = 0; i < plain->swept->len; i++) {
        struct clr_value *arg = plain->swept->pdata[i];
        size_t slot = arg->slot - 1U;

        clr_value_clear(arg);
        *arg = clr_value_copy(&plain->prepared->values[slot]);
    }
    return 0;
}

/* The queued points will run again, starting with one alone. */
static void take_back(struct plain *plain)
{
    plain->enqueued = plain->inspected = plain->delivered;
    plain->limit = 1;
}

/* A suspect that is not alone may have spoilt the others, or have been blamed for one of them. */
static int resolve_suspect(struct plain *plain, struct clr_damage damage, struct clr_error *err)
{
    const struct clr_prepared_plan *prepared = plain->prepared;
    g_autofree char *status = NULL;

    if (clr_repair_guards(prepared, &damage, err) < 0)
        return -1;
    if (plain->enqueued - plain->delivered > 1) {
        take_back(plain);
        return clr_executor_finish(prepared->executor, err);
    }
    if (set_values(plain, plain->delivered, err) < 0 ||
        (damage.guard ? clr_explain_store(prepared, damage, &status, err)
                      : clr_explain_difference(prepared, &status, err)) < 0)
        return -1;
    plain->limit = 1;
    return deliver(plain, status, err);
}

/* The whole of the guards is too much to read for each point, so it is read for all that are
 * queued. If points all touch the same bytes, the first ones speak for the others. */
static bool is_due_for_inspection(const struct plain *plain)
{
    return plain->inspected <= plain->delivered &&
           (plain->prepared->runs_twice || !clr_guards_have_held(plain->prepared->guards));
}

static int finish_oldest(struct plain *plain, struct clr_error *err)
{
    const struct clr_prepared_plan *prepared = plain->prepared;
    const struct entry *entry = entry_at(plain, plain->delivered);
    const GPtrArray *guards = entry->last.guards;
    struct clr_damage damage = {0};

    /* One wait for the point's last read spares the thread a sleep for each of the others. */
    if (guards->len &&
        clr_executor_collect(prepared->executor, guards->pdata[guards->len - 1], err) < 0)
        return -1;
    if ((prepared->runs_twice && collect(prepared, &entry->first, &damage, err) < 0) ||
        collect(prepared, &entry->last, &damage, err) < 0)
        return -1;
    if (!damage.guard && is_due_for_inspection(plain)) {
        plain->inspected = plain->enqueued;
        if (clr_repair_guards(prepared, &damage, err) < 0)
            return -1;
    }
    if (damage.guard || (prepared->runs_twice && !passes_agree(prepared->executor, entry)))
        return resolve_suspect(plain, damage, err);
    plain->limit = MIN(2 * plain->limit, plain->depth);
    return deliver(plain, NULL, err);
}

static int digest_viewed(const struct clr_prepared_plan *prepared, struct pass *pass,
                         struct clr_error *err)
{
    pass->digest = 0;
    for (guint i = 0; i < pass->outputs->len; i++) {
        g_autoptr(GPtrArray) views = NULL;
        const unsigned char *bytes;

        if (pass->outputs->pdata[i])
            continue;
        views = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
        bytes = view_read(prepared, i, views, err);
        if (!bytes)
            return -1;
        pass->digest =
            XXH3_64bits_withSeed(bytes, clr_prepared_read_size(prepared, i), pass->digest);
    }
    return 0;
}

static int enqueue_pass(const struct clr_prepared_plan *prepared, struct pass *pass,
                        struct clr_error *err)
{
    pass->value = clr_guards_value(prepared->guards);
    clr_prepared_reset_programs(prepared);
    if (clr_prepared_enqueue(prepared, prepared->plan.body, pass->outputs, err) < 0 ||
        (prepared->runs_twice && digest_viewed(prepared, pass, err) < 0) ||
        (prepared->guard_check && clr_guard_check_enqueue(prepared->guard_check, err) < 0))
        return -1;
    return clr_prepared_enqueue(prepared, guard_reads(prepared), pass->guards, err);
}

/* A timed point that runs several times anyway needs no extra run. */
static int enqueue_point(const struct clr_prepared_plan *prepared, struct entry *entry,
                         struct clr_error *err)
{
    struct clr_progress *progress = prepared->device->progress;
    uint64_t launches = progress->launches;
    size_t runs = clr_timing_runs(prepared->timing);
    size_t run = prepared->runs_twice && runs > 1 ? 1 : 0;

    if (prepared->runs_twice &&
        (enqueue_pass(prepared, &entry->first, err) < 0 ||
         (run && clr_timing_take(prepared->timing, 0, err) < 0) ||
         clr_guards_set(prepared->guards, clr_other_guard_value(entry->first.value), err) < 0))
        return -1;
    /* The count is of the trace's own work, and an extra run is only a check. */
    if (!run)
        progress->launches = launches;
    for (; run < runs; run++)
        if (enqueue_pass(prepared, &entry->last, err) < 0 ||
            (prepared->timing && clr_timing_take(prepared->timing, run, err) < 0))
            return -1;
    return 0;
}

/* A refusal is the point's own only if all that came before it ends well: on a GPU, an earlier
 * fault also shows as a refusal. So the point is tried again once it is alone. */
static int fail_point(struct plain *plain, struct clr_error *err)
{
    const struct clr_prepared_plan *prepared = plain->prepared;
    g_autofree char *reason = clr_failed_status(err);
    struct clr_damage damage = {0};

    /* What has run of the point may have gone out of bounds. */
    if (err->code == CLR_FAILED || clr_executor_finish(prepared->executor, err) < 0 ||
        clr_repair_guards(prepared, &damage, err) < 0)
        return -1;
    prepared->device->failed = false;
    plain->limit = 1;
    if (plain->enqueued == plain->delivered) {
        plain->enqueued++;
        return deliver(plain, reason, err);
    }
    if (damage.guard)
        take_back(plain);
    while (plain->delivered < plain->enqueued)
        if (finish_oldest(plain, err) < 0)
            return -1;
    return 0;
}

static int start_next(struct plain *plain, struct clr_error *err)
{
    const struct clr_prepared_plan *prepared = plain->prepared;

    clr_prepared_note_started(prepared, plain->points.first + plain->enqueued + 1);
    clr_prepared_foresee(prepared, plain->points, plain->enqueued);
    if (set_values(plain, plain->enqueued, err) < 0 ||
        enqueue_point(prepared, entry_at(plain, plain->enqueued), err) < 0)
        return fail_point(plain, err);
    plain->enqueued++;
    return 0;
}

int clr_run_plain(const struct clr_prepared_plan *prepared, struct clr_points points,
                  struct clr_point_sink sink, struct clr_error *err)
{
    g_autoptr(GPtrArray) swept = g_ptr_array_new();
    g_autoptr(GHashTable) viewed = g_hash_table_new(NULL, NULL);
    g_autofree const unsigned char **bytes = g_new(const unsigned char *, prepared->reads->len);
    struct plain plain = {.prepared = prepared,
                          .points = points,
                          .sink = sink,
                          .swept = swept,
                          .viewed = viewed,
                          .bytes = bytes};
    int status = 0;

    set_up(&plain);
    while (status == 0 && plain.delivered < points.count)
        status = plain.enqueued < points.count && plain.enqueued - plain.delivered < plain.limit
                     ? start_next(&plain, err)
                     : finish_oldest(&plain, err);
    for (size_t i = 0; i < plain.depth; i++) {
        clear_pass(&plain.ring[i].first);
        clear_pass(&plain.ring[i].last);
    }
    return status;
}
