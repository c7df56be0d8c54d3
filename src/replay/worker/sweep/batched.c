#include "replay/worker/sweep/batched.h"

#include "base/clock.h"
#include "replay/worker/sweep/batch_capacity.h"
#include "replay/worker/sweep/batch_gain.h"
#include "replay/worker/sweep/batch_obstacles.h"
#include "replay/worker/sweep/batches.h"
#include "replay/worker/sweep/out_of_bounds.h"
#include "replay/worker/sweep/plain.h"

#include <xxhash.h>

enum { SAMPLES = 3 };

/* With fewer, timing a batch again would cost more than a wrong choice. */
enum { MIN_BATCHES_TO_TIME = 8 };

/* A point of a batch that the plain executor runs too. */
struct sample {
    const struct clr_prepared_plan *prepared;
    size_t index;
    bool failed;
    XXH128_hash_t digest;
};

struct clr_batched {
    const struct clr_prepared_plan *prepared;
    struct clr_batch_kernels *kernels;
    struct clr_batches *batches;
    size_t size;
    uint64_t finished; /* how many batches, of which the first is the trial */
    struct sample samples[SAMPLES];
    struct clr_plain_times plain;
    bool misses_faults; /* A sample has failed, and its batch showed nothing. */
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
    sample->failed = result->failure;
    if (!sample->failed)
        sample->digest = digest_of(sample->prepared, result->outputs);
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

static enum clr_batch_outcome check_sample(struct clr_batched *batched, const struct sample *sample,
                                           const struct clr_block *block, struct clr_error *err)
{
    const struct clr_prepared_plan *prepared = sample->prepared;
    g_autofree const unsigned char **bytes = g_new(const unsigned char *, prepared->reads->len);

    if (is_suspect(batched, block) || block->failures[sample->index])
        return CLR_BATCH_WORKS;
    batched->misses_faults = sample->failed;
    clr_block_outputs(block, prepared, sample->index, bytes);
    if (sample->failed || XXH128_isEqual(digest_of(prepared, bytes), sample->digest))
        return CLR_BATCH_WORKS;
    clr_error_set(err, CLR_CANNOT_RUN, "point %u comes out differently in a batch",
                  block->points.items[sample->index]);
    return CLR_BATCH_DECLINED;
}

static int run_samples(struct clr_batched *batched, struct clr_points points, struct clr_error *err)
{
    for (size_t i = 0; i < SAMPLES; i++) {
        batched->samples[i] = (struct sample){.prepared = batched->prepared,
                                              .index = (points.count - 1) * i / (SAMPLES - 1)};
        if (run_sample(&batched->samples[i], points, err) < 0)
            return -1;
    }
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
static enum clr_batch_outcome measure_gain(struct clr_batched *batched, struct clr_points points,
                                           double seconds, struct clr_error *err)
{
    double plain_seconds = batched->plain.point * (double)batched->size;

    for (size_t tries = 0; tries < SAMPLES && seconds > plain_seconds; tries++) {
        gint64 start = g_get_monotonic_time();

        if (!run_batch(batched, points, err))
            return CLR_BATCH_FAILED;
        seconds = MIN(seconds, clr_seconds_since(start));
    }
    if (seconds <= plain_seconds)
        return CLR_BATCH_WORKS;
    clr_error_set(err, CLR_CANNOT_RUN,
                  "it does not gain, as a point takes %.0f us in a batch and %.0f us alone",
                  seconds * 1e6 / (double)batched->size, batched->plain.point * 1e6);
    return CLR_BATCH_DECLINED;
}

static enum clr_batch_outcome try_first_batch(struct clr_batched *batched, struct clr_points points,
                                              struct clr_error *err)
{
    const struct clr_block *block;
    enum clr_batch_outcome outcome = CLR_BATCH_WORKS;

    batched->prepared->device->progress->tried_batching = true;
    clr_batch_kernels_build(batched->kernels);
    batched->batches = clr_batches_new(batched->prepared, batched->kernels, batched->size, err);
    block = batched->batches ? run_batch(batched, points, err) : NULL;
    if (!block) {
        *strchrnul(err->message, '\n') = '\0';
        clr_error_prefix(err, "the driver does not take the rewritten kernels");
        return CLR_BATCH_DECLINED;
    }
    for (size_t i = 0; i < SAMPLES && outcome == CLR_BATCH_WORKS; i++)
        outcome = check_sample(batched, &batched->samples[i], block, err);
    return outcome;
}

/* Batches of equal size, so that the last is not mostly filling. */
static size_t even_out(uint64_t count, size_t capacity)
{
    uint64_t batches = (count + capacity - 1) / capacity;

    return (count + batches - 1) / batches;
}

/* Decides on the batches' size, or against them. It may give some points their rows. */
static enum clr_batch_outcome choose(struct clr_batched *batched, struct clr_points *points,
                                     uint64_t *expected, struct clr_row_sender *rows, bool insist,
                                     struct clr_error *err)
{
    const struct clr_prepared_plan *prepared = batched->prepared;
    size_t given = points->count;
    size_t capacity;

    if (clr_check_batchable(prepared, insist, err) < 0)
        return CLR_BATCH_DECLINED;
    if (!insist &&
        clr_time_plain(prepared, points, clr_row_sender_sink(rows), &batched->plain, err) < 0)
        return CLR_BATCH_FAILED;
    *expected -= given - points->count;
    batched->kernels = clr_batch_kernels_new(prepared);
    if (clr_batch_capacity(prepared, batched->kernels, &capacity, err) < 0)
        return CLR_BATCH_DECLINED;
    /* A function's later calls have as many points as this one had before some were timed. */
    batched->size =
        even_out(*expected + (prepared->space->later_points ? given - points->count : 0), capacity);
    *expected += prepared->space->later_points;
    if (!insist && clr_foresee_gain(prepared, batched->kernels, &batched->plain, *expected,
                                    batched->size, err) < 0)
        return CLR_BATCH_DECLINED;
    return CLR_BATCH_WORKS;
}

static enum clr_batch_outcome start(struct clr_batched *batched, struct clr_points points,
                                    uint64_t expected, bool insist, struct clr_error *err)
{
    enum clr_batch_outcome outcome;
    gint64 begin;

    points = clr_points_slice(points, 0, batched->size);
    if (run_samples(batched, points, err) < 0)
        return CLR_BATCH_FAILED;
    begin = g_get_monotonic_time();
    outcome = try_first_batch(batched, points, err);
    if (outcome == CLR_BATCH_WORKS && !insist && expected / batched->size >= MIN_BATCHES_TO_TIME)
        outcome = measure_gain(batched, points, clr_seconds_since(begin), err);
    return outcome;
}

/* A batch reaches the plain executor's memory only by a store far out of bounds. */
static int repair(const struct clr_prepared_plan *prepared, struct clr_error *err)
{
    struct clr_damage damage;

    return clr_guards_mend(prepared->guards, &damage, err) < 0 ? -1
                                                               : clr_check_inputs(prepared, err);
}

/* The plain executor can take over only on a device that still works. */
static enum clr_batch_outcome give_up(const struct clr_prepared_plan *prepared, bool has_run,
                                      struct clr_error *err)
{
    struct clr_error fault;

    if (clr_executor_finish(prepared->executor, &fault) < 0 ||
        (has_run && repair(prepared, &fault) < 0)) {
        *err = fault;
        return CLR_BATCH_FAILED;
    }
    prepared->device->failed = false;
    prepared->device->progress->tried_batching = false;
    return CLR_BATCH_DECLINED;
}

enum clr_batch_outcome clr_batched_new(struct clr_batched **batched,
                                       const struct clr_prepared_plan *prepared,
                                       struct clr_points *points, uint64_t expected,
                                       struct clr_row_sender *rows, bool insist,
                                       struct clr_error *err)
{
    enum clr_batch_outcome outcome;

    if (prepared->timing || (!insist && expected <= SAMPLES)) {
        clr_error_set(err, CLR_CANNOT_RUN, "%s",
                      prepared->timing ? "each point is timed on its own"
                      : prepared->space->structural
                          ? "few points share their buffers, programs and ranges"
                          : "too few points are known at a time");
        return CLR_BATCH_DECLINED;
    }
    *batched = g_memdup2(&(struct clr_batched){.prepared = prepared}, sizeof **batched);
    outcome = choose(*batched, points, &expected, rows, insist, err);
    if (outcome == CLR_BATCH_WORKS)
        outcome = start(*batched, *points, expected, insist, err);
    if (outcome == CLR_BATCH_DECLINED)
        outcome = give_up(prepared, (*batched)->batches, err);
    if (outcome == CLR_BATCH_WORKS)
        clr_batch_kernels_note_loops((*batched)->kernels);
    else
        g_clear_pointer(batched, clr_batched_free);
    return outcome;
}

void clr_batched_free(struct clr_batched *batched)
{
    if (!batched)
        return;
    clr_batches_free(batched->batches);
    clr_batch_kernels_free(batched->kernels);
    g_free(batched);
}

/* A sample drains the device, so they get rarer. */
static enum clr_batch_outcome check_if_due(struct clr_batched *batched,
                                           const struct clr_block *block, bool is_last,
                                           struct clr_error *err)
{
    struct sample sample = {.prepared = batched->prepared, .index = block->points.count - 1};
    uint64_t number = batched->finished++;

    if (!number || (!is_last && number & (number - 1)) || is_suspect(batched, block))
        return CLR_BATCH_WORKS;
    if (run_sample(&sample, block->points, err) < 0)
        return CLR_BATCH_FAILED;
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
 * themselves. */
static enum clr_batch_outcome retry(struct clr_batched *batched, const struct clr_block *block,
                                    struct clr_row_sender *rows, struct clr_error *err)
{
    struct retried retried = {.rows = clr_row_sender_sink(rows)};

    if (clr_executor_finish(batched->prepared->executor, err) < 0 ||
        repair(batched->prepared, err) < 0 ||
        clr_run_plain(batched->prepared, block->points,
                      (struct clr_point_sink){take_retried, &retried}, err) < 0 ||
        clr_batches_reset(batched->batches, err) < 0)
        return CLR_BATCH_FAILED;
    if (retried.any_failed || batched->misses_faults)
        return CLR_BATCH_WORKS;
    clr_error_set(err, CLR_CANNOT_RUN, "some point from %u on comes out differently in a batch",
                  block->points.items[0]);
    return CLR_BATCH_DECLINED;
}

/* Gives rows to the first of the points, which are queued as that batch, and starts the next. */
static enum clr_batch_outcome finish_batch(struct clr_batched *batched, size_t number,
                                           struct clr_points *points, struct clr_row_sender *rows,
                                           struct clr_error *err)
{
    bool is_last = points->count <= batched->size;
    struct clr_points next =
        is_last ? *points : clr_points_slice(*points, batched->size, batched->size);
    const struct clr_block *block = NULL;
    enum clr_batch_outcome outcome;

    if ((!is_last && clr_batches_enqueue(batched->batches, number + 1, next, err) < 0) ||
        clr_row_sender_gather(rows, err) < 0 ||
        !(block = clr_batches_collect(batched->batches, number, err)))
        return CLR_BATCH_FAILED;
    outcome = check_if_due(batched, block, is_last, err);
    if (outcome != CLR_BATCH_WORKS)
        return outcome;
    batched->prepared->device->progress->batched = true;
    *points = clr_points_slice(*points, block->points.count, SIZE_MAX);
    if (!is_suspect(batched, block)) {
        clr_row_sender_start(rows, *block);
        return CLR_BATCH_WORKS;
    }
    outcome = retry(batched, block, rows, err);
    if (outcome == CLR_BATCH_WORKS && !is_last &&
        clr_batches_enqueue(batched->batches, number + 1, next, err) < 0)
        return CLR_BATCH_FAILED;
    return outcome;
}

enum clr_batch_outcome clr_run_batched(struct clr_batched *batched, struct clr_points *points,
                                       struct clr_row_sender *rows, struct clr_error *err)
{
    enum clr_batch_outcome outcome = CLR_BATCH_WORKS;

    if (batched->finished &&
        clr_batches_enqueue(batched->batches, 0, clr_points_slice(*points, 0, batched->size), err) <
            0)
        return CLR_BATCH_FAILED;
    for (size_t number = 0; points->count && outcome == CLR_BATCH_WORKS; number++)
        outcome = finish_batch(batched, number, points, rows, err);
    if (outcome == CLR_BATCH_DECLINED)
        return give_up(batched->prepared, true, err);
    return outcome == CLR_BATCH_FAILED || clr_row_sender_gather(rows, err) < 0 ? CLR_BATCH_FAILED
                                                                               : CLR_BATCH_WORKS;
}
