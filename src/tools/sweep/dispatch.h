/* Hands points to the runners of a sweep, and takes their rows. Each runner may have a thread. */
#ifndef CLR_TOOLS_SWEEP_DISPATCH_H
#define CLR_TOOLS_SWEEP_DISPATCH_H

#include "points/row.h"
#include "tools/sweep/result_writer.h"
#include "tools/sweep/search.h"

struct clr_dispatch {
    const struct clr_sweep *sweep;
    struct clr_job_message job;
    struct clr_space space;
    size_t runners;

    GMutex lock; /* for the rest */
    struct clr_search *search;
    struct clr_result_writer *writer;
    struct clr_sweep_result totals;
    struct clr_error failure; /* the first of any runner, which stops the others */
};

/* Opens the result file, and takes the points that it has off the search. It takes the title of
 * each runner's device. */
int clr_dispatch_open(struct clr_dispatch *dispatch, struct clr_texts devices,
                      struct clr_error *err);

/* Replaces the uint32_t points with the next ones, if any. Returns about how many will follow. */
uint64_t clr_dispatch_take(struct clr_dispatch *dispatch, GArray *points);

/* The rows of these points. The device's title is NULL for a program that is run again. */
int clr_dispatch_deliver(struct clr_dispatch *dispatch, const char *device, const uint32_t *points,
                         const struct clr_rows_message *rows, struct clr_error *err);
int clr_dispatch_fail_point(struct clr_dispatch *dispatch, const char *device, uint32_t point,
                            const char *status, struct clr_error *err);

#endif
