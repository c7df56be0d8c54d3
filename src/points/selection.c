#include "points/selection.h"

/* No output has as many elements, and sums of such numbers cannot overflow. */
#define MAX_BOUND (INT64_MAX / 4)

static bool parse_bound(char *text, int64_t *number, bool *is_given)
{
    *is_given = *g_strstrip(text);
    return !*is_given || g_ascii_string_to_signed(text, 10, -MAX_BOUND, MAX_BOUND, number, NULL);
}

static bool parse_slice(struct clr_slice *slice, const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", 3);
    guint count = g_strv_length(parts);
    bool has_step;

    *slice = (struct clr_slice){.is_index = count == 1, .step = 1};
    return count && parse_bound(parts[0], &slice->begin, &slice->has_begin) &&
           (count < 2 ? slice->has_begin : parse_bound(parts[1], &slice->end, &slice->has_end)) &&
           (count < 3 || parse_bound(parts[2], &slice->step, &has_step)) && slice->step;
}

int clr_subscript_parse(struct clr_subscript *subscript, const char *text, struct clr_error *err)
{
    g_auto(GStrv) items = g_strsplit(text, ",", 0);
    bool has_ellipsis = false;
    bool is_sound = true;

    *subscript = (struct clr_subscript){0};
    for (char **item = items; *item && is_sound; item++) {
        if (!has_ellipsis && strcmp(g_strstrip(*item), "...") == 0) {
            has_ellipsis = true;
            continue;
        }
        if (subscript->count == CLR_MAX_SLICES)
            return clr_fail(err, CLR_BAD_INPUT, "brackets take at most %d axes", CLR_MAX_SLICES);
        is_sound = parse_slice(&subscript->slices[subscript->count++], *item);
        subscript->last_axes += has_ellipsis ? 1 : 0;
    }
    if (is_sound && subscript->count)
        return 0;
    return clr_fail(err, CLR_BAD_INPUT,
                    "[%s] selects nothing; write an index or BEGIN:END:STEP for each axis, in "
                    "whole numbers and with a step other than 0, as in [100:200] or [::2,-1]",
                    text);
}

/* A negative number counts from the end. */
static int64_t place_of(int64_t number, int64_t size)
{
    return number < 0 ? number + size : number;
}

enum slice_outcome { SLICE_FITS, SLICE_LEAVES_AXIS, SLICE_IS_EMPTY };

static enum slice_outcome resolve(const struct clr_slice *slice, int64_t size, int64_t *first,
                                  int64_t *count)
{
    bool goes_up = slice->step > 0;
    int64_t end = goes_up ? size : -1;

    *first = goes_up ? 0 : size - 1;
    if (slice->has_begin)
        *first = place_of(slice->begin, size);
    if (slice->has_end)
        end = place_of(slice->end, size);
    if (*first < 0 || *first >= size || (slice->has_end && (end < 0 || end > size)))
        return SLICE_LEAVES_AXIS;
    *count = slice->is_index ? 1 : (end - *first + slice->step + (goes_up ? -1 : 1)) / slice->step;
    return *count > 0 ? SLICE_FITS : SLICE_IS_EMPTY;
}

static const struct clr_slice *slice_for(const struct clr_subscript *subscript, size_t axis,
                                         size_t rank)
{
    static const struct clr_slice all = {.step = 1};

    if (axis < subscript->count - subscript->last_axes)
        return &subscript->slices[axis];
    return rank - axis <= subscript->last_axes ? &subscript->slices[subscript->count - rank + axis]
                                               : &all;
}

static int refuse_slice(enum slice_outcome outcome, const struct clr_shape *shape, size_t axis,
                        const char *name, struct clr_error *err)
{
    if (outcome == SLICE_IS_EMPTY)
        return clr_fail(err, CLR_BAD_INPUT,
                        "the slice of %s is empty; its end is the first element that is left out",
                        name);
    if (shape->rank == 1)
        return clr_fail(err, CLR_BAD_INPUT, "%s has the elements 0 to %zu", name,
                        shape->sizes[0] - 1);
    return clr_fail(err, CLR_BAD_INPUT, "axis %zu of %s has the indices 0 to %zu", axis, name,
                    shape->sizes[axis] - 1);
}

int clr_select(struct clr_selection *selection, const struct clr_subscript *subscript,
               const struct clr_shape *shape, const char *name, struct clr_error *err)
{
    size_t stride = 1;

    if (subscript->count > shape->rank)
        return clr_fail(err, CLR_BAD_INPUT,
                        "the brackets have %zu axes, and %s has %zu; give a shape after a type, as "
                        "in last:float[64,64][0,:]",
                        subscript->count, name, shape->rank);
    if (shape->rank > CLR_MAX_SLICES)
        return clr_fail(err, CLR_BAD_INPUT, "an output with over %d axes cannot be sliced",
                        CLR_MAX_SLICES);
    *selection = (struct clr_selection){.count = 1};
    for (size_t axis = 0; axis < shape->rank; axis++)
        stride *= shape->sizes[axis];
    for (size_t axis = 0; axis < shape->rank; axis++) {
        const struct clr_slice *slice = slice_for(subscript, axis, shape->rank);
        int64_t first;
        int64_t count;
        enum slice_outcome outcome = resolve(slice, (int64_t)shape->sizes[axis], &first, &count);

        if (outcome != SLICE_FITS)
            return refuse_slice(outcome, shape, axis, name, err);
        stride /= shape->sizes[axis];
        selection->first += (size_t)first * stride;
        selection->count *= (size_t)count;
        if (count == 1)
            continue;
        selection->sizes[selection->rank] = (size_t)count;
        selection->strides[selection->rank++] = slice->step * (ptrdiff_t)stride;
    }
    return 0;
}

/* How many elements lie side by side along the axes from this one on; 0 if they do not. */
static size_t run_from(const struct clr_selection *selection, size_t axis)
{
    size_t run = 1;

    for (size_t i = selection->rank; i > axis; run *= selection->sizes[--i])
        if (selection->strides[i - 1] != (ptrdiff_t)run)
            return 0;
    return run;
}

/* Returns the end of what it has written. */
static unsigned char *gather(const struct clr_values *all, const struct clr_selection *selection,
                             size_t axis, size_t first, unsigned char *to)
{
    size_t run = all->padded && axis < selection->rank ? 0 : run_from(selection, axis);

    if (run)
        return mempcpy(to, all->bytes + clr_element_offset(all, first), run * all->scalar->size);
    for (size_t i = 0; i < selection->sizes[axis]; i++)
        to = gather(all, selection, axis + 1, first + i * (size_t)selection->strides[axis], to);
    return to;
}

struct clr_values clr_selected_values(const struct clr_values *all,
                                      const struct clr_selection *selection, void **copy)
{
    struct clr_values values = {.bytes = all->bytes + clr_element_offset(all, selection->first),
                                .size = selection->count * all->scalar->size,
                                .scalar = all->scalar,
                                .count = selection->count};

    if (selection->rank && (all->padded || !run_from(selection, 0))) {
        values.bytes = *copy = g_malloc(values.size);
        gather(all, selection, 0, selection->first, *copy);
    }
    return values;
}
