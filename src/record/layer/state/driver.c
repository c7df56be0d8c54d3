#include "record/layer/state/driver.h"

cl_icd_dispatch next;
cl_icd_dispatch recorded;

cl_int event_status(cl_event event)
{
    cl_int status = CL_INVALID_EVENT;

    next.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status;
}

cl_device_id queue_device(cl_command_queue queue)
{
    cl_device_id device = NULL;

    next.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    return device;
}

cl_platform_id device_platform(cl_device_id device)
{
    cl_platform_id platform = NULL;

    next.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    return platform;
}

void *device_function(cl_device_id device, const char *name)
{
    return next.clGetExtensionFunctionAddressForPlatform(device_platform(device), name);
}

cl_int layer_answer(const void *value, size_t size, size_t room, void *answer, size_t *needed)
{
    if (answer && room < size)
        return CL_INVALID_VALUE;
    if (answer)
        memcpy(answer, value, size);
    if (needed)
        *needed = size;
    return CL_SUCCESS;
}
