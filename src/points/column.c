#include "points/column.h"

#include "points/observed.h"

#include <inttypes.h>
#include <xxhash.h>

struct computation {
    const struct clr_point_values *point;
    const struct clr_space *space;
    const char **axis_values; /* It is NULL until a formula needs them. */
    struct clr_error *err;
};

void clr_column_free(struct clr_column *column)
{
    if (!column)
        return;
    clr_expression_free(column->expression);
    g_free(column);
}

/* How many values the expression has. */
static size_t length_of(const struct clr_expression *expression)
{
    for (guint i = 0; i < expression->terms->len; i++) {
        const struct clr_term *term = expression->terms->pdata[i];

        if (term->is_series)
            return term->count;
    }
    return 1;
}

/* A function of a series takes its values as doubles. */
static struct clr_values as_doubles(const double *reals, size_t count)
{
    struct clr_type type = {.scalar = clr_scalar_find(CLR_REAL, sizeof *reals), .lanes = 1};

    return clr_values_of(type, (const unsigned char *)reals, count * sizeof *reals);
}

static int fit_file(const struct clr_term *term, struct clr_observed *observed,
                    struct clr_error *err)
{
    struct clr_compared compared = {.name = term->operand,
                                    .all = as_doubles(NULL, length_of(term->inner))};

    return term->path ? clr_observed_fit(observed, &term->observed, term->path, &compared, err) : 0;
}

static int check(const struct clr_expression *expression, struct clr_error *err)
{
    for (guint i = 0; i < expression->terms->len; i++) {
        const struct clr_term *term = expression->terms->pdata[i];
        struct clr_observed observed;

        if (term->is_series && term->count != length_of(expression))
            return clr_fail(err, CLR_BAD_INPUT,
                            "%s has %zu values, and the series before it has %zu; give them ranges "
                            "of one length",
                            term->text, term->count, length_of(expression));
        if (term->inner && (check(term->inner, err) < 0 || fit_file(term, &observed, err) < 0))
            return -1;
    }
    return 0;
}

int clr_column_check(const struct clr_column *column, struct clr_error *err)
{
    return check(column->expression, err);
}

static int compute(struct computation *computation, const struct clr_expression *expression,
                   struct clr_number *numbers);

static int reduce_series(struct computation *computation, const struct clr_term *term,
                         struct clr_number *number)
{
    size_t length = length_of(term->inner);
    g_autofree struct clr_number *numbers = g_new(struct clr_number, length);
    g_autofree double *reals = g_new(double, length);
    struct clr_values values = as_doubles(reals, length);
    struct clr_observed observed;

    if (compute(computation, term->inner, numbers) < 0 ||
        fit_file(term, &observed, computation->err) < 0)
        return -1;
    for (size_t i = 0; i < length; i++)
        reals[i] = clr_number_real(numbers[i]);
    values.reference = &observed.values;
    *number = term->function->compute(&values);
    return 0;
}

static int read_term(struct computation *computation, const struct clr_term *term, size_t member,
                     struct clr_number *number)
{
    if (term->inner)
        return reduce_series(computation, term, number);
    *number = computation->point->value(computation->point->context, term->first + member);
    return 0;
}

static int read_input(struct computation *computation, const struct clr_expression_input *input,
                      size_t member, struct clr_number *number)
{
    if (input->term)
        return read_term(computation, input->term, member, number);
    if (!computation->axis_values)
        computation->axis_values = clr_space_values(computation->space, computation->point->point);
    return clr_point_name_read(&input->name, computation->axis_values, number, computation->err);
}

/* What is no series counts for each member, and is read once. */
static int compute(struct computation *computation, const struct clr_expression *expression,
                   struct clr_number *numbers)
{
    struct clr_number inputs[CLR_MAX_INPUTS];
    size_t length = length_of(expression);

    for (size_t member = 0; member < length; member++) {
        for (guint i = 0; i < clr_formula_inputs(expression->formula)->len; i++) {
            const struct clr_expression_input *input = &expression->inputs[i];

            if ((!member || (input->term && input->term->is_series)) &&
                read_input(computation, input, member, &inputs[i]) < 0)
                return -1;
        }
        if ((expression->formula ? clr_formula_evaluate(expression->formula, inputs, true,
                                                        &numbers[member], computation->err)
                                 : read_term(computation, expression->terms->pdata[0], member,
                                             &numbers[member])) < 0)
            return -1;
    }
    return 0;
}

const char *clr_measure_text(struct clr_number number, bool is_hash, char room[CLR_NUMBER_TEXT])
{
    if (!is_hash)
        return clr_number_text(number, room);
    g_snprintf(room, CLR_NUMBER_TEXT, "%016" PRIx64, (uint64_t)number.integer);
    return room;
}

static char *series_text(const struct clr_expression *expression, const struct clr_number *numbers)
{
    GString *text = g_string_new(NULL);
    char room[CLR_NUMBER_TEXT];

    for (size_t i = 0, length = length_of(expression); i < length; i++) {
        if (i)
            g_string_append_c(text, ' ');
        g_string_append(text,
                        clr_measure_text(numbers[i], clr_expression_is_hash(expression), room));
    }
    return g_string_free(text, false);
}

int clr_column_compute(const struct clr_column *column, const struct clr_point_values *point,
                       struct clr_number *number, char **series, struct clr_error *err)
{
    const struct clr_expression *expression = column->expression;
    struct computation computation = {.point = point, .space = column->space, .err = err};
    g_autofree struct clr_number *members =
        expression->is_series ? g_new(struct clr_number, length_of(expression)) : NULL;
    int status = compute(&computation, expression, members ? members : number);

    g_free(computation.axis_values);
    if (status < 0)
        return clr_fail_in(err, "%s", column->label);
    if (members) {
        *series = series_text(expression, members);
        *number = (struct clr_number){.integer = XXH3_64bits(*series, strlen(*series))};
    }
    return 0;
}
