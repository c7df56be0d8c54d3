/* Cuts launches off both ends, with a snapshot of the memory in the place of the earlier ones. */
#include "patch/effects.h"
#include "tools/reduce/reducer.h"

/* Aims the patches at the new trace too. A snapshot would give both sides the baseline's data, so
 * where a patch changes data, a cut from the first launch keeps the commands before that. */
static char *write_cut(struct clr_reducer *reducer, uint64_t first, uint64_t last,
                       struct clr_error *err)
{
    const struct clr_tool_call *call = reducer->comparison->call;
    bool keeps_start = !first && !(clr_patches_keep_data(call->patches) &&
                                   clr_patches_keep_data(call->baseline_patches));
    char *cut = keeps_start
                    ? clr_workspace_truncate(&reducer->workspace, reducer->best, last, err)
                    : clr_workspace_cut(&reducer->workspace, reducer->best, first, last, err);

    if (cut && !clr_aim_at_cut(&reducer->patches, reducer->best, first, last, keeps_start))
        g_clear_pointer(&cut, clr_workspace_discard);
    return cut;
}

/* A user's test may look at the expected outputs, which a device that fails cannot give. */
static bool try_cut(struct clr_reducer *reducer, uint64_t first, uint64_t last)
{
    struct clr_workspace *workspace = &reducer->workspace;
    struct clr_error err = {0};
    char *fresh = NULL;
    char *cut;

    /* Pipes and variables start anew, which only the values of a difference show to be harmless. */
    if (clr_reducer_is_over(reducer) ||
        (first && reducer->editable.has_hidden_state && !reducer->failure.keeps_value))
        return false;
    cut = write_cut(reducer, first, last, &err);
    if (cut && (reducer->comparison->baseline || reducer->failure.test))
        fresh = clr_workspace_refresh(workspace, cut, &err);
    clr_reducer_note_error(reducer, &err);
    if (!fresh)
        return clr_reducer_try(reducer, cut);
    clr_workspace_discard(cut);
    return clr_reducer_try(reducer, fresh);
}

/* The guilty launch alone if that is enough; else as few as bisection finds. A later launch must
 * not take the place of the guilty one. */
void clr_cut_launches(struct clr_reducer *reducer)
{
    const struct clr_difference_message *culprit =
        reducer->failure.test ? NULL : clr_verdict_first(&reducer->failure.first);
    bool is_known = culprit && *culprit->kernel;
    uint64_t count = reducer->editable.launches;

    if ((is_known && try_cut(reducer, culprit->launch, culprit->launch)) ||
        reducer->failure.first.status == CLR_VERDICT_BUILD_FAILED)
        return;
    is_known = is_known && culprit->launch && try_cut(reducer, 0, culprit->launch);
    if (is_known)
        count = culprit->launch + 1;
    for (uint64_t step = (count + 1) / 2; count > 1 && step; step = step > 1 ? (step + 1) / 2 : 0) {
        if (!is_known && step < count && try_cut(reducer, 0, count - step - 1))
            count -= step;
        if (step < count && try_cut(reducer, step, count - 1))
            count -= step;
    }
}
