#include "infer/shapes.h"

#include "base/error.h"
#include "patch/arithmetic.h"

#include <float.h>

/* A shape is solved from so many readings, and may miss each by so many roundings. */
enum { MAX_ROWS = 32, TOLERANCE = 8, MAX_SHAPES = 64, MAX_FACTORS = 3, MAX_TRIES = 20000 };

struct matrix {
    size_t rows, columns;
    long double cells[CLR_LAW_INPUTS + 1][MAX_ROWS]; /* column after column */
    long double triangle[CLR_LAW_INPUTS + 1][CLR_LAW_INPUTS + 1];
};

static long double dot(const long double *one, const long double *other, size_t count)
{
    long double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += one[i] * other[i];
    return sum;
}

/* Gram and Schmidt's method. It takes what it projects out of `vector`, and returns that in
 * `parts`. */
static void project(const struct matrix *matrix, size_t columns, long double *vector,
                    long double *parts)
{
    for (size_t i = 0; i < columns; i++) {
        parts[i] = dot(matrix->cells[i], vector, matrix->rows);
        for (size_t row = 0; row < matrix->rows; row++)
            vector[row] -= parts[i] * matrix->cells[i][row];
    }
}

/* Returns false if a column follows from the others. */
static bool decompose(struct matrix *matrix)
{
    for (size_t i = 0; i < matrix->columns; i++) {
        long double *column = matrix->cells[i];
        long double before = sqrtl(dot(column, column, matrix->rows));
        long double length;

        project(matrix, i, column, matrix->triangle[i]);
        length = matrix->triangle[i][i] = sqrtl(dot(column, column, matrix->rows));
        if (!(length > before * 1e-9L))
            return false;
        for (size_t row = 0; row < matrix->rows; row++)
            column[row] /= length;
    }
    return true;
}

/* Turns the parts of a vector along the orthogonal columns into those along the given ones. */
static void substitute(const struct matrix *matrix, long double *parts)
{
    for (size_t i = matrix->columns; i-- > 0;) {
        parts[i] /= matrix->triangle[i][i];
        for (size_t j = 0; j < i; j++)
            parts[j] -= parts[i] * matrix->triangle[i][j];
    }
}

bool clr_powers_are_constant(const struct clr_powers *powers)
{
    for (size_t i = 0; i < CLR_LAW_INPUTS; i++)
        if (powers->exponents[i] != 0)
            return false;
    return true;
}

long double clr_powers_value(const struct clr_powers *powers, const struct clr_law_inputs *inputs)
{
    long double product = 1;

    for (size_t i = 0; i < CLR_LAW_INPUTS; i++) {
        double exponent = powers->exponents[i];

        if (exponent != rint(exponent))
            product *= pow(inputs->at[i], exponent);
        for (int j = 0; exponent == rint(exponent) && j < (int)fabs(exponent); j++)
            product = exponent > 0 ? product * inputs->at[i] : product / inputs->at[i];
    }
    return product;
}

static long double undo(enum clr_outer_function outer, long double value)
{
    switch (outer) {
    case CLR_OUTER_RECIPROCAL:
        return 1 / value;
    case CLR_OUTER_SQRT:
        return value * fabsl(value);
    case CLR_OUTER_SQUARE:
        return copysignl(sqrtl(fabsl(value)), value);
    case CLR_OUTER_EXP:
        return logl(value);
    case CLR_OUTER_LOG:
        return expl(value);
    default:
        return value;
    }
}

struct clr_real_range clr_shape_range(const struct clr_shape *shape, double value)
{
    struct clr_real_range range = clr_rounding_range(shape->rounding, value);
    long double one = undo(shape->outer, range.low);
    long double other = undo(shape->outer, range.high);

    return one < other ? (struct clr_real_range){one, other} : (struct clr_real_range){other, one};
}

double clr_shape_error(const struct clr_shape *shape, size_t term)
{
    return (double)(TOLERANCE * sqrtl(dot(shape->spread[term], shape->spread[term], shape->count)));
}

struct search {
    GArray *shapes;
    struct clr_shape shape; /* It has the terms that are chosen so far. */
    size_t rows;
    const struct clr_reading *readings[MAX_ROWS];
    long double sums[MAX_ROWS], widths[MAX_ROWS], weights[MAX_ROWS];
    long double epsilon; /* of the host's arithmetic */
    size_t tries;
};

/* The latest reading is always among them. */
static void choose_rows(struct search *search, const struct clr_readings *readings)
{
    size_t count = readings->list->len;
    size_t most = MIN(count, MAX_ROWS);

    for (size_t i = 0; i < most; i++) {
        const struct clr_reading *reading =
            clr_reading_at(readings, most > 1 ? i * (count - 1) / (most - 1) : 0);

        if (isfinite(reading->value))
            search->readings[search->rows++] = reading;
    }
}

/* A sum near 0 may be the difference of larger terms, so its weight is bounded. */
static bool weigh_rows(struct search *search)
{
    long double largest = 0;

    for (size_t i = 0; i < search->rows; i++) {
        struct clr_real_range range = clr_shape_range(&search->shape, search->readings[i]->value);

        search->sums[i] = undo(search->shape.outer, search->readings[i]->value);
        search->widths[i] = range.high - range.low;
        if (!isfinite(search->sums[i]) || !isfinite(search->widths[i]))
            return false;
        largest = fmaxl(largest, fabsl(search->sums[i]));
    }
    for (size_t i = 0; i < search->rows; i++)
        search->weights[i] =
            1 / (search->widths[i] + search->epsilon * (fabsl(search->sums[i]) + largest / 1024));
    return largest > 0;
}

static bool comes_near(const struct search *search, const long double *misses)
{
    const struct clr_shape *shape = &search->shape;

    for (size_t row = 0; row < search->rows; row++) {
        long double size = 0;

        for (size_t i = 0; i < shape->count; i++)
            size += fabsl(shape->coefficients[i] *
                          clr_powers_value(&shape->terms[i], &search->readings[row]->inputs));
        if (!(fabsl(misses[row]) <=
              TOLERANCE * (1 + search->weights[row] * search->epsilon * size)))
            return false;
    }
    return true;
}

static void try_shape(struct search *search)
{
    struct clr_shape *shape = &search->shape;
    struct matrix matrix = {.rows = search->rows, .columns = shape->count};
    long double misses[MAX_ROWS];

    search->tries++;
    for (size_t row = 0; row < search->rows; row++) {
        misses[row] = search->sums[row] * search->weights[row];
        for (size_t i = 0; i < shape->count; i++)
            matrix.cells[i][row] =
                search->weights[row] *
                clr_powers_value(&shape->terms[i], &search->readings[row]->inputs);
    }
    if (!decompose(&matrix))
        return;
    project(&matrix, shape->count, misses, shape->coefficients);
    substitute(&matrix, shape->coefficients);
    if (!comes_near(search, misses))
        return;
    for (size_t column = 0; column < shape->count; column++) {
        long double unit[CLR_MAX_TERMS] = {0};

        unit[column] = 1;
        substitute(&matrix, unit);
        for (size_t i = 0; i < shape->count; i++)
            shape->spread[i][column] = unit[i];
    }
    g_array_append_vals(search->shapes, shape, 1);
}

/* Tries each way to fill the terms from `term` on with the powers from `first` on. */
static void try_terms(struct search *search, const GArray *pool, size_t term, size_t first)
{
    if (term == search->shape.count) {
        try_shape(search);
        return;
    }
    for (size_t i = first;
         i < pool->len && search->shapes->len < MAX_SHAPES && search->tries < MAX_TRIES; i++) {
        search->shape.terms[term] = g_array_index(pool, struct clr_powers, i);
        try_terms(search, pool, term + 1, i + 1);
    }
}

/* Has a bit for each input that differs between readings. */
static unsigned varied_inputs(const struct clr_readings *readings)
{
    unsigned varied = 0;

    for (size_t i = 1; i < readings->list->len; i++)
        for (size_t j = 0; j < CLR_LAW_INPUTS; j++)
            if (clr_reading_at(readings, i)->inputs.at[j] !=
                clr_reading_at(readings, 0)->inputs.at[j])
                varied |= 1U << j;
    return varied;
}

static const double usual_exponents[] = {1, -1, 2, 3, 0.5, -2, -0.5, -3, 4, 1.5};

/* Adds the products of `powers` and so many more inputs, with the first `choices` exponents. */
static void add_products(GArray *pool, struct clr_powers powers, unsigned inputs, size_t factors,
                         size_t choices)
{
    if (!factors) {
        g_array_append_val(pool, powers);
        return;
    }
    for (size_t input = 0; input < CLR_LAW_INPUTS; input++) {
        for (size_t i = 0; inputs & 1U << input && i < choices; i++) {
            struct clr_powers more = powers;

            more.exponents[input] = usual_exponents[i];
            add_products(pool, more, inputs & ~((2U << input) - 1), factors - 1, choices);
        }
    }
}

/* The more terms a sum has, the fewer kinds of them can be tried. */
static GArray *pool_for(const struct clr_readings *readings, size_t varying_terms)
{
    static const size_t choices[CLR_MAX_TERMS][MAX_FACTORS] = {
        {CLR_COUNT(usual_exponents), 7, 6}, {5, 3, 1}, {4, 1, 1}, {1, 1, 0}};
    GArray *pool = g_array_new(false, false, sizeof(struct clr_powers));
    unsigned inputs = varied_inputs(readings);

    for (size_t factors = 1; factors <= MAX_FACTORS; factors++)
        add_products(pool, (struct clr_powers){0}, inputs, factors,
                     choices[CLAMP(varying_terms, 1, CLR_MAX_TERMS) - 1][factors - 1]);
    return pool;
}

GArray *clr_likely_powers(const struct clr_readings *readings)
{
    return pool_for(readings, 2);
}

static double plain_exponent(double exponent)
{
    double thirds = rint(exponent * 3);

    return fabs(exponent * 3 - thirds) < 1e-3 ? thirds / 3 : clr_round_to_decimals(exponent, 3);
}

/* Logarithms give the exponents of a single term, whatever they are. */
static bool estimate_powers(const struct search *search, unsigned inputs, struct clr_powers *powers)
{
    struct matrix matrix = {.columns = 1 + (size_t)__builtin_popcount(inputs)};
    long double logarithms[MAX_ROWS];
    long double parts[CLR_LAW_INPUTS + 1];
    size_t column = 1;

    for (size_t row = 0; row < search->rows; row++) {
        long double sum = logarithms[matrix.rows] = logl(fabsl(search->sums[row]));

        matrix.cells[0][matrix.rows] = 1;
        for (size_t i = 0, j = 1; i < CLR_LAW_INPUTS; i++)
            if (inputs & 1U << i)
                sum += matrix.cells[j++][matrix.rows] =
                    log(fabs(search->readings[row]->inputs.at[i]));
        if (isfinite(sum))
            matrix.rows++;
    }
    if (matrix.rows <= matrix.columns || !decompose(&matrix))
        return false;
    project(&matrix, matrix.columns, logarithms, parts);
    substitute(&matrix, parts);
    for (size_t i = 0; i < CLR_LAW_INPUTS; i++) {
        powers->exponents[i] = inputs & 1U << i ? plain_exponent((double)parts[column++]) : 0;
        if (!(fabs(powers->exponents[i]) <= 16))
            return false;
    }
    return !clr_powers_are_constant(powers);
}

static void try_sums(struct search *search, const struct clr_readings *readings)
{
    size_t count = search->shape.count;
    guint before = search->shapes->len;
    g_autoptr(GArray) beside_constant = count > 1 ? pool_for(readings, count - 1) : NULL;
    g_autoptr(GArray) pool = pool_for(readings, count);

    search->tries = 0;
    search->shape.terms[0] = (struct clr_powers){0};
    if (beside_constant)
        try_terms(search, beside_constant, 1, 0);
    search->tries = 0;
    try_terms(search, pool, 0, 0);
    if (count == 1 && search->shapes->len == before &&
        estimate_powers(search, varied_inputs(readings), &search->shape.terms[0]))
        try_shape(search);
}

void clr_find_shapes(GArray *shapes, const struct clr_readings *readings,
                     struct clr_rounding rounding, size_t terms)
{
    bool is_single = rounding.kind == CLR_TO_FLOAT || rounding.kind == CLR_TO_HALF;
    struct search search = {.shapes = shapes,
                            .shape = {.rounding = rounding, .count = terms},
                            .epsilon = is_single ? FLT_EPSILON : DBL_EPSILON};

    choose_rows(&search, readings);
    for (enum clr_outer_function outer = 0; search.rows > terms && outer < CLR_OUTER_FUNCTIONS;
         outer++) {
        /* A power of a single term is a single term. */
        bool is_power = outer > CLR_OUTER_NONE && outer < CLR_OUTER_EXP;

        search.shape.outer = outer;
        if ((terms > 1 || !is_power) && weigh_rows(&search))
            try_sums(&search, readings);
    }
}
