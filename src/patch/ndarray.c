#include "patch/ndarray.h"

static const struct {
    enum clr_family family;
    size_t size;
} elements[] = {
    [CLR_ELEMENT_BYTE] = {.size = 1},
    [CLR_ELEMENT_CHAR] = {CLR_SIGNED, 1},
    [CLR_ELEMENT_UCHAR] = {CLR_UNSIGNED, 1},
    [CLR_ELEMENT_SHORT] = {CLR_SIGNED, 2},
    [CLR_ELEMENT_USHORT] = {CLR_UNSIGNED, 2},
    [CLR_ELEMENT_INT] = {CLR_SIGNED, 4},
    [CLR_ELEMENT_UINT] = {CLR_UNSIGNED, 4},
    [CLR_ELEMENT_LONG] = {CLR_SIGNED, 8},
    [CLR_ELEMENT_ULONG] = {CLR_UNSIGNED, 8},
    [CLR_ELEMENT_HALF] = {CLR_REAL, 2},
    [CLR_ELEMENT_FLOAT] = {CLR_REAL, 4},
    [CLR_ELEMENT_DOUBLE] = {CLR_REAL, 8},
    [CLR_ELEMENT_TEXT] = {.size = sizeof(char *)},
};

const struct clr_scalar *clr_scalar_of_element(enum clr_element element)
{
    return clr_scalar_find(elements[element].family, elements[element].size);
}

static enum clr_element element_of_scalar(const struct clr_scalar *scalar)
{
    for (enum clr_element element = CLR_ELEMENT_CHAR; element < CLR_ELEMENT_TEXT; element++)
        if (clr_scalar_of_element(element) == scalar)
            return element;
    return CLR_ELEMENT_BYTE;
}

bool clr_ndarray_is_valid(const struct clr_ndarray *array)
{
    const size_t most = (size_t)1 << 48;
    size_t count = 1;

    if ((size_t)array->element >= CLR_COUNT(elements) || array->rank > CLR_MAX_ARRAY_RANK)
        return false;
    for (size_t axis = 0; axis < array->rank; axis++)
        if (!g_size_checked_mul(&count, count, MAX(array->shape[axis], 1)) || count > most)
            return false;
    return true;
}

size_t clr_ndarray_count(const struct clr_ndarray *array, size_t first_axis)
{
    size_t count = 1;

    for (size_t axis = first_axis; axis < array->rank; axis++)
        count *= array->shape[axis];
    return count;
}

size_t clr_ndarray_size(const struct clr_ndarray *array, size_t first_axis)
{
    return clr_ndarray_count(array, first_axis) * elements[array->element].size;
}

bool clr_ndarrays_are_alike(const struct clr_ndarray *one, const struct clr_ndarray *other)
{
    return one->element == other->element && one->rank == other->rank &&
           memcmp(one->shape, other->shape, one->rank * sizeof *one->shape) == 0;
}

char *clr_ndarray_describe(const struct clr_ndarray *array)
{
    const struct clr_scalar *scalar = clr_scalar_of_element(array->element);
    GString *text = g_string_new(scalar ? scalar->name : "bytes");

    for (size_t axis = 0; axis < array->rank; axis++)
        g_string_append_printf(text, "%c%zu", axis ? ',' : '[', array->shape[axis]);
    return g_string_free(g_string_append(text, array->rank ? "]" : ""), false);
}

struct clr_ndarray clr_ndarray_of_output(const struct clr_output_choice *output)
{
    const struct clr_shape *shape = &output->shape;
    struct clr_ndarray array = {.element = element_of_scalar(output->type.scalar), .rank = 1};

    array.shape[0] = output->type.scalar ? clr_shape_count(shape) : output->size;
    /* A function puts one more axis in front. */
    if (output->type.scalar && shape->rank < CLR_MAX_ARRAY_RANK) {
        array.rank = shape->rank;
        memcpy(array.shape, shape->sizes, shape->rank * sizeof *array.shape);
    }
    return array;
}

struct clr_shape clr_ndarray_shape(const struct clr_ndarray *array, size_t first_axis)
{
    struct clr_shape shape = {0};

    for (size_t axis = first_axis; axis < array->rank; axis++)
        clr_shape_append(&shape, array->shape[axis]);
    return shape;
}

int clr_type_output_if_known(struct clr_patches *patches, const char *name,
                             struct clr_output_choice *choice, struct clr_error *err)
{
    if (clr_type_output(patches, name, choice, err) == 0)
        return 0;
    if (err->cause != CLR_CAUSE_BAD_INPUT || choice->given.type.scalar || choice->given.shape.rank)
        return -1;
    choice->type = (struct clr_type){0};
    return 0;
}

void clr_shapes_add(GArray *shapes, const struct clr_ndarray *array)
{
    g_array_append_vals(shapes, (uint64_t[]){array->element, array->rank}, 2);
    g_array_append_vals(shapes, array->shape, (guint)array->rank);
}

bool clr_shapes_take(struct clr_numbers *shapes, struct clr_ndarray *array)
{
    const uint64_t *items = shapes->items;

    if (shapes->count < 2 || items[0] >= CLR_COUNT(elements) ||
        items[1] > MIN(shapes->count - 2, CLR_MAX_ARRAY_RANK))
        return false;
    *array = (struct clr_ndarray){.element = (enum clr_element)items[0], .rank = items[1]};
    memcpy(array->shape, items + 2, array->rank * sizeof *items);
    shapes->items += 2 + array->rank;
    shapes->count -= 2 + array->rank;
    return clr_ndarray_is_valid(array);
}

bool clr_ndarray_of_shared(struct clr_numbers *shapes, const void *bytes, size_t size,
                           struct clr_ndarray *array)
{
    *array = (struct clr_ndarray){.element = CLR_ELEMENT_BYTE, .rank = 1, .shape = {size}};
    if (shapes && (!clr_shapes_take(shapes, array) || array->element == CLR_ELEMENT_TEXT))
        return false;
    array->data = bytes;
    return clr_ndarray_size(array, 0) == size;
}
