/* Follows a trace's records, and tells on which thread, when and from where each call was made. */
#ifndef CLR_TRACE_CALLERS_H
#define CLR_TRACE_CALLERS_H

#include "trace/sites.h"

struct clr_caller {
    uint64_t thread; /* It is 0 in a trace without calls. */
    uint64_t site;   /* It is 0 if that is not known. */
    /* These are microseconds, or -1. Unless it is exact, the time is that of an earlier call. */
    int64_t time, duration;
    bool is_exact;
};

struct clr_callers {
    struct clr_sites *sites;
    /* This is of the latest call, and so also of the records that follow it and say what it did. */
    struct clr_caller latest;
};

void clr_callers_init(struct clr_callers *callers);
void clr_callers_clear(struct clr_callers *callers);
void clr_callers_take(struct clr_callers *callers, const struct clr_record *record);

#endif
