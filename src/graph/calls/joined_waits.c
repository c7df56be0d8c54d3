#include "graph/calls/joined_waits.h"

enum { MAX_DELAYED = 64 };

static bool is_wait(const struct clr_action *action, enum clr_action_kind kind)
{
    return action->kind == kind && action->call->status == 0 &&
           (action->call->function->effect == CLR_FINISHES ||
            action->call->function->effect == CLR_WAITS);
}

static bool has_thread(const struct clr_joined_waits *waits, uint64_t thread)
{
    for (const GList *link = waits->delayed.head; link; link = link->next)
        if (((const struct clr_action *)link->data)->thread == thread)
            return true;
    return false;
}

static void delay(struct clr_joined_waits *waits, const struct clr_action *action)
{
    g_queue_push_tail(&waits->delayed, g_memdup2(action, sizeof *action));
}

bool clr_joined_waits_pass(struct clr_joined_waits *waits, struct clr_action *action,
                           bool has_other_threads)
{
    bool has_room = waits->delayed.length < MAX_DELAYED;

    if (!waits->delayed.length && !has_other_threads)
        return true;
    if (has_room && is_wait(action, CLR_ACTION_CALL) && !has_thread(waits, action->thread)) {
        if (!action->returns_later)
            delay(waits, &(struct clr_action){.kind = CLR_ACTION_RETURN,
                                              .record = action->record,
                                              .thread = action->thread,
                                              .origin = action->origin,
                                              .call = clr_call_ref(action->call)});
        action->returns_later = true;
        return true;
    }
    if (!waits->delayed.length && !is_wait(action, CLR_ACTION_RETURN))
        return true;
    delay(waits, action);
    waits->is_ending =
        !has_room || !(is_wait(action, CLR_ACTION_RETURN) || action->kind == CLR_ACTION_LEAVE ||
                       action->kind == CLR_ACTION_FORGET);
    return false;
}

bool clr_joined_waits_take(struct clr_joined_waits *waits, struct clr_action *action,
                           bool has_ended)
{
    struct clr_action *first =
        waits->is_ending || has_ended ? g_queue_pop_head(&waits->delayed) : NULL;

    waits->is_ending &= waits->delayed.length > 0;
    if (!first)
        return false;
    *action = *first;
    g_free(first);
    return true;
}

void clr_joined_waits_clear(struct clr_joined_waits *waits)
{
    struct clr_action action;

    while (clr_joined_waits_take(waits, &action, true))
        clr_action_clear(&action);
}
