#include "replay/worker/sweep/variant.h"

#include "points/measure.h"
#include "replay/worker/channel.h"

static int add_patches(struct clr_patches *patches, const struct clr_variants *variants,
                       uint64_t cell, bool may_stay_open, struct clr_error *err)
{
    if (variants->settings->is_run_of_point)
        return 0;
    if (clr_patches_set(patches, clr_texts_of(variants->settings->replay.patches), err) < 0)
        return -1;
    for (size_t i = 0; i < variants->space->count; i++) {
        const struct clr_axis *axis = &variants->space->dimensions[i].axis;
        char room[CLR_VALUE_TEXT];
        const char *value = clr_space_value(variants->space, i, cell, room);
        bool stays_open = may_stay_open && !axis->structural && !axis->opens_contents;

        if (clr_patches_vary(patches, axis->target, i, stays_open ? NULL : value, err) < 0)
            return -1;
        if (may_stay_open && axis->opens_contents)
            clr_patches_open_contents(patches);
    }
    return 0;
}

int clr_variant_make(struct clr_variant *variant, const struct clr_variants *variants,
                     uint64_t cell, struct clr_error *err)
{
    *variant = (struct clr_variant){.patches = clr_patches_new(variants->tools)};
    if (add_patches(variant->patches, variants, cell, true, err) < 0)
        return -1;
    variant->measures = clr_measures_parse(variants->settings, variants->space,
                                           variants->verification, variant->patches, err);
    if (!variant->measures || clr_patches_ready(variant->patches, err) < 0)
        return -1;
    return clr_measures_find_types(variant->measures, variant->patches, err);
}

struct clr_patches *clr_patches_of_point(const struct clr_variants *variants, uint64_t point,
                                         struct clr_error *err)
{
    struct clr_patches *patches = clr_patches_new(variants->tools);

    if (add_patches(patches, variants, clr_space_cell(variants->space, point), false, err) < 0)
        g_clear_pointer(&patches, clr_patches_free);
    return patches;
}

void clr_variant_clear(struct clr_variant *variant)
{
    g_clear_pointer(&variant->patches, clr_patches_free);
    g_clear_pointer(&variant->measures, g_array_unref);
}

bool clr_variant_is_timed(const struct clr_variant *variant)
{
    for (guint i = 0; i < variant->measures->len; i++)
        if (clr_measure_is_timed(clr_measure_at(variant->measures, i)))
            return true;
    return false;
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
                return axis->assignment
                           ? clr_fail_in(err, "--vary %.200s", axis->assignment)
                           : clr_fail_in(err, "--points: %s, in row %zu below the header",
                                         axis->target, i + 1);
    }
    return 0;
}

/* `sizes` has the size of each axis's file in the cells so far, or 0 before the first. Returns
 * their sum, or 0 unless each structural axis but those of programs has such a file in this cell
 * too. */
static size_t size_of_like_files(const struct clr_space *space, const struct clr_patches *patches,
                                 size_t *sizes)
{
    size_t total = 0;

    for (size_t i = 0; i < space->count; i++) {
        const struct clr_axis *axis = &space->dimensions[i].axis;
        size_t size;

        if (!axis->structural || axis->builds)
            continue;
        size = clr_patches_contents_size(patches, axis->target);
        if (!size || (sizes[i] && sizes[i] != size))
            return 0;
        sizes[i] = size;
        total += size;
    }
    return total;
}

static int check_cell(struct clr_variants *variants, uint64_t cell, size_t *sizes,
                      struct clr_error *err)
{
    struct clr_variant variant;
    int status = clr_variant_make(&variant, variants, cell, err);

    /* To read a large folder of files may take longer than the timeout. */
    clr_channel_tick();
    if (cell == 0 || variants->file_bytes)
        variants->file_bytes =
            status == 0 ? size_of_like_files(variants->space, variant.patches, sizes) : 0;
    if (status < 0 && err->cause == CLR_CAUSE_BUILD_FAILED && variants->space->builds)
        status = 0;
    else if (status == 0 && cell == 0)
        status = check_open_axes(variants, variant.patches, err);
    clr_variant_clear(&variant);
    return status;
}

int clr_variants_check(struct clr_variants *variants, struct clr_error *err)
{
    g_autofree size_t *sizes = g_new0(size_t, variants->space->count);

    if (check_cell(variants, 0, sizes, err) < 0)
        return -1;
    for (size_t number = 0; number < variants->space->count; number++) {
        const struct clr_dimension *dimension = &variants->space->dimensions[number];

        for (uint64_t i = 1; dimension->axis.structural && i < dimension->axis.count;
             i = clr_axis_next_to_check(&dimension->axis, i))
            if (check_cell(variants, i * dimension->cell_stride, sizes, err) < 0)
                return -1;
    }
    return 0;
}
