#include "record/layer/watch/waits.h"

#include "record/layer/state/locks.h"

#include <math.h>
#include <sched.h>
#include <time.h>

static const double spin_seconds = 0.0005;
static const double held_seconds = 0.05; /* for a command that may be held back */
static const double brief_seconds = 5;

_Atomic size_t open_user_events;

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds_allowed(cl_int status, enum wait_limit limit)
{
    bool brief = limit == AWAIT_BRIEFLY;
    /* A callback that another thread blocks goes on once that thread's own wait has ended. */
    bool stops_callback = callbacks_in_this_thread || (blocked_callbacks && holds_any_lock());

    if (limit == AWAIT_OWN_QUEUE)
        return status != CL_RUNNING && stops_callback ? brief_seconds : INFINITY;
    if (status != CL_RUNNING && (stops_callback || (brief && open_user_events)))
        return held_seconds;
    return brief || limit == AWAIT_UNGATED || open_user_events ? brief_seconds : INFINITY;
}

bool await_event(cl_event event, enum wait_limit limit)
{
    cl_command_queue queue = NULL;
    double start = now();
    cl_int status;

    if (event_status(event) <= CL_COMPLETE)
        return true;

    next.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, NULL);
    if (queue)
        next.clFlush(queue);
    while ((status = event_status(event)) > CL_COMPLETE) {
        double waited = now() - start;

        if (waited > seconds_allowed(status, limit))
            return false;
        if (waited < spin_seconds)
            sched_yield();
        else
            nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    }
    return true;
}

bool await_queue(cl_command_queue queue, enum wait_limit limit)
{
    cl_event marker;
    bool ended;

    if (next.clEnqueueMarker(queue, &marker) != CL_SUCCESS)
        return false;
    ended = await_event(marker, limit);
    next.clReleaseEvent(marker);
    return ended;
}
