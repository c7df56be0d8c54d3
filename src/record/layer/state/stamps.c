#include "record/layer/state/stamps.h"

#include "record/layer/sites/sites.h"
#include "record/layer/state/recorder.h"

#include <time.h>

static bool takes_times;
static uint64_t start;

static uint64_t nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Each block of a process that stands by would need all sites announced again. */
void stamps_start(void)
{
    if (stands_by)
        return;
    if (!recorder_options->no_sites)
        sites_start(record_site_locked);
    takes_times = recorder_options->times != CLR_TIMES_NONE;
    start = nanoseconds();
}

uint64_t stamp_time(void)
{
    return takes_times ? 1 + (nanoseconds() - start) / 1000 : 0;
}

uint64_t stamp_duration_since(uint64_t time)
{
    return time ? 1 + stamp_time() - time : 0;
}

uint64_t stamp_site_locked(void)
{
    return site_of_call();
}

void stamp_duration(struct clr_spool_entry *entry)
{
    if (entry)
        clr_entry_set_duration(entry, stamp_duration_since(clr_entry_stamp(entry).time));
}
