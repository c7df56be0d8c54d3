#include "infer/exact_laws.h"

#include "base/error.h"
#include "patch/arithmetic.h"

#include <float.h>

/* A constant is sought so many values to each side of an estimate. */
enum { NEIGHBOURS = 3, MAX_ORDERED_FACTORS = 4, MAX_STEPPED_CONSTANTS = 64 };

static GArray *new_products(void)
{
    return g_array_new(false, false, sizeof(struct clr_product));
}

/* The first two factors commute, so only one of their orders counts. */
static void add_orders(GArray *products, struct clr_product product, const size_t *places,
                       size_t placed)
{
    if (placed == product.count) {
        for (product.split = 0; product.split + 1 < MAX(product.count, 2); product.split++)
            if (product.split == 1
                    ? product.factors[1].divides
                    : product.count < 2 || product.factors[1].divides || places[0] < places[1])
                g_array_append_val(products, product);
        return;
    }
    for (size_t i = placed; i < product.count; i++) {
        struct clr_product next = product;
        size_t next_places[MAX_ORDERED_FACTORS];

        memcpy(next_places, places, sizeof next_places);
        next.factors[placed] = product.factors[i];
        next.factors[i] = product.factors[placed];
        next_places[placed] = places[i];
        next_places[i] = places[placed];
        if (!next.factors[0].divides)
            add_orders(products, next, next_places, placed + 1);
    }
}

/* Adds each order of the factors, also with a square or a cube written as a product. */
static void add_spellings(GArray *products, struct clr_product product)
{
    if (product.count > MAX_ORDERED_FACTORS) {
        g_array_append_val(products, product);
        return;
    }
    add_orders(products, product, (const size_t[]){0, 1, 2, 3}, 0);
    for (size_t i = 0; i < product.count && product.count < MAX_ORDERED_FACTORS; i++) {
        struct clr_factor *factor = &product.factors[i];

        if (!factor->is_input || (factor->number != 2 && factor->number != 3))
            continue;
        factor->number--;
        product.factors[product.count] = *factor;
        product.factors[product.count++].number = 1;
        add_spellings(products, product);
        return;
    }
}

static double neighbour(double number, int steps, enum clr_host_precision precision)
{
    for (int i = 0; i < abs(steps); i++)
        number = precision == CLR_FLOATS ? nextafterf((float)number, (float)steps * INFINITY)
                                         : nextafter(number, steps * HUGE_VAL);
    return number;
}

/* Gives 0, 1, -1, 2, -2 and so on. */
static int outwards(int index)
{
    return index % 2 ? (index + 1) / 2 : -index / 2;
}

static void add_constant(GArray *constants, struct clr_factor constant,
                         enum clr_host_precision precision)
{
    for (guint i = 0; i < constants->len; i++) {
        struct clr_factor known = g_array_index(constants, struct clr_factor, i);

        if (known.divides == constant.divides &&
            (precision == CLR_FLOATS ? (float)known.number == (float)constant.number
                                     : known.number == constant.number))
            return;
    }
    g_array_append_val(constants, constant);
}

/* Returns the factors and the divisors that may stand for a coefficient, the plainest first. */
static GArray *constants_near(double estimate, double error, int reach,
                              enum clr_host_precision precision)
{
    GArray *constants = g_array_new(false, false, sizeof(struct clr_factor));
    double factor = clr_plainest_between(estimate - error, estimate + error);
    double divisor =
        factor != 0 ? clr_plainest_between(1 / (estimate + error), 1 / (estimate - error)) : 0;
    const struct clr_factor seeds[] = {
        clr_plainest_factor(estimate - error, estimate + error),
        {.number = factor},
        {.number = divisor, .divides = true},
        {.number = estimate},
        {.number = 1 / estimate, .divides = true},
    };

    for (int i = 0; i <= 2 * reach; i++) {
        for (size_t j = 0; j < (reach ? CLR_COUNT(seeds) : 3); j++) {
            struct clr_factor constant = seeds[j];

            constant.number = neighbour(constant.number, outwards(i), precision);
            if (isnormal(constant.number) && !(constant.divides && constant.number == 1))
                add_constant(constants, constant, precision);
        }
    }
    return constants;
}

struct trial {
    GArray *laws;
    const struct clr_readings *readings;
    const struct clr_shape *shape;
    struct clr_spelling spelling;
    GArray *choices[CLR_MAX_TERMS]; /* the products that each term may be */
};

static void offer(const struct trial *trial)
{
    struct clr_law law = clr_spell(trial->shape, &trial->spelling);

    clr_offer_law(trial->laws, &law, trial->readings);
}

static void try_choices(struct trial *trial, size_t term)
{
    if (term == trial->shape->count) {
        offer(trial);
        return;
    }
    for (guint i = 0; i < trial->choices[term]->len; i++) {
        trial->spelling.terms[term] = g_array_index(trial->choices[term], struct clr_product, i);
        try_choices(trial, term + 1);
    }
}

static GArray *choices_for(const struct clr_shape *shape, size_t term,
                           enum clr_host_precision precision)
{
    static const int reaches[CLR_MAX_TERMS] = {NEIGHBOURS, 1, 0, 0};
    const struct clr_powers *powers = &shape->terms[term];
    /* The last bits of a double constant do not show in a float. */
    bool shows_last_bits = (precision == CLR_FLOATS) == (shape->rounding.kind == CLR_TO_FLOAT);
    g_autoptr(GArray) constants =
        constants_near((double)shape->coefficients[term], clr_shape_error(shape, term),
                       shows_last_bits ? reaches[shape->count - 1] : 0, precision);
    GArray *products = new_products();

    for (guint i = 0; i < constants->len; i++) {
        struct clr_factor constant = g_array_index(constants, struct clr_factor, i);
        struct clr_product product = clr_plain_product(powers, constant);

        if (shape->count > 3 || (clr_powers_are_constant(powers) && !constant.divides))
            g_array_append_val(products, product);
        else
            add_spellings(products, product);
    }
    return products;
}

/* This is the form (x - a) * b. */
static void try_scaled_sums(struct trial *trial)
{
    const struct clr_shape *shape = trial->shape;
    double slope = (double)shape->coefficients[1];
    double offset = (double)(shape->coefficients[0] / shape->coefficients[1]);
    double error =
        (clr_shape_error(shape, 0) + fabs(offset) * clr_shape_error(shape, 1)) / fabs(slope);
    g_autoptr(GArray) scales =
        constants_near(slope, clr_shape_error(shape, 1), NEIGHBOURS, trial->spelling.precision);

    trial->spelling.terms[0] =
        clr_plain_product(&shape->terms[1], (struct clr_factor){.number = 1});
    trial->spelling.terms[1] = clr_plain_product(
        &shape->terms[0],
        (struct clr_factor){.number = clr_plainest_between(offset - error, offset + error)});
    for (guint i = 0; i < scales->len; i++) {
        trial->spelling.scale = g_array_index(scales, struct clr_factor, i);
        offer(trial);
    }
}

void clr_add_exact_laws(GArray *laws, const struct clr_readings *readings,
                        const struct clr_shape *shape, enum clr_host_precision precision)
{
    struct trial trial = {
        .laws = laws, .readings = readings, .shape = shape, .spelling = {.precision = precision}};

    for (size_t i = 0; i < shape->count; i++)
        trial.choices[i] = choices_for(shape, i, precision);
    try_choices(&trial, 0);
    if (shape->count == 2 && clr_powers_are_constant(&shape->terms[0]))
        try_scaled_sums(&trial);
    for (size_t i = 0; i < shape->count; i++)
        g_array_unref(trial.choices[i]);
}

/* Returns the numbers of up to two digits in a wide range, and then those of three in a narrow. */
static GArray *typed_numbers(void)
{
    GArray *numbers = g_array_new(false, false, sizeof(double));

    for (int digits = 1; digits < 1000; digits++) {
        bool is_long = digits > 100;

        for (int exponent = is_long ? -6 : -10; digits % 10 && exponent <= (is_long ? 0 : 4);
             exponent++) {
            double number = exponent < 0 ? digits / pow(10, -exponent) : digits * pow(10, exponent);
            int ignored;

            if (frexp(number, &ignored) != 0.5)
                g_array_append_val(numbers, number);
        }
    }
    return numbers;
}

static double *number_in(struct clr_law *law, double number)
{
    size_t step = 0;

    while (step + 1 < CLR_LAW_STEPS &&
           (law->steps[step] != CLR_LAW_NUMBER || law->numbers[step] != number))
        step++;
    return &law->numbers[step];
}

/* These stand for the two constants until the law is spelled. No float equals either. */
static const double typed_mark = 0.1;
static const double solved_mark = 0.3;

static void try_two_constants(struct trial *trial, const GArray *typed, bool typed_divides,
                              bool solved_divides)
{
    struct clr_law law = clr_spell(trial->shape, &trial->spelling);
    double *first = number_in(&law, typed_mark);
    double *second = number_in(&law, solved_mark);

    for (guint i = 0; i < typed->len && law.count <= CLR_LAW_STEPS; i++) {
        double number = *first = g_array_index(typed, double, i);
        long double held = trial->spelling.precision == CLR_FLOATS ? (float)number : number;
        long double rest = trial->shape->coefficients[0] * (typed_divides ? held : 1 / held);

        for (int j = 0; j <= 2 * (NEIGHBOURS - 1); j++) {
            *second = neighbour((double)(solved_divides ? 1 / rest : rest), outwards(j),
                                trial->spelling.precision);
            clr_offer_law(trial->laws, &law, trial->readings);
        }
    }
}

void clr_add_laws_of_two_constants(GArray *laws, const struct clr_readings *readings,
                                   const struct clr_shape *shape, enum clr_host_precision precision)
{
    struct trial trial = {
        .laws = laws, .readings = readings, .shape = shape, .spelling = {.precision = precision}};
    g_autoptr(GArray) typed = typed_numbers();

    for (int signs = 0; signs < 4; signs++) {
        struct clr_product product = clr_plain_product(
            &shape->terms[0], (struct clr_factor){.number = typed_mark, .divides = signs & 1});
        g_autoptr(GArray) products = new_products();

        product.factors[product.count++] =
            (struct clr_factor){.number = solved_mark, .divides = signs & 2};
        add_spellings(products, product);
        for (guint i = 0; i < products->len; i++) {
            trial.spelling.terms[0] = g_array_index(products, struct clr_product, i);
            /* Brackets multiply the work, and around both constants they make one of them. */
            if (!trial.spelling.terms[0].split)
                try_two_constants(&trial, typed, signs & 1, signs & 2);
        }
    }
}

static struct clr_real_range coefficient_range(const struct clr_readings *readings,
                                               const struct clr_shape *shape)
{
    struct clr_real_range range = {-INFINITY, INFINITY};

    for (guint i = 0; i < readings->list->len; i++) {
        const struct clr_reading *reading = clr_reading_at(readings, i);
        struct clr_real_range own = clr_rounding_range(shape->rounding, reading->value);
        long double powers = clr_powers_value(&shape->terms[0], &reading->inputs);

        if (powers == 0)
            continue;
        range.low = fmaxl(range.low, fminl(own.low / powers, own.high / powers));
        range.high = fminl(range.high, fmaxl(own.low / powers, own.high / powers));
    }
    return range;
}

/* Tries the constants of up to three digits in the range, which has only positive numbers. */
static void try_steps(struct trial *trial, double low, double high, bool divides)
{
    double unit = pow(10, floor(log10(high)) - 2);

    while ((high - low) / unit > MAX_STEPPED_CONSTANTS)
        unit *= 10;
    for (long i = lrint(low / unit); i <= lrint(high / unit); i++) {
        struct clr_factor constant = {.number = clr_round_to_digits((double)i * unit, 4),
                                      .divides = divides};

        trial->spelling.terms[0] = clr_plain_product(&trial->shape->terms[0], constant);
        trial->spelling.precision = CLR_DOUBLES;
        offer(trial);
        trial->spelling.precision = CLR_FLOATS;
        offer(trial);
    }
}

void clr_add_stepped_laws(GArray *laws, const struct clr_readings *readings)
{
    g_autoptr(GArray) pool = clr_likely_powers(readings);
    struct clr_shape shape = {.count = 1};
    struct trial trial = {.laws = laws, .readings = readings, .shape = &shape};

    for (guint i = 0; i < pool->len; i++) {
        shape.terms[0] = g_array_index(pool, struct clr_powers, i);
        for (enum clr_rounding_kind kind = CLR_BY_TRUNC; kind <= CLR_BY_RINT; kind++) {
            struct clr_real_range range;

            shape.rounding.kind = kind;
            range = coefficient_range(readings, &shape);
            if (!(range.low > 1e-30L && range.high < 1e30L && range.low <= range.high * 1.000001L))
                continue;
            try_steps(&trial, (double)range.low, (double)range.high, false);
            try_steps(&trial, (double)(1 / range.high), (double)(1 / range.low), true);
        }
    }
}
