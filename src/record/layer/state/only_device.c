#include "record/layer/state/only_device.h"

#include "base/loaders.h"

#include <pthread.h>
#include <stdlib.h>

enum { MAX_PLATFORMS = 64, MAX_DEVICES = 1024 };

static cl_icd_dispatch whole;
static unsigned long wanted; /* It counts the devices of all platforms. */
static pthread_once_t once = PTHREAD_ONCE_INIT;
static cl_platform_id only_platform;
static cl_device_id only_device;

/* The loader cannot be called while it sets up its layers, so this waits for the first use. */
static void find_device(void)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_device_id devices[MAX_DEVICES];
    cl_uint platform_count = 0;
    unsigned long left = wanted;

    if (whole.clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < platform_count && i < MAX_PLATFORMS; i++) {
        cl_uint count = 0;

        if (whole.clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &count) !=
            CL_SUCCESS)
            continue;
        if (left < count && left < MAX_DEVICES) {
            only_platform = platforms[i];
            only_device = devices[left];
            return;
        }
        left -= count;
    }
}

static cl_int CL_API_CALL get_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    pthread_once(&once, find_device);
    if (platforms ? !room : !count)
        return CL_INVALID_VALUE;
    if (count)
        *count = only_platform ? 1 : 0;
    if (platforms && only_platform)
        *platforms = only_platform;
    return only_platform ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

/* It answers for any type, so that a program that insists on a GPU runs on a chosen CPU too. */
static cl_int CL_API_CALL get_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                                      cl_device_id *devices, cl_uint *count)
{
    bool is_found;

    pthread_once(&once, find_device);
    if (!type)
        return CL_INVALID_DEVICE_TYPE;
    if (devices ? !room : !count)
        return CL_INVALID_VALUE;
    is_found = only_device && (!platform || platform == only_platform);
    if (count)
        *count = is_found ? 1 : 0;
    if (devices && is_found)
        *devices = only_device;
    return is_found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_context CL_API_CALL
create_context_from_type(const cl_context_properties *properties, cl_device_type type,
                         void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *),
                         void *data, cl_int *status)
{
    cl_device_id device;
    cl_int found = get_devices(NULL, type, 1, &device, NULL);

    if (found == CL_SUCCESS)
        return whole.clCreateContext(properties, 1, &device, notify, data, status);
    if (status)
        *status = found;
    return NULL;
}

void hide_other_devices(cl_icd_dispatch *driver)
{
    const char *index = getenv(CLR_DEVICE_VARIABLE);

    if (!index || !*index)
        return;
    wanted = strtoul(index, NULL, 10);
    whole = *driver;
    driver->clGetPlatformIDs = get_platforms;
    driver->clGetDeviceIDs = get_devices;
    driver->clCreateContextFromType = create_context_from_type;
}
