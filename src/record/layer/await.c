#include "record/layer/await.h"

#include "record/layer/gated.h"

#include <math.h>
#include <sched.h>
#include <time.h>

static const double spin_seconds = 0.0005;
static const double held_seconds = 0.05; /* for a command that may be held back */
static const double brief_seconds = 5;

_Thread_local unsigned callbacks_in_this_thread;
_Atomic unsigned blocked_callbacks;

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

cl_int event_status(cl_event event)
{
    cl_int status = CL_INVALID_EVENT;

    next.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status;
}

static double limit_for(cl_int status, enum patience patience)
{
    bool brief = patience == AWAIT_BRIEFLY;

    if (status != CL_RUNNING &&
        (callbacks_in_this_thread || blocked_callbacks || (brief && gated_possible())))
        return held_seconds;
    return brief || gated_possible() ? brief_seconds : INFINITY;
}

bool await_event(cl_event event, enum patience patience)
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

        if (waited > limit_for(status, patience))
            return false;
        if (waited < spin_seconds)
            sched_yield();
        else
            nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    }
    return true;
}

bool await_queue(cl_command_queue queue, enum patience patience)
{
    cl_event marker;
    bool ended;

    if (next.clEnqueueMarker(queue, &marker) != CL_SUCCESS)
        return false;
    ended = await_event(marker, patience);
    next.clReleaseEvent(marker);
    return ended;
}
