#include "graph/calls/pending.h"

struct clr_pending_action *clr_pending_insert(struct clr_pending *pending,
                                              enum clr_action_kind kind,
                                              struct clr_pending_action *before)
{
    GList *spare = g_queue_pop_head_link(&pending->spare);
    struct clr_pending_action *item = spare ? spare->data : g_new(struct clr_pending_action, 1);

    *item = (struct clr_pending_action){
        .link.data = item,
        .action = {.kind = kind, .record = pending->record, .origin = pending->origin}};
    if (before)
        g_queue_insert_before_link(&pending->actions, &before->link, &item->link);
    else
        g_queue_push_tail_link(&pending->actions, &item->link);
    return item;
}

struct clr_action *clr_pending_add(struct clr_pending *pending, enum clr_action_kind kind)
{
    return &clr_pending_insert(pending, kind, NULL)->action;
}

void clr_pending_remove(struct clr_pending *pending, struct clr_pending_action *item)
{
    clr_action_clear(&item->action);
    g_queue_unlink(&pending->actions, &item->link);
    g_queue_push_head_link(&pending->spare, &item->link);
}

bool clr_pending_take(struct clr_pending *pending, struct clr_action *action)
{
    struct clr_pending_action *first = pending->actions.head ? pending->actions.head->data : NULL;

    if (!first || first->is_held)
        return false;
    *action = first->action;
    g_queue_push_head_link(&pending->spare, g_queue_pop_head_link(&pending->actions));
    return true;
}

void clr_pending_clear(struct clr_pending *pending)
{
    while (pending->actions.head)
        clr_pending_remove(pending, pending->actions.head->data);
    while (pending->spare.head)
        g_free(g_queue_pop_head_link(&pending->spare)->data);
}
