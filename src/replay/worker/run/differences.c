#include "replay/worker/run/differences.h"

#include "replay/worker/channel.h"
#include "replay/worker/run/excerpt.h"

struct clr_difference *clr_difference_new(const struct clr_output *output)
{
    struct clr_difference difference = {
        .output = *output,
        .program =
            output->origin.kernel && output->origin.program ? output->origin.program->number : 0,
        .value = g_string_new(NULL),
        .recorded = g_string_new(NULL),
    };

    if (output->extent.size[1] > 1)
        difference.pitch = output->extent.size[0] * MAX(output->pixel_size, 1);
    difference.output.origin.program = NULL;
    return g_memdup2(&difference, sizeof difference);
}

void clr_difference_free(void *difference)
{
    struct clr_difference *owned = difference;

    g_string_free(owned->value, true);
    g_string_free(owned->recorded, true);
    g_free(owned->excerpt);
    g_free(owned->evidence);
    g_free(owned);
}

void clr_difference_take_kind(struct clr_difference *difference,
                              struct clr_classification classification)
{
    difference->kind = classification.kind;
    difference->evidence = classification.evidence;
    difference->is_in_doubt = classification.is_in_doubt;
    difference->unexcused = classification.first;
}

void clr_difference_locate(struct clr_difference *difference,
                           const struct clr_comparator *comparator, struct clr_arrays arrays,
                           const unsigned char *wrong)
{
    size_t size = comparator->scalar->size;

    arrays.counted = wrong;
    difference->scalar = comparator->scalar;
    difference->mismatch = clr_compare_arrays(comparator, arrays, NULL);
    difference->mismatch.first = MAX(difference->mismatch.first, difference->unexcused / size);
    if (difference->wants_excerpt)
        difference->excerpt = clr_excerpt_of(&difference->output, comparator, arrays,
                                             difference->mismatch.first * size, difference->pitch,
                                             difference->is_sampled);
    clr_append_element(difference->value, comparator, arrays.actual, difference->mismatch.first);
    clr_append_element(difference->recorded, comparator, arrays.expected,
                       difference->mismatch.first);
}

void clr_difference_note(const struct clr_difference *difference)
{
    const struct clr_output *output = &difference->output;
    const struct clr_mismatch *mismatch = &difference->mismatch;
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, "read%zu", output->number);
    if (output->origin.kernel)
        g_string_append_printf(text, ", %s kernel %s,",
                               output->origin.in_doubt || !difference->scalar || difference->cause
                                   ? "last given to"
                                   : "written by",
                               output->origin.kernel);
    if (difference->scalar)
        g_string_append_printf(
            text, " differs in %zu of %zu bytes; first in %s %zu, which is %s and was %s",
            mismatch->bytes, output->size, difference->scalar->name, mismatch->first,
            difference->value->str, difference->recorded->str);
    else
        g_string_append(text, " differs from its digest");
    if (difference->cause)
        g_string_append_printf(text, "; %s", difference->cause);
    else if (!difference->scalar)
        g_string_append(text, "; to see where, record without --outputs hash");
    else if (mismatch->distance.ulp > 0)
        g_string_append_printf(
            text, "; the largest distances are %.0f ULP and %.3g (see --ulp, --rtol and --atol)",
            mismatch->distance.ulp, mismatch->distance.absolute);
    clr_channel_note("%s", text->str);
}

void clr_difference_send(const struct clr_difference *difference, const struct clr_survey *survey)
{
    const struct clr_origin *origin = &difference->output.origin;
    const struct clr_mismatch *mismatch = &difference->mismatch;
    const struct clr_scalar *scalar = difference->scalar;
    g_autofree char *ulp =
        mismatch->distance.ulp > 0 ? g_strdup_printf("%.0f", mismatch->distance.ulp) : NULL;
    struct clr_difference_message message = {
        .output = difference->output.number,
        .kernel = origin->kernel,
        .bytes = mismatch->bytes,
        .type = scalar ? scalar->name : NULL,
        .index = mismatch->first,
        .value = difference->value->str,
        .recorded = difference->recorded->str,
        .command = difference->command,
        .record = origin->record,
        .launch = origin->launch,
        .argument = origin->kernel ? origin->argument : NULL,
        .count = mismatch->elements,
        .elements = scalar ? difference->output.size / scalar->size : 0,
        .ulp = ulp,
        .excerpt = difference->excerpt,
        .program = difference->program,
        .uses_atomics = difference->uses_atomics,
        .is_sampled = difference->is_sampled,
        .ruling = difference->ruling,
        .cause = difference->cause,
        .kind = difference->kind,
        .evidence = difference->evidence,
        .is_in_doubt = difference->is_in_doubt,
        .call = survey && origin->kernel && clr_survey_is_in_buffer(survey, origin->record)
                    ? "clEnqueueCommandBufferKHR"
                    : NULL,
    };

    clr_channel_send(&(struct clr_message){.kind = CLR_MESSAGE_DIFFERENCE, .difference = message});
}
