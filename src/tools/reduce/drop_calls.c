/* The passes over the steps of a trace that has calls. */
#include "tools/reduce/call_reducer.h"

struct passes {
    struct clr_reducer *reducer;
    struct clr_call_trace *trace;
    bool without[CLR_FEATURES];
    const struct clr_step *culprit; /* No try drops this step. It may be NULL. */
    GHashTable *failed;             /* This has a digest of each try that has lost the failure. */
    unsigned successes;
};

static char *digest_of(const struct passes *passes)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);

    g_checksum_update(sum, (const guchar *)passes->without, sizeof passes->without);
    for (guint i = 0; i < passes->trace->steps->len; i++) {
        const struct clr_step *step = passes->trace->steps->pdata[i];

        g_checksum_update(sum, (const guchar[]){step->is_dropped, step->is_unchecked}, 2);
    }
    return g_strdup(g_checksum_get_string(sum));
}

/* Returns the path, or NULL. */
static char *write_trace(const struct passes *passes)
{
    struct clr_reducer *reducer = passes->reducer;
    char *path = clr_workspace_path(&reducer->workspace);
    struct clr_error err;

    if (clr_call_trace_write(passes->trace, passes->without, path, &err) < 0) {
        reducer->fatal = err;
        g_clear_pointer(&path, clr_workspace_discard);
    }
    return path;
}

/* Tries the trace again, with the outputs that the right driver now gives. */
static bool try_refreshed(const struct passes *passes)
{
    struct clr_reducer *reducer = passes->reducer;
    GHashTable **results = &passes->trace->fresh_results;
    struct clr_error err = {0};
    char *stale = write_trace(passes);
    GHashTable *old = *results;
    bool holds;

    *results = stale ? clr_fetch_results(reducer->failure.reference, stale, &err) : NULL;
    clr_workspace_discard(stale);
    clr_reducer_note_error(reducer, &err);
    holds = *results && clr_reducer_try(reducer, write_trace(passes));
    if (holds) {
        g_clear_pointer(&old, g_hash_table_unref);
    } else {
        g_clear_pointer(results, g_hash_table_unref);
        *results = old;
    }
    return holds;
}

static bool try_trace(struct passes *passes)
{
    struct clr_reducer *reducer = passes->reducer;
    g_autofree char *digest = digest_of(passes);

    if (clr_reducer_is_over(reducer) || g_hash_table_contains(passes->failed, digest))
        return false;
    if (clr_reducer_try(reducer, write_trace(passes)) ||
        (reducer->failure.has_stale_outputs && try_refreshed(passes))) {
        passes->successes++;
        return true;
    }
    g_hash_table_add(passes->failed, g_steal_pointer(&digest));
    return false;
}

static bool drop(struct clr_reducer *reducer, void *context, void **steps, size_t count)
{
    struct passes *passes = context;
    g_autoptr(GPtrArray) dropped = g_ptr_array_new();

    (void)reducer;
    for (size_t i = 0; i < count; i++)
        clr_drop_step(steps[i], dropped);
    if (!dropped->len || (!(passes->culprit && passes->culprit->is_dropped) &&
                          clr_steps_keep_order(passes->trace) && try_trace(passes)))
        return true;
    for (guint i = 0; i < dropped->len; i++)
        ((struct clr_step *)dropped->pdata[i])->is_dropped = false;
    return false;
}

static void toggle_checks(void **steps, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ((struct clr_step *)steps[i])->is_unchecked ^= true;
}

static bool try_toggled(struct clr_reducer *reducer, void *context, void **steps, size_t count)
{
    (void)reducer;
    toggle_checks(steps, count);
    if (try_trace(context))
        return true;
    toggle_checks(steps, count);
    return false;
}

typedef bool (*step_test)(const struct passes *passes, const struct clr_step *step);

static GPtrArray *kept_steps(const struct passes *passes, step_test test)
{
    GPtrArray *steps = g_ptr_array_new();

    for (guint i = 0; i < passes->trace->steps->len; i++) {
        struct clr_step *step = passes->trace->steps->pdata[i];

        if (!step->is_dropped && test(passes, step))
            g_ptr_array_add(steps, step);
    }
    return steps;
}

static enum clr_kind kind_of(const struct passes *passes, const struct clr_step *step)
{
    return clr_head_of(passes->trace, step)->record.kind;
}

/* Printed text is checked as a whole, for which the empty record at its start stands. */
static bool is_check(const struct passes *passes, const struct clr_step *step)
{
    const struct clr_record *record = &clr_head_of(passes->trace, step)->record;

    if (step == passes->culprit)
        return false;
    if (record->kind == CLR_PRINTED)
        return !record->printed.data.size && !record->printed.is_cut;
    return record->kind == CLR_DIGEST || (record->kind == CLR_RESULT && record->result.data.size);
}

static bool is_unchecked(const struct passes *passes, const struct clr_step *step)
{
    (void)passes;
    return step->is_unchecked;
}

static bool is_work(const struct passes *passes, const struct clr_step *step)
{
    return step->is_command || kind_of(passes, step) == CLR_STORE ||
           kind_of(passes, step) == CLR_LOAD ||
           (step->function && step->function->effect == CLR_STORES_COMMAND);
}

static bool is_droppable(const struct passes *passes, const struct clr_step *step)
{
    return step->function || is_work(passes, step);
}

static bool is_query(const struct passes *passes, const struct clr_step *step)
{
    return step != passes->culprit && clr_is_query(step);
}

static bool counts_references(const struct passes *passes, const struct clr_step *step)
{
    return step->function && step != passes->culprit &&
           (step->function->effect == CLR_RETAINS || step->function->effect == CLR_RELEASES);
}

/* It spares the calls that the earlier ones cannot do without, which have them as dependents. */
static bool follows_culprit(const struct passes *passes, const struct clr_step *step)
{
    if (!passes->culprit || step->first <= passes->culprit->last || !is_droppable(passes, step))
        return false;
    for (guint i = 0; step->dependents && i < step->dependents->len; i++)
        if (((struct clr_step *)step->dependents->pdata[i])->first <= passes->culprit->last)
            return false;
    return true;
}

static void reduce_steps(struct passes *passes, step_test test,
                         bool (*attempt)(struct clr_reducer *, void *, void **, size_t))
{
    g_autoptr(GPtrArray) steps = kept_steps(passes, test);

    clr_reduce_items(passes->reducer, steps, attempt, passes);
}

/* One call can stay only for the sake of another, which a later try then drops. */
static void drop_all_kinds(struct passes *passes)
{
    unsigned before;

    do {
        before = passes->successes;
        reduce_steps(passes, is_droppable, drop);
    } while (passes->successes != before);
}

static enum clr_relevance try_without(struct passes *passes, enum clr_feature feature)
{
    if (!clr_count_calls(passes->trace).has[feature])
        return CLR_DOES_NOT_MATTER;
    if (!clr_can_do_without(passes->trace, feature))
        return CLR_NOT_TRIED;
    passes->without[feature] = true;
    if (try_trace(passes))
        return CLR_DOES_NOT_MATTER;
    passes->without[feature] = false;
    return clr_reducer_is_over(passes->reducer) ? CLR_NOT_TRIED : CLR_MATTERS;
}

/* A crash may be named after any call that was going on, so it has no step that must stay. */
static const struct clr_step *find_culprit(const struct passes *passes)
{
    const struct clr_failure *failure = &passes->reducer->failure;
    const struct clr_difference_message *first =
        failure->test || failure->latest.status == CLR_VERDICT_CRASHED
            ? NULL
            : clr_verdict_first(&failure->latest);

    if (!first || first->record >= passes->trace->entries->len)
        return NULL;
    return clr_entry_at(passes->trace, first->record)->step;
}

/* An output that a dropped command changes costs further replays, so as few as can be are checked
 * while calls are dropped. The others are checked again at the end. */
void clr_drop_calls(struct clr_reducer *reducer, struct clr_call_trace *trace,
                    enum clr_relevance relevance[CLR_FEATURES])
{
    g_autoptr(GHashTable) failed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct passes passes = {.reducer = reducer, .trace = trace, .failed = failed};
    g_autoptr(GPtrArray) tail = NULL;
    unsigned before;

    passes.culprit = find_culprit(&passes);
    tail = kept_steps(&passes, follows_culprit);
    drop(reducer, &passes, tail->pdata, tail->len);
    reduce_steps(&passes, is_query, drop);
    reduce_steps(&passes, is_check, try_toggled);
    reduce_steps(&passes, is_work, drop);
    reduce_steps(&passes, counts_references, drop);
    drop_all_kinds(&passes);
    before = passes.successes;
    for (enum clr_feature feature = 0; feature < CLR_FEATURES; feature++)
        relevance[feature] = try_without(&passes, feature);
    if (passes.successes != before)
        drop_all_kinds(&passes);
    if (reducer->failure.reference)
        reduce_steps(&passes, is_unchecked, try_toggled);
}
