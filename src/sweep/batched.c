#include "sweep/batched.h"

#include "sweep/batch_plan.h"
#include "sweep/plain.h"

#include <xxhash.h>

enum { SAMPLES = 3 };

/* Batching saves a command's overhead, which is far below this on every driver measured. */
static const double busy_command_seconds = 250e-6;

/* Build times vary, so only a loss of more than this counts against batching. */
static const double build_slack_seconds = 2;

/* A point of the first batch that the plain executor has run too. */
struct sample {
    const struct clr_stage *stage;
    size_t index;
    bool failed;
    XXH128_hash_t digest;
};

struct batched {
    const struct clr_stage *stage;
    uint64_t begin, end;
    size_t points; /* in a batch */
    struct sample samples[SAMPLES];
    struct clr_batch_kernels *kernels;
    struct clr_batch_plan plan;
    GPtrArray *outputs[2]; /* the host measures one batch while the device runs the next */
    const unsigned char **bytes;
};

static size_t read_size(const struct clr_stage *stage, guint index)
{
    return clr_transfer_size(&((const struct clr_op *)stage->reads->pdata[index])->transfer);
}

static XXH128_hash_t digest_of(const struct clr_stage *stage, const unsigned char *const *outputs)
{
    XXH128_hash_t digest = {0, 0};

    for (guint i = 0; i < stage->reads->len; i++)
        digest = XXH3_128bits_withSeed(outputs[i], read_size(stage, i), digest.low64);
    return digest;
}

static void take_sample(void *context, const unsigned char *const *outputs, const char *failure)
{
    struct sample *sample = context;

    sample->failed = failure;
    if (!failure)
        sample->digest = digest_of(sample->stage, outputs);
}

/* Gives the time of the fastest sample. */
static int run_samples(struct batched *batched, double *seconds, struct clr_error *err)
{
    *seconds = G_MAXDOUBLE;
    for (size_t i = 0; i < SAMPLES; i++) {
        struct sample *sample = &batched->samples[i];
        size_t index = (batched->points - 1) * i / (SAMPLES - 1);
        gint64 start = g_get_monotonic_time();

        *sample = (struct sample){.stage = batched->stage, .index = index};
        if (clr_run_plain(batched->stage, batched->begin + index, batched->begin + index + 1,
                          (struct clr_point_sink){take_sample, sample}, err) < 0)
            return -1;
        *seconds = MIN(*seconds, (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
    }
    return 0;
}

static int check_gain(const struct batched *batched, double point_seconds, struct clr_error *err)
{
    double command_seconds = point_seconds / batched->stage->plan.body->len;
    double build_seconds = clr_batch_kernels_build_seconds(batched->kernels);
    double plain_seconds = point_seconds * (double)(batched->end - batched->begin);

    if (command_seconds > busy_command_seconds)
        return clr_fail(err, CLR_CANNOT_RUN,
                        "at %.0f us a command, one point keeps the device busy",
                        command_seconds * 1e6);
    if (build_seconds > plain_seconds + build_slack_seconds)
        return clr_fail(err, CLR_CANNOT_RUN,
                        "its builds would take about %.1f s, and all points take %.1f s",
                        build_seconds, plain_seconds);
    return 0;
}

/* The last batch is filled up with the last point. */
static int upload_table(const struct batched *batched, size_t slot, uint64_t first,
                        struct clr_error *err)
{
    struct clr_memory *table = batched->plan.tables->pdata[slot];
    size_t size = table->size / batched->points;
    g_autofree char *bytes = g_malloc(table->size);

    for (size_t i = 0; i < batched->points; i++) {
        struct clr_value value =
            clr_stage_value(batched->stage, slot, MIN(first + i, batched->end - 1));

        memcpy(bytes + i * size, clr_value_bytes(&value), size);
        clr_value_clear(&value);
    }
    return clr_execute(
        batched->stage->executor,
        &(struct clr_op){.kind = CLR_OP_WRITE,
                         .transfer = {.to = clr_side_at(table, 0),
                                      .extent = clr_whole_extent(table),
                                      .data = {.size = table->size, .bytes = bytes}}},
        err);
}

static const GPtrArray *outputs_of(const struct batched *batched, uint64_t first)
{
    return batched->outputs[(first - batched->begin) / batched->points % 2];
}

static int enqueue_batch(const struct batched *batched, uint64_t first, struct clr_error *err)
{
    const struct clr_stage *stage = batched->stage;

    clr_stage_reach(stage, MIN(first + batched->points, batched->end));
    for (guint slot = 0; slot < batched->plan.tables->len; slot++)
        if (clr_patches_slot(stage->patches, slot)->role == CLR_SLOT_VALUE &&
            upload_table(batched, slot, first, err) < 0)
            return -1;
    return clr_stage_enqueue(stage, batched->plan.body, outputs_of(batched, first), err);
}

static const unsigned char *const *point_outputs(const struct batched *batched,
                                                 const GPtrArray *outputs, size_t index)
{
    for (guint i = 0; i < outputs->len; i++) {
        const struct clr_output *output = outputs->pdata[i];
        size_t size = read_size(batched->stage, i);

        batched->bytes[i] = output->bytes + (output->size > size ? index * size : 0);
    }
    return batched->bytes;
}

static int check_samples(const struct batched *batched, struct clr_error *err)
{
    for (const struct sample *sample = batched->samples; sample < batched->samples + SAMPLES;
         sample++) {
        XXH128_hash_t digest =
            digest_of(batched->stage, point_outputs(batched, batched->outputs[0], sample->index));

        if (sample->failed || !XXH128_isEqual(digest, sample->digest))
            return clr_fail(err, CLR_CANNOT_RUN, "point %zu comes out differently in a batch",
                            clr_space_point(batched->stage->space, batched->begin + sample->index));
    }
    return 0;
}

static int try_first_batch(struct batched *batched, struct clr_error *err)
{
    const struct clr_stage *stage = batched->stage;

    stage->device->progress->tried_batching = true;
    clr_batch_plan_make(&batched->plan, stage, batched->kernels, batched->points);
    for (size_t i = 0; i < CLR_COUNT(batched->outputs); i++)
        batched->outputs[i] = clr_outputs_for(batched->plan.reads);
    if (clr_stage_enqueue(stage, batched->plan.setup, NULL, err) < 0 ||
        enqueue_batch(batched, batched->begin, err) < 0 ||
        clr_executor_finish(stage->executor, err) < 0 ||
        clr_stage_collect(stage, batched->outputs[0], err) < 0) {
        *strchrnul(err->message, '\n') = '\0';
        return clr_fail_in(err, "the driver does not take the rewritten kernels");
    }
    return check_samples(batched, err);
}

/* Batches of equal size, so that the last is not mostly filling. */
static size_t even_out(uint64_t count, size_t capacity)
{
    uint64_t batches = (count + capacity - 1) / capacity;

    return (count + batches - 1) / batches;
}

/* Returns as clr_run_batched does. */
static int prepare(struct batched *batched, bool insist, struct clr_error *err)
{
    const struct clr_stage *stage = batched->stage;
    uint64_t count = batched->end - batched->begin;
    struct clr_error fault;
    double seconds;
    size_t capacity;

    if (!insist && count <= SAMPLES) {
        clr_error_set(err, CLR_CANNOT_RUN, "%s",
                      stage->space->group < stage->space->points ? "a buffer argument is varied"
                                                                 : "there are too few points");
        return 0;
    }
    batched->kernels = clr_batch_kernels_new(stage->device, stage->plan.body, err);
    if (batched->kernels && clr_batch_capacity(stage, &capacity, err) == 0) {
        batched->points = even_out(count, capacity);
        if (run_samples(batched, &seconds, err) < 0)
            return -1;
        if ((insist || check_gain(batched, seconds, err) == 0) &&
            try_first_batch(batched, err) == 0)
            return 1;
    }
    /* The plain executor can take over only on a device that still works. */
    if (clr_executor_finish(stage->executor, &fault) < 0) {
        *err = fault;
        return -1;
    }
    stage->device->failed = false;
    stage->device->progress->tried_batching = false;
    return 0;
}

static int run_batches(const struct batched *batched, struct clr_point_sink sink,
                       struct clr_error *err)
{
    batched->stage->device->progress->batched = true;
    for (uint64_t first = batched->begin; first < batched->end; first += batched->points) {
        const GPtrArray *outputs = outputs_of(batched, first);
        uint64_t next = first + batched->points;

        if ((next < batched->end && enqueue_batch(batched, next, err) < 0) ||
            clr_stage_collect(batched->stage, outputs, err) < 0)
            return -1;
        for (uint64_t position = first; position < MIN(next, batched->end); position++)
            sink.take(sink.context, point_outputs(batched, outputs, position - first), NULL);
    }
    return 1;
}

int clr_run_batched(const struct clr_stage *stage, uint64_t begin, uint64_t end, bool insist,
                    struct clr_point_sink sink, struct clr_error *err)
{
    g_autofree const unsigned char **bytes = g_new(const unsigned char *, stage->reads->len);
    struct batched batched = {.stage = stage, .begin = begin, .end = end, .bytes = bytes};
    int status = prepare(&batched, insist, err);

    if (status > 0)
        status = run_batches(&batched, sink, err);
    for (size_t i = 0; i < CLR_COUNT(batched.outputs); i++)
        g_clear_pointer(&batched.outputs[i], g_ptr_array_unref);
    clr_batch_plan_clear(&batched.plan);
    clr_batch_kernels_free(batched.kernels);
    return status;
}
