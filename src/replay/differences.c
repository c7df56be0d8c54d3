#include "replay/differences.h"

#include "replay/channel.h"
#include "replay/picture.h"

#include <xxhash.h>

struct clr_difference *clr_difference_new(const struct clr_output *output, const char *how)
{
    struct clr_difference difference = {
        .output = *output, .how = how, .value = g_string_new(NULL), .recorded = g_string_new(NULL)};

    if (output->extent.size[1] > 1)
        difference.pitch = output->extent.size[0] * MAX(output->pixel_size, 1);
    difference.output.bytes = NULL;
    difference.output.origin.program = NULL;
    return g_memdup2(&difference, sizeof difference);
}

void clr_difference_free(void *difference)
{
    struct clr_difference *owned = difference;

    g_string_free(owned->value, true);
    g_string_free(owned->recorded, true);
    g_free(owned->picture);
    g_free(owned);
}

void clr_difference_locate(struct clr_difference *difference, struct clr_elements elements,
                           int filler, bool is_real)
{
    struct clr_type type = {elements.scalar, 1};
    size_t size = elements.scalar->size;

    difference->scalar = elements.scalar;
    difference->index = SIZE_MAX;
    for (size_t i = 0; i < elements.size; i++) {
        bool differs = elements.replayed[i] != elements.recorded[i];

        difference->bytes += differs;
        difference->count +=
            i % size == 0 && memcmp(elements.replayed + i, elements.recorded + i, size) != 0;
        if (differs && elements.replayed[i] != filler)
            difference->index = MIN(difference->index, i / size);
    }
    difference->digest = XXH3_64bits(elements.replayed, elements.size);
    difference->picture = clr_draw_differences(elements, difference->pitch);
    difference->is_real = is_real;
    if (is_real)
        difference->distance = clr_largest_distance(elements);
    clr_append_literal(difference->value, type, elements.replayed + difference->index * size, size);
    clr_append_literal(difference->recorded, type, elements.recorded + difference->index * size,
                       size);
}

void clr_difference_note(const struct clr_difference *difference)
{
    const struct clr_output *output = &difference->output;
    const char *type = difference->scalar ? difference->scalar->name : "";
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, "read%zu", output->number);
    if (output->origin.kernel)
        g_string_append_printf(text, ", %s kernel %s,",
                               output->origin.in_doubt || difference->how ? "last given to"
                                                                          : "written by",
                               output->origin.kernel);
    if (difference->how)
        g_string_append_printf(text, " %s", difference->how);
    else
        g_string_append_printf(
            text, " differs in %zu of %zu bytes; first in %s %zu, which is %s and was %s",
            difference->bytes, output->size, type, difference->index, difference->value->str,
            difference->recorded->str);
    if (difference->is_real && difference->distance.ulp > 0)
        g_string_append_printf(
            text, "; the largest distances are %.0f ULP and %.3g (see --ulp, --rtol and --atol)",
            difference->distance.ulp, difference->distance.absolute);
    clr_channel_note("%s", text->str);
}

void clr_difference_send(const struct clr_difference *difference)
{
    const struct clr_origin *origin = &difference->output.origin;
    const struct clr_scalar *scalar = difference->scalar;
    g_autofree char *ulp =
        difference->distance.ulp > 0 ? g_strdup_printf("%.0f", difference->distance.ulp) : NULL;

    clr_channel_send(&(struct clr_message){
        .kind = CLR_MESSAGE_DIFFERENCE,
        .difference = {difference->output.number, origin->kernel, difference->bytes,
                       scalar ? scalar->name : "", difference->index, difference->value->str,
                       difference->recorded->str, difference->command, origin->record,
                       origin->launch, origin->kernel ? origin->argument : NULL, difference->count,
                       scalar ? difference->output.size / scalar->size : 0, ulp,
                       difference->picture, difference->digest}});
}
