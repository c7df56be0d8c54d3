#include "tools/reduce/reducer.h"

#include "base/activity.h"
#include "tools/scrub/scrub.h"

bool clr_reducer_is_over(const struct clr_reducer *reducer)
{
    gint64 deadline = reducer->comparison->call->session.deadline;

    return reducer->fatal.code || (deadline && g_get_monotonic_time() >= deadline);
}

void clr_reducer_give_up(struct clr_reducer *reducer)
{
    if (!clr_reducer_is_over(reducer))
        clr_error_set(
            &reducer->fatal, CLR_FAILED,
            "the failure does not come again; one that depends on timing cannot be reduced");
}

void clr_reducer_note_error(struct clr_reducer *reducer, const struct clr_error *err)
{
    if (!reducer->fatal.code && clr_was_stopped(err))
        reducer->fatal = *err;
}

void clr_reducer_set_best(struct clr_reducer *reducer, char *trace)
{
    const char *output = reducer->output;
    struct clr_error err;

    clr_workspace_discard(reducer->best);
    reducer->best = trace;
    clr_note_aim(&reducer->patches, trace);
    reducer->is_delivered = false;
    if (g_file_test(output, G_FILE_TEST_EXISTS) && !g_file_test(output, G_FILE_TEST_IS_REGULAR))
        return;
    reducer->is_delivered = clr_workspace_deliver(trace, output, &err) == 0;
    if (!reducer->is_delivered)
        reducer->fatal = err;
}

void clr_reducer_show_stage(const struct clr_reducer *reducer, size_t try)
{
    if (reducer->shrinking.lines)
        clr_activity_stage("try %zu, %zu lines of source", try, reducer->shrinking.lines);
    else
        clr_activity_stage("try %zu", try);
}

bool clr_reducer_try(struct clr_reducer *reducer, char *trace)
{
    struct clr_error err = {0};
    bool holds = false;

    if (trace && !clr_reducer_is_over(reducer)) {
        reducer->tries++;
        clr_reducer_show_stage(reducer, reducer->tries);
        holds = clr_failure_recurs(&reducer->failure, trace, &err);
    }
    clr_reducer_note_error(reducer, &err);
    if (holds)
        clr_reducer_set_best(reducer, trace);
    else
        clr_workspace_discard(trace);
    clr_aim_at_trace(&reducer->patches, reducer->best);
    return holds;
}

bool clr_reducer_try_scrubbed(struct clr_reducer *reducer, const char *trace)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    struct clr_error err;
    char *copy;

    clr_aim_at_trace(&reducer->patches, trace);
    copy = clr_scrub(&reducer->workspace, trace, CLR_SCRUB_CHECKED, kept, &err);
    if (!copy)
        reducer->fatal = err;
    if (!clr_reducer_try(reducer, copy))
        return false;
    g_ptr_array_set_size(reducer->kept, 0);
    g_ptr_array_extend_and_steal(reducer->kept, g_steal_pointer(&kept));
    return true;
}

bool clr_reducer_try_readback(struct clr_reducer *reducer, const struct clr_readback *readback)
{
    char *path = clr_workspace_path(&reducer->workspace);
    struct clr_error err;

    if (clr_write_reduced(reducer, readback, path, &err) < 0)
        reducer->fatal = err;
    clr_reducer_note_error(reducer, &reducer->workspace.stop);
    return clr_reducer_try(reducer, path);
}

bool clr_reducer_try_edit(struct clr_reducer *reducer)
{
    struct clr_readback readback = {0};
    struct clr_error err = {0};
    bool holds = true;

    if (clr_reducer_is_over(reducer))
        return false;
    clr_aim_at_edit(&reducer->patches, &reducer->editable);
    for (enum clr_judge_role role = 0; role < CLR_JUDGES; role++)
        holds = holds && clr_judge_passes(&reducer->judges, role, &reducer->editable, NULL, &err);
    holds = holds && clr_check_results(&reducer->check, &reducer->editable, &readback, &err);
    if (!holds)
        reducer->tries++;
    clr_reducer_note_error(reducer, &err);
    clr_reducer_note_error(reducer, &reducer->workspace.stop);
    holds = holds && clr_reducer_try_readback(reducer, &readback);
    clr_readback_clear(&readback);
    clr_aim_at_trace(&reducer->patches, reducer->best);
    return holds;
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
