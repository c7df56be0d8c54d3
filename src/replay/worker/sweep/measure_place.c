#include "replay/worker/sweep/measure_place.h"

#include "replay/worker/channel.h"
#include "replay/worker/sweep/plain.h"

#include <math.h>

enum {
    /* The host takes about as long for so many bytes as the driver to build a reduction. */
    BYTES_OF_A_BUILD = 512 << 20,
    /* Below these, the launches of a reduction cost more than the bus does. */
    MIN_BATCHED_BYTES = 2 << 10,
    MIN_PLAIN_BYTES = 256 << 10,
    /* A read of any size costs as much as so many bytes. */
    BYTES_OF_A_READ = 64 << 10,
    /* A step of a walk takes as long as the host does for so many bytes. */
    BYTES_OF_A_STEP = 1024,
    FREE_STEPS = 600,
};

struct trial {
    struct clr_prepared_plan *prepared;
    GArray *measures;
    GHashTable *reduced; /* the candidates, as in the plan */
    bool has_run;
};

static const struct clr_output *output_at(const struct clr_prepared_plan *prepared, size_t read)
{
    return clr_read_of(prepared->reads->pdata[read]);
}

/* A CPU's cores are the host's, and read its memory without a bus. */
static bool gains(const struct clr_prepared_plan *prepared, size_t size, size_t least,
                  uint64_t expected)
{
    if (prepared->careful || prepared->measure_on != CLR_MEASURE_ON_AUTO)
        return !prepared->careful && prepared->measure_on == CLR_MEASURE_ON_DEVICE;
    return !prepared->device->is_cpu && size >= least && expected >= BYTES_OF_A_BUILD / size;
}

static void note_host(const char *reason)
{
    clr_channel_note("measured on the host: %.*s", (int)strcspn(reason, "\n"), reason);
}

static bool is_same(struct clr_number one, struct clr_number other)
{
    if (!one.is_real || !other.is_real)
        return one.is_real == other.is_real && one.integer == other.integer;
    return isnan(one.real) ? isnan(other.real)
                           : one.real == other.real && signbit(one.real) == signbit(other.real);
}

/* Returns the parts that the device makes of these bytes, to free, or NULL. */
static unsigned char *reduce_bytes(struct clr_executor *executor,
                                   struct clr_reduced_output *reduced, const unsigned char *bytes,
                                   size_t size, struct clr_error *err)
{
    struct clr_memory *buffer = clr_buffer_new(0, size, 0);
    struct clr_output *parts = clr_output_new(clr_reduced_size(reduced));
    const struct clr_op read = {
        .kind = CLR_OP_READ,
        .transfer = {.from = {buffer}, .extent = clr_whole_extent(buffer), .output = parts}};
    unsigned char *copy = NULL;

    if (clr_reduced_output_build(reduced, err) == 0 &&
        clr_executor_store(executor, buffer, bytes, err) == 0 &&
        clr_reduced_output_read(reduced, &read, err) == 0 &&
        clr_executor_collect(executor, parts, err) == 0)
        copy = g_memdup2(clr_executor_bytes(executor, parts), parts->size);
    clr_reduced_output_forget(reduced);
    clr_unref(parts);
    clr_unref(buffer);
    return copy;
}

/* *steps gets those of the walks. */
static bool agrees(const struct trial *trial, const struct clr_output *output,
                   const unsigned char *bytes, uint64_t *steps)
{
    struct clr_reduced_output *reduced = g_hash_table_lookup(trial->reduced, output);
    const struct clr_measure *measure;
    struct clr_error err;
    g_autofree unsigned char *parts =
        reduce_bytes(trial->prepared->executor, reduced, bytes, output->size, &err);

    if (!parts) {
        note_host(err.message);
        return false;
    }
    *steps = clr_reduced_steps(reduced, parts);
    CLR_EACH_MEASURE_OF (trial->measures, output, measure) {
        if (!is_same(clr_measure_bytes(measure, bytes), clr_measure_parts(measure, parts))) {
            clr_channel_note("measured on the host: the device gives another value for %s",
                             measure->label);
            return false;
        }
    }
    return true;
}

/* As halves, floats and doubles, these are finite and of both signs and many sizes, so that their
 * sum depends on its order. They are to free. */
static unsigned char *awkward_bytes(size_t size)
{
    enum { PERIOD = 1 << 16 };
    const uint64_t kept = UINT64_C(0x81ffbfff8fffbfff);
    const uint64_t set = UINT64_C(0x3e00000030000000);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned char *bytes = g_malloc(size);

    for (size_t at = 0; at < MIN(size, PERIOD); at += sizeof(uint64_t)) {
        uint64_t high = g_rand_int(random);
        uint64_t word = ((high << 32 | g_rand_int(random)) & kept) | set;

        memcpy(bytes + at, &word, MIN(sizeof word, size - at));
    }
    for (size_t at = PERIOD; at < size; at += PERIOD)
        memcpy(bytes + at, bytes, MIN(PERIOD, size - at));
    return bytes;
}

static bool passes(const struct trial *trial, const struct clr_output *output,
                   const unsigned char *bytes)
{
    g_autofree unsigned char *awkward = NULL;
    uint64_t steps;

    if (!agrees(trial, output, bytes, &steps))
        return false;
    /* A sum that hovers around zero keeps changing its exponent, and is walked element by element.
     */
    if (trial->prepared->measure_on == CLR_MEASURE_ON_AUTO &&
        steps > FREE_STEPS + output->size / BYTES_OF_A_STEP)
        return false;
    awkward = awkward_bytes(output->size);
    return agrees(trial, output, awkward, &steps);
}

static int take_point(void *context, const struct clr_result *result, struct clr_error *err)
{
    struct trial *trial = context;

    trial->has_run = !result->failure;
    for (guint i = 0; trial->has_run && i < trial->prepared->reads->len; i++) {
        const struct clr_output *output = output_at(trial->prepared, i);

        if (!g_hash_table_contains(trial->reduced, output) ||
            passes(trial, output, result->outputs[i]))
            continue;
        if (clr_executor_finish(trial->prepared->executor, err) < 0)
            return -1;
        trial->prepared->device->failed = false;
        g_hash_table_remove(trial->reduced, output);
    }
    return 0;
}

static void mark_measures(const struct clr_prepared_plan *prepared, GArray *measures)
{
    for (guint i = 0; i < measures->len; i++) {
        struct clr_measure *measure = clr_measure_at(measures, i);

        measure->is_reduced =
            prepared->reduced && !clr_measure_is_timed(measure) &&
            clr_prepared_reduced(prepared, output_at(prepared, measure->read)) != NULL;
    }
}

static void add_candidate(struct trial *trial, const struct clr_output *output)
{
    struct clr_error err;
    struct clr_reduced_output *reduced =
        clr_reduced_output_new(trial->prepared->executor, trial->measures, output, &err);

    if (reduced)
        g_hash_table_insert(trial->reduced, (void *)output, reduced);
    else if (trial->prepared->measure_on == CLR_MEASURE_ON_DEVICE)
        note_host(err.message);
}

/* The last member of a series stands for all of them. */
static size_t count_members(const GArray *measures, const struct clr_output *output)
{
    const struct clr_measure *measure = clr_next_measure_of(measures, output, &(size_t){0});

    return measure && measure->term ? measure->term->count : 1;
}

static void share_among_members(const struct clr_prepared_plan *prepared, GArray *measures)
{
    const char *unlike = NULL;

    for (guint i = 0; i < prepared->reads->len; i++) {
        const struct clr_output *output = output_at(prepared, i);
        const struct clr_measure *measure = clr_next_measure_of(measures, output, &(size_t){0});
        const struct clr_output *last;
        struct clr_reduced_output *reduced;

        if (!clr_folded_size(prepared->folded, output))
            continue;
        last = output_at(prepared, measure[measure->later].read);
        reduced = clr_prepared_reduced(prepared, last);
        if (!reduced)
            continue;
        reduced = clr_reduced_output_share(reduced, measures, last, output);
        if (reduced)
            g_hash_table_insert(prepared->reduced, (void *)output, reduced);
        else
            unlike = measure->label;
    }
    if (unlike && prepared->measure_on == CLR_MEASURE_ON_DEVICE)
        clr_channel_note("measured on the host: the members of %s differ in their shapes, "
                         "references or measures",
                         unlike);
}

int clr_place_measures(struct clr_prepared_plan *prepared, GArray *measures,
                       struct clr_points points, uint64_t expected, bool may_batch,
                       struct clr_error *err)
{
    g_autoptr(GHashTable) reduced =
        g_hash_table_new_full(NULL, NULL, NULL, clr_reduced_output_free);
    struct trial trial = {.prepared = prepared, .measures = measures, .reduced = reduced};
    uint64_t launches = prepared->device->progress->launches;
    /* The first value of a range is often one that makes all zeros. */
    const size_t tries[] = {points.count / 2, 0, points.count - 1};

    for (guint i = 0; !prepared->reduced && i < prepared->reads->len; i++)
        if (!clr_folded_size(prepared->folded, output_at(prepared, i)) &&
            gains(prepared, output_at(prepared, i)->size,
                  may_batch ? MIN_BATCHED_BYTES : MIN_PLAIN_BYTES,
                  expected * count_members(measures, output_at(prepared, i))))
            add_candidate(&trial, output_at(prepared, i));
    if (!g_hash_table_size(reduced))
        return 0;
    for (size_t i = 0; i < MIN(CLR_COUNT(tries), points.count) && !trial.has_run; i++)
        if (clr_run_plain(prepared, clr_points_slice(points, tries[i], 1),
                          (struct clr_point_sink){take_point, &trial}, err) < 0)
            return -1;
    prepared->device->progress->launches = launches;
    if (!trial.has_run)
        g_hash_table_remove_all(reduced);
    prepared->reduced = g_steal_pointer(&reduced);
    share_among_members(prepared, measures);
    mark_measures(prepared, measures);
    return 0;
}

void clr_place_for_plain(struct clr_prepared_plan *prepared, GArray *measures, uint64_t expected)
{
    size_t reads = clr_guards_reads(prepared->guards)->len;
    struct clr_error err;

    for (guint i = 0; prepared->reduced && i < prepared->reads->len; i++)
        if (!gains(prepared, output_at(prepared, i)->size, MIN_PLAIN_BYTES, UINT64_MAX))
            g_hash_table_remove(prepared->reduced, output_at(prepared, i));
    mark_measures(prepared, measures);
    if (reads && !prepared->guard_check && gains(prepared, reads * BYTES_OF_A_READ, 1, expected))
        prepared->guard_check = clr_guard_check_new(prepared->executor, prepared->guards, &err);
}
