#include "sweep/space.h"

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

static void set_strides(struct clr_space *space)
{
    uint64_t points = 1;
    uint64_t groups = 1;

    for (size_t i = space->count; i > 0; i--) {
        struct clr_dimension *dimension = &space->dimensions[i - 1];
        uint64_t *positions = dimension->axis.structural ? &groups : &space->group;

        dimension->point_stride = points;
        dimension->position_stride = *positions;
        points *= dimension->axis.count;
        *positions *= dimension->axis.count;
    }
    for (size_t i = 0; i < space->count; i++)
        if (space->dimensions[i].axis.structural)
            space->dimensions[i].position_stride *= space->group;
}

int clr_space_parse(struct clr_space *space, struct clr_texts assignments, struct clr_error *err)
{
    *space = (struct clr_space){0, g_new0(struct clr_dimension, assignments.count), 1, 1};
    for (size_t i = 0; i < assignments.count; i++)
        if (add_axis(space, assignments.items[i], err) < 0)
            return clr_fail_in(err, "--vary %s", assignments.items[i]);
    set_strides(space);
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
