#include "record/layer/state/devices.h"

#include <utlist.h>

struct numbered {
    const void *handle;
    uint64_t id;
    bool is_described;
    struct numbered *next;
};

/* The recorder's lock guards these. */
static struct list {
    struct numbered *first;
    uint64_t count;
} platforms, devices;

static struct numbered *number_locked(struct list *list, const void *handle)
{
    struct numbered *found;

    LL_SEARCH_SCALAR(list->first, found, handle, handle);
    if (!found) {
        found = layer_allocate(sizeof *found);
        *found = (struct numbered){.handle = handle, .id = ++list->count};
        LL_PREPEND(list->first, found);
    }
    return found;
}

static uint64_t id_in(struct list *list, const void *handle)
{
    uint64_t id;

    if (!handle)
        return 0;
    recorder_lock();
    id = number_locked(list, handle)->id;
    recorder_unlock();
    return id;
}

uint64_t platform_id(cl_platform_id platform)
{
    return id_in(&platforms, platform);
}

uint64_t device_id(cl_device_id device)
{
    return id_in(&devices, device);
}

static void describe(cl_device_id device)
{
    char *name = QUERY(clGetDeviceInfo, device, CL_DEVICE_NAME);
    struct clr_record *record = RECORD(SEEN_DEVICE, seen_device, .name = name);
    cl_device_id parent = NULL;
    struct numbered *numbered;

    next.clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), &parent, NULL);
    record->seen_device.platform = platform_id(device_platform(device));
    record->seen_device.parent = device_id(parent);
    recorder_lock();
    numbered = number_locked(&devices, device);
    record->seen_device.id = numbered->id;
    if (!numbered->is_described)
        record_done_locked(record, CL_SUCCESS);
    numbered->is_described = true;
    recorder_unlock();
    free(name);
}

uint64_t device_seen(cl_device_id device)
{
    bool is_described;

    if (!device)
        return 0;
    recorder_lock();
    is_described = number_locked(&devices, device)->is_described;
    recorder_unlock();
    if (records_calls && !is_described)
        describe(device);
    return device_id(device);
}

void device_forget(cl_device_id device)
{
    struct numbered *found;

    recorder_lock();
    LL_SEARCH_SCALAR(devices.first, found, handle, device);
    if (found)
        LL_DELETE(devices.first, found);
    recorder_unlock();
    free(found);
}
