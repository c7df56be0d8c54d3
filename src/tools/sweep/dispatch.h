/* Hands points to the runners of a sweep, and takes their rows. Each runner may have a thread. */
#ifndef CLR_TOOLS_SWEEP_DISPATCH_H
#define CLR_TOOLS_SWEEP_DISPATCH_H

#include "tools/sweep/result_writer.h"

struct clr_dispatch {
    struct clr_sweep *sweep;
    size_t runners;

    /* It guards the rest and the sweep's search. The caller's callbacks run under it. */
    GMutex lock;
    GCond changed; /* The search has been told more, or the sweep has failed. */
    struct clr_result_writer *writer;
    struct clr_sweep_result *totals;
    struct clr_error failure; /* the first of any runner, which stops the others */
};

/* Opens the result file, and takes the points that it has off the search. `devices` has the title
 * of each runner's device, if that is known. */
int clr_dispatch_open(struct clr_dispatch *dispatch, struct clr_texts devices,
                      struct clr_error *err);

/* Replaces the uint32_t points with the next ones, if any. Returns about how many will follow. If
 * the search must first learn from points that other runners have, it waits for their rows. */
uint64_t clr_dispatch_take(struct clr_dispatch *dispatch, GArray *points);

/* A runner that gives up must call this, or others could wait for its rows for ever. */
void clr_dispatch_fail(struct clr_dispatch *dispatch, const struct clr_error *err);

int clr_dispatch_deliver(struct clr_dispatch *dispatch, struct clr_finished_rows finished,
                         struct clr_error *err);
int clr_dispatch_fail_point(struct clr_dispatch *dispatch, const char *device, uint32_t point,
                            const char *status, struct clr_error *err);

#endif
