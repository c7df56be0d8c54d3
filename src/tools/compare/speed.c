#include "tools/compare/speed.h"

#include <math.h>

enum { MIN_PASSES = 3, MAX_PASSES = 30, ROUND_US = 300000 };

/* A loss below these is no finding, whatever its ratio. */
static const double least_kernel_seconds = 20e-6;
static const double least_build_seconds = 0.05;

struct samples {
    struct clr_speed speed;
    GArray *seconds[2]; /* by round */
};

struct timing {
    struct clr_comparison *comparison;
    struct clr_verdict *verdict;
    GPtrArray *all;
    GHashTable *by_name;
    enum clr_role_in_comparison role;
    guint round;
};

static void free_samples(void *samples)
{
    g_array_unref(((struct samples *)samples)->seconds[0]);
    g_array_unref(((struct samples *)samples)->seconds[1]);
    g_free(samples);
}

static int take_time(void *context, const struct clr_message *message, struct clr_error *err)
{
    struct timing *timing = context;
    struct samples *samples;
    double seconds;
    double *best;

    (void)err;
    if (message->kind == CLR_MESSAGE_IDLE)
        return 1;
    samples = g_hash_table_lookup(timing->by_name, message->time.name);
    if (!samples) {
        samples =
            g_memdup2(&(struct samples){{clr_verdict_keep(timing->verdict, message->time.name),
                                         message->time.is_build},
                                        {g_array_new(false, true, sizeof seconds),
                                         g_array_new(false, true, sizeof seconds)}},
                      sizeof *samples);
        g_hash_table_insert(timing->by_name, (void *)samples->speed.name, samples);
        g_ptr_array_add(timing->all, samples);
    }
    seconds = (double)MAX(message->time.nanoseconds, 1) / 1e9;
    g_array_set_size(samples->seconds[0], timing->round + 1);
    g_array_set_size(samples->seconds[1], timing->round + 1);
    best = &g_array_index(samples->seconds[timing->role], double, timing->round);
    *best = *best > 0 ? fmin(*best, seconds) : seconds;
    return 0;
}

/* Returns 1, 0 after a fault, or -1. */
static int run_pass(struct timing *timing, bool is_first, struct clr_error *err)
{
    struct clr_session *supervisor = timing->comparison->supervisors[timing->role];
    struct clr_job_message job = clr_comparison_job(timing->comparison, timing->role,
                                                    timing->verdict->trace, CLR_COMPARE_TIME);
    struct clr_outcome outcome;
    int status;

    if (is_first && clr_session_start(supervisor, &job, err) < 0)
        return -1;
    if (!is_first)
        clr_session_reply(supervisor, &(struct clr_message){.kind = CLR_MESSAGE_TASK});
    status =
        clr_session_follow(supervisor, (struct clr_listener){take_time, timing}, &outcome, err);
    if (status == 0)
        clr_comparison_take_fault(timing->comparison, timing->role, &outcome.report,
                                  timing->verdict);
    return status;
}

static int run_round(struct timing *timing, struct clr_error *err)
{
    gint64 end = G_MAXINT64;
    int status = 1;

    for (unsigned pass = 0;
         pass < MAX_PASSES && (pass < MIN_PASSES || g_get_monotonic_time() < end); pass++) {
        for (unsigned turn = 0; turn < 2 && status > 0; turn++) {
            timing->role = (timing->round + pass + turn) % 2 ? CLR_CANDIDATE : CLR_BASELINE;
            status = run_pass(timing, pass == 0, err);
        }
        end = pass ? end : g_get_monotonic_time() + ROUND_US;
    }
    return status;
}

static int compare_seconds(const void *one, const void *other)
{
    return (*(const double *)one > *(const double *)other) -
           (*(const double *)one < *(const double *)other);
}

static double median_of(GArray *seconds)
{
    g_autoptr(GArray) sorted = g_array_copy(seconds);

    g_array_sort(sorted, compare_seconds);
    return g_array_index(sorted, double, sorted->len / 2);
}

/* The Cornish-Fisher series, which is within 2% from 4 degrees of freedom on. */
static double student_99(double freedom)
{
    const double z = 2.5758;

    return z + (pow(z, 3) + z) / (4 * freedom) +
           (5 * pow(z, 5) + 16 * pow(z, 3) + 3 * z) / (96 * pow(freedom, 2)) +
           (3 * pow(z, 7) + 19 * pow(z, 5) + 17 * pow(z, 3) - 15 * z) / (384 * pow(freedom, 3));
}

/* Returns whether more rounds could change what it says. */
static bool estimate(struct samples *samples, double limit)
{
    struct clr_speed *speed = &samples->speed;
    double count = samples->seconds[0]->len;
    double sum = 0;
    double squares = 0;
    double margin;
    bool matters;

    for (guint i = 0; i < samples->seconds[0]->len; i++) {
        double step = log(fmax(g_array_index(samples->seconds[1], double, i), 1e-9) /
                          fmax(g_array_index(samples->seconds[0], double, i), 1e-9));

        sum += step;
        squares += step * step;
    }
    margin =
        student_99(count - 1) * sqrt(fmax(squares - sum * sum / count, 0) / (count - 1) / count);
    speed->seconds[0] = median_of(samples->seconds[0]);
    speed->seconds[1] = median_of(samples->seconds[1]);
    speed->ratio = exp(sum / count);
    speed->low = speed->ratio / exp(margin);
    speed->high = speed->ratio * exp(margin);
    matters = speed->seconds[1] - speed->seconds[0] >
              (speed->is_build ? least_build_seconds : least_kernel_seconds);
    speed->slower = matters && speed->low > limit;
    return matters && speed->low <= limit && speed->high >= limit;
}

int clr_compare_speeds(struct clr_comparison *comparison, double limit, unsigned max_rounds,
                       struct clr_verdict *verdict, struct clr_error *err)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(free_samples);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    struct timing timing = {comparison, verdict, all, by_name};
    bool is_open = true;

    for (; is_open && timing.round < max_rounds; timing.round++) {
        int status = run_round(&timing, err);

        if (status <= 0)
            return status;
        is_open = timing.round + 1 < CLR_MIN_ROUNDS;
        for (guint i = 0; timing.round + 1 >= CLR_MIN_ROUNDS && i < all->len; i++)
            is_open |= estimate(all->pdata[i], limit);
    }
    for (guint i = 0; i < all->len; i++) {
        const struct clr_speed *speed = &((const struct samples *)all->pdata[i])->speed;

        g_array_append_val(verdict->speeds, *speed);
        if (speed->slower && !clr_verdict_fails(verdict))
            verdict->status = CLR_VERDICT_SLOWER;
    }
    return 0;
}
