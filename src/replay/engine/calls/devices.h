/* Which device stands for each one of the recording. The chosen device is the first of the first
 * context, and the others of its platform stand for the rest, as far as there are any. */
#ifndef CLR_REPLAY_ENGINE_CALLS_DEVICES_H
#define CLR_REPLAY_ENGINE_CALLS_DEVICES_H

#include "graph/calls/survey.h"
#include "replay/engine/device.h"

struct clr_stand_in {
    cl_device_id handle;
    bool is_shared; /* It stands for another device too, since the platform lacks this one. */
};

struct clr_device_map {
    cl_platform_id platform;
    GHashTable *devices;   /* It has a struct clr_stand_in by the recorded number. */
    GHashTable *platforms; /* This set has the recorded numbers that `platform` stands for. */
    bool has_shared;
};

void clr_device_map_init(struct clr_device_map *map, const struct clr_device *device,
                         const struct clr_survey *survey);
void clr_device_map_clear(struct clr_device_map *map);

/* Returns NULL for a device that the program only asked about, or that is not made yet. */
const struct clr_stand_in *clr_stand_in_for(const struct clr_device_map *map, uint64_t id);
void clr_device_map_add(struct clr_device_map *map, uint64_t id, struct clr_stand_in stand_in);
/* Returns CLR_UNKNOWN_ID if the device stands for none. */
uint64_t clr_device_map_id_of(const struct clr_device_map *map, cl_device_id handle);

/* Writes the stand-ins of these devices, each once, and returns how many there are. */
size_t clr_device_map_list(const struct clr_device_map *map, struct clr_numbers ids,
                           cl_device_id *handles);

/* Whether the platform's devices of that type are just these. */
bool clr_platform_has_just(const struct clr_device_map *map, cl_device_type type,
                           const cl_device_id *handles, size_t count);

#endif
