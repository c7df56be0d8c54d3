#include "tools/reduce/reducer.h"

#include "clc/build_log.h"
#include "tools/reduce/write_reduced.h"

bool clr_reducer_is_over(const struct clr_reducer *reducer)
{
    gint64 deadline = reducer->comparison->options.deadline;

    return reducer->fatal.code || (deadline && g_get_monotonic_time() >= deadline);
}

void clr_reducer_note_error(struct clr_reducer *reducer, const struct clr_error *err)
{
    if (!reducer->fatal.code && err->code > CLR_SIGNALLED)
        reducer->fatal = *err;
}

void clr_reducer_set_best(struct clr_reducer *reducer, char *trace)
{
    const char *output = reducer->request->output;
    struct clr_error err;

    clr_workspace_discard(reducer->best);
    reducer->best = trace;
    reducer->is_delivered = false;
    if (g_file_test(output, G_FILE_TEST_EXISTS) && !g_file_test(output, G_FILE_TEST_IS_REGULAR))
        return;
    reducer->is_delivered = clr_workspace_deliver(trace, output, &err) == 0;
    if (!reducer->is_delivered)
        reducer->fatal = err;
}

static bool is_same_build_error(const char *one, const char *other)
{
    struct clr_build_error errors[] = {clr_build_error_read(one), clr_build_error_read(other)};
    bool same = strcmp(errors[0].text, errors[1].text) == 0;

    clr_build_error_clear(&errors[0]);
    clr_build_error_clear(&errors[1]);
    return same;
}

const struct clr_difference_message *clr_reducer_culprit(const struct clr_reducer *reducer,
                                                         const struct clr_verdict *verdict)
{
    const struct clr_difference_message *first = clr_verdict_first(&reducer->failure);

    for (guint i = 0; first && i < verdict->culprits->len; i++) {
        const struct clr_difference_message *culprit =
            &g_array_index(verdict->culprits, struct clr_difference_message, i);

        if (strcmp(culprit->kernel, first->kernel) == 0 &&
            strcmp(culprit->command, first->command) == 0 &&
            strcmp(culprit->argument, first->argument) == 0 &&
            strcmp(culprit->call, first->call) == 0 && culprit->ruling == first->ruling)
            return culprit;
    }
    return NULL;
}

static bool is_same_failure(const struct clr_reducer *reducer, const struct clr_verdict *verdict)
{
    const struct clr_verdict *failure = &reducer->failure;
    const struct clr_difference_message *first = clr_verdict_first(failure);
    const struct clr_difference_message *culprit = clr_reducer_culprit(reducer, verdict);

    if (failure->status != verdict->status || failure->on_baseline != verdict->on_baseline)
        return false;
    if (failure->status == CLR_VERDICT_BUILD_FAILED)
        return is_same_build_error(failure->log, verdict->log);
    /* A crash must be by the same signal. */
    if (failure->status == CLR_VERDICT_CRASHED &&
        strncmp(failure->message, verdict->message, strcspn(failure->message, ")")) != 0)
        return false;
    if (!first || !culprit)
        return !first && !verdict->culprits->len;
    if (reducer->keeps_element &&
        (culprit->index != first->index || strcmp(culprit->recorded, first->recorded) != 0))
        return false;
    return !reducer->keeps_value || strcmp(culprit->value, first->value) == 0;
}

static bool still_fails(struct clr_reducer *reducer, const char *trace, struct clr_error *err)
{
    struct clr_verdict verdict;
    bool holds;

    if (reducer->request->test)
        return clr_run_test(reducer->workspace.supervisor, reducer->request->test, trace, err) ==
               reducer->test_status;
    holds = clr_compare_trace(reducer->comparison, trace, &verdict, err) == 0 &&
            is_same_failure(reducer, &verdict);
    clr_verdict_clear(holds ? &reducer->verdict : &verdict);
    if (holds)
        reducer->verdict = verdict;
    return holds;
}

bool clr_reducer_try(struct clr_reducer *reducer, char *trace)
{
    struct clr_error err = {0};
    bool holds = trace && !clr_reducer_is_over(reducer);

    reducer->tries += holds;
    holds = holds && still_fails(reducer, trace, &err);
    clr_reducer_note_error(reducer, &err);
    if (holds)
        clr_reducer_set_best(reducer, trace);
    else
        clr_workspace_discard(trace);
    return holds;
}

bool clr_reducer_try_edit(struct clr_reducer *reducer)
{
    g_autofree char *path = clr_workspace_path(&reducer->workspace);
    struct clr_readback readback;
    struct clr_error err = {0};
    bool holds;

    if (clr_reducer_is_over(reducer))
        return false;
    holds = clr_check_results(&reducer->check, &reducer->editable, &readback, &err);
    reducer->tries += !holds;
    clr_reducer_note_error(reducer, &err);
    if (holds && clr_write_reduced(&reducer->check, &reducer->editable, &readback, path, &err) < 0)
        reducer->fatal = err;
    clr_reducer_note_error(reducer, &reducer->workspace.stop);
    clr_readback_clear(&readback);
    return holds && clr_reducer_try(reducer, g_steal_pointer(&path));
}

void clr_reduce_items(struct clr_reducer *reducer, GPtrArray *items,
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
        if (size == 1)
            break;
    }
}
