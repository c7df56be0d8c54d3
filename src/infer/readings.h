/* What the recordings show of one number that the host computes. */
#ifndef CLR_INFER_READINGS_H
#define CLR_INFER_READINGS_H

#include "infer/law.h"

#include <math.h>

struct clr_reading {
    struct clr_law_inputs inputs;
    double value;     /* A macro's is as it is written, and may have more bits than its type. */
    size_t recording; /* The readings come in the order of their recordings. */
};

/* Where the number goes. */
struct clr_destination {
    enum clr_rounding_kind stored; /* It is CLR_TO_DOUBLE for an integer. */
    bool is_integer;
    bool is_text; /* The host has printed it, as the value of a macro. */
};

struct clr_readings {
    struct clr_destination destination;
    GArray *list; /* of struct clr_reading */
};

static inline const struct clr_reading *clr_reading_at(const struct clr_readings *readings,
                                                       size_t index)
{
    return &g_array_index(readings->list, struct clr_reading, index);
}

/* The number as a kernel gets it. An integer has no -0. */
static inline double clr_as_stored(struct clr_destination destination, double value)
{
    if (destination.is_integer)
        return value == 0 ? 0 : value;
    return clr_rounding_apply((struct clr_rounding){.kind = destination.stored}, value);
}

static inline bool clr_law_gives(const struct clr_law *law, struct clr_destination destination,
                                 const struct clr_reading *reading)
{
    return clr_same_real(clr_as_stored(destination, clr_law_value(law, &reading->inputs)),
                         clr_as_stored(destination, reading->value));
}

/* The latest readings come first here, as they were chosen to tell laws apart. */
static inline bool clr_law_gives_all(const struct clr_law *law, const struct clr_readings *readings)
{
    for (size_t i = readings->list->len; i-- > 0;)
        if (!clr_law_gives(law, readings->destination, clr_reading_at(readings, i)))
            return false;
    return true;
}

/* Adds the law to an array if it gives all readings, and the array is not full. */
enum { CLR_MAX_LAWS = 8192 };

static inline void clr_offer_law(GArray *laws, const struct clr_law *law,
                                 const struct clr_readings *readings)
{
    if (laws->len < CLR_MAX_LAWS && clr_law_gives_all(law, readings))
        g_array_append_vals(laws, law, 1);
}

#endif
