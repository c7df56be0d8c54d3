#include "replay/worker/sweep/batch_gain.h"

#include "base/clock.h"
#include "replay/worker/sweep/plain.h"

enum { MAX_TIMED_POINTS = 16, ROUNDS = 3, TRIAL_BATCHES = 4 };

/* A queue of points that takes this long shows their time well enough. */
static const double enough_seconds = 0.02;
/* Batching saves the cost of a command. PoCL wakes and joins its threads for each. */
static const double command_seconds = 6e-6, pocl_command_seconds = 20e-6;
/* A GPU whose commands take longer than this has no room for another point. */
static const double busy_command_seconds = 250e-6;
/* Making and filling the memory of batches takes about so long, beside the builds. */
static const double set_up_seconds = 0.03;
/* A timed batch knows better than any forecast, so small points get one if it costs less than this
 * share of the sweep. */
static const double affordable_share = 0.03;
/* A rewritten kernel takes about so much longer on a CPU, as it computes where its point is. */
static const double rewriting_loss = 0.1;

int clr_time_plain(const struct clr_prepared_plan *prepared, struct clr_points *points,
                   struct clr_point_sink sink, struct clr_plain_times *times, struct clr_error *err)
{
    size_t left = points->count / 2;
    size_t count = 1;
    double first = 0;

    times->point = G_MAXDOUBLE;
    for (size_t round = 0; round <= ROUNDS && left; round++) {
        gint64 start = g_get_monotonic_time();
        double seconds;

        if (clr_run_plain(prepared, clr_points_slice(*points, 0, count), sink, err) < 0)
            return -1;
        seconds = clr_seconds_since(start) / (double)count;
        first = round ? first : seconds;
        times->point = MIN(times->point, seconds);
        *points = clr_points_slice(*points, count, SIZE_MAX);
        left -= count;
        count =
            (size_t)CLAMP(enough_seconds / times->point, 1, (double)MIN(left, MAX_TIMED_POINTS));
    }
    times->warming_up = first - times->point;
    return 0;
}

/* Some drivers compile a kernel only at its first launch. */
static double first_launch_seconds(const struct clr_prepared_plan *prepared,
                                   const struct clr_batch_kernels *kernels)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    gsize microseconds = 0;

    for (guint i = 0; i < prepared->plan.body->len; i++) {
        const struct clr_launch *launch = clr_launch_of(prepared->plan.body->pdata[i]);

        if (launch && !clr_batch_launch_loops(kernels, i) &&
            g_hash_table_add(seen, (void *)launch->kernel->name))
            microseconds += GPOINTER_TO_SIZE(
                g_hash_table_lookup(prepared->first_launches, launch->kernel->name));
    }
    return (double)microseconds / G_USEC_PER_SEC;
}

/* The share of the compute units that even the widest launch leaves idle. */
static double idle_share(const struct clr_prepared_plan *prepared)
{
    double units = (double)clr_device_number(prepared->device, CL_DEVICE_MAX_COMPUTE_UNITS);
    double widest = 1;

    for (guint i = 0; i < prepared->plan.body->len; i++) {
        const struct clr_launch *launch = clr_launch_of(prepared->plan.body->pdata[i]);
        double groups = 1;

        for (size_t j = 0; launch && j < launch->range.dimensions; j++)
            groups *= (double)launch->range.global[j] / (double)MAX(launch->range.local[j], 1);
        widest = MAX(widest, groups);
    }
    return widest < units ? 1 - widest / units : 0;
}

/* The commands of a point that a batch issues only once. */
static size_t shared_commands(const struct clr_prepared_plan *prepared,
                              const struct clr_batch_kernels *kernels)
{
    size_t count = clr_guards_reads(prepared->guards)->len;

    for (guint i = 0; i < prepared->plan.body->len; i++)
        if (!clr_batch_launch_loops(kernels, i))
            count++;
    /* Between the two runs, each guard is filled. */
    return prepared->runs_twice ? 2 * count + clr_guards_count(prepared->guards) : count;
}

/* For one point. Nothing tells how much of a GPU a launch fills, so there it is all that can be. */
static double seconds_saved(const struct clr_prepared_plan *prepared,
                            const struct clr_batch_kernels *kernels, double point, size_t size)
{
    double commands = (double)shared_commands(prepared, kernels);
    double each = prepared->device->is_pocl_cpu ? pocl_command_seconds : command_seconds;
    double issuing = MIN(point, commands * each);
    double most = 1 - 1 / (double)size;

    if (!prepared->device->is_cpu)
        return point > commands * busy_command_seconds ? 0 : point * most;
    return issuing * most + (point - issuing) * (MIN(idle_share(prepared), most) - rewriting_loss);
}

int clr_foresee_gain(const struct clr_prepared_plan *prepared,
                     const struct clr_batch_kernels *kernels, const struct clr_plain_times *times,
                     uint64_t expected, size_t size, struct clr_error *err)
{
    double saved = seconds_saved(prepared, kernels, times->point, size) * (double)expected;
    double builds = set_up_seconds + clr_batch_kernels_build_seconds(kernels) +
                    MAX(first_launch_seconds(prepared, kernels), times->warming_up);

    if (size > 2 && builds + times->point * (double)(size * TRIAL_BATCHES) <
                        affordable_share * times->point * (double)expected)
        return 0;
    if (saved <= 0)
        return clr_fail(err, CLR_CANNOT_RUN,
                        "it would not gain, as one point keeps the device busy");
    if (saved <= builds)
        return clr_fail(err, CLR_CANNOT_RUN,
                        "it would not gain, as its builds take about %.2f s and save %.2f s",
                        builds, saved);
    return 0;
}
