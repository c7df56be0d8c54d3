#include "tools/diff/contents.h"

/* Bytes of no known type count as uchar. */
static const struct clr_scalar *scalar_of(const struct clr_catalog *catalog,
                                          const struct clr_step *step, size_t size)
{
    struct clr_type type = step->kind == CLR_OP_WRITE
                               ? clr_input_type(clr_input_list_at(catalog->inputs, step->number))
                               : clr_catalog_output_type(catalog, step->number);

    return type.scalar && size % type.scalar->size == 0 ? type.scalar
                                                        : clr_scalar_find(CLR_UNSIGNED, 1);
}

struct tally {
    const struct clr_scalar *scalar;
    size_t count, first;
    char values[2][CLR_NUMBER_TEXT];
};

static void tally_part(struct tally *tally, const char *one, const char *other, size_t start,
                       size_t size)
{
    size_t width = tally->scalar->size;

    if (memcmp(one, other, size) == 0)
        return;
    for (size_t i = 0; i < size; i += width) {
        if (memcmp(one + i, other + i, width) == 0 || tally->count++)
            continue;
        tally->first = (start + i) / width;
        clr_number_text(clr_scalar_load(tally->scalar, one + i), tally->values[0]);
        clr_number_text(clr_scalar_load(tally->scalar, other + i), tally->values[1]);
    }
}

int clr_describe_contents(const struct clr_steps *sides, const struct clr_step *const *steps,
                          struct clr_trace_difference *difference, struct clr_error *err)
{
    struct clr_recorded_bytes one = clr_step_bytes(&sides[0], steps[0]);
    struct clr_recorded_bytes other = clr_step_bytes(&sides[1], steps[1]);
    struct tally tally = {.scalar = scalar_of(&sides[0].catalog, steps[0], one.size)};

    if (one.form != CLR_RECORDED_WHOLE || other.form != CLR_RECORDED_WHOLE) {
        difference->remark = g_strdup("the digests differ");
        return 0;
    }
    for (size_t done = 0; done < one.size; done += CLR_DIFF_PART) {
        size_t size = MIN(one.size - done, CLR_DIFF_PART);
        g_autofree char *first = clr_load_recorded(sides[0].reader, &one, done, size, err);
        g_autofree char *second =
            first ? clr_load_recorded(sides[1].reader, &other, done, size, err) : NULL;

        if (!second)
            return -1;
        tally_part(&tally, first, second, done, size);
    }
    difference->remark = g_strdup_printf(
        "%zu of %zu %s elements differ%s; element %zu", tally.count, one.size / tally.scalar->size,
        tally.scalar->name, tally.count == 1 ? "s" : "", tally.first);
    difference->values[0] = g_strdup(tally.values[0]);
    difference->values[1] = g_strdup(tally.values[1]);
    return 0;
}
