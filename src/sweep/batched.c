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
    GHashTable *failures; /* by position: the status of a point whose values cannot be computed */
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

/* A point without values takes those of the one before it, and its outputs are dropped. So is the
 * last batch filled up. */
static void fill_tables(const struct batched *batched, uint64_t first, size_t index, char **tables)
{
    const struct clr_stage *stage = batched->stage;
    bool evaluated = first + index < batched->end;
    struct clr_error err;

    if (evaluated && clr_stage_evaluate(stage, first + index, &err) < 0) {
        g_hash_table_insert(batched->failures, GSIZE_TO_POINTER(first + index),
                            clr_failed_status(&err));
        evaluated = false;
    }
    for (guint slot = 0; slot < batched->plan.tables->len; slot++) {
        size_t size = clr_patches_slot_size(stage->patches, slot);

        if (tables[slot] && (evaluated || index))
            memcpy(tables[slot] + index * size,
                   evaluated ? clr_value_bytes(&stage->values[slot])
                             : tables[slot] + (index - 1) * size,
                   size);
    }
}

static int upload_tables(const struct batched *batched, uint64_t first, struct clr_error *err)
{
    struct clr_memory **buffers = (void *)batched->plan.tables->pdata;
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func(g_free);

    for (guint slot = 0; slot < batched->plan.tables->len; slot++)
        g_ptr_array_add(tables, buffers[slot] ? g_malloc0(buffers[slot]->size) : NULL);
    for (size_t index = 0; index < batched->points; index++)
        fill_tables(batched, first, index, (char **)tables->pdata);
    for (guint slot = 0; slot < tables->len; slot++) {
        struct clr_memory *buffer = buffers[slot];

        if (buffer &&
            clr_execute(batched->stage->executor,
                        &(struct clr_op){.kind = CLR_OP_WRITE,
                                         .transfer = {.to = clr_side_at(buffer, 0),
                                                      .extent = clr_whole_extent(buffer),
                                                      .data = {buffer->size, tables->pdata[slot]}}},
                        err) < 0)
            return -1;
    }
    return 0;
}

static const GPtrArray *outputs_of(const struct batched *batched, uint64_t first)
{
    return batched->outputs[(first - batched->begin) / batched->points % 2];
}

static int enqueue_batch(const struct batched *batched, uint64_t first, struct clr_error *err)
{
    const struct clr_stage *stage = batched->stage;

    clr_stage_reach(stage, MIN(first + batched->points, batched->end));
    if (upload_tables(batched, first, err) < 0)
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

        if (g_hash_table_contains(batched->failures,
                                  GSIZE_TO_POINTER(batched->begin + sample->index)))
            continue;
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
                      stage->space->group < stage->space->points
                          ? "few points share their buffers, programs and ranges"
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
        for (uint64_t position = first; position < MIN(next, batched->end); position++) {
            sink.take(sink.context, point_outputs(batched, outputs, position - first),
                      g_hash_table_lookup(batched->failures, GSIZE_TO_POINTER(position)));
            g_hash_table_remove(batched->failures, GSIZE_TO_POINTER(position));
        }
    }
    return 1;
}

int clr_run_batched(const struct clr_stage *stage, uint64_t begin, uint64_t end, bool insist,
                    struct clr_point_sink sink, struct clr_error *err)
{
    g_autofree const unsigned char **bytes = g_new(const unsigned char *, stage->reads->len);
    g_autoptr(GHashTable) failures = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct batched batched = {
        .stage = stage, .begin = begin, .end = end, .bytes = bytes, .failures = failures};
    int status = prepare(&batched, insist, err);

    if (status > 0)
        status = run_batches(&batched, sink, err);
    for (size_t i = 0; i < CLR_COUNT(batched.outputs); i++)
        g_clear_pointer(&batched.outputs[i], g_ptr_array_unref);
    clr_batch_plan_clear(&batched.plan);
    clr_batch_kernels_free(batched.kernels);
    return status;
}
