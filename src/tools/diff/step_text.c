#include "tools/diff/step_text.h"

#include <CL/cl.h>

char *clr_step_place(const struct clr_step *step)
{
    switch (step->kind) {
    case CLR_OP_LAUNCH:
        return g_strdup_printf("launch %zu", step->number);
    case CLR_OP_WRITE:
        return g_strdup_printf("write%zu", step->number);
    case CLR_OP_READ:
        return g_strdup_printf("read%zu", step->number);
    default:
        return g_strdup_printf("%s at record %zu",
                               step->kind == CLR_OP_FINISH ? "clFinish" : clr_op_name(step->kind),
                               step->number);
    }
}

char *clr_awaited_text(const struct clr_steps *steps, const struct clr_step *step)
{
    GString *text = g_string_new(step->waits ? "" : "nothing");

    for (size_t i = 0; i < step->waits; i++) {
        uint32_t maker = clr_step_awaited(steps, step, i);
        g_autofree char *place = maker ? clr_step_place(clr_step_at(steps, maker - 1)) : NULL;

        g_string_append_printf(text, "%s%s", i ? " and " : "", place ? place : "an event");
    }
    return g_string_free(text, false);
}

char *clr_queue_text(uint64_t properties)
{
    return g_strconcat(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE ? "out of order"
                                                                           : "in order",
                       properties & CL_QUEUE_PROFILING_ENABLE ? ", with profiling" : "", NULL);
}

static void append_side(GString *text, const char *label, const struct clr_side *side)
{
    const struct clr_place *place = &side->place;

    if (!side->memory)
        return;
    g_string_append_printf(text, " %s %zu", label, place->origin[0]);
    if (place->origin[1] || place->origin[2] || side->memory->image.type)
        g_string_append_printf(text, ",%zu,%zu", place->origin[1], place->origin[2]);
    if (place->row_pitch || place->slice_pitch)
        g_string_append_printf(text, " (pitches %zu,%zu)", place->row_pitch, place->slice_pitch);
}

char *clr_region_text(const struct clr_step_transfer *transfer)
{
    const size_t *size = transfer->extent.size;
    bool is_image = (transfer->from.memory && transfer->from.memory->image.type) ||
                    (transfer->to.memory && transfer->to.memory->image.type);
    GString *text = g_string_new(NULL);

    g_string_printf(text, "%zu", size[0]);
    if (size[1] > 1 || size[2] > 1)
        g_string_append_printf(text, "x%zu", size[1]);
    if (size[2] > 1)
        g_string_append_printf(text, "x%zu", size[2]);
    g_string_append(text, is_image ? " pixels" : " bytes");
    append_side(text, "from", &transfer->from);
    append_side(text, "to", &transfer->to);
    return g_string_free(text, false);
}

char *clr_pattern_text(const struct clr_step_transfer *transfer)
{
    GString *text = g_string_new(NULL);

    if (transfer->pattern)
        clr_append_literal(text, (struct clr_type){0}, g_bytes_get_data(transfer->pattern, NULL),
                           g_bytes_get_size(transfer->pattern));
    return g_string_free(text, false);
}

char *clr_manner_text(const struct clr_step_transfer *transfer)
{
    if (transfer->way == CLR_INPUT_BY_MAP)
        return g_strdup(transfer->invalidates ? "an invalidating map" : "a map");
    if (transfer->way == CLR_INPUT_BY_CREATION || transfer->way == CLR_INPUT_BY_STORE)
        return g_strdup(transfer->way == CLR_INPUT_BY_STORE ? "a store" : "at creation");
    return g_strdup(transfer->blocking ? "blocking" : "not blocking");
}
