#include "replay/worker/sweep/reduced_output.h"

#include "replay/worker/sweep/derived_array.h"
#include "replay/worker/sweep/own_kernels.h"
#include "trace/codec/geometry.h"

#include <float.h>

/* What gives some of a point's parts. */
struct source {
    enum { REDUCTION, HASH, ELEMENT } kind;
    size_t offset;        /* among the parts */
    struct clr_type type; /* of the output */
    unsigned parts;
    const void *recorded;
    size_t element_offset; /* in the output */
    size_t picker; /* the index of the reduction that picks the element, or derives the array */
    struct clr_reduction *reduction; /* It is NULL for an element. */

    /* These are for a source that takes a derived array in the place of the output. */
    enum clr_derivation derivation;
    const struct clr_measure *measure;
    size_t sum_offset; /* among the parts, for deviations */
    struct clr_derived_array *array;
};

struct clr_reduced_output {
    struct clr_executor *executor;
    size_t size, parts_size;
    GArray *sources;
    struct clr_memory *gathered, *aligned, *parts; /* Each is NULL until it is needed. */
};

static struct source *source_at(const struct clr_reduced_output *output, size_t index)
{
    return &g_array_index(output->sources, struct source, index);
}

static enum clr_derivation derivation_of(const struct clr_measure *measure)
{
    if (clr_measure_takes_distances(measure))
        return CLR_DISTANCES;
    if (measure->function->centres)
        return CLR_DEVIATIONS;
    return measure->selection.count && measure->function->part != CLR_PART_ELEMENT
               ? CLR_SELECTED_ELEMENTS
               : CLR_NOT_DERIVED;
}

static bool derives_doubles(const struct clr_measure *measure)
{
    return derivation_of(measure) == CLR_DISTANCES || derivation_of(measure) == CLR_DEVIATIONS;
}

static bool needs_doubles(const struct clr_measure *measure)
{
    enum clr_part part = measure->function->part;

    return part == CLR_PART_SQUARES || derives_doubles(measure) ||
           ((part == CLR_PART_SUM || part == CLR_PART_ERROR) &&
            measure->output.type.scalar->family == CLR_REAL);
}

static bool is_long(const struct clr_scalar *scalar)
{
    return scalar && scalar->family != CLR_REAL && scalar->size == sizeof(cl_long);
}

/* The host subtracts integers exactly, and sums them in 128 bits. */
static bool would_round(const struct clr_measure *measure)
{
    const struct clr_scalar *own = measure->output.type.scalar;

    return derives_doubles(measure) && own->family != CLR_REAL &&
           (is_long(own) || is_long(measure->observed.values.scalar) ||
            measure->output.size / own->size > INT32_MAX);
}

static size_t measured_size(const struct clr_measure *measure)
{
    return measure->selection.count ? measure->selection.count * measure->output.type.scalar->size
                                    : measure->output.size;
}

static const char *obstacle(const struct clr_device *device, const struct clr_measure *measure)
{
    if (measure->kind != CLR_MEASURE_COLUMN)
        return "needs the bytes";
    if (would_round(measure))
        return "needs integers of over 64 bits";
    if (!clr_device_number(device, CL_DEVICE_ENDIAN_LITTLE))
        return "needs a little-endian device";
    if (needs_doubles(measure) && !clr_device_has(device, "cl_khr_fp64"))
        return "needs doubles, which the device lacks";
    if (measure->function->part == CLR_PART_SQUARES && LDBL_MANT_DIG != 64)
        return "rounds in another way on this host";
    if (measure->function->part == CLR_PART_HASH &&
        measured_size(measure) <= CLR_LONGEST_SHORT_HASH)
        return "is of only a few bytes";
    return NULL;
}

static bool has_same_array(const struct source *one, const struct source *other)
{
    if (!one->derivation || one->derivation != other->derivation)
        return one->derivation == other->derivation;
    return one->derivation != CLR_DISTANCES &&
           memcmp(&one->measure->selection, &other->measure->selection,
                  sizeof one->measure->selection) == 0;
}

/* Measures of one type share a reduction, and so one pass over the output. */
static struct source *find_source(struct clr_reduced_output *output, struct source wanted)
{
    static const size_t sizes[] = {[REDUCTION] = (size_t)CLR_REDUCED_PART_COUNT * CLR_PART_BYTES,
                                   [HASH] = CLR_HASH_LANES * sizeof(cl_ulong),
                                   [ELEMENT] = CLR_PART_BYTES};

    for (guint i = 0; i < output->sources->len; i++) {
        struct source *source = source_at(output, i);

        if (source->kind == wanted.kind && source->type.scalar == wanted.type.scalar &&
            (source->type.lanes == 3) == (wanted.type.lanes == 3) &&
            source->element_offset == wanted.element_offset && has_same_array(source, &wanted))
            return source;
    }
    wanted.offset = output->parts_size;
    output->parts_size += sizes[wanted.kind];
    g_array_append_val(output->sources, wanted);
    return source_at(output, output->sources->len - 1);
}

/* Returns the part's offset. */
static size_t add_part(struct clr_reduced_output *output, struct source wanted, enum clr_part part)
{
    struct source *source = find_source(output, wanted);

    if (source->kind != REDUCTION)
        return source->offset;
    source->parts |= 1U << part;
    if (wanted.recorded)
        source->recorded = wanted.recorded;
    return source->offset + (size_t)part * CLR_PART_BYTES;
}

/* What takes only some elements has a reduction of the whole output before it, for the digest. */
static void add_measure(struct clr_reduced_output *output, struct clr_measure *measure)
{
    enum clr_part part = measure->function->part;
    enum clr_derivation derivation = derivation_of(measure);
    struct source wanted = {.kind = REDUCTION, .type = measure->output.type, .measure = measure};

    if (derivation || part == CLR_PART_ELEMENT) {
        struct source *whole = find_source(output, wanted);

        whole->parts |= derives_doubles(measure) ? 1U << CLR_PART_DIFFERENCES : 0;
        wanted.picker = (size_t)(whole - source_at(output, 0));
    }
    if (derivation == CLR_DEVIATIONS) {
        wanted.derivation = measure->selection.count ? CLR_SELECTED_ELEMENTS : CLR_NOT_DERIVED;
        wanted.sum_offset = add_part(output, wanted, CLR_PART_SUM);
    }
    wanted.derivation = derivation;
    if (part == CLR_PART_ELEMENT) {
        struct clr_values values = clr_values_of(wanted.type, NULL, output->size);

        wanted.kind = ELEMENT;
        wanted.element_offset = clr_element_offset(&values, measure->selection.first);
    } else if (part == CLR_PART_HASH) {
        wanted.kind = HASH;
    } else if (part == CLR_PART_ERROR && derivation) {
        part = CLR_PART_MAXIMUM;
    } else if (part == CLR_PART_ERROR) {
        wanted.recorded = measure->recorded;
    }
    measure->part_offset = add_part(output, wanted, part);
}

static void start_reductions(struct clr_reduced_output *output)
{
    for (guint i = 0; i < output->sources->len; i++) {
        struct source *source = source_at(output, i);
        struct clr_type type = source->type;
        size_t size = output->size;

        if (source->derivation) {
            source->array =
                clr_derived_array_new(output->executor, source->measure, source->derivation,
                                      source_at(output, source->picker)->reduction);
            type = clr_derived_type(source->array);
            size = clr_derived_size(source->array);
        }
        if (source->kind == HASH)
            source->reduction = clr_hash_reduction_new(output->executor, size);
        if (source->kind == REDUCTION)
            source->reduction =
                clr_reduction_new(output->executor, size, type, source->parts, source->recorded);
    }
}

struct clr_reduced_output *clr_reduced_output_new(struct clr_executor *executor, GArray *measures,
                                                  const struct clr_output *output,
                                                  struct clr_error *err)
{
    struct clr_reduced_output *reduced = g_rc_box_new(struct clr_reduced_output);
    struct clr_measure *measure;

    *reduced =
        (struct clr_reduced_output){.executor = executor,
                                    .size = output->size,
                                    .sources = g_array_new(false, false, sizeof(struct source))};
    CLR_EACH_MEASURE_OF (measures, output, measure) {
        const char *reason = obstacle(clr_executor_device(executor), measure);

        if (reason) {
            clr_error_set(err, CLR_CANNOT_RUN, "%s %s", measure->label, reason);
            clr_reduced_output_free(reduced);
            return NULL;
        }
        add_measure(reduced, measure);
    }
    start_reductions(reduced);
    return reduced;
}

void clr_reduced_output_forget(struct clr_reduced_output *output)
{
    for (guint i = 0; i < output->sources->len; i++) {
        if (source_at(output, i)->reduction)
            clr_reduction_forget(source_at(output, i)->reduction);
        if (source_at(output, i)->array)
            clr_derived_array_forget(source_at(output, i)->array);
    }
    g_clear_pointer(&output->gathered, clr_unref);
    g_clear_pointer(&output->aligned, clr_unref);
    g_clear_pointer(&output->parts, clr_unref);
}

static void clear_reduced(void *output)
{
    struct clr_reduced_output *reduced = output;

    clr_reduced_output_forget(reduced);
    for (guint i = 0; i < reduced->sources->len; i++) {
        clr_reduction_free(source_at(reduced, i)->reduction);
        clr_derived_array_free(source_at(reduced, i)->array);
    }
    g_array_unref(reduced->sources);
}

void clr_reduced_output_free(void *output)
{
    if (output)
        g_rc_box_release_full(output, clear_reduced);
}

static bool are_alike(const struct clr_measure *one, const struct clr_measure *other)
{
    return one && other && one->term == other->term && !one->recorded &&
           one->observed.values.bytes == other->observed.values.bytes &&
           one->output.size == other->output.size &&
           one->output.type.scalar == other->output.type.scalar &&
           one->output.type.lanes == other->output.type.lanes &&
           clr_shape_equal(&one->output.shape, &other->output.shape);
}

struct clr_reduced_output *clr_reduced_output_share(struct clr_reduced_output *reduced,
                                                    GArray *measures,
                                                    const struct clr_output *model,
                                                    const struct clr_output *output)
{
    struct clr_measure *measure;
    size_t cursor = 0;

    CLR_EACH_MEASURE_OF (measures, output, measure) {
        const struct clr_measure *same = clr_next_measure_of(measures, model, &cursor);

        if (!are_alike(measure, same))
            return NULL;
        measure->part_offset = same->part_offset;
    }
    return g_rc_box_acquire(reduced);
}

int clr_reduced_output_build(const struct clr_reduced_output *output, struct clr_error *err)
{
    for (guint i = 0; i < output->sources->len; i++)
        if (source_at(output, i)->reduction &&
            clr_reduction_build(source_at(output, i)->reduction, err) < 0)
            return -1;
    return 0;
}

size_t clr_reduced_size(const struct clr_reduced_output *output)
{
    return output->parts_size;
}

uint64_t clr_reduced_steps(const struct clr_reduced_output *output, const unsigned char *parts)
{
    uint64_t total = 0;

    for (guint i = 0; i < output->sources->len; i++) {
        uint64_t digest[2] = {0};

        if (source_at(output, i)->kind == REDUCTION)
            memcpy(digest, parts + source_at(output, i)->offset, sizeof digest);
        total += digest[1];
    }
    return total;
}

static int copy(const struct clr_reduced_output *output, struct clr_side from, struct clr_side to,
                struct clr_extent extent, struct clr_error *err)
{
    struct clr_op op = {.kind = CLR_OP_COPY,
                        .record = clr_executor_device(output->executor)->progress->record,
                        .transfer = {.from = from, .to = to, .extent = extent}};

    return clr_execute(output->executor, &op, err);
}

static struct clr_side side_of(struct clr_stretches stretches, size_t points)
{
    return (struct clr_side){
        stretches.buffer,
        {.origin = {stretches.first}, .row_pitch = points > 1 ? stretches.stride : 0}};
}

/* False unless a kernel can read each point's output where it is. */
static bool find_stretches(const struct clr_transfer *read, size_t size,
                           struct clr_stretches *found)
{
    struct clr_memory *memory = read->from.memory;
    size_t end;

    if (memory->image.type || memory->root->is_address_space ||
        ((memory->flags | memory->root->flags) & CL_MEM_WRITE_ONLY) ||
        !clr_buffer_span(&read->from.place, &read->extent, &found->first, &end))
        return false;
    found->buffer = memory;
    if (end - found->first == clr_transfer_size(read)) {
        found->stride = clr_transfer_size(read) > size ? size : 0;
        return true;
    }
    found->stride = read->from.place.row_pitch;
    return read->extent.size[0] == size && read->extent.size[2] == 1;
}

static int bring_within_reach(struct clr_reduced_output *output, const struct clr_transfer *read,
                              struct clr_stretches *found, struct clr_error *err)
{
    size_t points = clr_transfer_size(read) / output->size;
    struct clr_stretches unaligned;

    if (!find_stretches(read, output->size, found)) {
        clr_reserve_buffer(&output->gathered, clr_transfer_size(read));
        *found = (struct clr_stretches){output->gathered, 0, points > 1 ? output->size : 0};
        if (copy(output, read->from, clr_side_at(output->gathered, 0), read->extent, err) < 0)
            return -1;
    }
    if ((found->first | found->stride) % CLR_REDUCTION_ALIGNMENT == 0)
        return 0;
    unaligned = *found;
    found->first = 0;
    found->stride = (output->size / CLR_REDUCTION_ALIGNMENT + 1) * CLR_REDUCTION_ALIGNMENT;
    clr_reserve_buffer(&output->aligned, found->stride * points);
    found->buffer = output->aligned;
    return copy(output, side_of(unaligned, points), side_of(*found, points),
                (struct clr_extent){{output->size, points, 1}}, err);
}

int clr_reduced_output_read(struct clr_reduced_output *output, const struct clr_op *read,
                            struct clr_error *err)
{
    size_t points = clr_transfer_size(&read->transfer) / output->size;
    struct clr_op read_parts = *read;
    struct clr_stretches from;

    if (bring_within_reach(output, &read->transfer, &from, err) < 0)
        return -1;
    clr_reserve_buffer(&output->parts, output->parts_size * points);
    for (guint i = 0; i < output->sources->len; i++) {
        const struct source *source = source_at(output, i);
        struct clr_stretches to = {output->parts, source->offset, output->parts_size};
        struct clr_stretches sums = {output->parts, source->sum_offset, output->parts_size};
        struct clr_stretches own = {from.buffer, from.first + source->element_offset, from.stride};

        if ((source->array &&
             clr_derived_array_enqueue(source->array, &own, sums, points, err) < 0) ||
            (source->reduction ? clr_reduction_enqueue(source->reduction, own, to, points, err)
                               : clr_reduction_pick(source_at(output, source->picker)->reduction,
                                                    own, to, points, err)) < 0)
            return -1;
    }
    read_parts.transfer.from = clr_side_at(output->parts, 0);
    read_parts.transfer.extent = (struct clr_extent){{output->parts_size * points, 1, 1}};
    return clr_execute(output->executor, &read_parts, err);
}
