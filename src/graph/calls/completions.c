#include "graph/calls/completions.h"

struct queue {
    uint64_t id;
    bool is_in_order, is_released;
    uint64_t latest, ended; /* All of its commands up to the number `ended` have. */
    GQueue commands; /* These have not, in order. Those that nothing depends on are left out. */
    struct clr_enqueued *barrier;     /* Out of order, later commands wait for this one. */
    GSequenceIter *in_busy, *in_held; /* Each is NULL unless it is in that sequence. */
};

/* Something that waits for the commands up to a number, in all queues. */
struct watcher {
    uint64_t up_to;
    void *attached;
};

struct clr_completions {
    void (*ended)(void *context, void *attached);
    void *context;
    GHashTable *queues;
    GHashTable *events; /* It has their commands. */
    /* Both have the queues that may have a command under way: all of them by `ended`, and those
     * that the program still holds by id. */
    GSequence *busy, *held;
    struct queue *recent;
    GQueue watchers;
    uint64_t count;
};

struct clr_enqueued *clr_enqueued_ref(struct clr_enqueued *command)
{
    if (command)
        command->references++;
    return command;
}

/* A chain of waits can be longer than the stack allows a recursion to be. */
void clr_enqueued_unref(void *command)
{
    g_autoptr(GPtrArray) rest = NULL;

    for (struct clr_enqueued *one = command; one;
         one = rest && rest->len ? g_ptr_array_steal_index(rest, rest->len - 1) : NULL) {
        if (--one->references)
            continue;
        if (one->waits && rest)
            g_ptr_array_extend_and_steal(rest, one->waits);
        else if (one->waits)
            rest = one->waits;
        g_free(one);
    }
}

static void free_queue(void *pointer)
{
    struct queue *queue = pointer;

    g_clear_pointer(&queue->in_busy, g_sequence_remove);
    g_clear_pointer(&queue->in_held, g_sequence_remove);
    g_queue_clear_full(&queue->commands, clr_enqueued_unref);
    clr_enqueued_unref(queue->barrier);
    g_free(queue);
}

struct clr_completions *clr_completions_new(void (*ended)(void *context, void *attached),
                                            void *context)
{
    struct clr_completions *completions = g_new0(struct clr_completions, 1);

    completions->ended = ended;
    completions->context = context;
    completions->queues = g_hash_table_new_full(NULL, NULL, NULL, free_queue);
    completions->events = g_hash_table_new_full(NULL, NULL, NULL, clr_enqueued_unref);
    completions->busy = g_sequence_new(NULL);
    completions->held = g_sequence_new(NULL);
    return completions;
}

void clr_completions_free(struct clr_completions *completions)
{
    g_hash_table_unref(completions->queues);
    g_hash_table_unref(completions->events);
    g_sequence_free(completions->busy);
    g_sequence_free(completions->held);
    g_queue_clear_full(&completions->watchers, g_free);
    g_free(completions);
}

static struct queue *find_queue(const struct clr_completions *completions, uint64_t id)
{
    if (completions->recent && completions->recent->id == id)
        return completions->recent;
    return g_hash_table_lookup(completions->queues, GSIZE_TO_POINTER(id));
}

void clr_completions_add_queue(struct clr_completions *completions, uint64_t id, bool is_in_order)
{
    struct queue queue = {.id = id, .is_in_order = is_in_order};

    completions->recent = NULL;
    g_hash_table_insert(completions->queues, GSIZE_TO_POINTER(id), g_memdup2(&queue, sizeof queue));
}

static gint compare_ended(gconstpointer one, gconstpointer other, gpointer unused)
{
    (void)unused;
    return ((const struct queue *)one)->ended < ((const struct queue *)other)->ended ? -1 : 1;
}

static gint compare_ids(gconstpointer one, gconstpointer other, gpointer unused)
{
    (void)unused;
    return ((const struct queue *)one)->id < ((const struct queue *)other)->id ? -1 : 1;
}

static const struct queue *first_in(GSequence *queues)
{
    return g_sequence_is_empty(queues) ? NULL : g_sequence_get(g_sequence_get_begin_iter(queues));
}

/* Puts a queue where it belongs after a change. One that is released and idle is freed. */
static void update_queue(struct clr_completions *completions, struct queue *queue)
{
    bool is_busy = queue->ended < queue->latest;

    g_clear_pointer(&queue->in_busy, g_sequence_remove);
    g_clear_pointer(&queue->in_held, g_sequence_remove);
    if (is_busy)
        queue->in_busy = g_sequence_insert_sorted(completions->busy, queue, compare_ended, NULL);
    if (is_busy && !queue->is_released)
        queue->in_held = g_sequence_insert_sorted(completions->held, queue, compare_ids, NULL);
    if (is_busy || !queue->is_released)
        return;
    completions->recent = NULL;
    g_hash_table_remove(completions->queues, GSIZE_TO_POINTER(queue->id));
}

void clr_completions_forget(struct clr_completions *completions, uint64_t id)
{
    struct queue *queue = find_queue(completions, id);

    if (!queue) {
        g_hash_table_remove(completions->events, GSIZE_TO_POINTER(id));
        return;
    }
    queue->is_released = true;
    update_queue(completions, queue);
}

static bool has_ended(const struct clr_completions *completions, const struct clr_enqueued *command)
{
    const struct queue *queue = find_queue(completions, command->queue);

    return command->has_ended || !queue || command->number <= queue->ended;
}

struct clr_enqueued *clr_command_of_event(const struct clr_completions *completions, uint64_t id)
{
    struct clr_enqueued *command = g_hash_table_lookup(completions->events, GSIZE_TO_POINTER(id));

    return command && !has_ended(completions, command) ? command : NULL;
}

uint64_t clr_completions_count(const struct clr_completions *completions)
{
    return completions->count;
}

static void add_wait(struct clr_enqueued *command, struct clr_enqueued *earlier)
{
    if (!earlier || earlier->has_ended)
        return;
    if (!command->waits)
        command->waits = g_ptr_array_new();
    g_ptr_array_add(command->waits, clr_enqueued_ref(earlier));
}

static bool awaits_whole_queue(const struct queue *queue, const struct clr_command_order *order)
{
    return queue->is_in_order ||
           ((order->effect == CLR_MARKS || order->effect == CLR_BARS) && !order->waits.count);
}

struct clr_enqueued *clr_completions_enqueue(struct clr_completions *completions,
                                             const struct clr_command_order *order)
{
    struct queue *queue = completions->recent = find_queue(completions, order->queue);
    struct clr_enqueued *command;

    if (!queue)
        return NULL;
    queue->latest = ++completions->count;
    if (!queue->in_busy)
        update_queue(completions, queue);
    if (!order->is_needed && !order->event && !order->waits.count && order->effect != CLR_BARS)
        return NULL;
    command = g_new(struct clr_enqueued, 1);
    *command = (struct clr_enqueued){.references = 1,
                                     .queue = queue->id,
                                     .number = queue->latest,
                                     .awaits_queue = awaits_whole_queue(queue, order)};
    for (size_t i = 0; i < order->waits.count; i++) {
        struct clr_enqueued *earlier = clr_command_of_event(completions, order->waits.items[i]);

        if (earlier && !(command->awaits_queue && earlier->queue == queue->id))
            add_wait(command, earlier);
    }
    add_wait(command, queue->barrier);
    if (order->effect == CLR_BARS && !queue->is_in_order) {
        clr_enqueued_unref(queue->barrier);
        queue->barrier = clr_enqueued_ref(command);
    }
    if (order->event)
        g_hash_table_insert(completions->events, GSIZE_TO_POINTER(order->event),
                            clr_enqueued_ref(command));
    if (order->is_needed || command->waits) {
        g_queue_push_tail(&queue->commands, command);
        return command;
    }
    clr_enqueued_unref(command);
    return NULL;
}

/* Nothing may ever show the end of a released queue's last commands. */
static bool all_have_ended(const struct clr_completions *completions, uint64_t up_to)
{
    const struct queue *furthest_behind = first_in(completions->busy);

    return !furthest_behind || furthest_behind->ended >= up_to;
}

static void tell_watchers(struct clr_completions *completions)
{
    struct watcher *watcher;

    while ((watcher = g_queue_peek_head(&completions->watchers)) &&
           all_have_ended(completions, watcher->up_to)) {
        g_queue_pop_head(&completions->watchers);
        completions->ended(completions->context, watcher->attached);
        g_free(watcher);
    }
}

void clr_completions_after_all(struct clr_completions *completions, void *attached)
{
    struct watcher watcher = {.up_to = completions->count, .attached = attached};

    g_queue_push_tail(&completions->watchers, g_memdup2(&watcher, sizeof watcher));
}

/* Moves the queue's commands up to that number into `ending`. */
static void take_from_queue(struct clr_completions *completions, uint64_t id, uint64_t up_to,
                            GQueue *ending)
{
    struct queue *queue = find_queue(completions, id);
    const struct clr_enqueued *first;

    if (!queue)
        return;
    while ((first = g_queue_peek_head(&queue->commands)) &&
           (first->number <= up_to || first->has_ended))
        g_queue_push_tail(ending, g_queue_pop_head(&queue->commands));
    if (up_to <= queue->ended)
        return;
    queue->ended = up_to;
    update_queue(completions, queue);
}

/* Takes the references in `ending`. */
static void end_all(struct clr_completions *completions, GQueue *ending)
{
    struct clr_enqueued *command;

    while ((command = g_queue_pop_head(ending))) {
        bool is_news = !command->has_ended;

        command->has_ended = true;
        if (is_news)
            take_from_queue(completions, command->queue,
                            command->awaits_queue ? command->number : 0, ending);
        for (guint i = 0; command->waits && i < command->waits->len; i++)
            g_queue_push_tail(ending, command->waits->pdata[i]);
        g_clear_pointer(&command->waits, g_ptr_array_unref);
        if (command->attached)
            completions->ended(completions->context, g_steal_pointer(&command->attached));
        clr_enqueued_unref(command);
    }
    tell_watchers(completions);
}

void clr_command_ended(struct clr_completions *completions, struct clr_enqueued *command)
{
    GQueue ending = G_QUEUE_INIT;

    if (!command)
        return;
    g_queue_push_tail(&ending, clr_enqueued_ref(command));
    end_all(completions, &ending);
}

void clr_queue_ended(struct clr_completions *completions, uint64_t id, uint64_t up_to)
{
    GQueue ending = G_QUEUE_INIT;

    take_from_queue(completions, id, up_to, &ending);
    end_all(completions, &ending);
}

uint64_t clr_busy_queue(const struct clr_completions *completions)
{
    const struct queue *queue = first_in(completions->held);

    return queue ? queue->id : 0;
}

bool clr_queue_is_held(const struct clr_completions *completions, uint64_t id)
{
    const struct queue *queue = find_queue(completions, id);

    return queue && !queue->is_released;
}
