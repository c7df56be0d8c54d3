#include "infer/spelling.h"

#include <float.h>

struct clr_product clr_plain_product(const struct clr_powers *powers, struct clr_factor constant)
{
    struct clr_product product = {0};

    if (!constant.divides)
        product.factors[product.count++] = constant;
    for (int divides = 0; divides < 2; divides++)
        for (size_t i = 0; i < CLR_LAW_INPUTS; i++)
            if (divides ? powers->exponents[i] < 0 : powers->exponents[i] > 0)
                product.factors[product.count++] = (struct clr_factor){
                    .is_input = true,
                    .input = i,
                    .number = fabs(powers->exponents[i]),
                    .divides = divides,
                };
    if (constant.divides)
        product.factors[product.count++] = constant;
    return product;
}

struct clr_factor clr_plainest_factor(double low, double high)
{
    double factor = clr_plainest_between(low, high);
    double divisor = factor != 0 ? clr_plainest_between(1 / high, 1 / low) : 0;

    if (factor != 0 && clr_digits_of(divisor) + 2 < clr_digits_of(factor))
        return (struct clr_factor){.number = divisor, .divides = true};
    return (struct clr_factor){.number = factor};
}

struct writer {
    struct clr_law law;
    enum clr_host_precision precision;
};

static void add_operation(struct writer *writer, enum clr_law_step step, double number)
{
    clr_law_add(&writer->law, step, number);
    if (writer->precision == CLR_FLOATS)
        clr_law_add(&writer->law, CLR_LAW_FLOAT, 0);
}

static void add_factor(struct writer *writer, struct clr_factor factor)
{
    if (!factor.is_input && (float)factor.number == factor.number) {
        clr_law_add(&writer->law, CLR_LAW_NUMBER, factor.number);
    } else if (!factor.is_input) {
        add_operation(writer, CLR_LAW_NUMBER, factor.number);
    } else {
        clr_law_add(&writer->law, CLR_LAW_INPUT, (double)factor.input);
        if (writer->precision != CLR_DOUBLES && factor.input != CLR_LAUNCH_INPUT)
            clr_law_add(&writer->law, CLR_LAW_FLOAT, 0);
        if (factor.number != 1)
            add_operation(writer, factor.number == 0.5 ? CLR_LAW_SQRT : CLR_LAW_POWER,
                          factor.number);
    }
}

/* With `inverts`, they are all part of one divisor. Returns false if they are only ones. */
static bool add_factors(struct writer *writer, const struct clr_factor *factors, size_t count,
                        bool inverts)
{
    bool has_started = false;

    for (const struct clr_factor *factor = factors; factor < factors + count; factor++) {
        bool divides = factor->divides != inverts;

        if (!factor->is_input && factor->number == 1)
            continue;
        if (!has_started && divides)
            clr_law_add(&writer->law, CLR_LAW_NUMBER, 1);
        add_factor(writer, *factor);
        if (has_started || divides)
            add_operation(writer, divides ? CLR_LAW_DIVIDE : CLR_LAW_MULTIPLY, 0);
        has_started = true;
    }
    return has_started;
}

static void add_product(struct writer *writer, const struct clr_product *product)
{
    size_t split = product->split ? product->split : product->count;
    bool divides = product->split && product->factors[split].divides;

    if (!add_factors(writer, product->factors, split, false))
        clr_law_add(&writer->law, CLR_LAW_NUMBER, 1);
    if (add_factors(writer, product->factors + split, product->count - split, divides))
        add_operation(writer, divides ? CLR_LAW_DIVIDE : CLR_LAW_MULTIPLY, 0);
}

/* Returns whether the product was negative. */
static bool drop_signs(struct clr_product *product)
{
    bool is_negative = false;

    for (size_t i = 0; i < product->count; i++) {
        is_negative ^= product->factors[i].number < 0;
        product->factors[i].number = fabs(product->factors[i].number);
    }
    return is_negative;
}

struct clr_law clr_spell(const struct clr_shape *shape, const struct clr_spelling *spelling)
{
    static const enum clr_law_step outer_steps[] = {[CLR_OUTER_RECIPROCAL] = CLR_LAW_DIVIDE,
                                                    [CLR_OUTER_SQRT] = CLR_LAW_SQRT,
                                                    [CLR_OUTER_SQUARE] = CLR_LAW_POWER,
                                                    [CLR_OUTER_EXP] = CLR_LAW_EXP,
                                                    [CLR_OUTER_LOG] = CLR_LAW_LOG};
    struct writer writer = {.law = {.last = shape->rounding, .is_loose = spelling->is_loose},
                            .precision = spelling->precision};

    if (shape->outer == CLR_OUTER_RECIPROCAL)
        clr_law_add(&writer.law, CLR_LAW_NUMBER, 1);
    add_product(&writer, &spelling->terms[0]);
    for (size_t i = 1; i < shape->count; i++) {
        struct clr_product term = spelling->terms[i];
        bool subtracts = drop_signs(&term);

        add_product(&writer, &term);
        add_operation(&writer, subtracts ? CLR_LAW_SUBTRACT : CLR_LAW_ADD, 0);
    }
    if (spelling->scale.number != 0) {
        add_factor(&writer, spelling->scale);
        add_operation(&writer, spelling->scale.divides ? CLR_LAW_DIVIDE : CLR_LAW_MULTIPLY, 0);
    }
    if (shape->outer != CLR_OUTER_NONE)
        add_operation(&writer, outer_steps[shape->outer], 2);
    return writer.law;
}
