/* What a device states that it cannot do. Each function returns NULL, or a text to free that
 * follows the word "needs" and names the limit. */
#ifndef CLR_REPLAY_ENGINE_STATED_LIMITS_H
#define CLR_REPLAY_ENGINE_STATED_LIMITS_H

#include "replay/engine/device.h"

char *clr_memory_lack(struct clr_device *device, const struct clr_memory *memory);

struct clr_range_limits {
    size_t group_size, item_sizes[3];
    bool non_uniform_groups;
};

struct clr_range_limits clr_range_limits_of(const struct clr_device *device);
char *clr_range_lack(const struct clr_range_limits *limits, const struct clr_range *range);

struct clr_kernel_limits {
    size_t group_size, required_group[3];
    cl_ulong local_memory; /* The kernel uses so much, with the arguments that it has. */
};

struct clr_kernel_limits clr_kernel_limits_of(const struct clr_device *device, cl_kernel kernel);

/* For its range, its arguments but for their memory, and the driver's kernel, which may be NULL. */
char *clr_launch_lack(const struct clr_device *device, const struct clr_launch *launch,
                      cl_kernel kernel);

#endif
