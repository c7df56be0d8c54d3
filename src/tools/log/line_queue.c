#include "tools/log/line_queue.h"

enum { MAX_WAITING_BYTES = 8 << 20, MAX_OPEN_CALLS = 1 << 12, MAX_SPARE_BYTES = 16 << 10 };

void clr_line_queue_init(struct clr_line_queue *queue)
{
    queue->open = g_hash_table_new(NULL, NULL);
}

/* An entry grows after it is added, so each is counted once the next one comes. */
static void push(struct clr_line_queue *queue, struct clr_log_entry *entry)
{
    struct clr_log_entry *last = g_queue_peek_tail(&queue->waiting);

    if (last) {
        last->counted_bytes = clr_log_entry_size(last);
        queue->waiting_bytes += last->counted_bytes;
    }
    entry->counted_bytes = 0;
    g_queue_push_tail_link(&queue->waiting, &entry->link);
}

struct clr_log_entry *clr_line_queue_add(struct clr_line_queue *queue)
{
    struct clr_log_entry *entry =
        queue->spare ? g_steal_pointer(&queue->spare) : clr_log_entry_new(queue->is_json);

    clr_log_entry_reset(entry);
    push(queue, entry);
    return entry;
}

/* Of a call that is still open, only what its second line needs is kept. */
static void show_first(struct clr_line_queue *queue)
{
    struct clr_log_entry *entry = g_queue_pop_head_link(&queue->waiting)->data;

    queue->waiting_bytes -= entry->counted_bytes;
    queue->show(queue->context, entry);
    if (queue->current == entry)
        queue->current = NULL;
    if (entry->state == CLR_CALL_IS_OPEN)
        clr_log_entry_keep_call(entry);
    else if (!queue->spare && clr_log_entry_size(entry) <= MAX_SPARE_BYTES)
        queue->spare = entry;
    else
        clr_log_entry_free(entry);
}

void clr_line_queue_advance(struct clr_line_queue *queue)
{
    const struct clr_log_entry *first;

    while ((first = g_queue_peek_head(&queue->waiting)) &&
           (queue->waiting_bytes > MAX_WAITING_BYTES ||
            (first->state != CLR_CALL_IS_OPEN && first != queue->current)))
        show_first(queue);
}

static struct clr_log_entry *close_call(struct clr_line_queue *queue, uint64_t thread,
                                        enum clr_entry_state state)
{
    void *found = NULL;
    struct clr_log_entry *entry;

    if (!g_hash_table_size(queue->open) ||
        !g_hash_table_steal_extended(queue->open, GSIZE_TO_POINTER(thread), NULL, &found))
        return NULL;
    entry = found;
    entry->state = entry->is_shown && state == CLR_CALL_RETURNED ? CLR_CALL_RESUMED : state;
    if (entry->is_shown)
        push(queue, entry);
    entry->is_shown = false;
    return entry;
}

void clr_line_queue_begin(struct clr_line_queue *queue, uint64_t thread,
                          struct clr_log_entry *entry)
{
    close_call(queue, thread, CLR_CALL_NEVER_RETURNED);
    queue->current = entry;
    if (!entry || entry->state != CLR_CALL_IS_OPEN)
        return;
    if (g_hash_table_size(queue->open) < MAX_OPEN_CALLS)
        g_hash_table_insert(queue->open, GSIZE_TO_POINTER(thread), entry);
    else
        entry->state = CLR_NO_CALL;
}

void clr_line_queue_switch(struct clr_line_queue *queue, uint64_t thread)
{
    struct clr_log_entry *entry = g_hash_table_lookup(queue->open, GSIZE_TO_POINTER(thread));

    queue->current = entry && !entry->is_shown ? entry : NULL;
}

struct clr_log_entry *clr_line_queue_return(struct clr_line_queue *queue, uint64_t thread)
{
    queue->current = NULL;
    return close_call(queue, thread, CLR_CALL_RETURNED);
}

void clr_line_queue_end(struct clr_line_queue *queue)
{
    g_autoptr(GList) threads = g_hash_table_get_keys(queue->open);

    for (const GList *thread = threads; thread; thread = thread->next)
        close_call(queue, GPOINTER_TO_SIZE(thread->data), CLR_CALL_NEVER_RETURNED);
    while (queue->waiting.length)
        show_first(queue);
    g_clear_pointer(&queue->spare, clr_log_entry_free);
    g_hash_table_unref(queue->open);
}
