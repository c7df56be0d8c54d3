#include "replay/worker/sweep/batched.h"

#include "clc/batch_source.h"
#include "replay/worker/sweep/batch_plan.h"
#include "replay/worker/sweep/batches.h"
#include "replay/worker/sweep/out_of_bounds.h"
#include "replay/worker/sweep/plain.h"

#include <xxhash.h>

enum { SAMPLES = 3, TIMED_POINTS = 16 };

/* Batching saves a command's overhead, which is far below this on every driver measured. */
static const double busy_command_seconds = 250e-6;
/* Build times vary, so only a loss of more than this counts against batching. */
static const double build_slack_seconds = 2;
/* A sweep that is over sooner than this is not worth timing. */
static const double brief_seconds = 0.1;

/* A point of a batch that the plain executor runs too. */
struct sample {
    const struct clr_prepared_plan *prepared;
    size_t index;
    bool failed;
    XXH128_hash_t digest;
};

struct clr_batched {
    const struct clr_prepared_plan *prepared;
    struct clr_batches *batches;
    size_t size;
    uint64_t turns; /* so far; the first is the trial's */
    struct sample samples[SAMPLES];
    double plain_seconds; /* for a point */
    bool misses_faults;   /* a sample has failed, and its batch showed nothing */
};

static XXH128_hash_t digest_of(const struct clr_prepared_plan *prepared,
                               const unsigned char *const *outputs)
{
    XXH128_hash_t digest = {0, 0};

    for (guint i = 0; i < prepared->reads->len; i++)
        digest =
            XXH3_128bits_withSeed(outputs[i], clr_prepared_read_size(prepared, i), digest.low64);
    return digest;
}

static int take_sample(void *context, const struct clr_result *result, struct clr_error *err)
{
    struct sample *sample = context;

    (void)err;
    if (sample) {
        sample->failed = result->failure;
        sample->digest =
            sample->failed ? sample->digest : digest_of(sample->prepared, result->outputs);
    }
    return 0;
}

static int run_sample(struct sample *sample, struct clr_points points, struct clr_error *err)
{
    return clr_run_plain(sample->prepared, clr_points_slice(points, sample->index, 1),
                         (struct clr_point_sink){take_sample, sample}, err);
}

static bool is_suspect(const struct clr_batched *batched, const struct clr_block *block)
{
    return block->is_damaged || block->is_unsteady || batched->misses_faults;
}

/* Returns as clr_run_batched does. */
static int check_sample(struct clr_batched *batched, const struct sample *sample,
                        const struct clr_block *block, struct clr_error *err)
{
    const struct clr_prepared_plan *prepared = sample->prepared;
    g_autofree const unsigned char **bytes = g_new(const unsigned char *, prepared->reads->len);

    if (is_suspect(batched, block) || block->failures[sample->index])
        return 1;
    batched->misses_faults = sample->failed;
    clr_block_outputs(block, prepared, sample->index, bytes);
    if (sample->failed || XXH128_isEqual(digest_of(prepared, bytes), sample->digest))
        return 1;
    clr_error_set(err, CLR_CANNOT_RUN, "point %u comes out differently in a batch",
                  block->points.items[sample->index]);
    return 0;
}

static double seconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

/* They also give the plain executor's time. Quick points need a queue of them for that. */
static int run_samples(struct clr_batched *batched, struct clr_points points, bool insist,
                       struct clr_error *err)
{
    struct clr_points queue = clr_points_slice(points, 0, TIMED_POINTS);
    gint64 start;

    batched->plain_seconds = G_MAXDOUBLE;
    for (size_t i = 0; i < SAMPLES; i++) {
        start = g_get_monotonic_time();
        batched->samples[i] =
            (struct sample){batched->prepared, (points.count - 1) * i / (SAMPLES - 1)};
        if (run_sample(&batched->samples[i], points, err) < 0)
            return -1;
        batched->plain_seconds = MIN(batched->plain_seconds, seconds_since(start));
    }
    if (insist || batched->plain_seconds * TIMED_POINTS > brief_seconds)
        return 0;
    start = g_get_monotonic_time();
    if (clr_run_plain(batched->prepared, queue, (struct clr_point_sink){take_sample, NULL}, err) <
        0)
        return -1;
    batched->plain_seconds =
        MIN(batched->plain_seconds, seconds_since(start) / (double)queue.count);
    return 0;
}

static int foresee_gain(const struct clr_prepared_plan *prepared,
                        const struct clr_batch_kernels *kernels, double point_seconds,
                        uint64_t expected, struct clr_error *err)
{
    guint commands = prepared->plan.body->len + clr_guards_reads(prepared->guards)->len;
    double command_seconds = point_seconds / commands / (prepared->runs_twice ? 2 : 1);
    double build_seconds = clr_batch_kernels_build_seconds(kernels);
    double plain_seconds = point_seconds * (double)expected;

    if (command_seconds > busy_command_seconds && plain_seconds > build_slack_seconds / 4)
        return clr_fail(err, CLR_CANNOT_RUN,
                        "at %.0f us a command, one point keeps the device busy",
                        command_seconds * 1e6);
    if (build_seconds > plain_seconds + build_slack_seconds)
        return clr_fail(err, CLR_CANNOT_RUN,
                        "its builds would take about %.1f s, and all points take %.1f s",
                        build_seconds, plain_seconds);
    return 0;
}

static const struct clr_block *run_batch(struct clr_batched *batched, struct clr_points points,
                                         struct clr_error *err)
{
    if (clr_batches_enqueue(batched->batches, 0, points, err) < 0 ||
        clr_executor_finish(batched->prepared->executor, err) < 0)
        return NULL;
    return clr_batches_collect(batched->batches, 0, err);
}

/* `seconds` are the first batch's, in which the driver may have compiled. */
static int measure_gain(struct clr_batched *batched, struct clr_points points, double seconds,
                        struct clr_error *err)
{
    double plain_seconds = batched->plain_seconds * (double)batched->size;

    for (size_t turn = 0; turn < SAMPLES && seconds > plain_seconds; turn++) {
        gint64 start = g_get_monotonic_time();

        if (!run_batch(batched, points, err))
            return -1;
        seconds = MIN(seconds, seconds_since(start));
    }
    if (seconds <= plain_seconds)
        return 1;
    clr_error_set(err, CLR_CANNOT_RUN, "a point takes %.0f us in a batch, and %.0f us alone",
                  seconds * 1e6 / (double)batched->size, batched->plain_seconds * 1e6);
    return 0;
}

static int try_first_batch(struct clr_batched *batched, struct clr_batch_kernels *kernels,
                           struct clr_points points, struct clr_error *err)
{
    const struct clr_block *block;
    int status = 1;

    batched->prepared->device->progress->tried_batching = true;
    batched->batches = clr_batches_new(batched->prepared, kernels, batched->size, err);
    block = batched->batches ? run_batch(batched, points, err) : NULL;
    if (!block && strstr(err->message, CLR_NO_PRINTF)) {
        clr_error_set(err, CLR_CANNOT_RUN, "a program uses printf");
        return 0;
    }
    if (!block) {
        *strchrnul(err->message, '\n') = '\0';
        clr_error_prefix(err, "the driver does not take the rewritten kernels");
        return 0;
    }
    for (size_t i = 0; i < SAMPLES && status > 0; i++)
        status = check_sample(batched, &batched->samples[i], block, err);
    return status;
}

/* Batches of equal size, so that the last is not mostly filling. */
static size_t even_out(uint64_t count, size_t capacity)
{
    uint64_t batches = (count + capacity - 1) / capacity;

    return (count + batches - 1) / batches;
}

static int prepare(struct clr_batched *batched, struct clr_points points, uint64_t expected,
                   bool insist, struct clr_error *err)
{
    const struct clr_prepared_plan *prepared = batched->prepared;
    struct clr_batch_kernels *kernels =
        clr_batch_kernels_new(prepared->device, &prepared->plan, err);
    size_t capacity;
    int status = kernels && clr_batch_capacity(prepared, &capacity, err) == 0;
    gint64 start;

    if (status > 0) {
        batched->size = even_out(expected, capacity);
        points = clr_points_slice(points, 0, batched->size);
        status = run_samples(batched, points, insist, err) < 0
                     ? -1
                     : insist || foresee_gain(prepared, kernels, batched->plain_seconds, expected,
                                              err) == 0;
    }
    if (status <= 0) {
        clr_batch_kernels_free(kernels);
        return status;
    }
    start = g_get_monotonic_time();
    status = try_first_batch(batched, kernels, points, err);
    if (status > 0 && !insist && batched->plain_seconds * (double)expected > brief_seconds)
        status = measure_gain(batched, points, seconds_since(start), err);
    return status;
}

/* A batch reaches the plain executor's memory only by a store far out of bounds. */
static int repair(const struct clr_prepared_plan *prepared, struct clr_error *err)
{
    struct clr_damage damage;

    return clr_guards_mend(prepared->guards, &damage, err) < 0 ? -1
                                                               : clr_check_inputs(prepared, err);
}

/* The plain executor can take over only on a device that still works. */
static int give_up(const struct clr_prepared_plan *prepared, bool has_run, struct clr_error *err)
{
    struct clr_error fault;

    if (clr_executor_finish(prepared->executor, &fault) < 0 ||
        (has_run && repair(prepared, &fault) < 0)) {
        *err = fault;
        return -1;
    }
    prepared->device->failed = false;
    prepared->device->progress->tried_batching = false;
    return 0;
}

int clr_batched_new(struct clr_batched **batched, const struct clr_prepared_plan *prepared,
                    struct clr_points points, uint64_t expected, bool insist, struct clr_error *err)
{
    int status;

    if (prepared->timing || (!insist && expected <= SAMPLES)) {
        clr_error_set(err, CLR_CANNOT_RUN, "%s",
                      prepared->timing ? "each point is timed on its own"
                      : prepared->space->structural
                          ? "few points share their buffers, programs and ranges"
                          : "too few points are known at a time");
        return 0;
    }
    *batched = g_memdup2(&(struct clr_batched){prepared}, sizeof **batched);
    status = prepare(*batched, points, expected, insist, err);
    if (status == 0)
        status = give_up(prepared, (*batched)->batches, err);
    if (status <= 0)
        g_clear_pointer(batched, clr_batched_free);
    return status;
}

void clr_batched_free(struct clr_batched *batched)
{
    if (!batched)
        return;
    clr_batches_free(batched->batches);
    g_free(batched);
}

/* A sample drains the device, so they get rarer. */
static int check_if_due(struct clr_batched *batched, const struct clr_block *block, bool is_last,
                        struct clr_error *err)
{
    struct sample sample = {batched->prepared, block->points.count - 1};
    uint64_t turn = batched->turns++;

    if (!turn || (!is_last && turn & (turn - 1)) || is_suspect(batched, block))
        return 1;
    if (run_sample(&sample, block->points, err) < 0)
        return -1;
    return check_sample(batched, &sample, block, err);
}

/* Passes rows on, and notes whether one of them failed. */
struct retried {
    struct clr_point_sink rows;
    bool any_failed;
};

static int take_retried(void *context, const struct clr_result *result, struct clr_error *err)
{
    struct retried *retried = context;

    retried->any_failed |= result->failure != NULL;
    return retried->rows.take(retried->rows.context, result, err);
}

/* Any point of a suspect batch may have done the harm, to any other, so all run again by
 * themselves. Returns as clr_run_batched does. */
static int retry(struct clr_batched *batched, const struct clr_block *block,
                 struct clr_row_sender *rows, struct clr_error *err)
{
    struct retried retried = {.rows = clr_row_sender_sink(rows)};

    if (clr_executor_finish(batched->prepared->executor, err) < 0 ||
        repair(batched->prepared, err) < 0 ||
        clr_run_plain(batched->prepared, block->points,
                      (struct clr_point_sink){take_retried, &retried}, err) < 0 ||
        clr_batches_reset(batched->batches, err) < 0)
        return -1;
    if (retried.any_failed || batched->misses_faults)
        return 1;
    clr_error_set(err, CLR_CANNOT_RUN, "some point from %u on comes out differently in a batch",
                  block->points.items[0]);
    return 0;
}

/* Gives rows to the first of the points, which are in flight as that batch, and starts the next.
 * Returns as clr_run_batched does. */
static int take_turn(struct clr_batched *batched, size_t turn, struct clr_points *points,
                     struct clr_row_sender *rows, struct clr_error *err)
{
    bool is_last = points->count <= batched->size;
    struct clr_points next =
        is_last ? *points : clr_points_slice(*points, batched->size, batched->size);
    const struct clr_block *block = NULL;
    int status;

    if ((!is_last && clr_batches_enqueue(batched->batches, turn + 1, next, err) < 0) ||
        clr_row_sender_gather(rows, err) < 0 ||
        !(block = clr_batches_collect(batched->batches, turn, err)))
        return -1;
    status = check_if_due(batched, block, is_last, err);
    if (status <= 0)
        return status;
    batched->prepared->device->progress->batched = true;
    *points = clr_points_slice(*points, block->points.count, SIZE_MAX);
    if (!is_suspect(batched, block)) {
        clr_row_sender_start(rows, *block);
        return 1;
    }
    status = retry(batched, block, rows, err);
    if (status > 0 && !is_last && clr_batches_enqueue(batched->batches, turn + 1, next, err) < 0)
        return -1;
    return status;
}

int clr_run_batched(struct clr_batched *batched, struct clr_points *points,
                    struct clr_row_sender *rows, struct clr_error *err)
{
    int status = 1;

    if (batched->turns && clr_batches_enqueue(batched->batches, 0,
                                              clr_points_slice(*points, 0, batched->size), err) < 0)
        return -1;
    for (size_t turn = 0; points->count && status > 0; turn++)
        status = take_turn(batched, turn, points, rows, err);
    if (status == 0)
        return give_up(batched->prepared, true, err);
    return status < 0 || clr_row_sender_gather(rows, err) < 0 ? -1 : 1;
}
