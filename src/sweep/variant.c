#include "sweep/variant.h"

#include "sweep/measure.h"

static void clear_measure(void *measure)
{
    g_free(((struct clr_measure *)measure)->recorded);
}

static int add_patches(struct clr_patches *patches, const struct clr_variants *variants,
                       uint64_t position, struct clr_error *err)
{
    if (clr_patches_set(patches, variants->job->sets, err) < 0)
        return -1;
    for (size_t i = 0; i < variants->space->count; i++) {
        const struct clr_axis *axis = &variants->space->dimensions[i].axis;
        char room[CLR_VALUE_TEXT];

        if (clr_patches_vary(patches, axis->target, i,
                             axis->structural ? clr_space_value(variants->space, i, position, room)
                                              : NULL,
                             err) < 0)
            return -1;
    }
    return 0;
}

int clr_variant_make(struct clr_variant *variant, const struct clr_variants *variants,
                     uint64_t position, struct clr_error *err)
{
    struct clr_texts texts = variants->job->measures;
    struct clr_measure *measures;

    *variant = (struct clr_variant){clr_patches_new(variants->tools),
                                    g_array_new(false, true, sizeof *measures)};
    g_array_set_clear_func(variant->measures, clear_measure);
    measures = (void *)g_array_set_size(variant->measures, (guint)texts.count)->data;
    if (add_patches(variant->patches, variants, position, err) < 0)
        return -1;
    for (size_t i = 0; i < texts.count; i++)
        if (clr_measure_parse(&measures[i], texts.items[i], variant->patches, err) < 0)
            return clr_fail_in(err, "--measure %s", texts.items[i]);
    if (clr_patches_ready(variant->patches, err) < 0)
        return -1;
    for (size_t i = 0; i < texts.count; i++)
        if (clr_measure_find_type(&measures[i], variant->patches, err) < 0)
            return clr_fail_in(err, "--measure %s", texts.items[i]);
    return 0;
}

void clr_variant_clear(struct clr_variant *variant)
{
    g_clear_pointer(&variant->patches, clr_patches_free);
    g_clear_pointer(&variant->measures, g_array_unref);
}

static int check_open_axes(const struct clr_variants *variants, const struct clr_patches *patches,
                           struct clr_error *err)
{
    for (size_t number = 0; number < variants->space->count; number++) {
        const struct clr_axis *axis = &variants->space->dimensions[number].axis;
        char room[CLR_VALUE_TEXT];

        for (uint64_t i = 0; !axis->structural && i < axis->count;
             i = clr_axis_next_to_check(axis, i))
            if (clr_patches_check_value(patches, number, clr_axis_value(axis, i, room), err) < 0)
                return clr_fail_in(err, "--vary %s", axis->assignment);
    }
    return 0;
}

static int check_position(const struct clr_variants *variants, uint64_t position,
                          struct clr_error *err)
{
    struct clr_variant variant;
    int status = clr_variant_make(&variant, variants, position, err);

    if (status < 0 && clr_oracle_met_bad_source(variants->tools.oracle) &&
        variants->space->build_stride)
        status = 0;
    else if (status == 0 && position == 0)
        status = check_open_axes(variants, variant.patches, err);
    clr_variant_clear(&variant);
    return status;
}

int clr_variants_check(const struct clr_variants *variants, struct clr_error *err)
{
    if (check_position(variants, 0, err) < 0)
        return -1;
    for (size_t number = 0; number < variants->space->count; number++) {
        const struct clr_dimension *dimension = &variants->space->dimensions[number];

        for (uint64_t i = 1; dimension->axis.structural && i < dimension->axis.count;
             i = clr_axis_next_to_check(&dimension->axis, i))
            if (check_position(variants, i * dimension->position_stride, err) < 0)
                return -1;
    }
    return 0;
}
