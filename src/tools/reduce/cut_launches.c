/* Cuts launches off both ends, with a snapshot of the memory in the place of the earlier ones. */
#include "tools/reduce/reducer.h"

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
    cut = clr_workspace_cut(workspace, reducer->best, first, last, &err);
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
