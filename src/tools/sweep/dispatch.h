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

    const struct clr_dispatch_part *part; /* It is NULL for the dispatcher of a whole sweep. */
    guint taken;                          /* of the part's points */
};

/* Some points that have been taken from a sweep's search. Their rows go to `take_rows`. */
struct clr_dispatch_part {
    const GArray *points;
    uint64_t more; /* about how many later parts will have */
    int (*take_rows)(void *context, struct clr_finished_rows finished, struct clr_error *err);
    void *context;
};

void clr_dispatch_init(struct clr_dispatch *dispatch, struct clr_sweep *sweep,
                       struct clr_sweep_result *totals);
void clr_dispatch_clear(struct clr_dispatch *dispatch);

/* Makes it serve a part of the open dispatcher `whole`. It may serve several in turn. */
void clr_dispatch_serve(struct clr_dispatch *dispatch, const struct clr_dispatch *whole,
                        const struct clr_dispatch_part *part);

/* Tells the caller of the sweep how far it is, with so many rows that are not delivered yet. */
void clr_dispatch_show_progress(const struct clr_dispatch *dispatch, uint64_t held);

/* Opens the result file, and takes the points that it has off the search. `devices` has the title
 * of each runner's device, if that is known. An open dispatcher stays as it is. */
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
