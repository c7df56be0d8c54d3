#include "sweep/space.h"

#include "patch/patches.h"
#include "patch/target.h"

static int add_axis(struct clr_space *space, const char *assignment, struct clr_error *err)
{
    struct clr_axis *axis = &space->dimensions[space->count++].axis;

    if (clr_axis_parse(axis, assignment, err) < 0)
        return -1;
    for (size_t i = 0; i + 1 < space->count; i++)
        if (strcmp(space->dimensions[i].axis.target, axis->target) == 0)
            return clr_fail(err, CLR_BAD_INPUT, "%s is varied twice; put its values in one list",
                            axis->target);
    if (axis->count > CLR_MAX_POINTS / space->points)
        return clr_fail(err, CLR_BAD_INPUT, "a sweep can have at most %d points", CLR_MAX_POINTS);
    space->points *= axis->count;
    return 0;
}

/* A build or a size that is computed from arguments needs their values when the graph is made. */
static bool fixes_arguments(const struct clr_space *space, struct clr_texts sets)
{
    struct clr_error ignored;
    bool fixes = false;

    for (size_t i = 0; i < space->count; i++)
        fixes |= space->dimensions[i].axis.needs_arguments;
    for (size_t i = 0; i < sets.count; i++) {
        const char *value;
        g_autofree char *target = clr_split_assignment(sets.items[i], &value, &ignored);

        fixes |= target && clr_value_needs_arguments(target, value + strspn(value, " \t"));
    }
    return fixes;
}

/* Lays out the axes of one kind, and returns the stride for the next. */
static uint64_t set_position_strides(struct clr_space *space, bool structural, bool builds,
                                     uint64_t stride)
{
    for (size_t i = space->count; i > 0; i--) {
        struct clr_dimension *dimension = &space->dimensions[i - 1];

        if (dimension->axis.structural != structural || dimension->axis.builds != builds)
            continue;
        dimension->position_stride = stride;
        space->structural |= structural;
        if (builds && !space->build_stride)
            space->build_stride = stride;
        stride *= dimension->axis.count;
    }
    return stride;
}

int clr_space_parse(struct clr_space *space, struct clr_texts assignments, struct clr_texts sets,
                    struct clr_error *err)
{
    uint64_t stride = 1;
    bool all_structural;

    *space = (struct clr_space){0, g_new0(struct clr_dimension, assignments.count), 1};
    for (size_t i = 0; i < assignments.count; i++)
        if (add_axis(space, assignments.items[i], err) < 0)
            return clr_fail_in(err, "--vary %s", assignments.items[i]);
    all_structural = fixes_arguments(space, sets);
    for (size_t i = space->count; i > 0; i--) {
        struct clr_dimension *dimension = &space->dimensions[i - 1];

        dimension->axis.structural |= all_structural;
        dimension->point_stride = stride;
        stride *= dimension->axis.count;
    }
    space->group = set_position_strides(space, false, false, 1);
    set_position_strides(space, true, true, set_position_strides(space, true, false, space->group));
    return 0;
}

void clr_space_clear(struct clr_space *space)
{
    for (size_t i = 0; i < space->count; i++)
        clr_axis_clear(&space->dimensions[i].axis);
    g_free(space->dimensions);
    *space = (struct clr_space){0};
}

static uint64_t index_at(const struct clr_dimension *dimension, uint64_t position)
{
    return position / dimension->position_stride % dimension->axis.count;
}

const char *clr_space_value(const struct clr_space *space, size_t axis, uint64_t position,
                            char room[CLR_VALUE_TEXT])
{
    const struct clr_dimension *dimension = &space->dimensions[axis];

    return clr_axis_value(&dimension->axis, index_at(dimension, position), room);
}

uint64_t clr_space_point(const struct clr_space *space, uint64_t position)
{
    uint64_t point = 0;

    for (size_t i = 0; i < space->count; i++)
        point += index_at(&space->dimensions[i], position) * space->dimensions[i].point_stride;
    return point;
}
