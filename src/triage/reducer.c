#include "triage/reducer.h"

#include "triage/build_log.h"

#include <unistd.h>

bool clr_reducer_is_over(const struct clr_reducer *reducer)
{
    return reducer->fatal.code || g_get_monotonic_time() > reducer->deadline;
}

void clr_reducer_note_error(struct clr_reducer *reducer, const struct clr_error *err)
{
    if (!reducer->fatal.code &&
        (err->code > CLR_SIGNALLED || g_str_has_prefix(err->message, "cannot write")))
        reducer->fatal = *err;
}

static bool is_same_build_error(const char *one, const char *other)
{
    struct clr_build_error errors[] = {clr_build_error_read(one), clr_build_error_read(other)};
    bool same = strcmp(errors[0].text, errors[1].text) == 0;

    clr_build_error_clear(&errors[0]);
    clr_build_error_clear(&errors[1]);
    return same;
}

static bool is_same_failure(const struct clr_verdict *one, const struct clr_verdict *other)
{
    const struct clr_culprit *a = clr_verdict_first(one);
    const struct clr_culprit *b = clr_verdict_first(other);

    if (one->status != other->status || one->on_baseline != other->on_baseline)
        return false;
    if (one->status == CLR_VERDICT_BUILD_FAILED)
        return is_same_build_error(one->log, other->log);
    /* A crash must be by the same signal. */
    if (one->status == CLR_VERDICT_CRASHED &&
        strncmp(one->message, other->message, strcspn(one->message, ")")) != 0)
        return false;
    return a && b ? strcmp(a->at.kernel, b->at.kernel) == 0 &&
                        strcmp(a->at.command, b->at.command) == 0
                  : a == b;
}

/* A user's test may look at the expected outputs. */
static bool passes_test(struct clr_reducer *reducer, char **trace, struct clr_error *err)
{
    char *fresh = clr_workshop_refresh(&reducer->workshop, *trace, err);

    if (fresh) {
        unlink(*trace);
        g_free(*trace);
        *trace = fresh;
    }
    return (fresh || !reducer->has_reference) && err->code <= CLR_SIGNALLED &&
           clr_run_test(reducer->workshop.supervisor, reducer->request->test, *trace, err) ==
               reducer->test_status;
}

bool clr_reducer_try(struct clr_reducer *reducer, char *trace)
{
    struct clr_verdict verdict = {0};
    struct clr_error err = {0};
    bool holds = trace && !clr_reducer_is_over(reducer);
    char *loser;

    reducer->tries += holds;
    if (holds && reducer->request->test)
        holds = passes_test(reducer, &trace, &err);
    else if (holds)
        holds = clr_judge_trace(reducer->judge, trace, &verdict, &err) == 0 &&
                is_same_failure(&reducer->failure, &verdict);
    clr_reducer_note_error(reducer, &err);
    clr_verdict_clear(&verdict);
    loser = holds ? reducer->best : trace;
    reducer->best = holds ? trace : reducer->best;
    if (loser)
        unlink(loser);
    g_free(loser);
    return holds;
}

bool clr_reducer_try_scene(struct clr_reducer *reducer)
{
    g_autofree char *path = clr_workshop_path(&reducer->workshop);
    struct clr_error err;

    if (clr_reducer_is_over(reducer))
        return false;
    if (clr_scene_write(&reducer->scene, NULL, path, &err) == 0)
        return clr_reducer_try(reducer, g_steal_pointer(&path));
    clr_reducer_note_error(reducer, &err);
    return false;
}

void clr_reduce_items(struct clr_reducer *reducer, GPtrArray *items, size_t finest,
                      bool (*attempt)(struct clr_reducer *reducer, void *context, void **items,
                                      size_t count),
                      void *context)
{
    for (size_t size = items->len; items->len; size = MIN((size + 1) / 2, items->len)) {
        for (size_t end = items->len; end > 0 && !clr_reducer_is_over(reducer);
             end -= MIN(size, end)) {
            size_t count = MIN(size, end);

            if (attempt(reducer, context, items->pdata + end - count, count))
                g_ptr_array_remove_range(items, (guint)(end - count), (guint)count);
        }
        if (size <= finest)
            break;
    }
}

/* A difference that no output shows is lost on `run` and on an exported program. */
static bool hides_difference(const struct clr_reducer *reducer)
{
    bool had_output = false;

    for (guint i = 0; i < reducer->scene.ops->len; i++) {
        const struct clr_op *op = clr_scene_op(&reducer->scene, i);

        if (op->kind == CLR_OP_READ && !g_hash_table_contains(reducer->scene.dropped, op))
            return false;
        had_output |= op->kind == CLR_OP_READ;
    }
    return had_output && reducer->failure.status == CLR_VERDICT_DIFFERS;
}

static bool drop(struct clr_reducer *reducer, void *unused, void **ops, size_t count)
{
    (void)unused;
    for (size_t i = 0; i < count; i++)
        g_hash_table_add(reducer->scene.dropped, ops[i]);
    if (!hides_difference(reducer) && clr_reducer_try_scene(reducer))
        return true;
    for (size_t i = 0; i < count; i++)
        g_hash_table_remove(reducer->scene.dropped, ops[i]);
    return false;
}

void clr_reduce_commands(struct clr_reducer *reducer)
{
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    g_autoptr(GPtrArray) order = g_ptr_array_new();

    for (guint i = 0; i < reducer->scene.ops->len; i++) {
        struct clr_op *op = clr_scene_op(&reducer->scene, i);

        if (op->kind < CLR_OP_MARKER || op->kind == CLR_OP_BUILD)
            g_ptr_array_add(work, op);
        else if (op->kind != CLR_OP_RESULT && op->kind != CLR_OP_CREATE)
            g_ptr_array_add(order, op);
    }
    clr_reduce_items(reducer, work, 1, drop, NULL);
    /* Else a race could stand in for the failure. */
    if (reducer->scene.launches <= 1 || work->len <= 1)
        clr_reduce_items(reducer, order, 1, drop, NULL);
}
