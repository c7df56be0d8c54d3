#include "sweep/batched.h"

#include "patch/batch_source.h"
#include "sweep/batch_plan.h"
#include "sweep/batches.h"
#include "sweep/plain.h"

#include <xxhash.h>

enum { SAMPLES = 3, TIMED_POINTS = 16 };

/* Batching saves a command's overhead, which is far below this on every driver measured. */
static const double busy_command_seconds = 250e-6;
/* Build times vary, so only a loss of more than this counts against batching. */
static const double build_slack_seconds = 2;
/* A sweep that is over sooner than this is not worth timing. */
static const double brief_seconds = 0.1;

struct clr_batched {
    const struct clr_stage *stage;
    struct clr_batches *batches;
    size_t size;
    uint64_t turns; /* so far */
};

/* A point of a batch that the plain executor runs too. */
struct sample {
    const struct clr_stage *stage;
    bool failed;
    XXH128_hash_t digest;
};

static XXH128_hash_t digest_of(const struct clr_stage *stage, const unsigned char *const *outputs)
{
    XXH128_hash_t digest = {0, 0};

    for (guint i = 0; i < stage->reads->len; i++)
        digest = XXH3_128bits_withSeed(outputs[i], clr_stage_read_size(stage, i), digest.low64);
    return digest;
}

static int take_sample(void *context, const struct clr_result *result, struct clr_error *err)
{
    struct sample *sample = context;

    (void)err;
    if (sample) {
        sample->failed = result->failure;
        sample->digest =
            sample->failed ? sample->digest : digest_of(sample->stage, result->outputs);
    }
    return 0;
}

/* Returns as clr_run_batched does. */
static int check_sample(const struct clr_stage *stage, const struct clr_block *block, size_t index,
                        struct clr_error *err)
{
    g_autofree const unsigned char **bytes = g_new(const unsigned char *, stage->reads->len);
    struct sample sample = {stage};

    if (block->failures[index])
        return 1;
    if (clr_run_plain(stage, clr_points_slice(block->points, index, 1),
                      (struct clr_point_sink){take_sample, &sample}, err) < 0)
        return -1;
    clr_block_outputs(block, stage, index, bytes);
    if (!sample.failed && XXH128_isEqual(digest_of(stage, bytes), sample.digest))
        return 1;
    clr_error_set(err, CLR_CANNOT_RUN, "point %u comes out differently in a batch",
                  block->points.items[index]);
    return 0;
}

static double seconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

/* The best of a few tries. The first has one point, on which drivers compile. */
static int time_plain(const struct clr_stage *stage, struct clr_points points, double *seconds,
                      struct clr_error *err)
{
    *seconds = G_MAXDOUBLE;
    for (size_t turn = 0; turn < SAMPLES; turn++) {
        bool is_quick = turn == SAMPLES - 1 && *seconds * TIMED_POINTS < brief_seconds;
        struct clr_points some = clr_points_slice(points, 0, is_quick ? TIMED_POINTS : 1);
        gint64 start = g_get_monotonic_time();

        if (clr_run_plain(stage, some, (struct clr_point_sink){take_sample, NULL}, err) < 0)
            return -1;
        *seconds = MIN(*seconds, seconds_since(start) / (double)some.count);
    }
    return 0;
}

static int foresee_gain(const struct clr_stage *stage, const struct clr_batch_kernels *kernels,
                        double point_seconds, uint64_t expected, struct clr_error *err)
{
    double command_seconds = point_seconds / stage->plan.body->len;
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
        clr_executor_finish(batched->stage->executor, err) < 0)
        return NULL;
    return clr_batches_collect(batched->batches, 0, err);
}

static int measure_gain(struct clr_batched *batched, struct clr_points points, double plain_seconds,
                        struct clr_error *err)
{
    double seconds = G_MAXDOUBLE;

    for (size_t turn = 0; turn < SAMPLES && seconds > plain_seconds; turn++) {
        gint64 start = g_get_monotonic_time();

        if (!run_batch(batched, points, err))
            return -1;
        seconds = MIN(seconds, seconds_since(start) / (double)batched->size);
    }
    if (seconds <= plain_seconds)
        return 1;
    clr_error_set(err, CLR_CANNOT_RUN, "a point takes %.0f us in a batch, and %.0f us alone",
                  seconds * 1e6, plain_seconds * 1e6);
    return 0;
}

static int try_first_batch(struct clr_batched *batched, struct clr_batch_kernels *kernels,
                           struct clr_points points, struct clr_error *err)
{
    const struct clr_block *block;
    int status = 1;

    batched->stage->device->progress->tried_batching = true;
    batched->batches = clr_batches_new(batched->stage, kernels, batched->size, err);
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
        status = check_sample(batched->stage, block, (points.count - 1) * i / (SAMPLES - 1), err);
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
    const struct clr_stage *stage = batched->stage;
    struct clr_batch_kernels *kernels = clr_batch_kernels_new(stage->device, stage->plan.body, err);
    double seconds = 0;
    size_t capacity;
    int status = kernels && clr_batch_capacity(stage, &capacity, err) == 0;

    if (status > 0 && !insist)
        status = time_plain(stage, points, &seconds, err) < 0
                     ? -1
                     : foresee_gain(stage, kernels, seconds, expected, err) == 0;
    if (status <= 0) {
        clr_batch_kernels_free(kernels);
        return status;
    }
    batched->size = even_out(expected, capacity);
    points = clr_points_slice(points, 0, batched->size);
    status = try_first_batch(batched, kernels, points, err);
    if (status > 0 && seconds * (double)expected > brief_seconds)
        status = measure_gain(batched, points, seconds, err);
    return status;
}

/* The plain executor can take over only on a device that still works. */
static int give_up(const struct clr_stage *stage, struct clr_error *err)
{
    struct clr_error fault;

    if (clr_executor_finish(stage->executor, &fault) < 0) {
        *err = fault;
        return -1;
    }
    stage->device->failed = false;
    stage->device->progress->tried_batching = false;
    return 0;
}

int clr_batched_new(struct clr_batched **batched, const struct clr_stage *stage,
                    struct clr_points points, uint64_t expected, bool insist, struct clr_error *err)
{
    int status;

    if (stage->timing || (!insist && expected <= SAMPLES)) {
        clr_error_set(err, CLR_CANNOT_RUN, "%s",
                      stage->timing ? "each point is timed on its own"
                      : stage->space->structural
                          ? "few points share their buffers, programs and ranges"
                          : "too few points are known at a time");
        return 0;
    }
    *batched = g_memdup2(&(struct clr_batched){stage}, sizeof **batched);
    status = prepare(*batched, points, expected, insist, err);
    if (status == 0)
        status = give_up(stage, err);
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
    uint64_t turn = batched->turns++;

    if (!turn || (!is_last && turn & (turn - 1)))
        return 1;
    return check_sample(batched->stage, block, block->points.count - 1, err);
}

int clr_run_batched(struct clr_batched *batched, struct clr_points *points,
                    struct clr_rows_out *rows, struct clr_error *err)
{
    size_t size = batched->size;
    int status =
        clr_batches_enqueue(batched->batches, 0, clr_points_slice(*points, 0, size), err) < 0 ? -1
                                                                                              : 1;

    for (size_t turn = 0; points->count && status > 0; turn++) {
        const struct clr_block *block = NULL;

        if ((points->count > size &&
             clr_batches_enqueue(batched->batches, turn + 1, clr_points_slice(*points, size, size),
                                 err) < 0) ||
            clr_rows_out_gather(rows, err) < 0 ||
            !(block = clr_batches_collect(batched->batches, turn, err)))
            return -1;
        status = check_if_due(batched, block, points->count <= size, err);
        if (status > 0) {
            batched->stage->device->progress->batched = true;
            clr_rows_out_start(rows, *block);
            *points = clr_points_slice(*points, block->points.count, SIZE_MAX);
        }
    }
    if (status == 0)
        return give_up(batched->stage, err);
    return status < 0 || clr_rows_out_gather(rows, err) < 0 ? -1 : 1;
}
