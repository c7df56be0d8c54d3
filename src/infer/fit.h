/* All the laws that give the bits of one number in each recording so far, and how far they are
 * borne out by recordings that came after them. */
#ifndef CLR_INFER_FIT_H
#define CLR_INFER_FIT_H

#include "infer/readings.h"

struct clr_fit {
    struct clr_readings readings;
    GArray *laws;  /* The first is the likeliest. There may be none. */
    unsigned used; /* It has a bit for each input that some law takes. */
    /* The first law has foretold recordings with so much evidence, and needs so much. */
    float foretold;
    unsigned needed;
    bool was_foretold; /* The first law of the earlier fit gives all readings. */
};

/* Takes the readings. `earlier` is NULL, or the fit of their first recordings. */
struct clr_fit *clr_fit_new(struct clr_readings readings, const struct clr_fit *earlier);
void clr_fit_free(struct clr_fit *fit);

static inline const struct clr_law *clr_fit_law(const struct clr_fit *fit)
{
    return fit->laws->len ? &g_array_index(fit->laws, struct clr_law, 0) : NULL;
}

/* Each recording has a reading for each of so many launches. */
size_t clr_fit_launches(const struct clr_fit *fit);

/* What the laws say about one point of a sweep. The point's values are new unless some recording
 * has had those that the laws take. */
struct clr_outlook {
    bool is_new;
    bool is_split; /* The laws disagree, so a recording would rule some out. */
    bool
        is_unsure; /* They are split, or no recording elsewhere can tell what the host does here. */
    float least_lean, most_lean; /* over its launches; see struct clr_law_margin */
    /* A recording here would halve so many times the chance of a law that lacks one of the host's
     * roundings. It is at most 1. */
    float evidence;
};

/* The fit must have a law. */
struct clr_outlook clr_fit_outlook(const struct clr_fit *fit, const struct clr_law_inputs *inputs);

/* Whether two points have the same values for all variables that the laws take. */
bool clr_fit_sees_alike(const struct clr_fit *fit, const struct clr_law_inputs *one,
                        const struct clr_law_inputs *other);

#endif
