#include "points/space.h"

#include "patch/patches.h"
#include "patch/target.h"
#include "points/csv_table.h"
#include "points/restriction.h"

enum { MAX_RESTRICTED_CELLS = 100000000 };

struct run {
    uint64_t point, cell, count;
};

static int check_axis(struct clr_space *space, bool multiplies, struct clr_error *err)
{
    const struct clr_axis *axis = &space->dimensions[space->count - 1].axis;

    for (size_t i = 0; i + 1 < space->count; i++)
        if (strcmp(space->dimensions[i].axis.target, axis->target) == 0)
            return clr_fail(err, CLR_BAD_INPUT, "%s is varied twice; put its values in one list",
                            axis->target);
    if (multiplies && axis->count > CLR_MAX_POINTS / space->cells)
        return clr_fail(err, CLR_BAD_INPUT, "a sweep can have at most %d points", CLR_MAX_POINTS);
    space->cells *= multiplies ? axis->count : 1;
    return 0;
}

static int add_axes(struct clr_space *space, const struct clr_job_message *job,
                    struct clr_error *err)
{
    for (size_t i = 0; i < job->columns.count; i++) {
        clr_axis_of_column(&space->dimensions[space->count++].axis, job->columns, job->cells, i);
        if (check_axis(space, i == 0, err) < 0)
            return clr_fail_in(err, "--points");
    }
    for (size_t i = 0; i < job->varies.count; i++)
        if (clr_axis_parse(&space->dimensions[space->count++].axis, job->varies.items[i], err) <
                0 ||
            check_axis(space, true, err) < 0)
            return clr_fail_in(err, "--vary %s", job->varies.items[i]);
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

/* Whether the axis has a stride of its own: the first column stands for all. */
static bool leads(const struct clr_space *space, size_t axis)
{
    return axis == 0 || axis >= space->columns;
}

/* 0 for an open axis, 1 for a structural one, 2 for one that changes programs. */
static int slowness(const struct clr_space *space, size_t axis)
{
    int most = 0;

    for (size_t i = axis; i == axis || i < space->columns; i++)
        most = MAX(most, space->dimensions[i].axis.structural + space->dimensions[i].axis.builds);
    return most;
}

static void set_strides(struct clr_space *space)
{
    struct clr_dimension *dimensions = space->dimensions;
    uint64_t stride = 1;

    for (size_t i = space->count; i-- > 0; stride *= leads(space, i) ? dimensions[i].axis.count : 1)
        dimensions[i].cell_stride = stride;
    stride = 1;
    for (int rank = 0; rank <= 2; rank++) {
        for (size_t i = space->count; i-- > 0;) {
            if (!leads(space, i) || slowness(space, i) != rank)
                continue;
            dimensions[i].position_stride = stride;
            space->reordered |= stride != dimensions[i].cell_stride;
            stride *= dimensions[i].axis.count;
        }
        space->group = rank ? space->group : stride;
    }
}

static void keep(struct clr_space *space, uint64_t cell)
{
    struct run *last =
        space->points ? &g_array_index(space->kept, struct run, space->kept->len - 1) : NULL;

    if (last && last->cell + last->count == cell)
        last->count++;
    else
        g_array_append_vals(space->kept, &(struct run){space->points, cell, 1}, 1);
    space->points++;
}

static int restrict_cells(struct clr_space *space, const struct clr_job_message *job,
                          struct clr_error *err)
{
    g_autoptr(GPtrArray) restrictions = NULL;
    int holds = 0;

    if (space->cells > MAX_RESTRICTED_CELLS)
        return clr_fail(err, CLR_BAD_INPUT, "--where takes a grid of at most %d points",
                        MAX_RESTRICTED_CELLS);
    restrictions = clr_restrictions_new(space, job, err);
    if (!restrictions)
        return -1;
    space->kept = g_array_new(false, false, sizeof(struct run));
    space->points = 0;
    for (uint64_t cell = 0; cell < space->cells && holds >= 0; cell++)
        if ((holds = clr_restrictions_hold(restrictions, space, cell, err)) > 0)
            keep(space, cell);
    if (holds >= 0 && !space->points)
        return clr_fail(err, CLR_BAD_INPUT, "--where leaves none of the %zu points", space->cells);
    return MIN(holds, 0);
}

int clr_space_make(struct clr_space *space, const struct clr_job_message *job,
                   struct clr_error *err)
{
    bool all_structural;

    *space =
        (struct clr_space){0, job->columns.count,
                           g_new0(struct clr_dimension, job->columns.count + job->varies.count), 1};
    if (add_axes(space, job, err) < 0)
        return -1;
    all_structural = fixes_arguments(space, job->sets);
    for (size_t i = 0; i < space->count; i++) {
        space->dimensions[i].axis.structural |= all_structural;
        space->structural |= space->dimensions[i].axis.structural;
        space->builds |= space->dimensions[i].axis.builds;
    }
    set_strides(space);
    space->points = space->cells;
    return job->where.count ? restrict_cells(space, job, err) : 0;
}

void clr_space_clear(struct clr_space *space)
{
    for (size_t i = 0; i < space->count; i++)
        clr_axis_clear(&space->dimensions[i].axis);
    g_free(space->dimensions);
    g_clear_pointer(&space->kept, g_array_unref);
    *space = (struct clr_space){0};
}

static int compare_to_points(const void *key, const void *element)
{
    const struct run *run = element;

    return *(const uint64_t *)key < run->point ? -1
                                               : *(const uint64_t *)key - run->point >= run->count;
}

static int compare_to_cells(const void *key, const void *element)
{
    const struct run *run = element;

    return *(const uint64_t *)key < run->cell ? -1
                                              : *(const uint64_t *)key - run->cell >= run->count;
}

uint64_t clr_space_cell(const struct clr_space *space, uint64_t point)
{
    const struct run *run = space->kept ? bsearch(&point, space->kept->data, space->kept->len,
                                                  sizeof *run, compare_to_points)
                                        : NULL;

    return run ? run->cell + (point - run->point) : point;
}

uint64_t clr_space_point(const struct clr_space *space, uint64_t cell)
{
    const struct run *run;

    if (!space->kept)
        return cell;
    run = bsearch(&cell, space->kept->data, space->kept->len, sizeof *run, compare_to_cells);
    return run ? run->point + (cell - run->cell) : CLR_NO_POINT;
}

uint64_t clr_space_point_at(const struct clr_space *space, uint64_t position)
{
    uint64_t cell = 0;

    for (size_t i = 0; i < space->count; i++) {
        const struct clr_dimension *dimension = &space->dimensions[i];

        if (leads(space, i))
            cell += position / dimension->position_stride % dimension->axis.count *
                    dimension->cell_stride;
    }
    return clr_space_point(space, cell);
}

uint64_t clr_space_position(const struct clr_space *space, uint64_t point)
{
    uint64_t cell = clr_space_cell(space, point);
    uint64_t position = 0;

    for (size_t i = 0; i < space->count; i++)
        position += clr_space_index(space, i, cell) * space->dimensions[i].position_stride;
    return position;
}

uint64_t clr_space_index(const struct clr_space *space, size_t axis, uint64_t cell)
{
    return cell / space->dimensions[axis].cell_stride % space->dimensions[axis].axis.count;
}

const char *clr_space_value(const struct clr_space *space, size_t axis, uint64_t cell,
                            char room[CLR_VALUE_TEXT])
{
    return clr_axis_value(&space->dimensions[axis].axis, clr_space_index(space, axis, cell), room);
}

bool clr_space_alike(const struct clr_space *space, uint64_t one, uint64_t other, bool builds)
{
    char rooms[2][CLR_VALUE_TEXT];

    one = clr_space_cell(space, one);
    other = clr_space_cell(space, other);
    for (size_t i = 0; i < space->count; i++)
        if ((builds ? space->dimensions[i].axis.builds : space->dimensions[i].axis.structural) &&
            clr_space_index(space, i, one) != clr_space_index(space, i, other) &&
            strcmp(clr_space_value(space, i, one, rooms[0]),
                   clr_space_value(space, i, other, rooms[1])) != 0)
            return false;
    return true;
}

void clr_space_begin_row(const struct clr_space *space, uint64_t point, GString *line)
{
    uint64_t cell = clr_space_cell(space, point);
    char room[CLR_VALUE_TEXT];

    clr_append_cell(line, clr_number_text((struct clr_number){.integer = point}, room), ',');
    for (size_t i = 0; i < space->count; i++)
        clr_append_cell(line, clr_space_value(space, i, cell, room), ',');
}
