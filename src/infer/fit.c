#include "infer/fit.h"

#include "infer/exact_laws.h"
#include "infer/loose_laws.h"

#include <float.h>

/* So much evidence leaves a law that lacks one of the host's roundings about one chance in 256, or
 * in 4,096 if it is one of many guesses. */
enum { FORETOLD_BY_PLAIN_LAW = 8, FORETOLD_BY_GUESS = 12 };
enum { RECORDINGS_FOR_GUESSES = 8, MAX_EXACT_SHAPES = 8, MAX_PRINTED_DIGITS = 11 };

static size_t recordings_of(const struct clr_readings *readings)
{
    return clr_reading_at(readings, readings->list->len - 1)->recording + 1;
}

static void add_rounding(GArray *roundings, enum clr_rounding_kind kind, int digits)
{
    g_array_append_vals(roundings, &(struct clr_rounding){.kind = kind, .digits = digits}, 1);
}

/* The host's format may have more digits than any value has needed so far. Then the roundings here
 * disagree at the values that would show them. */
static GArray *roundings_of(const struct clr_readings *readings)
{
    struct clr_destination destination = readings->destination;
    GArray *roundings = g_array_new(false, false, sizeof(struct clr_rounding));
    bool are_floats = destination.stored == CLR_TO_DOUBLE && !destination.is_integer;
    bool is_printed = destination.is_text && !destination.is_integer;
    int digits = 1;
    int decimals = 0;

    for (guint i = 0; i < readings->list->len; i++) {
        double value = clr_reading_at(readings, i)->value;
        int own = is_printed && isnormal(value) ? clr_digits_of(value) : 0;

        are_floats &= (float)value == value;
        digits = MAX(digits, own);
        decimals = MAX(decimals, own ? own - 1 - (int)floor(log10(fabs(value)) + 1e-14) : 0);
    }
    add_rounding(roundings, destination.stored, 0);
    if (are_floats)
        add_rounding(roundings, CLR_TO_FLOAT, 0);
    if (is_printed && digits <= MAX_PRINTED_DIGITS) {
        add_rounding(roundings, CLR_TO_DIGITS, MAX_PRINTED_DIGITS);
        add_rounding(roundings, CLR_TO_DIGITS, digits);
        add_rounding(roundings, CLR_TO_DECIMALS, decimals);
    }
    return roundings;
}

/* A shape with nearly as many terms as there are readings fits anything, so one that has no law
 * does not end the search. */
static bool is_borne_out(const GArray *shapes, const struct clr_readings *readings, size_t terms)
{
    return shapes->len && recordings_of(readings) >= terms + 4;
}

static void add_plain_laws(GArray *laws, const struct clr_readings *readings, const GArray *shapes)
{
    const struct clr_shape *all = (void *)shapes->data;

    for (guint i = 0; i < shapes->len; i++) {
        enum clr_rounding_kind kind = all[i].rounding.kind;

        if (kind != CLR_TO_DOUBLE)
            clr_add_loose_laws(laws, readings, &all[i], false);
        else if (i < MAX_EXACT_SHAPES)
            clr_add_exact_laws(laws, readings, &all[i], CLR_DOUBLES);
    }
    for (guint i = 0; i < MIN(shapes->len, MAX_EXACT_SHAPES); i++) {
        if (all[i].rounding.kind == CLR_TO_FLOAT)
            clr_add_exact_laws(laws, readings, &all[i], CLR_FLOATS);
        if (!readings->destination.is_integer)
            clr_add_exact_laws(laws, readings, &all[i], CLR_FLOAT_INPUTS);
    }
}

static void add_guesses(GArray *laws, const struct clr_readings *readings, const GArray *shapes)
{
    const struct clr_shape *all = (void *)shapes->data;

    for (guint i = 0; i < shapes->len; i++)
        if (all[i].rounding.kind != CLR_TO_DOUBLE)
            clr_add_loose_laws(laws, readings, &all[i], true);
    if (laws->len || !shapes->len || all->count > 1 || readings->destination.is_integer ||
        recordings_of(readings) < RECORDINGS_FOR_GUESSES)
        return;
    if (all->rounding.kind == CLR_TO_DOUBLE || all->rounding.kind == CLR_TO_FLOAT)
        clr_add_laws_of_two_constants(
            laws, readings, all, all->rounding.kind == CLR_TO_FLOAT ? CLR_FLOATS : CLR_DOUBLES);
}

/* A double shows the rounding of the inputs, so no shape comes near it with the exact ones. */
static void add_doubles_of_floats(GArray *laws, const struct clr_readings *readings)
{
    g_autoptr(GArray) list = g_array_copy(readings->list);
    g_autoptr(GArray) shapes = g_array_new(false, false, sizeof(struct clr_shape));
    struct clr_readings rounded = {.destination = readings->destination, .list = list};

    for (guint i = 0; i < list->len; i++)
        clr_round_inputs(&g_array_index(list, struct clr_reading, i).inputs);
    for (size_t terms = 1; terms <= 2 && !shapes->len; terms++)
        clr_find_shapes(shapes, &rounded, (struct clr_rounding){.kind = CLR_TO_DOUBLE}, terms);
    for (guint i = 0; i < MIN(shapes->len, MAX_EXACT_SHAPES); i++)
        clr_add_exact_laws(laws, readings, &g_array_index(shapes, struct clr_shape, i),
                           CLR_FLOAT_INPUTS);
}

static bool has_fractions(const struct clr_readings *readings)
{
    for (guint i = 0; i < readings->list->len; i++) {
        const struct clr_law_inputs *inputs = &clr_reading_at(readings, i)->inputs;

        for (size_t j = 0; j < CLR_LAW_INPUTS; j++)
            if (inputs->at[j] != floor(inputs->at[j]))
                return true;
    }
    return false;
}

static void find_laws(struct clr_fit *fit)
{
    const struct clr_readings *readings = &fit->readings;
    g_autoptr(GArray) roundings = roundings_of(readings);
    g_autoptr(GArray) shapes = g_array_new(false, false, sizeof(struct clr_shape));

    for (size_t terms = 1; terms <= CLR_MAX_TERMS; terms++) {
        g_array_set_size(shapes, 0);
        for (guint i = 0; i < roundings->len; i++)
            clr_find_shapes(shapes, readings, g_array_index(roundings, struct clr_rounding, i),
                            terms);
        add_plain_laws(fit->laws, readings, shapes);
        fit->needed = fit->laws->len ? FORETOLD_BY_PLAIN_LAW : FORETOLD_BY_GUESS;
        if (!fit->laws->len)
            add_guesses(fit->laws, readings, shapes);
        if (fit->laws->len || is_borne_out(shapes, readings, terms))
            break;
    }
    /* Where 10*D is whole, int(D/0.1) may still be one less. */
    if (readings->destination.is_integer && (!fit->laws->len || has_fractions(readings)))
        clr_add_stepped_laws(fit->laws, readings);
    else if (!fit->laws->len && readings->destination.stored == CLR_TO_DOUBLE)
        add_doubles_of_floats(fit->laws, readings);
}

bool clr_fit_sees_alike(const struct clr_fit *fit, const struct clr_law_inputs *one,
                        const struct clr_law_inputs *other)
{
    for (size_t i = 0; i < CLR_LAUNCH_INPUT; i++)
        if (fit->used & 1U << i && !clr_same_real(one->at[i], other->at[i]))
            return false;
    return true;
}

static size_t launches_of(const struct clr_readings *readings)
{
    return readings->list->len / recordings_of(readings);
}

size_t clr_fit_launches(const struct clr_fit *fit)
{
    return launches_of(&fit->readings);
}

static bool is_new_among(const struct clr_fit *fit, const struct clr_readings *readings, size_t end,
                         const struct clr_law_inputs *inputs)
{
    for (size_t i = 0; i < end; i += launches_of(readings))
        if (clr_fit_sees_alike(fit, &clr_reading_at(readings, i)->inputs, inputs))
            return false;
    return true;
}

static bool gives_recording(const struct clr_law *law, const struct clr_readings *readings,
                            size_t first)
{
    for (size_t i = first; i < first + launches_of(readings); i++)
        if (!clr_law_gives(law, readings->destination, clr_reading_at(readings, i)))
            return false;
    return true;
}

/* A further rounding changes every other result that leans far. It rarely changes one that is
 * exact, and then only in the upper part of a binade. An integer or a variable that is passed on as
 * it is has hardly been through one. */
static float evidence_at(const struct clr_fit *fit, const struct clr_law_inputs *inputs,
                         double lean)
{
    const struct clr_law *law = clr_fit_law(fit);
    double value = clr_law_value(law, inputs);
    double height = isnormal(value) ? ldexp(fabs(value), -ilogb(value)) - 1 : 0;

    if (fit->readings.destination.is_integer || law->count == 1)
        return 1;
    return (float)fmin(1, 0.1 + 1.2 * fmax(fabs(lean), height / 6));
}

static float evidence_of_recording(const struct clr_fit *fit, const struct clr_readings *readings,
                                   size_t first)
{
    float evidence = 0;

    for (size_t i = first; i < first + launches_of(readings); i++) {
        const struct clr_law_inputs *inputs = &clr_reading_at(readings, i)->inputs;

        evidence = fmaxf(evidence,
                         evidence_at(fit, inputs, clr_law_margin(clr_fit_law(fit), inputs).lean));
    }
    return evidence;
}

/* If a rival was right, the recording has only chosen between them, and so costs half the trust. */
static void weigh_new_readings(struct clr_fit *fit, const struct clr_fit *earlier)
{
    const struct clr_readings *readings = &fit->readings;
    const struct clr_law *laws = (void *)earlier->laws->data;

    fit->foretold = earlier->foretold;
    fit->was_foretold = true;
    for (size_t i = earlier->readings.list->len; i < readings->list->len;
         i += launches_of(readings)) {
        guint right = 0;

        while (right < earlier->laws->len && !gives_recording(&laws[right], readings, i))
            right++;
        fit->was_foretold &= right == 0;
        if (right == earlier->laws->len)
            fit->foretold = 0;
        else if (right)
            fit->foretold /= 2;
        else if (is_new_among(earlier, readings, i, &clr_reading_at(readings, i)->inputs))
            fit->foretold += evidence_of_recording(earlier, readings, i);
    }
}

/* The guesses take long to make, and new readings only take from them. */
static void keep_guesses(struct clr_fit *fit, const struct clr_fit *earlier)
{
    if (earlier->needed != FORETOLD_BY_GUESS || earlier->laws->len >= CLR_MAX_LAWS ||
        clr_fit_law(earlier)->is_loose || fit->readings.destination.is_integer)
        return;
    fit->needed = earlier->needed;
    for (guint i = 0; i < earlier->laws->len; i++)
        clr_offer_law(fit->laws, &g_array_index(earlier->laws, struct clr_law, i), &fit->readings);
}

struct clr_fit *clr_fit_new(struct clr_readings readings, const struct clr_fit *earlier)
{
    struct clr_fit *fit = g_new(struct clr_fit, 1);

    *fit = (struct clr_fit){.readings = readings,
                            .laws = g_array_new(false, false, sizeof(struct clr_law))};
    if (earlier && earlier->laws->len) {
        weigh_new_readings(fit, earlier);
        keep_guesses(fit, earlier);
    }
    if (!fit->laws->len)
        find_laws(fit);
    for (guint i = 0; i < fit->laws->len; i++)
        fit->used |= clr_law_inputs_used(&g_array_index(fit->laws, struct clr_law, i));
    return fit;
}

void clr_fit_free(struct clr_fit *fit)
{
    if (!fit)
        return;
    g_array_unref(fit->readings.list);
    g_array_unref(fit->laws);
    g_free(fit);
}

static void look_at_launch(const struct clr_fit *fit, const struct clr_law_inputs *inputs,
                           struct clr_outlook *outlook)
{
    struct clr_destination destination = fit->readings.destination;
    const struct clr_law *laws = (void *)fit->laws->data;
    struct clr_law_margin margin = clr_law_margin(laws, inputs);
    struct clr_reading reading = {.inputs = *inputs, .value = clr_law_value(laws, inputs)};

    outlook->least_lean = fminf(outlook->least_lean, (float)margin.lean);
    outlook->most_lean = fmaxf(outlook->most_lean, (float)margin.lean);
    /* A host may print a whole number without its point, which makes it an integer. */
    outlook->is_unsure |=
        destination.is_text && !destination.is_integer && reading.value == floor(reading.value);
    if (!outlook->is_new)
        return;
    outlook->evidence = fmaxf(outlook->evidence, evidence_at(fit, inputs, margin.lean));
    outlook->is_split |= destination.is_integer && reading.value != floor(reading.value);
    for (guint i = 1; i < fit->laws->len && !outlook->is_split; i++)
        outlook->is_split = !clr_law_gives(&laws[i], destination, &reading);
    outlook->is_unsure |= outlook->is_split || margin.is_close || !isfinite(reading.value);
}

struct clr_outlook clr_fit_outlook(const struct clr_fit *fit, const struct clr_law_inputs *inputs)
{
    const struct clr_readings *readings = &fit->readings;
    struct clr_outlook outlook = {.is_new =
                                      is_new_among(fit, readings, readings->list->len, inputs)};
    struct clr_law_inputs own = *inputs;

    for (size_t i = 0; i < launches_of(readings); i++) {
        own.at[CLR_LAUNCH_INPUT] = clr_reading_at(readings, i)->inputs.at[CLR_LAUNCH_INPUT];
        look_at_launch(fit, &own, &outlook);
    }
    return outlook;
}
