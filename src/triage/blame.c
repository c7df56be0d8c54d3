#include "triage/blame.h"

#include "replay/checker.h"
#include "replay/differences.h"

/* A store may leave anything in the padding of a vector or struct. */
static void accept_padding(struct clr_oracle *oracle, const struct clr_output *view,
                           unsigned char *expected)
{
    struct clr_error ignored;
    struct clr_layout layout;

    if (!view->pixel_size &&
        clr_oracle_layout(oracle, view->origin.program, view->origin.type, &layout, &ignored) == 0)
        clr_layout_copy_padding(&layout, view->bytes, expected, view->size);
}

static void judge(struct clr_blame *blame, const struct clr_output *view, const char *command,
                  size_t pitch, unsigned char *expected)
{
    struct clr_elements elements = {NULL, view->bytes, expected, view->size};
    const char *name = view->origin.kernel ? view->origin.kernel : command;
    struct clr_difference *difference;
    struct clr_tolerance tolerance;
    struct clr_error ignored;
    bool is_real;

    if (g_hash_table_contains(blame->named, name))
        return;
    clr_tolerance_parse(&tolerance, blame->job, view->origin.kernel, &ignored);
    elements.scalar = clr_compared_type(blame->oracle, &tolerance, view).scalar;
    is_real = elements.scalar->family == CLR_REAL || view->normalized;
    accept_padding(blame->oracle, view, expected);
    blame->tolerated += is_real ? clr_tolerate(&tolerance, elements) : 0;
    if (memcmp(view->bytes, expected, view->size) == 0)
        return;
    difference = clr_difference_new(view, NULL);
    difference->pitch = pitch ? pitch : difference->pitch;
    difference->command = command;
    clr_difference_locate(difference, elements, CLR_NO_FILLER, is_real);
    clr_difference_send(difference);
    clr_difference_free(difference);
    g_hash_table_add(blame->named, (void *)name);
}

/* The bytes in a row of a buffer: from an argument such as dst_step after it, or from a 2D range.
 */
static size_t guess_pitch(const struct clr_launch *launch, size_t index, size_t size)
{
    const struct clr_value *next =
        index + 1 < launch->kernel->count ? &launch->args[index + 1] : NULL;
    const struct clr_range *range = &launch->range;
    uint32_t step = 0;

    if (next && next->kind == CLR_VALUE_BYTES && next->size == sizeof step &&
        g_str_has_suffix(launch->kernel->params[index + 1].name, "step"))
        memcpy(&step, next->small, sizeof step);
    if (step)
        return step;
    return range->dimensions > 1 && range->global[1] && size % range->global[1] == 0
               ? size / range->global[1]
               : 0;
}

void clr_blame_memory(struct clr_blame *blame, const struct clr_op *op,
                      const struct clr_memory *memory, size_t index, const unsigned char *bytes,
                      unsigned char *expected)
{
    const struct clr_kernel *kernel = op->kind == CLR_OP_LAUNCH ? op->launch.kernel : NULL;
    struct clr_output view = {.size = memory->size,
                              .origin = memory->origin,
                              .normalized = clr_image_is_normalized(memory),
                              .extent = clr_whole_extent(memory),
                              .pixel_size = memory->image.type ? memory->pixel_size : 0,
                              .bytes = (unsigned char *)bytes};
    size_t pitch = 0;

    view.origin.kernel = kernel ? kernel->name : NULL;
    view.origin.argument = NULL;
    view.origin.record = op->record;
    view.origin.launch = kernel ? op->launch.number : 0;
    if (kernel && index != SIZE_MAX) {
        view.origin.argument = clr_argument_name(kernel, index);
        view.origin.program = kernel->program;
        view.origin.type = memory->image.type ? view.origin.type : kernel->params[index].type;
        pitch = memory->image.type ? 0 : guess_pitch(&op->launch, index, memory->size);
    }
    judge(blame, &view, clr_op_name(op->kind), pitch, expected);
}

void clr_blame_read(struct clr_blame *blame, const struct clr_output *output,
                    unsigned char *expected)
{
    struct clr_output view = *output;

    view.origin.kernel = view.origin.argument = NULL;
    if (memcmp(output->bytes, expected, output->size) != 0)
        judge(blame, &view, clr_op_name(CLR_OP_READ), 0, expected);
}
