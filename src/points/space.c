#include "points/space.h"

#include "patch/patches.h"
#include "patch/target.h"
#include "patch/variables.h"
#include "points/restriction.h"

enum { MAX_RESTRICTED_CELLS = 100000000 };

/* Cells in a row that --where keeps. */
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
    if (multiplies)
        space->cells *= axis->count;
    return 0;
}

static int add_axes(struct clr_space *space, const struct clr_sweep_settings *settings,
                    struct clr_error *err)
{
    for (size_t i = 0; i < settings->columns.count; i++) {
        clr_axis_of_column(&space->dimensions[space->count++].axis, settings->columns,
                           settings->cells, i);
        if (check_axis(space, i == 0, err) < 0)
            return clr_fail_in(err, "--points");
    }
    for (size_t i = 0; i < clr_texts_of(settings->options.vary).count; i++)
        if (clr_axis_parse(&space->dimensions[space->count++].axis, settings->options.vary[i],
                           err) < 0 ||
            check_axis(space, true, err) < 0)
            return clr_fail_in(err, "--vary %.200s", settings->options.vary[i]);
    return 0;
}

/* A value of --set or of an axis that has an expression. */
struct computed {
    char *target, *value;
};

static void clear_computed(void *computed)
{
    g_free(((struct computed *)computed)->target);
    g_free(((struct computed *)computed)->value);
}

static void add_if_computed(GArray *list, const char *target, const char *value)
{
    if (clr_expression_in(value))
        g_array_append_vals(list, &(struct computed){g_strdup(target), g_strstrip(g_strdup(value))},
                            1);
}

static GArray *list_computed(const struct clr_space *space, struct clr_texts sets)
{
    GArray *list = g_array_new(false, false, sizeof(struct computed));
    char room[CLR_VALUE_TEXT];
    struct clr_error ignored;

    g_array_set_clear_func(list, clear_computed);
    for (size_t i = 0; i < sets.count; i++) {
        const char *value;
        g_autofree char *target = clr_split_assignment(sets.items[i], &value, &ignored);

        if (target)
            add_if_computed(list, target, value);
    }
    for (size_t i = 0; i < space->count; i++) {
        const struct clr_axis *axis = &space->dimensions[i].axis;

        for (uint64_t j = 0; axis->structural && j < axis->count; j = clr_axis_next_item(axis, j))
            add_if_computed(list, axis->target, clr_axis_value(axis, j, room));
    }
    return list;
}

static bool changes_programs(const char *target, const char *value)
{
    (void)value;
    return clr_targets_program(clr_target_kind_of(target));
}

/* Returns the set of names that the chosen values follow, directly or through other variables. */
static GHashTable *names_behind(const GArray *list, bool (*is_chosen)(const char *, const char *))
{
    GHashTable *names = clr_name_set_new();
    guint before;

    do {
        before = g_hash_table_size(names);
        for (guint i = 0; i < list->len; i++) {
            const struct computed *computed = &g_array_index(list, struct computed, i);

            if (is_chosen(computed->target, computed->value) ||
                g_hash_table_contains(names, computed->target))
                clr_add_bare_names(names, clr_expression_in(computed->value));
        }
    } while (g_hash_table_size(names) > before);
    return names;
}

/* A variable costs what the values that follow it do. A build or a size that is computed from
 * arguments needs their values when the graph is made, so it leaves no axis open. */
static void mark_structural_axes(struct clr_space *space, struct clr_texts sets)
{
    g_autoptr(GArray) list = list_computed(space, sets);
    g_autoptr(GHashTable) of_graphs = names_behind(list, clr_value_changes_graph);
    g_autoptr(GHashTable) of_programs = names_behind(list, changes_programs);
    g_autoptr(GHashTable) variables = clr_variables_of(sets);
    bool fixes_arguments = false;

    for (size_t i = 0; i < space->count; i++)
        if (clr_is_variable(space->dimensions[i].axis.target))
            clr_variables_add(variables, space->dimensions[i].axis.target, "");
    for (guint i = 0; i < list->len; i++) {
        const struct computed *computed = &g_array_index(list, struct computed, i);

        fixes_arguments |= clr_value_needs_arguments(computed->target, computed->value, variables);
    }
    for (size_t i = 0; i < space->count; i++) {
        struct clr_axis *axis = &space->dimensions[i].axis;

        axis->builds |= g_hash_table_contains(of_programs, axis->target);
        axis->structural |= fixes_arguments || g_hash_table_contains(of_graphs, axis->target);
        space->structural |= axis->structural;
        space->builds |= axis->builds;
    }
}

/* Whether the axis has a stride of its own: the first column stands for all. */
static bool leads(const struct clr_space *space, size_t axis)
{
    return axis == 0 || axis >= space->columns;
}

enum cost { NEW_ARGUMENTS, NEW_PLAN, NEW_PROGRAMS };

/* What the next value of a leading axis takes. */
static enum cost cost_of_change(const struct clr_space *space, size_t axis)
{
    enum cost cost = NEW_ARGUMENTS;

    for (size_t i = axis; i == axis || i < space->columns; i++) {
        if (space->dimensions[i].axis.builds)
            return NEW_PROGRAMS;
        if (space->dimensions[i].axis.structural)
            cost = NEW_PLAN;
    }
    return cost;
}

static void set_strides(struct clr_space *space)
{
    struct clr_dimension *dimensions = space->dimensions;
    uint64_t stride = 1;

    for (size_t i = space->count; i-- > 0;) {
        dimensions[i].cell_stride = stride;
        if (leads(space, i))
            stride *= dimensions[i].axis.count;
    }
    stride = 1;
    for (enum cost cost = NEW_ARGUMENTS; cost <= NEW_PROGRAMS; cost++) {
        for (size_t i = space->count; i-- > 0;) {
            if (!leads(space, i) || cost_of_change(space, i) != cost)
                continue;
            dimensions[i].position_stride = stride;
            space->reordered |= stride != dimensions[i].cell_stride;
            stride *= dimensions[i].axis.count;
        }
        if (cost == NEW_ARGUMENTS)
            space->group = stride;
    }
}

static void keep(struct clr_space *space, uint64_t cell)
{
    struct run *last =
        space->points ? &g_array_index(space->kept, struct run, space->kept->len - 1) : NULL;

    if (last && last->cell + last->count == cell)
        last->count++;
    else
        g_array_append_vals(space->kept,
                            &(struct run){.point = space->points, .cell = cell, .count = 1}, 1);
    space->points++;
}

static int restrict_cells(struct clr_space *space, const struct clr_sweep_settings *settings,
                          struct clr_error *err)
{
    g_autofree const char **texts = g_new(const char *, space->count);
    g_autofree char *room = g_malloc(space->count * CLR_VALUE_TEXT);
    g_autoptr(GPtrArray) restrictions = NULL;
    bool hold;

    if (space->cells > MAX_RESTRICTED_CELLS)
        return clr_fail(err, CLR_BAD_INPUT, "--where takes a grid of at most %d points",
                        MAX_RESTRICTED_CELLS);
    for (size_t i = 0; i < space->count; i++)
        texts[i] = space->dimensions[i].axis.target;
    restrictions = clr_restrictions_new(clr_texts_of(settings->options.where),
                                        (struct clr_texts){space->count, texts},
                                        clr_texts_of(settings->replay.patches), err);
    if (!restrictions)
        return -1;
    space->kept = g_array_new(false, false, sizeof(struct run));
    space->points = 0;
    for (uint64_t cell = 0; cell < space->cells; cell++) {
        /* Only the values that differ from those of the cell before are made again. */
        for (size_t i = 0; i < space->count; i++)
            if (cell % space->dimensions[i].cell_stride == 0)
                texts[i] = clr_space_value(space, i, cell, room + i * CLR_VALUE_TEXT);
        if (clr_restrictions_hold(restrictions, texts, &hold, err) < 0)
            return -1;
        if (hold)
            keep(space, cell);
    }
    return space->points ? 0
                         : clr_fail(err, CLR_BAD_INPUT, "--where leaves none of the %zu points",
                                    space->cells);
}

int clr_space_make(struct clr_space *space, const struct clr_sweep_settings *settings,
                   struct clr_error *err)
{
    *space = (struct clr_space){
        .columns = settings->columns.count,
        .dimensions = g_new0(struct clr_dimension,
                             settings->columns.count + clr_texts_of(settings->options.vary).count),
        .cells = 1};
    if (add_axes(space, settings, err) < 0)
        return -1;
    mark_structural_axes(space, clr_texts_of(settings->replay.patches));
    set_strides(space);
    space->points = space->cells;
    if (settings->is_run_of_point) {
        space->kept = g_array_new(false, false, sizeof(struct run));
        g_array_append_vals(space->kept, &(struct run){.point = settings->point, .count = 1}, 1);
    }
    return clr_texts_of(settings->options.where).count ? restrict_cells(space, settings, err) : 0;
}

void clr_space_open_contents(struct clr_space *space)
{
    for (size_t i = 0; i < space->count; i++) {
        struct clr_axis *axis = &space->dimensions[i].axis;

        axis->opens_contents = axis->structural && !axis->builds;
        axis->structural = axis->builds;
    }
    space->structural = space->builds;
    set_strides(space);
}

void clr_space_clear(struct clr_space *space)
{
    for (size_t i = 0; i < space->count; i++)
        clr_axis_clear(&space->dimensions[i].axis);
    g_free(space->dimensions);
    g_clear_pointer(&space->kept, g_array_unref);
    *space = (struct clr_space){0};
}

static int compare_to_points(const void *point, const void *run)
{
    return clr_compare_to_range(point, ((const struct run *)run)->point,
                                ((const struct run *)run)->count);
}

static int compare_to_cells(const void *cell, const void *run)
{
    return clr_compare_to_range(cell, ((const struct run *)run)->cell,
                                ((const struct run *)run)->count);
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

const char **clr_space_values(const struct clr_space *space, uint64_t point)
{
    const char **texts = g_malloc(MAX(space->count, 1) * (sizeof *texts + CLR_VALUE_TEXT));
    char *room = (char *)(texts + space->count);
    uint64_t cell = clr_space_cell(space, point);

    for (size_t i = 0; i < space->count; i++)
        texts[i] = clr_space_value(space, i, cell, room + i * CLR_VALUE_TEXT);
    return texts;
}
