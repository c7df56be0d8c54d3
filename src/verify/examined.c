#include "verify/examined.h"

#include "verify/packed.h"

#include <math.h>

enum {
    ORDER_FACTOR = 16,
    /* A number that depends on the order may keep its value by chance, but not with all these. */
    NEIGHBOURS = 8,
    SPREAD_SHIFT = 48,
};

static size_t count_numbers(const struct clr_examined *examined)
{
    return clr_count_numbers(&examined->doubt.fields, examined->doubt.size);
}

bool clr_examined_load(struct clr_examined *examined, const struct clr_history *history,
                       struct clr_location location, size_t size)
{
    const struct clr_location_history *found = clr_history_find(history, location);
    struct clr_doubt *doubt = &examined->doubt;

    *examined = (struct clr_examined){0};
    if (!found || !found->doubt || g_bytes_get_size(found->doubt) != sizeof *doubt)
        return false;
    memcpy(doubt, g_bytes_get_data(found->doubt, NULL), sizeof *doubt);
    if (doubt->size != size || !clr_fields_are_sound(&doubt->fields) ||
        doubt->number >= count_numbers(examined)) {
        *doubt = (struct clr_doubt){0};
        return false;
    }
    if (!found->sensitivities)
        return true;
    examined->numbers = g_new(struct clr_sensitivity, count_numbers(examined));
    if (!clr_unpack_array(found->sensitivities, examined->numbers,
                          count_numbers(examined) * sizeof *examined->numbers))
        clr_examined_clear(examined);
    return true;
}

void clr_examined_store(const struct clr_examined *examined, struct clr_history *history,
                        struct clr_location location)
{
    struct clr_location_history *found = clr_history_at(history, location);

    clr_history_set_array(history, &found->doubt,
                          g_bytes_new(&examined->doubt, sizeof examined->doubt));
    if (examined->numbers)
        clr_history_set_array(
            history, &found->sensitivities,
            clr_pack_array(examined->numbers, count_numbers(examined) * sizeof *examined->numbers));
}

void clr_examined_clear(struct clr_examined *examined)
{
    g_clear_pointer(&examined->numbers, g_free);
}

/* The order of the results is that of the distances. */
static uint16_t shorten(double distance)
{
    uint64_t bits;

    memcpy(&bits, &distance, sizeof bits);
    return (uint16_t)(bits >> SPREAD_SHIFT);
}

double *clr_examined_moves(const struct clr_examined *examined)
{
    double *moves;

    if (!examined->numbers || !examined->doubt.has_run[CLR_EXPERIMENT_NUDGE])
        return NULL;
    moves = g_new(double, count_numbers(examined));
    for (size_t i = 0; i < count_numbers(examined); i++) {
        uint64_t bits = (uint64_t)examined->numbers[i].spread << SPREAD_SHIFT;

        memcpy(&moves[i], &bits, sizeof bits);
    }
    return moves;
}

static bool is_about_order(enum clr_experiment experiment)
{
    return experiment == CLR_EXPERIMENT_REPEAT || experiment == CLR_EXPERIMENT_REVERSE;
}

void clr_examined_note(struct clr_examined *examined, enum clr_experiment experiment,
                       const unsigned char *plain, const unsigned char *changed)
{
    struct clr_doubt *doubt = &examined->doubt;
    size_t count = count_numbers(examined);

    doubt->has_run[experiment] = true;
    if (!examined->numbers)
        examined->numbers = g_new0(struct clr_sensitivity, count);
    if (memcmp(plain, changed, doubt->size) == 0)
        return;
    for (size_t i = 0; i < count; i++) {
        struct clr_sensitivity *number = &examined->numbers[i];
        double distance = clr_number_distance(&doubt->fields, plain, changed, i);

        if (distance == 0)
            continue;
        doubt->has_moved[experiment] = true;
        number->experiments = (uint16_t)(number->experiments | 1U << experiment);
        if (is_about_order(experiment))
            doubt->order_distance = fmax(doubt->order_distance, distance);
        else if (experiment != CLR_EXPERIMENT_FILL && isfinite(distance) &&
                 shorten(distance) > number->spread)
            number->spread = shorten(distance);
    }
    if (is_about_order(experiment) &&
        !clr_is_permutation(&doubt->fields, plain, changed, doubt->size))
        doubt->order_changes_values = true;
}

void clr_examined_forget(struct clr_examined *examined)
{
    memset(examined->doubt.has_moved, 0, sizeof examined->doubt.has_moved);
    clr_examined_clear(examined);
}

static bool has_moved(const struct clr_examined *examined, size_t number,
                      enum clr_experiment experiment)
{
    return examined->numbers[number].experiments >> experiment & 1;
}

static bool follows_order(const struct clr_examined *examined, size_t number, double error,
                          enum clr_experiment experiment)
{
    const struct clr_doubt *doubt = &examined->doubt;
    size_t step = doubt->fields.count;
    size_t end = MIN(number + NEIGHBOURS * step + 1, count_numbers(examined));

    if (has_moved(examined, number, experiment))
        return error <= ORDER_FACTOR * doubt->order_distance;
    for (size_t i = number - MIN(number / step, NEIGHBOURS) * step; i < end; i += step)
        if (has_moved(examined, i, experiment))
            return experiment == CLR_EXPERIMENT_REVERSE && error <= doubt->order_distance;
    return false;
}

enum clr_excuse clr_examined_excuse(const struct clr_examined *examined, size_t number,
                                    double error)
{
    const struct clr_doubt *doubt = &examined->doubt;

    if (!examined->numbers)
        return CLR_NO_EXCUSE;
    if (has_moved(examined, number, CLR_EXPERIMENT_FILL))
        return CLR_EXCUSE_UNINITIALISED;
    /* Where a race moves numbers too, how far the nudges have moved them says nothing. */
    if (doubt->freedom != CLR_EXACT && !doubt->has_moved[CLR_EXPERIMENT_REPEAT] &&
        (has_moved(examined, number, CLR_EXPERIMENT_UNFUSE) ||
         (has_moved(examined, number, CLR_EXPERIMENT_NUDGE) && !doubt->is_lone)) &&
        shorten(error / CLR_MOVE_FACTOR) <= examined->numbers[number].spread)
        return CLR_EXCUSE_SENSITIVE;
    if (!doubt->order_changes_values)
        return CLR_NO_EXCUSE;
    if (follows_order(examined, number, error, CLR_EXPERIMENT_REVERSE))
        return CLR_EXCUSE_ORDER;
    if (follows_order(examined, number, error, CLR_EXPERIMENT_REPEAT))
        return CLR_EXCUSE_VARIES;
    return CLR_NO_EXCUSE;
}
