#include "tools/function/values.h"

#include "patch/variables.h"
#include "replay/protocol/shared_memory.h"

static const char *const *texts_of(const struct clr_ndarray *array)
{
    return array->element == CLR_ELEMENT_TEXT ? array->data : NULL;
}

static int check_array(const struct clr_ndarray *array, size_t points, struct clr_error *err)
{
    if (!clr_ndarray_is_valid(array) || !array->rank)
        return clr_fail(err, CLR_BAD_INPUT, "its element, rank or shape is not possible");
    if (array->shape[0] != points && array->shape[0] != 1)
        return clr_fail(err, CLR_BAD_INPUT, "it has %zu values, and there are %zu points",
                        array->shape[0], points);
    if (!clr_ndarray_count(array, 1) || (points && !array->data))
        return clr_fail(err, CLR_BAD_INPUT, "the array holds no data");
    if (texts_of(array) && clr_ndarray_count(array, 1) != 1)
        return clr_fail(err, CLR_BAD_INPUT, "it takes one text for each point");
    for (size_t row = 0; texts_of(array) && row < array->shape[0]; row++) {
        if (!texts_of(array)[row])
            return clr_fail(err, CLR_BAD_INPUT, "a text is NULL");
        if (clr_expression_in(texts_of(array)[row]))
            return clr_fail(err, CLR_BAD_INPUT,
                            "%s is an expression; make that a patch of the function, and take a "
                            "free variable as the parameter",
                            texts_of(array)[row]);
    }
    return 0;
}

/* Arrays are left out, as those for a buffer share a plan. */
static bool needs_plans(const struct clr_function_values *values, size_t number)
{
    const struct clr_ndarray *array = &values->arrays[number];
    const struct clr_axis *axis = &values->space->dimensions[number].axis;

    if (array->shape[0] == 1)
        return false;
    for (size_t row = 0; texts_of(array) && row < array->shape[0]; row++)
        if (!clr_value_can_stay_open(axis->target, texts_of(array)[row]))
            return true;
    return clr_ndarray_count(array, 1) == 1 && axis->structural;
}

static int compare_points(const void *one, const void *other, void *arrays)
{
    const GPtrArray *keys = arrays;
    size_t first = *(const uint32_t *)one;
    size_t second = *(const uint32_t *)other;
    int order = 0;

    for (guint i = 0; i < keys->len && !order; i++) {
        const struct clr_ndarray *array = keys->pdata[i];
        const char *const *texts = array->data;
        size_t size = clr_ndarray_size(array, 1);

        order = array->element == CLR_ELEMENT_TEXT
                    ? strcmp(texts[first], texts[second])
                    : memcmp((const char *)array->data + first * size,
                             (const char *)array->data + second * size, size);
    }
    return order ? order : (first > second) - (first < second);
}

int clr_function_values_prepare(struct clr_function_values *values, struct clr_error *err)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();

    if (values->points > CLR_MAX_POINTS)
        return clr_fail(err, CLR_BAD_INPUT, "a call can have at most %d points", CLR_MAX_POINTS);
    for (size_t i = 0; i < values->space->count; i++) {
        const struct clr_axis *axis = &values->space->dimensions[i].axis;

        if (check_array(&values->arrays[i], values->points, err) < 0)
            return clr_fail_in(err, "parameter %s", axis->target);
        /* A new program costs the most, so those change slowest. */
        if (needs_plans(values, i))
            g_ptr_array_insert(keys, axis->builds ? 0 : -1, (void *)&values->arrays[i]);
    }
    if (!keys->len || !values->points)
        return 0;
    values->order = g_new(uint32_t, values->points);
    for (uint32_t point = 0; point < values->points; point++)
        values->order[point] = point;
    qsort_r(values->order, values->points, sizeof *values->order, compare_points, keys);
    return 0;
}

size_t clr_function_values_stride(const struct clr_function_values *values)
{
    size_t stride = 0;

    for (size_t i = 0; i < values->space->count; i++)
        if (values->arrays[i].shape[0] > 1)
            stride += clr_ndarray_size(&values->arrays[i], 1);
    return stride;
}

static struct clr_ndarray part_of(const struct clr_ndarray *array, size_t points)
{
    struct clr_ndarray part = *array;

    part.shape[0] = MIN(array->shape[0], points);
    return part;
}

static size_t room_of(const struct clr_ndarray *part)
{
    return texts_of(part) ? 0 : clr_shared_memory_room(clr_ndarray_size(part, 0));
}

int clr_function_values_send(const struct clr_function_values *values, size_t first,
                             struct clr_session *session, struct clr_invoke_message *call,
                             GArray *shapes, GPtrArray *texts, struct clr_error *err)
{
    size_t offset = 0;

    for (size_t i = 0; i < values->space->count; i++) {
        const struct clr_ndarray *array = &values->arrays[i];
        struct clr_ndarray part = part_of(array, call->points);
        size_t size = clr_ndarray_size(array, 1);
        unsigned char *shared = clr_session_map(session, offset + room_of(&part), err);

        if (!shared)
            return -1;
        clr_shapes_add(shapes, &part);
        for (size_t j = 0; j < part.shape[0]; j++) {
            size_t row = array->shape[0] == 1 ? 0 : clr_point_in_order(values, first + j);

            if (array->element != CLR_ELEMENT_TEXT) {
                memcpy(shared + offset + j * size, (const char *)array->data + row * size, size);
                continue;
            }
            g_ptr_array_add(texts, ((char *const *)array->data)[row]);
            clr_grant_value(clr_session_grants(session), values->space->dimensions[i].axis.target,
                            texts->pdata[texts->len - 1]);
        }
        offset += room_of(&part);
    }
    call->shapes = (struct clr_numbers){shapes->len, (void *)shapes->data};
    call->texts = clr_texts_of_array(texts);
    return 0;
}
