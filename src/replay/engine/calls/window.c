#include "replay/engine/calls/window.h"

#include "graph/calls/expectations.h"

enum { MAX_AHEAD = 1024, MAX_AMONG_UNMAPS = 16 };

void clr_window_init(struct clr_window *window, struct clr_reader *reader,
                     const struct clr_survey *survey)
{
    *window = (struct clr_window){.actions = clr_actions_new(reader, survey),
                                  .has_pointers = survey->has_pointers};
}

void clr_window_remove(struct clr_window *window, struct clr_turn *turn)
{
    clr_action_clear(&turn->action);
    g_queue_unlink(&window->turns, &turn->link);
    g_queue_push_head_link(&window->spare, &turn->link);
}

static int read_one(struct clr_window *window, struct clr_error *err)
{
    GList *spare = g_queue_pop_head_link(&window->spare);
    struct clr_turn *turn = spare ? spare->data : g_new(struct clr_turn, 1);
    enum clr_next next = clr_actions_next(window->actions, &turn->action, err);

    turn->link = (GList){.data = turn};
    turn->is_running = false;
    window->has_ended = next != CLR_NEXT_FOUND;
    g_queue_push_tail_link(window->has_ended ? &window->spare : &window->turns, &turn->link);
    return next == CLR_NEXT_FAILED ? -1 : 0;
}

int clr_window_first(struct clr_window *window, struct clr_turn **turn, struct clr_error *err)
{
    if (!window->turns.head && !window->has_ended && read_one(window, err) < 0)
        return -1;
    *turn = window->turns.head ? window->turns.head->data : NULL;
    return 0;
}

static int find(struct clr_window *window, bool (*is_wanted)(const struct clr_action *, uint64_t),
                uint64_t id, struct clr_turn **turn, struct clr_error *err)
{
    for (const GList *link = window->turns.head; link; link = link->next) {
        *turn = link->data;
        if (is_wanted(&(*turn)->action, id))
            return 0;
    }
    while (!window->has_ended && window->turns.length < MAX_AHEAD) {
        if (read_one(window, err) < 0)
            return -1;
        *turn = window->has_ended ? NULL : window->turns.tail->data;
        if (*turn && is_wanted(&(*turn)->action, id))
            return 0;
    }
    *turn = NULL;
    return 0;
}

static bool starts_callback(const struct clr_action *action, uint64_t id)
{
    return action->kind == CLR_ACTION_CALLBACK && action->id == id;
}

static bool is_own(const struct clr_action *action, uint64_t thread)
{
    if (action->kind == CLR_ACTION_ALLOCATE || action->kind == CLR_ACTION_STORE)
        return action->origin == thread;
    return action->thread == thread;
}

int clr_window_find_callback(struct clr_window *window, uint64_t id, struct clr_turn **turn,
                             struct clr_error *err)
{
    return find(window, starts_callback, id, turn, err);
}

int clr_window_find_own(struct clr_window *window, uint64_t thread, struct clr_turn **turn,
                        struct clr_error *err)
{
    return find(window, is_own, thread, turn, err);
}

static bool is_unmap(const struct clr_action *action)
{
    return action->kind == CLR_ACTION_CALL && clr_call_is_unmap(action->call);
}

int clr_window_find_store_among_unmaps(struct clr_window *window, const struct clr_turn *unmap,
                                       struct clr_turn **store, struct clr_error *err)
{
    const GList *link = &unmap->link;

    *store = NULL;
    for (int i = 0; i < MAX_AMONG_UNMAPS && link; i++, link = link->next) {
        struct clr_turn *turn = link->data;
        const struct clr_action *action = &turn->action;
        bool is_of_thread = is_own(action, unmap->action.thread);

        if (is_of_thread && action->kind == CLR_ACTION_STORE)
            *store = turn;
        if (action->kind != CLR_ACTION_FREE && !(is_of_thread && is_unmap(action)))
            break;
        if (!link->next && !window->has_ended && read_one(window, err) < 0)
            return -1;
    }
    return 0;
}

static void add_id(void *ids, uint64_t id)
{
    g_array_append_val(ids, id);
}

/* Lists what the action names or makes. */
static GArray *ids_of(const struct clr_action *action)
{
    GArray *ids = g_array_new(false, false, sizeof(uint64_t));
    const struct clr_call *call = action->call;

    if (!call) {
        add_id(ids, action->id);
        return ids;
    }
    clr_call_visit_ids(call, add_id, ids);
    if (call->made)
        add_id(ids, call->made);
    if (call->event)
        add_id(ids, call->event);
    for (size_t i = 0; call->function->roles[2] == CLR_ROLE_KERNELS_OUT &&
                       i < clr_value_length(&call->results[2]);
         i++)
        add_id(ids, call->results[2].items[i]);
    return ids;
}

static bool share_an_id(const struct clr_action *one, const struct clr_action *other)
{
    g_autoptr(GArray) ones = ids_of(one);
    g_autoptr(GArray) others = ids_of(other);

    for (guint i = 0; i < ones->len; i++)
        for (guint j = 0; j < others->len; j++)
            if (g_array_index(ones, uint64_t, i) == g_array_index(others, uint64_t, j))
                return true;
    return false;
}

static bool has_effect(const struct clr_action *action, enum clr_effect one, enum clr_effect other)
{
    return action->call &&
           (action->call->function->effect == one || action->call->function->effect == other);
}

static bool sets_work_going(const struct clr_action *action)
{
    return action->call && (clr_function_enqueues(action->call->function) ||
                            action->call->function->effect == CLR_SETS_EVENT);
}

/* Whether the program learned from it that something had ended. */
static bool shows_an_end(const struct clr_action *action)
{
    if (action->kind == CLR_ACTION_CALLBACK)
        return true;
    return action->call && !(action->kind == CLR_ACTION_CALL && action->returns_later) &&
           (has_effect(action, CLR_FINISHES, CLR_WAITS) || clr_call_saw_completion(action->call));
}

static bool depends_on(const struct clr_window *window, const struct clr_action *later,
                       const struct clr_action *earlier)
{
    if (sets_work_going(later) && shows_an_end(earlier))
        return true;
    if (earlier->kind == CLR_ACTION_LEAVE || earlier->kind == CLR_ACTION_CALLBACK ||
        earlier->kind == CLR_ACTION_PRINTED || earlier->kind == CLR_ACTION_FORGET)
        return false;
    if (sets_work_going(later) && (sets_work_going(earlier) || earlier->kind == CLR_ACTION_STORE ||
                                   (earlier->kind == CLR_ACTION_CHECK && window->has_pointers)))
        return true;
    /* Of two releases, either may be the last. A wait does not mind what else its objects do. */
    if ((has_effect(later, CLR_RELEASES, CLR_RETAINS) &&
         has_effect(earlier, CLR_RELEASES, CLR_RELEASES)) ||
        (!has_effect(later, CLR_RELEASES, CLR_FREES) &&
         has_effect(earlier, CLR_FINISHES, CLR_WAITS)))
        return false;
    return share_an_id(later, earlier);
}

bool clr_window_may_overtake(const struct clr_window *window, const struct clr_turn *turn,
                             const struct clr_call *enclosing)
{
    if (turn->action.kind != CLR_ACTION_CALL && turn->action.kind != CLR_ACTION_STORE)
        return true;
    for (const GList *link = window->turns.head; link != &turn->link; link = link->next) {
        const struct clr_action *earlier = &((const struct clr_turn *)link->data)->action;

        if ((!enclosing || earlier->call != enclosing) &&
            depends_on(window, &turn->action, earlier))
            return false;
    }
    return true;
}
