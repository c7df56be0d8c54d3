#include "replay/worker/sweep/derived_array.h"

#include "replay/worker/sweep/own_kernels.h"

enum { PARAMETERS = 11 };

struct clr_derived_array {
    struct clr_executor *executor;
    enum clr_derivation derivation;
    struct clr_kernel *kernel;
    const struct clr_scalar *scalar;
    size_t count;
    cl_long axes[2 + 2 * CLR_MAX_SLICES]; /* as the kernel takes them */
    double *reference;
    struct clr_memory *elements, *axes_copy, *reference_copy; /* Each is NULL until it is needed. */
};

struct clr_derived_array *clr_derived_array_new(struct clr_executor *executor,
                                                const struct clr_measure *measure,
                                                enum clr_derivation derivation,
                                                const struct clr_reduction *of_output)
{
    struct clr_values all = clr_values_of(measure->output.type, NULL, measure->output.size);
    const struct clr_selection whole = {
        .count = all.count, .rank = 1, .sizes = {all.count}, .strides = {1}};
    const struct clr_selection *selection = measure->selection.count ? &measure->selection : &whole;
    struct clr_derived_array array = {
        .executor = executor,
        .derivation = derivation,
        .kernel =
            clr_own_kernel(clr_reduction_program(of_output), "clr_measure_derive", PARAMETERS),
        .scalar = derivation == CLR_SELECTED_ELEMENTS ? all.scalar
                                                      : clr_scalar_find(CLR_REAL, sizeof(double)),
        .count = selection->count,
        .axes = {(cl_long)selection->first, (cl_long)selection->rank},
        .reference = derivation == CLR_DISTANCES ? clr_measure_reference(measure) : NULL};

    for (size_t i = 0; i < selection->rank; i++) {
        array.axes[2 + 2 * i] = (cl_long)selection->sizes[i];
        array.axes[3 + 2 * i] = selection->strides[i];
    }
    return g_memdup2(&array, sizeof array);
}

void clr_derived_array_forget(struct clr_derived_array *array)
{
    g_clear_pointer(&array->elements, clr_unref);
    g_clear_pointer(&array->axes_copy, clr_unref);
    g_clear_pointer(&array->reference_copy, clr_unref);
}

void clr_derived_array_free(struct clr_derived_array *array)
{
    if (!array)
        return;
    clr_derived_array_forget(array);
    clr_unref(array->kernel);
    g_free(array->reference);
    g_free(array);
}

struct clr_type clr_derived_type(const struct clr_derived_array *array)
{
    return (struct clr_type){.scalar = array->scalar, .lanes = 1};
}

size_t clr_derived_size(const struct clr_derived_array *array)
{
    return array->count * array->scalar->size;
}

int clr_derived_array_enqueue(struct clr_derived_array *array, struct clr_stretches *from,
                              struct clr_stretches sums, size_t points, struct clr_error *err)
{
    size_t stride =
        (clr_derived_size(array) / CLR_REDUCTION_ALIGNMENT + 1) * CLR_REDUCTION_ALIGNMENT;
    const struct clr_stretches outputs = *from;

    clr_reserve_buffer(&array->elements, stride * points);
    if (clr_upload_once(array->executor, &array->axes_copy, array->axes, sizeof array->axes, err) <
            0 ||
        clr_upload_once(array->executor, &array->reference_copy, array->reference,
                        array->count * sizeof *array->reference, err) < 0)
        return -1;
    *from = (struct clr_stretches){array->elements, 0, stride};
    return clr_launch_own(
        array->executor, array->kernel,
        (struct clr_value[PARAMETERS]){
            clr_buffer_value(outputs.buffer),
            clr_ulong_value(outputs.first),
            clr_ulong_value(outputs.stride),
            clr_buffer_value(array->elements),
            clr_ulong_value(stride),
            clr_ulong_value(array->count),
            clr_buffer_value(array->axes_copy),
            clr_buffer_value(array->reference_copy),
            clr_buffer_value(array->derivation == CLR_DEVIATIONS ? sums.buffer : NULL),
            clr_ulong_value(sums.first / sizeof(cl_ulong)),
            clr_ulong_value(sums.stride / sizeof(cl_ulong)),
        },
        array->count, points, err);
}
