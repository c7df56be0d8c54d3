#include "tools/compare/speed.h"

#include <math.h>

enum { MIN_PASSES = 3, MAX_PASSES = 30, ROUND_US = 300000 };

/* A loss below these is no finding, whatever its ratio. */
static const double least_kernel_seconds = 20e-6;
static const double least_build_seconds = 0.05;

struct samples {
    struct clr_speed speed;
    GArray *seconds[2]; /* These have each round's best time, for the baseline and the candidate. */
};

struct timing {
    struct clr_comparison *comparison;
    struct clr_verdict *verdict;
    GPtrArray *all;
    GHashTable *by_name;
    enum clr_comparison_role role;
    guint round;
};

static void free_samples(void *samples)
{
    g_array_unref(((struct samples *)samples)->seconds[CLR_BASELINE]);
    g_array_unref(((struct samples *)samples)->seconds[CLR_CANDIDATE]);
    g_free(samples);
}

static struct samples *samples_for(struct timing *timing, const struct clr_time_message *time)
{
    struct samples *samples = g_hash_table_lookup(timing->by_name, time->name);

    if (samples)
        return samples;
    samples = g_new(struct samples, 1);
    *samples = (struct samples){.speed = {.name = clr_verdict_keep(timing->verdict, time->name),
                                          .is_build = time->is_build},
                                .seconds = {g_array_new(false, true, sizeof(double)),
                                            g_array_new(false, true, sizeof(double))}};
    g_hash_table_insert(timing->by_name, (void *)samples->speed.name, samples);
    g_ptr_array_add(timing->all, samples);
    return samples;
}

static int take_time(void *context, const struct clr_message *message, struct clr_error *err)
{
    struct timing *timing = context;
    struct samples *samples = samples_for(timing, &message->time);
    double seconds = (double)MAX(message->time.nanoseconds, 1) / 1e9;
    double *best;

    (void)err;
    g_array_set_size(samples->seconds[CLR_BASELINE], timing->round + 1);
    g_array_set_size(samples->seconds[CLR_CANDIDATE], timing->round + 1);
    best = &g_array_index(samples->seconds[timing->role], double, timing->round);
    *best = *best > 0 ? fmin(*best, seconds) : seconds;
    return 0;
}

/* Replays the trace once. A fault becomes the verdict. */
static int run_pass(struct timing *timing, enum clr_comparison_role role, struct clr_error *err)
{
    struct clr_message request = clr_comparison_request(timing->comparison, role, CLR_COMPARE_TIME);
    struct clr_outcome outcome;

    timing->role = role;
    if (clr_session_ask(timing->comparison->sessions[role], &request,
                        (struct clr_listener){take_time, timing}, &outcome, err) < 0)
        return -1;
    if (outcome.report.code)
        clr_comparison_take_fault(timing->comparison, role, &outcome.report, timing->verdict);
    return 0;
}

/* The drivers take turns at going first. The round's time counts from the end of the builds. */
static int run_round(struct timing *timing, struct clr_error *err)
{
    gint64 end = G_MAXINT64;

    clr_session_renew(timing->comparison->sessions[CLR_BASELINE]);
    clr_session_renew(timing->comparison->sessions[CLR_CANDIDATE]);
    for (unsigned pass = 0;
         pass < MAX_PASSES && (pass < MIN_PASSES || g_get_monotonic_time() < end); pass++) {
        for (unsigned turn = 0; turn < 2 && !timing->verdict->has_fault; turn++)
            if (run_pass(timing, (timing->round + pass + turn) % 2 ? CLR_CANDIDATE : CLR_BASELINE,
                         err) < 0)
                return -1;
        if (pass == 0)
            end = g_get_monotonic_time() + ROUND_US;
    }
    return 0;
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
    double count = samples->seconds[CLR_BASELINE]->len;
    double sum = 0;
    double squares = 0;
    double margin;
    bool matters;

    for (guint i = 0; i < samples->seconds[CLR_BASELINE]->len; i++) {
        double step = log(fmax(g_array_index(samples->seconds[CLR_CANDIDATE], double, i), 1e-9) /
                          fmax(g_array_index(samples->seconds[CLR_BASELINE], double, i), 1e-9));

        sum += step;
        squares += step * step;
    }
    margin =
        student_99(count - 1) * sqrt(fmax(squares - sum * sum / count, 0) / (count - 1) / count);
    speed->seconds[CLR_BASELINE] = median_of(samples->seconds[CLR_BASELINE]);
    speed->seconds[CLR_CANDIDATE] = median_of(samples->seconds[CLR_CANDIDATE]);
    speed->ratio = exp(sum / count);
    speed->low = speed->ratio / exp(margin);
    speed->high = speed->ratio * exp(margin);
    matters = speed->seconds[CLR_CANDIDATE] - speed->seconds[CLR_BASELINE] >
              (speed->is_build ? least_build_seconds : least_kernel_seconds);
    speed->slower = matters && speed->low > limit;
    return matters && speed->low <= limit && speed->high >= limit;
}

int clr_compare_speeds(struct clr_comparison *comparison, double limit, uint64_t max_rounds,
                       struct clr_verdict *verdict, struct clr_error *err)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(free_samples);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    struct timing timing = {
        .comparison = comparison, .verdict = verdict, .all = all, .by_name = by_name};
    bool is_open = true;

    for (; is_open && timing.round < max_rounds; timing.round++) {
        if (run_round(&timing, err) < 0)
            return -1;
        if (verdict->has_fault)
            return 0;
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
