#include "replay/worker/sweep/reduced_output.h"

#include "replay/worker/sweep/own_kernels.h"
#include "replay/worker/sweep/reduction.h"
#include "trace/codec/geometry.h"

#include <float.h>

/* What gives some of a point's parts. */
struct source {
    enum { REDUCTION, HASH, ELEMENT } kind;
    size_t offset;        /* among the parts */
    struct clr_type type; /* The rest is not for a hash. */
    unsigned parts;
    const void *recorded;
    size_t element_offset;           /* in the output */
    size_t picker;                   /* the index of the reduction that picks the element */
    struct clr_reduction *reduction; /* It is NULL for an element. */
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

static bool needs_doubles(const struct clr_measure *measure)
{
    enum clr_part part = measure->function->part;

    return part == CLR_PART_SQUARES || ((part == CLR_PART_SUM || part == CLR_PART_ERROR) &&
                                        measure->output.type.scalar->family == CLR_REAL);
}

static const char *obstacle(const struct clr_device *device, const struct clr_measure *measure)
{
    if (measure->kind != CLR_MEASURE_COLUMN)
        return "needs the bytes";
    if (!measure->function->from_part || measure->observed.values.bytes ||
        (measure->selection.count && measure->function->part != CLR_PART_ELEMENT))
        return "has no kernel";
    if (!clr_device_number(device, CL_DEVICE_ENDIAN_LITTLE))
        return "needs a little-endian device";
    if (needs_doubles(measure) && !clr_device_has(device, "cl_khr_fp64"))
        return "needs doubles, which the device lacks";
    if (measure->function->part == CLR_PART_SQUARES && LDBL_MANT_DIG != 64)
        return "rounds in another way on this host";
    if (measure->function->part == CLR_PART_HASH && measure->output.size <= CLR_LONGEST_SHORT_HASH)
        return "is of only a few bytes";
    return NULL;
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
            source->element_offset == wanted.element_offset)
            return source;
    }
    wanted.offset = output->parts_size;
    output->parts_size += sizes[wanted.kind];
    g_array_append_val(output->sources, wanted);
    return source_at(output, output->sources->len - 1);
}

static void add_measure(struct clr_reduced_output *output, struct clr_measure *measure)
{
    enum clr_part part = measure->function->part;
    struct source wanted = {.kind = REDUCTION, .type = measure->output.type};
    struct source *source;

    if (part == CLR_PART_HASH)
        wanted = (struct source){.kind = HASH};
    if (part == CLR_PART_ELEMENT) {
        struct clr_values values = clr_values_of(wanted.type, NULL, output->size);

        source = find_source(output, wanted);
        wanted.picker = (size_t)(source - source_at(output, 0));
        wanted.kind = ELEMENT;
        wanted.element_offset = clr_element_offset(&values, measure->selection.first);
    }
    source = find_source(output, wanted);
    measure->part_offset = source->offset;
    if (source->kind != REDUCTION)
        return;
    measure->part_offset += (size_t)part * CLR_PART_BYTES;
    source->parts |= 1U << part;
    if (measure->recorded)
        source->recorded = measure->recorded;
}

static void start_reductions(struct clr_reduced_output *output)
{
    for (guint i = 0; i < output->sources->len; i++) {
        struct source *source = source_at(output, i);

        if (source->kind == HASH)
            source->reduction = clr_hash_reduction_new(output->executor, output->size);
        if (source->kind == REDUCTION)
            source->reduction = clr_reduction_new(output->executor, output->size, source->type,
                                                  source->parts, source->recorded);
    }
}

struct clr_reduced_output *clr_reduced_output_new(struct clr_executor *executor, GArray *measures,
                                                  const struct clr_output *output,
                                                  struct clr_error *err)
{
    struct clr_reduced_output *reduced = g_new(struct clr_reduced_output, 1);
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
    for (guint i = 0; i < output->sources->len; i++)
        if (source_at(output, i)->reduction)
            clr_reduction_forget(source_at(output, i)->reduction);
    g_clear_pointer(&output->gathered, clr_unref);
    g_clear_pointer(&output->aligned, clr_unref);
    g_clear_pointer(&output->parts, clr_unref);
}

void clr_reduced_output_free(void *output)
{
    struct clr_reduced_output *reduced = output;

    if (!reduced)
        return;
    clr_reduced_output_forget(reduced);
    for (guint i = 0; i < reduced->sources->len; i++)
        clr_reduction_free(source_at(reduced, i)->reduction);
    g_array_unref(reduced->sources);
    g_free(reduced);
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
        struct clr_stretches element = {from.buffer, from.first + source->element_offset,
                                        from.stride};

        if ((source->reduction ? clr_reduction_enqueue(source->reduction, from, to, points, err)
                               : clr_reduction_pick(source_at(output, source->picker)->reduction,
                                                    element, to, points, err)) < 0)
            return -1;
    }
    read_parts.transfer.from = clr_side_at(output->parts, 0);
    read_parts.transfer.extent = (struct clr_extent){{output->parts_size * points, 1, 1}};
    return clr_execute(output->executor, &read_parts, err);
}
