#include "replay/engine/queues.h"

/* Waiting for a command two windows back bounds the driver's queue without draining it. */
enum { WINDOW = 512, MAX_COMMANDS = 2 * WINDOW, MAX_BYTES = 64 << 20 };

struct watch {
    cl_event event;
    void *host;
    size_t commands, bytes;
};

void clr_flight_init(struct clr_flight *flight, struct clr_device *device)
{
    *flight = (struct clr_flight){
        .device = device,
        .own = clr_object_new(CLR_OBJECT_QUEUE, 0),
        .queues = g_ptr_array_new_with_free_func(clr_unref),
    };
}

static void free_watch(void *pointer)
{
    struct watch *watch = pointer;

    clReleaseEvent(watch->event);
    g_free(watch->host);
    g_free(watch);
}

static struct clr_lane *lane_at(const struct clr_flight *flight, guint index)
{
    return ((struct clr_object *)flight->queues->pdata[index])->handle;
}

void clr_flight_clear(struct clr_flight *flight)
{
    for (guint i = 0; i < flight->queues->len; i++)
        clFinish(lane_at(flight, i)->queue);
    g_queue_clear_full(&flight->watched, free_watch);
    g_ptr_array_unref(flight->queues);
    clr_unref(flight->own);
}

static int check_completion(struct clr_flight *flight, cl_int status, struct clr_error *err)
{
    g_autofree char *command = NULL;

    clr_progress_tick(flight->device->progress, false);
    if (status >= CL_COMPLETE)
        return 0;
    flight->device->failed = true;
    command = clr_progress_describe(flight->device->progress);
    return clr_fail(err, CLR_FAILED, "failed on the device with %s in %s", clr_status_text(status),
                    command);
}

int clr_flight_wait(struct clr_flight *flight, cl_event event, struct clr_error *err)
{
    cl_int waited = clWaitForEvents(1, &event);
    cl_int status = CL_COMPLETE;

    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return check_completion(flight, status < 0 ? status : waited, err);
}

static int retire_oldest(struct clr_flight *flight, struct clr_error *err)
{
    struct watch *watch = g_queue_pop_head(&flight->watched);
    int status = clr_flight_wait(flight, watch->event, err);

    flight->commands -= watch->commands;
    flight->bytes -= watch->bytes;
    free_watch(watch);
    return status;
}

int clr_flight_finish_lane(struct clr_flight *flight, const struct clr_lane *lane,
                           struct clr_error *err)
{
    return check_completion(flight, clFinish(lane->queue), err);
}

int clr_flight_finish(struct clr_flight *flight, struct clr_error *err)
{
    while (flight->watched.length)
        if (retire_oldest(flight, err) < 0)
            return -1;
    for (guint i = 0; i < flight->queues->len; i++)
        if (clr_flight_finish_lane(flight, lane_at(flight, i), err) < 0)
            return -1;
    return 0;
}

static void drop_lane(void *lane)
{
    clReleaseCommandQueue(((struct clr_lane *)lane)->queue);
    g_free(lane);
}

static int open_lane(struct clr_flight *flight, struct clr_queue *queue, struct clr_error *err)
{
    const cl_command_queue_properties known =
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
    struct clr_device *device = flight->device;
    cl_command_queue_properties properties = queue->properties & device->queue_properties & known;
    struct clr_lane lane = {.in_order = !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)};
    cl_int status;

    /* A lone queue runs the executor's fills with no wait; the new one must see them. */
    if (clr_flight_finish(flight, err) < 0)
        return -1;
    flight->last = NULL;
    for (guint i = flight->queues->len; i > 0; i--)
        if (((struct clr_object *)flight->queues->pdata[i - 1])->references == 1)
            g_ptr_array_remove_index_fast(flight->queues, i - 1);
    lane.queue = clCreateCommandQueue(device->context, device->id, properties, &status);
    if (clr_device_check_call(device, "clCreateCommandQueue", status, "a queue", err) < 0)
        return -1;
    queue->object.handle = g_memdup2(&lane, sizeof lane);
    queue->object.drop = drop_lane;
    g_ptr_array_add(flight->queues, clr_ref(queue));
    return 0;
}

struct clr_lane *clr_flight_lane(struct clr_flight *flight, struct clr_queue *queue,
                                 struct clr_error *err)
{
    if (!queue)
        queue = flight->own;
    if (!queue->object.handle && open_lane(flight, queue, err) < 0)
        return NULL;
    /* A command may wait for one on another queue, which need not start until it is flushed. */
    if (flight->last && flight->last != queue->object.handle)
        clFlush(flight->last->queue);
    flight->last = queue->object.handle;
    return flight->last;
}

bool clr_lane_is_due(struct clr_lane *lane)
{
    return ++lane->unwatched >= WINDOW;
}

int clr_flight_watch(struct clr_flight *flight, struct clr_lane *lane, cl_event event, void *host,
                     size_t size, struct clr_error *err)
{
    struct watch watch = {event, host, lane->unwatched, size};

    g_queue_push_tail(&flight->watched, g_memdup2(&watch, sizeof watch));
    flight->commands += watch.commands;
    flight->bytes += size;
    lane->unwatched = 0;
    while (flight->commands > MAX_COMMANDS ||
           (flight->bytes > MAX_BYTES && flight->watched.length > 1))
        if (retire_oldest(flight, err) < 0)
            return -1;
    return 0;
}
