/* A trace that has lost a wait may have a race, which could stand in for the failure. This finds
 * out from the calls alone, since a driver that is right may well win that race each time. */
#include "tools/reduce/calls/call_trace.h"

/* What is known to come after one command, on the way through the later steps. */
struct reach {
    GHashTable *events;
    GHashTable *busy_queues;   /* Each has a command that does. */
    GHashTable *barred_queues; /* All their further commands do. */
};

static bool has(GHashTable *set, uint64_t id)
{
    return g_hash_table_contains(set, GSIZE_TO_POINTER(id));
}

static bool is_reached(const struct reach *reach, const struct clr_step *step)
{
    for (size_t i = 0; i < step->waits.count; i++)
        if (has(reach->events, step->waits.items[i]))
            return true;
    return has(reach->barred_queues, step->queue) ||
           (step->is_marker && !step->waits.count && has(reach->busy_queues, step->queue));
}

static void extend(const struct reach *reach, const struct clr_step *step)
{
    if (step->event)
        g_hash_table_add(reach->events, GSIZE_TO_POINTER(step->event));
    g_hash_table_add(reach->busy_queues, GSIZE_TO_POINTER(step->queue));
    if (!step->is_unordered || step->is_barrier)
        g_hash_table_add(reach->barred_queues, GSIZE_TO_POINTER(step->queue));
}

/* The steps are given by their indices. */
static bool is_ordered(const GPtrArray *steps, guint earlier, guint later, bool with_dropped)
{
    g_autoptr(GHashTable) events = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) busy_queues = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) barred_queues = g_hash_table_new(NULL, NULL);
    struct reach reach = {events, busy_queues, barred_queues};

    for (guint i = earlier; i < later; i++) {
        const struct clr_step *step = steps->pdata[i];

        if (i > earlier && ((step->is_dropped && !with_dropped) || !is_reached(&reach, step)))
            continue;
        if (step->blocks || !step->is_command)
            return true;
        extend(&reach, step);
    }
    return is_reached(&reach, steps->pdata[later]);
}

static bool keeps_order(const GPtrArray *steps, guint earlier, guint later)
{
    const struct clr_step *one = steps->pdata[earlier];
    const struct clr_step *other = steps->pdata[later];

    return earlier == later || (one->queue == other->queue && !one->is_unordered) ||
           is_ordered(steps, earlier, later, false) || !is_ordered(steps, earlier, later, true);
}

bool clr_steps_keep_order(const struct clr_call_trace *trace)
{
    g_autoptr(GHashTable) latest_users = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < trace->steps->len; i++) {
        const struct clr_step *step = trace->steps->pdata[i];

        for (guint j = 0; !step->is_dropped && step->memories && j < step->memories->len; j++) {
            void *memory = GSIZE_TO_POINTER(g_array_index(step->memories, uint64_t, j));
            void *user;

            if (g_hash_table_lookup_extended(latest_users, memory, NULL, &user) &&
                !keeps_order(trace->steps, GPOINTER_TO_UINT(user), i))
                return false;
            g_hash_table_insert(latest_users, memory, GUINT_TO_POINTER(i));
        }
    }
    return true;
}
