/* Stands in for a driver without a thread for callbacks. It runs those that are due whenever any
 * thread asks for the status of an event, which the recorder does while it holds its locks. */
#include <CL/cl_layer.h>
#include <pthread.h>
#include <stdlib.h>
#include <utlist.h>

#define EXPORT __attribute__((visibility("default")))

struct callback {
    cl_event event;
    void(CL_CALLBACK *notify)(cl_event, cl_int, void *);
    void *user_data;
    struct callback *next;
};

static cl_icd_dispatch next;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct callback *callbacks;

static cl_int CL_API_CALL set_callback(cl_event event, cl_int when,
                                       void(CL_CALLBACK *notify)(cl_event, cl_int, void *),
                                       void *user_data)
{
    struct callback *callback = malloc(sizeof *callback);

    if (!callback || when != CL_COMPLETE)
        abort();
    *callback = (struct callback){.event = event, .notify = notify, .user_data = user_data};
    next.clRetainEvent(event);
    pthread_mutex_lock(&lock);
    LL_APPEND(callbacks, callback);
    pthread_mutex_unlock(&lock);
    return CL_SUCCESS;
}

static struct callback *take_due_callback(void)
{
    struct callback *callback;
    cl_int status = CL_QUEUED;

    pthread_mutex_lock(&lock);
    LL_FOREACH (callbacks, callback) {
        next.clGetEventInfo(callback->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                            &status, NULL);
        if (status == CL_COMPLETE)
            break;
    }
    if (callback)
        LL_DELETE(callbacks, callback);
    pthread_mutex_unlock(&lock);
    return callback;
}

static cl_int CL_API_CALL get_event_info(cl_event event, cl_event_info what, size_t room,
                                         void *answer, size_t *needed)
{
    struct callback *callback;

    while (what == CL_EVENT_COMMAND_EXECUTION_STATUS && (callback = take_due_callback())) {
        callback->notify(callback->event, CL_COMPLETE, callback->user_data);
        next.clReleaseEvent(callback->event);
        free(callback);
    }
    return next.clGetEventInfo(event, what, room, answer, needed);
}

EXPORT cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                      cl_uint *num_entries_ret,
                                      const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch table;

    next = table = *target_dispatch;
    table.clSetEventCallback = set_callback;
    table.clGetEventInfo = get_event_info;
    *num_entries_ret = num_entries;
    *layer_dispatch_ret = &table;
    return CL_SUCCESS;
}
