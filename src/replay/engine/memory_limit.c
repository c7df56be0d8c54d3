#include "replay/engine/memory_limit.h"

static uint64_t limit;

void clr_set_memory_limit(uint64_t bytes)
{
    limit = bytes;
}

uint64_t clr_memory_allowed(const struct clr_device *device)
{
    return limit && device->is_cpu ? limit : UINT64_MAX;
}

int clr_check_memory_limit(const struct clr_device *device, uint64_t bytes, struct clr_error *err)
{
    g_autofree char *needed = NULL;
    g_autofree char *allowed = NULL;

    if (bytes <= clr_memory_allowed(device))
        return 0;
    needed = g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);
    allowed = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);
    clr_error_set(err, CLR_CANNOT_RUN,
                  "the trace needs at least %s of memory, and the limit is %s; raise it with "
                  "--memory-limit",
                  needed, allowed);
    return clr_because(err, CLR_CAUSE_LIMIT);
}
