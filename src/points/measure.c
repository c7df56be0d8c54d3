#include "points/measure.h"

#include "base/texts.h"
#include "patch/output_file.h"
#include "patch/series.h"
#include "patch/suggest.h"
#include "patch/target.h"

struct builder {
    GArray *measures;
    struct clr_patches *patches;
    const char *label;
    struct clr_error *err;
};

static void clear_measure(void *measure)
{
    g_free(((struct clr_measure *)measure)->recorded);
    clr_column_free(((struct clr_measure *)measure)->column);
}

/* Gives the selected elements of these bytes of the output. */
static struct clr_values selected(const struct clr_measure *measure, const unsigned char *bytes,
                                  void **copy)
{
    struct clr_values all = clr_values_of(measure->output.type, bytes, measure->output.size);

    return measure->selection.count ? clr_selected_values(&all, &measure->selection, copy) : all;
}

static struct clr_values reference_of(const struct clr_measure *measure, void **copy)
{
    if (measure->recorded)
        return selected(measure, measure->recorded, copy);
    if (measure->selection.count && measure->observed.is_whole)
        return clr_selected_values(&measure->observed.values, &measure->selection, copy);
    return measure->observed.values;
}

struct clr_number clr_measure_bytes(const struct clr_measure *measure, const unsigned char *bytes)
{
    g_autofree void *own_copy = NULL;
    g_autofree void *reference_copy = NULL;
    struct clr_values values = selected(measure, bytes, &own_copy);
    struct clr_values reference = reference_of(measure, &reference_copy);

    values.reference = &reference;
    return measure->function->compute(&values);
}

double *clr_measure_reference(const struct clr_measure *measure)
{
    g_autofree void *copy = NULL;
    struct clr_values values = reference_of(measure, &copy);
    double *reals = g_new(double, values.count);

    for (size_t i = 0; i < values.count; i++)
        reals[i] = clr_number_real(
            clr_scalar_load(values.scalar, values.bytes + clr_element_offset(&values, i)));
    return reals;
}

bool clr_measure_takes_distances(const struct clr_measure *measure)
{
    return measure->function->compares && (measure->function->part != CLR_PART_ERROR ||
                                           !measure->recorded || measure->selection.count);
}

struct clr_number clr_measure_parts(const struct clr_measure *measure, const unsigned char *parts)
{
    struct clr_values values =
        clr_values_of(measure->output.type, parts + measure->part_offset, measure->output.size);

    if (measure->selection.count) {
        values.count = measure->selection.count;
        values.size = values.count * values.scalar->size;
    }
    if (clr_measure_takes_distances(measure))
        values.reference = measure->recorded ? &values : &measure->observed.values;
    return measure->function->from_part(&values);
}

struct clr_measure *clr_next_measure_of(const GArray *measures, const struct clr_output *output,
                                        size_t *cursor)
{
    while (*cursor < measures->len) {
        struct clr_measure *first = clr_measure_at(measures, *cursor);
        size_t step = first->later ? first[1].output.number - first->output.number : 1;
        size_t distance = output->number - first->output.number;

        *cursor = clr_measure_after(measures, *cursor);
        if (!clr_measure_is_timed(first) && output->number >= first->output.number &&
            distance % step == 0 && distance / step <= first->later)
            return first + distance / step;
    }
    return NULL;
}

bool clr_measure_needs_recording(const struct clr_measure *measure)
{
    return measure->function && measure->function->compares && !measure->term->path;
}

bool clr_measure_times(const struct clr_measure *measure, const char *kernel)
{
    return clr_measure_is_timed(measure) && clr_glob_matches(measure->name, kernel);
}

bool clr_measures_time(const GArray *measures, const char *kernel)
{
    for (size_t i = 0; i < measures->len; i = clr_measure_after(measures, i))
        if (clr_measure_times(clr_measure_at(measures, i), kernel))
            return true;
    return false;
}

static int check_kernels(const struct clr_measure *measure, const struct clr_catalog *catalog,
                         struct clr_error *err)
{
    struct clr_names names = {0};
    g_autofree char *nearest = NULL;
    bool found = false;

    for (guint i = 0; i < catalog->kernels->len; i++) {
        const char *name =
            ((const struct clr_kernel_entry *)catalog->kernels->pdata[i])->kernel->name;

        clr_names_add(&names, name);
        found |= clr_measure_times(measure, name);
    }
    nearest = clr_suggest_names(measure->name, names.list);
    clr_names_clear(&names);
    return found ? 0
                 : clr_fail(err, CLR_BAD_INPUT, "the trace launches no kernel \"%s\"; %s",
                            measure->name, nearest);
}

/* Series of one name share their reads. Returns an array of struct clr_output_choice, or NULL. */
static GArray *choose_outputs(const struct builder *builder, const struct clr_measure *model)
{
    g_autoptr(GArray) choices = g_array_new(false, true, sizeof(struct clr_output_choice));
    const GArray *measures = builder->measures;

    if (!model->term->is_series) {
        g_array_set_size(choices, 1);
        if ((clr_measure_is_timed(model)
                 ? check_kernels(model, builder->patches->tools.catalog, builder->err)
                 : clr_choose_output(builder->patches, model->name, (void *)choices->data,
                                     builder->err)) < 0)
            return NULL;
    }
    for (size_t i = 0; !choices->len && i < measures->len; i = clr_measure_after(measures, i))
        for (size_t j = i;
             clr_measure_at(measures, i)->name == model->name && j < clr_measure_after(measures, i);
             j++)
            g_array_append_val(choices, clr_measure_at(measures, j)->output);
    return choices->len ? g_steal_pointer(&choices)
                        : clr_choose_series(builder->patches, model->name, builder->err);
}

static int add_members(const struct builder *builder, struct clr_term *term)
{
    struct clr_measure measure = {.label = builder->label,
                                  .name = clr_intern(term->operand),
                                  .function = term->function,
                                  .term = term};
    g_autoptr(GArray) choices = choose_outputs(builder, &measure);

    if (!choices)
        return -1;
    term->first = builder->measures->len;
    term->count = choices->len;
    for (guint i = 0; i < choices->len; i++) {
        measure.output = g_array_index(choices, struct clr_output_choice, i);
        measure.later = choices->len - 1 - i;
        if (clr_measure_needs_recording(&measure) && !measure.output.recorded)
            return clr_fail(builder->err, CLR_BAD_INPUT,
                            "the trace has no bytes for %s: the program never saw them, or it was "
                            "recorded with --outputs hash; %s(%s,file:PATH) compares with a file",
                            measure.name, term->function->name, measure.name);
        g_array_append_val(builder->measures, measure);
    }
    return 0;
}

static int add_terms(const struct builder *builder, const struct clr_expression *expression)
{
    for (guint i = 0; i < expression->terms->len; i++) {
        struct clr_term *term = expression->terms->pdata[i];

        if ((term->path && clr_observed_read(&term->observed, term->path, builder->err) < 0) ||
            (term->inner ? add_terms(builder, term->inner) : add_members(builder, term)) < 0)
            return -1;
    }
    return 0;
}

/* Returns NULL on failure. */
static struct clr_column *new_column(const char *text, const struct clr_sweep_settings *settings,
                                     const struct clr_space *space, struct clr_error *err)
{
    g_autofree const char **axes = g_new(const char *, space->count);
    g_autofree char *label = g_strconcat("--measure ", text, NULL);
    struct clr_column column = {.space = space, .label = clr_intern(label)};
    struct clr_point_names names;

    for (size_t i = 0; i < space->count; i++)
        axes[i] = space->dimensions[i].axis.target;
    names = clr_point_names_new((struct clr_texts){space->count, axes},
                                clr_texts_of(settings->replay.patches));
    column.expression = clr_expression_parse(text, &names, err);
    clr_point_names_clear(&names);
    if (!column.expression)
        clr_error_prefix(err, "%s", label);
    return column.expression ? g_memdup2(&column, sizeof column) : NULL;
}

int clr_measures_check(const struct clr_sweep_settings *settings, const struct clr_space *space,
                       struct clr_error *err)
{
    for (const char *const *text = settings->options.measures; text && *text; text++) {
        struct clr_column *column = new_column(*text, settings, space, err);

        if (!column)
            return -1;
        clr_column_free(column);
    }
    return 0;
}

static int add_columns(struct builder builder, const struct clr_sweep_settings *settings,
                       const struct clr_space *space)
{
    for (const char *const *text = settings->options.measures; text && *text; text++) {
        struct clr_column *column = new_column(*text, settings, space, builder.err);
        size_t first = builder.measures->len;

        if (!column)
            return -1;
        builder.label = column->label;
        if (add_terms(&builder, column->expression) < 0 ||
            clr_column_check(column, builder.err) < 0) {
            clr_column_free(column);
            return clr_fail_in(builder.err, "%s", builder.label);
        }
        clr_measure_at(builder.measures, first)->column = column;
    }
    return 0;
}

static int parse_save(struct clr_measure *measure, const char *text, struct clr_patches *patches,
                      struct clr_error *err)
{
    g_autofree char *name = clr_split_assignment(text, &measure->path, err);

    measure->kind = CLR_MEASURE_SAVE;
    measure->name = clr_intern(name);
    return name ? clr_choose_output(patches, name, &measure->output, err) : -1;
}

static int parse_stack(struct clr_measure *measure, const char *text, struct clr_patches *patches,
                       struct clr_error *err)
{
    measure->is_stacked = true;
    return parse_save(measure, text, patches, err);
}

static int add_all(GArray *measures, const char *option, struct clr_texts texts,
                   int (*parse)(struct clr_measure *, const char *, struct clr_patches *,
                                struct clr_error *),
                   struct clr_patches *patches, struct clr_error *err)
{
    for (size_t i = 0; i < texts.count; i++) {
        g_autofree char *label = g_strconcat(option, " ", texts.items[i], NULL);
        struct clr_measure measure = {.label = clr_intern(label)};

        if (parse(&measure, texts.items[i], patches, err) < 0)
            return clr_fail_in(err, "%s", label);
        g_array_append_val(measures, measure);
    }
    return 0;
}

GArray *clr_measures_parse(const struct clr_sweep_settings *settings, const struct clr_space *space,
                           const struct clr_verification *verification, struct clr_patches *patches,
                           struct clr_error *err)
{
    g_autoptr(GArray) measures = g_array_new(false, false, sizeof(struct clr_measure));

    g_array_set_clear_func(measures, clear_measure);
    if (add_columns((struct builder){.measures = measures, .patches = patches, .err = err},
                    settings, space) < 0 ||
        add_all(measures, "--save", clr_texts_of(settings->options.saves), parse_save, patches,
                err) < 0 ||
        add_all(measures, "--stack", clr_texts_of(settings->options.stacks), parse_stack, patches,
                err) < 0)
        return NULL;
    for (guint i = 0; verification && i < verification->expected->len; i++) {
        const struct clr_expected *one =
            &g_array_index(verification->expected, struct clr_expected, i);
        struct clr_measure measure = {.kind = CLR_MEASURE_VERIFY,
                                      .label = "--verify",
                                      .name = "an output",
                                      .output = {.number = one->number},
                                      .expected = one};

        g_array_append_val(measures, measure);
    }
    return g_steal_pointer(&measures);
}

static bool needs_type(const struct clr_measure *measure)
{
    return measure->function &&
           (measure->function->source == CLR_FROM_ELEMENTS || measure->term->subscript.count);
}

int clr_measures_find_types(GArray *measures, struct clr_patches *patches, struct clr_error *err)
{
    for (guint i = 0; i < measures->len; i++) {
        struct clr_measure *measure = clr_measure_at(measures, i);

        if (measure->kind == CLR_MEASURE_SAVE &&
            clr_type_saved_output(patches, measure->name, measure->path, &measure->output, err) < 0)
            return clr_fail_in(err, "%s", measure->label);
        if (needs_type(measure) &&
            (clr_type_output(patches, measure->name, &measure->output, err) < 0 ||
             (measure->output.size && clr_measure_fit(measure, measure->output.size, err) < 0)))
            return clr_fail_in(err, "%s", measure->label);
    }
    return 0;
}

/* A lone index counts through all elements, whatever their shape. */
static int select_elements(struct clr_measure *measure, struct clr_shape shape, size_t count,
                           struct clr_error *err)
{
    const struct clr_subscript *subscript = &measure->term->subscript;
    bool is_element = measure->function->source == CLR_FROM_INDEX;

    if (is_element && subscript->count == 1 && !subscript->last_axes)
        shape = (struct clr_shape){.rank = 1, .sizes = {count}};
    if (clr_select(&measure->selection, subscript, &shape, measure->name, err) < 0)
        return -1;
    if (is_element && measure->selection.count > 1)
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s is %zu elements; take a measure of them, as in mean(%s)",
                        measure->term->text, measure->selection.count, measure->term->text);
    return 0;
}

int clr_measure_fit(struct clr_measure *measure, size_t size, struct clr_error *err)
{
    struct clr_term *term = measure->term;
    struct clr_type type = measure->output.type;
    struct clr_compared compared = {.name = measure->name, .all = clr_values_of(type, NULL, size)};
    struct clr_shape shape;

    if (clr_size_output(measure->name, size, &measure->output, err) < 0)
        return -1;
    if (!term || !needs_type(measure))
        return 0;
    shape = measure->output.shape;
    if (compared.all.padded)
        shape.sizes[shape.rank - 1] -= shape.sizes[shape.rank - 1] / 4;
    if (term->subscript.count && select_elements(measure, shape, compared.all.count, err) < 0)
        return -1;
    if (!term->path)
        return 0;
    compared.selection = term->subscript.count ? &measure->selection : NULL;
    compared.shape = measure->output.has_rows ? &shape : NULL;
    compared.member = term->count - 1 - measure->later;
    compared.members = term->count;
    if (clr_observed_fit(&measure->observed, &term->observed, term->path, &compared, err) < 0)
        return -1;
    if (measure->output.channels && clr_is_png_path(term->path) && !term->has_ordered_colours) {
        clr_observed_order_colours(&term->observed, &measure->observed, compared.selection,
                                   measure->output.channels);
        term->has_ordered_colours = true;
    }
    return 0;
}
