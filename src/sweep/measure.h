/* One column of results: a number computed from an output. Always on the host and in element
 * order, so that it is the same for every executor and device. */
#ifndef CLR_SWEEP_MEASURE_H
#define CLR_SWEEP_MEASURE_H

#include "graph/catalog.h"

struct clr_measure {
    const struct clr_reduction *reduction; /* NULL for OUT[i] */
    struct clr_output_choice output;
    size_t index;
    unsigned char *recorded; /* the caller loads it, if clr_measure_needs_recording */
};

int clr_measure_parse(struct clr_measure *measure, const char *text,
                      const struct clr_catalog *catalog, const struct clr_type_oracle *oracle,
                      struct clr_error *err);
bool clr_measure_needs_recording(const struct clr_measure *measure);
const char *clr_measure_take(const struct clr_measure *measure, const unsigned char *bytes,
                             char text[CLR_NUMBER_TEXT]);

#endif
