/* Foresees whether batches would repay their builds, from points that run on the plain executor and
 * get their rows. So a sweep that stays plain loses nothing by the question. */
#ifndef CLR_REPLAY_WORKER_SWEEP_BATCH_GAIN_H
#define CLR_REPLAY_WORKER_SWEEP_BATCH_GAIN_H

#include "replay/worker/sweep/batch_kernels.h"

struct clr_plain_times {
    double point;      /* the seconds of a point in a full queue */
    double warming_up; /* what the first point took beyond that */
};

/* Runs some of the first points, at most half, and takes them off the list. */
int clr_time_plain(const struct clr_prepared_plan *prepared, struct clr_points *points,
                   struct clr_point_sink sink, struct clr_plain_times *times,
                   struct clr_error *err);

/* Fails, with the reason, unless so many more points would end sooner in batches of that size. */
int clr_foresee_gain(const struct clr_prepared_plan *prepared,
                     const struct clr_batch_kernels *kernels, const struct clr_plain_times *times,
                     uint64_t expected, size_t size, struct clr_error *err);

#endif
