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
    if (bytes <= clr_memory_allowed(device))
        return 0;
    clr_error_set(err, CLR_CANNOT_RUN,
                  "the trace needs at least %.1f MiB of memory, and the limit is %.1f MiB; raise "
                  "it with --memory-limit",
                  (double)bytes / (1 << 20), (double)limit / (1 << 20));
    return clr_because(err, CLR_CAUSE_LIMIT);
}
