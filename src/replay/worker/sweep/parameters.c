#include "replay/worker/sweep/parameters.h"

#include "graph/source/source.h"
#include "patch/inputs.h"
#include "patch/literal.h"
#include "patch/target.h"
#include "points/measure.h"
#include "replay/worker/run/fit.h"

/* To upload an array that all points share for each of them costs more than a plan, from here on.
 */
enum { MAX_REPEATED_BYTES = 4 << 20 };

/* A value for clr_space_make, which asks only whether it can stay open. */
#define OPEN_SAMPLE "0"
#define ARRAY_SAMPLE "file:array.npy"

static const char *target_at(const struct clr_parameters *parameters, size_t number)
{
    return parameters->sweep->settings.columns.items[number];
}

static bool find_array(void *context, const char *path, struct clr_array *array)
{
    const struct clr_parameters *parameters = context;

    return clr_find_given_array(parameters->columns, parameters->count, path, array);
}

/* Optimisers give all values as real numbers, and `float tile[16.0]` does not build. */
static enum clr_spelling spelling_in_source(const struct clr_catalog *catalog, const char *name)
{
    enum clr_spelling spelling = CLR_SPELL_AS_REAL;
    struct clr_target target = {0};
    struct clr_error ignored;
    bool is_target = clr_target_parse(&target, name, &ignored) == 0;

    for (guint i = 0; is_target && i < catalog->kernels->len; i++) {
        const struct clr_kernel *kernel =
            ((const struct clr_kernel_entry *)catalog->kernels->pdata[i])->kernel;
        g_autoptr(clr_outline) outline = clr_kernel_outline(kernel->program, kernel->name);
        struct clr_number number;

        if (clr_target_covers(&target, kernel->program) &&
            clr_recorded_number(&target, outline, &number) && !number.is_real)
            spelling = CLR_SPELL_AS_WHOLE;
    }
    clr_target_clear(&target);
    return spelling;
}

static bool binds_to_buffer(const struct clr_patch *patch)
{
    GHashTableIter kernels;
    void *bound;

    g_hash_table_iter_init(&kernels, patch->kernels);
    while (g_hash_table_iter_next(&kernels, &bound, NULL)) {
        const GPtrArray *bindings = ((struct clr_kernel_bindings *)bound)->bindings;

        if (bindings->len)
            return ((const struct clr_binding *)bindings->pdata[0])->role == CLR_ROLE_BUFFER;
    }
    return false;
}

/* An argument can be found without a value. The names of other targets wait for the first call. */
static int examine(struct clr_parameters *parameters, size_t number, struct clr_error *err)
{
    const struct clr_patch_tools *tools = &parameters->sweep->context.variants.tools;
    struct clr_given *column = &parameters->columns[number];
    const char *target = target_at(parameters, number);
    const struct clr_patch_kind *kind = clr_target_kind_of(target);
    struct clr_patches *patches;
    int status;

    column->number = number;
    if (clr_target_takes_text(kind))
        column->spelling = spelling_in_source(tools->catalog, target);
    else if (kind->range_member)
        column->spelling = CLR_SPELL_AS_WHOLE;
    column->takes_contents = kind->syntax == CLR_TAKES_INPUT;
    if (!clr_targets_argument(kind))
        return 0;
    patches = clr_patches_new(*tools);
    status = clr_patches_vary(patches, target, number, NULL, err) < 0
                 ? -1
                 : clr_patches_ready(patches, err);
    column->takes_contents = status == 0 && binds_to_buffer(patches->list->pdata[0]);
    clr_patches_free(patches);
    return status;
}

static int check_outputs(const struct clr_served_sweep *sweep, struct clr_error *err)
{
    struct clr_patches *patches = clr_patches_new(sweep->context.variants.tools);
    g_autoptr(GArray) measures =
        clr_measures_parse(&sweep->settings, &sweep->space, NULL, patches, err);
    int status = measures ? clr_patches_ready(patches, err) : -1;

    clr_patches_free(patches);
    return status;
}

int clr_parameters_init(struct clr_parameters *parameters, struct clr_served_sweep *sweep,
                        struct clr_error *err)
{
    size_t count = sweep->settings.columns.count;

    *parameters = (struct clr_parameters){.sweep = sweep,
                                          .count = count,
                                          .columns = g_new0(struct clr_given, count),
                                          .samples = g_new(const char *, count)};
    for (size_t i = 0; i < count; i++)
        parameters->samples[i] = OPEN_SAMPLE;
    sweep->settings.cells = (struct clr_texts){count, parameters->samples};
    clr_lend_arrays(find_array, parameters);
    if (clr_served_sweep_load(sweep, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        if (examine(parameters, i, err) < 0)
            return -1;
    return check_outputs(sweep, err);
}

void clr_parameters_clear(struct clr_parameters *parameters)
{
    clr_lend_arrays(NULL, NULL);
    clr_variant_clear(&parameters->model);
    g_free(parameters->columns);
    g_free(parameters->samples);
    g_free(parameters->form);
}

static bool has_texts(const struct clr_given *column)
{
    return column->values.element == CLR_ELEMENT_TEXT;
}

static size_t room_of(const struct clr_given *column)
{
    return has_texts(column) ? 0 : clr_shared_memory_room(clr_ndarray_size(&column->values, 0));
}

void clr_parameters_follow(struct clr_parameters *parameters, const unsigned char *shared)
{
    for (size_t i = 0; i < parameters->count; shared += room_of(&parameters->columns[i++]))
        if (!has_texts(&parameters->columns[i]))
            parameters->columns[i].values.data = shared;
}

static int take_columns(struct clr_parameters *parameters, const struct clr_invoke_message *call,
                        struct clr_shared_memory *shared, struct clr_error *err)
{
    struct clr_numbers shapes = call->shapes;
    const char *const *texts = call->texts.items;

    parameters->size = 0;
    for (size_t i = 0; i < parameters->count; i++) {
        struct clr_given *column = &parameters->columns[i];

        if (!clr_shapes_take(&shapes, &column->values))
            return clr_fail(err, CLR_CANNOT_RUN, "the worker is of another release; install again");
        column->call++;
        parameters->size += room_of(column);
        if (has_texts(column)) {
            column->values.data = texts;
            texts += column->values.shape[0];
        }
    }
    if (!clr_shared_memory_map(shared, parameters->size, err))
        return -1;
    clr_parameters_follow(parameters, shared->bytes);
    return 0;
}

static bool has_contents(const struct clr_given *column)
{
    return column->takes_contents && clr_given_has_arrays(column);
}

/* Gives a value that asks as much of a plan as any in the column does. */
static const char *sample_of(const struct clr_given *column, const char *target)
{
    const char *const *texts = column->values.data;
    const char *sample = has_contents(column) ? ARRAY_SAMPLE : OPEN_SAMPLE;

    for (size_t row = 0; has_texts(column) && row < column->values.shape[0]; row++)
        if (!clr_value_can_stay_open(target, texts[row]))
            sample = texts[row];
    return sample;
}

static bool is_worth_uploads(const struct clr_given *column, size_t points)
{
    return has_contents(column) &&
           (points == 1 || column->values.shape[0] > 1 ||
            clr_ndarray_size(&column->values, 1) <= MAX_REPEATED_BYTES / points);
}

static char *form_of(struct clr_parameters *parameters, size_t points)
{
    GString *form = g_string_new(NULL);

    for (size_t i = 0; i < parameters->count; i++) {
        const struct clr_given *column = &parameters->columns[i];
        const char *target = target_at(parameters, i);
        const char *sample = parameters->samples[i] = sample_of(column, target);

        g_string_append_c(form, clr_value_can_stay_open(target, sample) ? 'o' : 's');
        if (!has_contents(column))
            continue;
        g_string_append_printf(form, "%d,%d", is_worth_uploads(column, points),
                               column->values.element);
        for (size_t axis = 1; axis < column->values.rank; axis++)
            g_string_append_printf(form, ",%zu", column->values.shape[axis]);
    }
    return g_string_free(form, false);
}

static void set_points(struct clr_parameters *parameters, size_t points)
{
    struct clr_space *space = &parameters->sweep->space;

    space->cells = space->points = points;
    for (size_t i = 0; i < space->count; i++) {
        space->dimensions[i].axis.given = &parameters->columns[i];
        space->dimensions[i].axis.given_value = clr_given_value;
        space->dimensions[i].axis.count = points;
    }
}

/* As in a sweep, points that are timed, verified or given a smaller buffer need plans of their own.
 */
static bool arrays_may_share_a_plan(const struct clr_sweep_context *context)
{
    struct clr_variant variant = {0};
    struct clr_error ignored;
    bool may = !context->variants.verification &&
               clr_variant_make(&variant, &context->variants, 0, &ignored) == 0 &&
               !clr_variant_is_timed(&variant) &&
               !clr_patches_shrink(variant.patches, clr_ops_for_plans(context));

    clr_variant_clear(&variant);
    return may;
}

static int remake_space(struct clr_parameters *parameters, size_t points, struct clr_error *err)
{
    struct clr_served_sweep *sweep = parameters->sweep;
    struct clr_sweep_context *context = &sweep->context;
    struct clr_space *space = &sweep->space;
    bool has_uploads = false;
    bool is_open = !parameters->count;

    g_clear_pointer(&sweep->group, clr_group_free);
    clr_variant_clear(&parameters->model);
    clr_space_clear(space);
    if (clr_space_make(space, &sweep->settings, err) < 0)
        return -1;
    set_points(parameters, points);
    for (size_t i = 0; i < space->count; i++)
        has_uploads |= is_worth_uploads(&parameters->columns[i], points);
    has_uploads = has_uploads && arrays_may_share_a_plan(context);
    space->structural = false;
    for (size_t i = 0; i < space->count; i++) {
        struct clr_axis *axis = &space->dimensions[i].axis;

        axis->opens_contents = has_uploads && is_worth_uploads(&parameters->columns[i], points);
        axis->structural &= !axis->opens_contents;
        space->structural |= axis->structural;
        is_open |= !axis->structural;
    }
    space->group = is_open ? CLR_MAX_POINTS : 1;
    if (space->structural && !context->kept_ops && !clr_ops_are_kept(context->ops))
        context->kept_ops = clr_ops_new_unlimited(context->reader);
    return 0;
}

int clr_parameters_take(struct clr_parameters *parameters, const struct clr_invoke_message *call,
                        struct clr_shared_memory *shared, struct clr_error *err)
{
    g_autofree char *form = NULL;

    if (take_columns(parameters, call, shared, err) < 0)
        return -1;
    form = form_of(parameters, call->points);
    if (g_strcmp0(form, parameters->form) != 0) {
        g_clear_pointer(&parameters->form, g_free);
        if (remake_space(parameters, call->points, err) < 0)
            return -1;
        parameters->form = g_steal_pointer(&form);
    }
    set_points(parameters, call->points);
    return 0;
}

char *clr_parameters_plan_key(const struct clr_parameters *parameters, uint64_t point)
{
    const struct clr_space *space = &parameters->sweep->space;
    g_autoptr(GString) key = g_string_new(NULL);

    /* A plan for one point does not notice damage to what it would share with the next. */
    if (space->group == 1)
        return NULL;
    for (size_t i = 0; i < space->count; i++) {
        char room[CLR_VALUE_TEXT];
        const char *value =
            space->dimensions[i].axis.structural ? clr_space_value(space, i, point, room) : "";

        /* The file may change between calls. */
        if (strcasestr(value, "file:"))
            return NULL;
        g_string_append_printf(key, "%zu:%s", strlen(value), value);
    }
    return g_string_free(g_steal_pointer(&key), false);
}

static int check_open_values(const struct clr_parameters *parameters, size_t number,
                             struct clr_error *err)
{
    const struct clr_given *column = &parameters->columns[number];
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(uint64_t));

    clr_given_find_extremes(column, points);
    for (guint i = 0; i < points->len; i++) {
        char room[CLR_VALUE_TEXT];
        const char *value = clr_given_value(column, g_array_index(points, uint64_t, i), room);

        if (clr_patches_check_value(parameters->model.patches, number, value, err) < 0)
            return clr_fail_in(err, "--vary %s", target_at(parameters, number));
    }
    return 0;
}

int clr_parameters_check(struct clr_parameters *parameters, struct clr_error *err)
{
    const struct clr_served_sweep *sweep = parameters->sweep;
    const struct clr_space *space = &sweep->space;

    if (!sweep->group) {
        clr_variant_clear(&parameters->model);
        if (clr_variant_make(&parameters->model, &sweep->context.variants, 0, err) < 0) {
            clr_variant_clear(&parameters->model);
            /* A source that does not build is no bad value, but a point that fails. */
            return err->cause == CLR_CAUSE_BUILD_FAILED && space->builds ? 0 : -1;
        }
    }
    for (size_t i = 0; parameters->model.patches && i < space->count; i++) {
        const struct clr_axis *axis = &space->dimensions[i].axis;

        if (!axis->structural && !axis->opens_contents && check_open_values(parameters, i, err) < 0)
            return -1;
    }
    return 0;
}
