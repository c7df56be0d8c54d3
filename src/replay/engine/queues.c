#include "replay/engine/queues.h"

/* Waiting for a command two windows back bounds the driver's queue without draining it. */
enum { WINDOW = 512, MAX_COMMANDS = 2 * WINDOW, MAX_BYTES = 64 << 20, LARGE_UPLOAD = 1 << 20 };

enum { FEW_QUEUES = 16 };

struct watch {
    cl_event event;
    GBytes *host;
    size_t commands, bytes;
};

static void close_queue(void *pointer)
{
    struct clr_driver_queue *queue = pointer;

    clReleaseCommandQueue(queue->handle);
    clr_unref(queue->queue);
    g_free(queue);
}

void clr_queues_init(struct clr_queues *queues, struct clr_device *device)
{
    *queues = (struct clr_queues){
        .device = device,
        .own = clr_object_new(CLR_OBJECT_QUEUE, 0),
        .open = g_ptr_array_new_with_free_func(close_queue),
        .by_queue = g_hash_table_new(NULL, NULL),
        .used = g_ptr_array_new(),
    };
}

static void free_watch(void *pointer)
{
    struct watch *watch = pointer;

    clReleaseEvent(watch->event);
    g_bytes_unref(watch->host);
    g_free(watch);
}

static struct clr_driver_queue *queue_at(const struct clr_queues *queues, guint index)
{
    return queues->open->pdata[index];
}

void clr_queues_clear(struct clr_queues *queues)
{
    for (guint i = 0; i < queues->open->len; i++)
        clFinish(queue_at(queues, i)->handle);
    g_queue_clear_full(&queues->watched, free_watch);
    g_ptr_array_unref(queues->open);
    g_hash_table_unref(queues->by_queue);
    g_ptr_array_unref(queues->used);
    clr_unref(queues->own);
}

int clr_queues_wait(struct clr_queues *queues, cl_event event, struct clr_error *err)
{
    cl_int waited = clWaitForEvents(1, &event);
    cl_int status = CL_COMPLETE;

    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return clr_device_check_completion(queues->device, status < 0 ? status : waited, err);
}

static int retire_oldest(struct clr_queues *queues, struct clr_error *err)
{
    struct watch *watch = g_queue_pop_head(&queues->watched);
    int status = clr_queues_wait(queues, watch->event, err);

    queues->commands -= watch->commands;
    queues->bytes -= watch->bytes;
    free_watch(watch);
    return status;
}

int clr_queues_finish_one(struct clr_queues *queues, const struct clr_driver_queue *queue,
                          struct clr_error *err)
{
    return clr_device_check_completion(queues->device, clFinish(queue->handle), err);
}

int clr_queues_finish(struct clr_queues *queues, struct clr_error *err)
{
    if (!queues->used->len)
        return 0;
    while (queues->watched.length)
        if (retire_oldest(queues, err) < 0)
            return -1;
    for (guint i = 0; i < queues->used->len; i++)
        if (clr_queues_finish_one(queues, queues->used->pdata[i], err) < 0)
            return -1;
    for (guint i = 0; i < queues->used->len; i++)
        ((struct clr_driver_queue *)queues->used->pdata[i])->is_used = false;
    g_ptr_array_set_size(queues->used, 0);
    return 0;
}

/* Closes the queues that no op can name any more. Among many, it looks only when they have doubled.
 */
static void close_unneeded(struct clr_queues *queues)
{
    if (queues->open->len > FEW_QUEUES && queues->open->len < 2 * queues->kept)
        return;
    for (guint i = queues->open->len; i > 0; i--) {
        if (queue_at(queues, i - 1)->queue->object.references > 1)
            continue;
        g_hash_table_remove(queues->by_queue, queue_at(queues, i - 1)->queue);
        g_ptr_array_remove_index_fast(queues->open, i - 1);
    }
    queues->kept = queues->open->len;
}

static struct clr_driver_queue *open_queue(struct clr_queues *queues, struct clr_queue *queue,
                                           struct clr_error *err)
{
    const cl_command_queue_properties known =
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
    struct clr_device *device = queues->device;
    cl_command_queue_properties properties =
        (queue->properties | (queues->profiles ? CL_QUEUE_PROFILING_ENABLE : 0)) &
        device->queue_properties & known;
    struct clr_driver_queue opened = {.in_order =
                                          !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)};
    cl_int status;

    /* A lone queue runs the executor's fills with no wait; the new one must see them. */
    if (clr_queues_finish(queues, err) < 0)
        return NULL;
    queues->last = NULL;
    close_unneeded(queues);
    opened.handle =
        clCreateCommandQueue(clr_device_context(device), device->id, properties, &status);
    if (clr_device_check_call(device, "clCreateCommandQueue", status, "a queue", err) < 0)
        return NULL;
    opened.queue = clr_ref(queue);
    g_ptr_array_add(queues->open, g_memdup2(&opened, sizeof opened));
    g_hash_table_insert(queues->by_queue, queue, queue_at(queues, queues->open->len - 1));
    return queue_at(queues, queues->open->len - 1);
}

struct clr_driver_queue *clr_queues_find(const struct clr_queues *queues,
                                         const struct clr_queue *queue)
{
    if (queues->last && queues->last->queue == queue)
        return queues->last;
    return g_hash_table_lookup(queues->by_queue, queue);
}

struct clr_driver_queue *clr_queues_use(struct clr_queues *queues, struct clr_queue *queue,
                                        struct clr_error *err)
{
    struct clr_driver_queue *next;

    if (!queue)
        queue = queues->own;
    next = clr_queues_find(queues, queue);
    /* A command may wait for one on another queue, which need not start until it is flushed. */
    if (next && queues->last && queues->last != next)
        clFlush(queues->last->handle);
    queues->last = next ? next : open_queue(queues, queue, err);
    if (queues->last && !queues->last->is_used) {
        queues->last->is_used = true;
        g_ptr_array_add(queues->used, queues->last);
    }
    return queues->last;
}

bool clr_queue_is_due(struct clr_driver_queue *queue)
{
    return ++queue->unwatched >= WINDOW;
}

static bool has_oldest_ended(const struct clr_queues *queues)
{
    const struct watch *oldest = queues->watched.head->data;
    cl_int status = CL_QUEUED;

    clGetEventInfo(oldest->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status == CL_COMPLETE;
}

/* The memory of large uploads is given back early, so that a stream stays in a few blocks. */
int clr_queues_watch(struct clr_queues *queues, struct clr_driver_queue *queue, cl_event event,
                     GBytes *host, struct clr_error *err)
{
    size_t size = host ? g_bytes_get_size(host) : 0;
    struct watch watch = {event, host, queue->unwatched, size};

    g_queue_push_tail(&queues->watched, g_memdup2(&watch, sizeof watch));
    queues->commands += watch.commands;
    queues->bytes += size;
    queue->unwatched = 0;
    while (queues->commands > MAX_COMMANDS ||
           (queues->watched.length > 1 &&
            (queues->bytes > MAX_BYTES || (size >= LARGE_UPLOAD && has_oldest_ended(queues)))))
        if (retire_oldest(queues, err) < 0)
            return -1;
    return 0;
}
