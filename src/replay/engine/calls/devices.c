#include "replay/engine/calls/devices.h"

#include "trace/codec/functions.h"

enum { MAX_DEVICES = 64 };

static size_t list_devices(cl_platform_id platform, cl_device_type type, cl_device_id *handles)
{
    cl_uint count = 0;

    if (clGetDeviceIDs(platform, type, MAX_DEVICES, handles, &count) != CL_SUCCESS)
        return 0;
    return MIN(count, MAX_DEVICES);
}

void clr_device_map_add(struct clr_device_map *map, uint64_t id, struct clr_stand_in stand_in)
{
    g_hash_table_insert(map->devices, GSIZE_TO_POINTER(id), g_memdup2(&stand_in, sizeof stand_in));
    map->has_shared |= stand_in.is_shared;
}

static bool has_name(cl_device_id handle, const char *name)
{
    char own[256] = "";

    clGetDeviceInfo(handle, CL_DEVICE_NAME, sizeof own, own, NULL);
    return strcmp(own, name) == 0;
}

/* Takes a device out of those that are free. It prefers one of the same name. */
static cl_device_id take_free(cl_device_id *handles, size_t count, const char *name, bool takes_any)
{
    cl_device_id *found = NULL;

    for (size_t i = 0; i < count; i++) {
        if (handles[i] && has_name(handles[i], name))
            return g_steal_pointer(&handles[i]);
        if (handles[i] && !found && takes_any)
            found = &handles[i];
    }
    return found ? g_steal_pointer(found) : NULL;
}

static const struct clr_recorded_device *root_of_first(const struct clr_survey *survey)
{
    const struct clr_recorded_device *device = clr_survey_device(survey, survey->first_device);

    for (guint steps = 0; device && device->parent && steps < survey->devices->len; steps++)
        device = clr_survey_device(survey, device->parent);
    if (!device && survey->devices->len)
        return &g_array_index(survey->devices, struct clr_recorded_device, 0);
    return device;
}

void clr_device_map_init(struct clr_device_map *map, const struct clr_device *device,
                         const struct clr_survey *survey)
{
    const struct clr_recorded_device *first = root_of_first(survey);
    cl_device_id handles[MAX_DEVICES];
    size_t count;

    *map = (struct clr_device_map){
        .platform = (cl_platform_id)clr_device_number(device, CL_DEVICE_PLATFORM),
        .devices = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .platforms = g_hash_table_new(NULL, NULL)};
    if (!first)
        return;
    count = list_devices(map->platform, CL_DEVICE_TYPE_ALL, handles);
    for (size_t i = 0; i < count; i++)
        if (handles[i] == device->id)
            handles[i] = NULL;
    clr_device_map_add(map, first->id, (struct clr_stand_in){.handle = device->id});
    g_hash_table_add(map->platforms, GSIZE_TO_POINTER(first->platform));
    /* The devices that were used choose first. */
    for (guint i = 0; i < 2 * survey->devices->len; i++) {
        const struct clr_recorded_device *other =
            &g_array_index(survey->devices, struct clr_recorded_device, i % survey->devices->len);
        cl_device_id handle = NULL;

        if (other == first || other->parent || other->is_used != (i < survey->devices->len))
            continue;
        if (other->platform == first->platform)
            handle = take_free(handles, count, other->name, other->is_used);
        if (handle || other->is_used)
            clr_device_map_add(map, other->id,
                               (struct clr_stand_in){handle ? handle : device->id, !handle});
        if (other->is_used)
            g_hash_table_add(map->platforms, GSIZE_TO_POINTER(other->platform));
    }
}

void clr_device_map_clear(struct clr_device_map *map)
{
    g_hash_table_unref(map->devices);
    g_hash_table_unref(map->platforms);
}

const struct clr_stand_in *clr_stand_in_for(const struct clr_device_map *map, uint64_t id)
{
    return g_hash_table_lookup(map->devices, GSIZE_TO_POINTER(id));
}

/* A sub-device that is gone may have had the same handle, and then has a lower number. */
uint64_t clr_device_map_id_of(const struct clr_device_map *map, cl_device_id handle)
{
    uint64_t found = 0;
    GHashTableIter iterator;
    void *stand_in;
    void *id;

    if (!handle)
        return 0;
    g_hash_table_iter_init(&iterator, map->devices);
    while (g_hash_table_iter_next(&iterator, &id, &stand_in))
        if (((const struct clr_stand_in *)stand_in)->handle == handle)
            found = MAX(found, GPOINTER_TO_SIZE(id));
    return found ? found : CLR_UNKNOWN_ID;
}

/* A device that the program itself named twice stays in the list twice. */
size_t clr_device_map_list(const struct clr_device_map *map, struct clr_numbers ids,
                           cl_device_id *handles)
{
    size_t count = 0;

    for (size_t i = 0; i < ids.count; i++) {
        const struct clr_stand_in *stand_in = clr_stand_in_for(map, ids.items[i]);
        size_t earlier = 0;

        handles[count] = stand_in ? stand_in->handle : NULL;
        while (handles[earlier] != handles[count])
            earlier++;
        if (earlier == count || !map->has_shared)
            count++;
    }
    return count;
}

bool clr_platform_has_just(const struct clr_device_map *map, cl_device_type type,
                           const cl_device_id *handles, size_t count)
{
    cl_device_id own[MAX_DEVICES];

    return list_devices(map->platform, type, own) == count &&
           memcmp(own, handles, count * sizeof(cl_device_id)) == 0;
}
