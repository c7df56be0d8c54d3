/* Which calls a log shows. */
#ifndef CLR_TOOLS_LOG_FILTER_H
#define CLR_TOOLS_LOG_FILTER_H

#include "tools/log/entry.h"

#include <clreplay/calls.h>

struct clr_log_filter {
    const struct clr_calls_options *options;
    uint64_t first_launch, last_launch;
    bool has_found_kernel, has_found_thread;
};

int clr_log_filter_init(struct clr_log_filter *filter, const struct clr_calls_options *options,
                        struct clr_error *err);

/* What is known when a call begins. `launches` is the number of the next launch, or of this one. */
bool clr_filter_admits(const struct clr_log_filter *filter, const char *function, uint64_t thread,
                       uint64_t launches);
/* The name is "" for a call that is about no kernel. */
bool clr_filter_admits_kernel(const struct clr_log_filter *filter, const char *kernel);
/* What is known once its line is complete. */
bool clr_filter_shows(const struct clr_log_filter *filter, const struct clr_log_entry *entry);

/* Give it each record. At the trace's end, the second fails if an option names what is not there.
 */
void clr_filter_take(struct clr_log_filter *filter, const struct clr_record *record);
int clr_filter_check(const struct clr_log_filter *filter, uint64_t launches, struct clr_error *err);

#endif
