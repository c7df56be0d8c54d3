/* One column of results: a number computed from an output. Always on the host and in element
 * order, so that it is the same for every executor and device. */
#ifndef CLR_SWEEP_MEASURE_H
#define CLR_SWEEP_MEASURE_H

#include "patch/outputs.h"

struct clr_measure {
    const struct clr_reduction *reduction; /* NULL for OUT[i] */
    const char *name;                      /* of the output; interned */
    struct clr_output_choice output;
    size_t index;
    unsigned char *recorded; /* the caller loads it, if clr_measure_needs_recording */
};

/* In this order: before the patches are ready, after it, and once the output's size is known. */
int clr_measure_parse(struct clr_measure *measure, const char *text, struct clr_patches *patches,
                      struct clr_error *err);
int clr_measure_find_type(struct clr_measure *measure, struct clr_patches *patches,
                          struct clr_error *err);
int clr_measure_fit(struct clr_measure *measure, size_t size, struct clr_error *err);

bool clr_measure_needs_recording(const struct clr_measure *measure);
const char *clr_measure_take(const struct clr_measure *measure, const unsigned char *bytes,
                             char text[CLR_NUMBER_TEXT]);

#endif
