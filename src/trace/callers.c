#include "trace/callers.h"

void clr_callers_init(struct clr_callers *callers)
{
    *callers =
        (struct clr_callers){.sites = clr_sites_new(), .latest = {.time = -1, .duration = -1}};
}

void clr_callers_clear(struct clr_callers *callers)
{
    g_clear_pointer(&callers->sites, clr_sites_free);
}

static int64_t microseconds(uint64_t stored)
{
    return stored ? (int64_t)MIN(stored - 1, INT64_MAX) : -1;
}

/* In a trace without calls, only launches have stamps. */
static bool begins_call(const struct clr_callers *callers, const struct clr_record *record)
{
    return record->kind == CLR_CALL || record->kind == CLR_THREAD || !callers->latest.thread ||
           (record->kind == CLR_LAUNCH && record->launch.object);
}

void clr_callers_take(struct clr_callers *callers, const struct clr_record *record)
{
    struct clr_caller *latest = &callers->latest;
    const struct clr_stamp *stamp = &record->stamp;

    clr_sites_take(callers->sites, record);
    if (record->kind == CLR_RETURNED)
        latest->duration = microseconds(stamp->duration);
    if (!begins_call(callers, record))
        return;
    if (record->kind == CLR_THREAD)
        latest->thread = record->thread.id;
    latest->site = stamp->site;
    latest->duration = microseconds(stamp->duration);
    latest->is_exact = stamp->time;
    if (stamp->time)
        latest->time = microseconds(stamp->time);
}
