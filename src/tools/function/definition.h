/* A function as the sweep that its worker is to prepare, and what the host keeps between calls. */
#ifndef CLR_TOOLS_FUNCTION_DEFINITION_H
#define CLR_TOOLS_FUNCTION_DEFINITION_H

#include "points/space.h"
#include "tools/sweep/recovery.h"

#include <clreplay/function.h>

struct clr_function_output {
    bool is_array, is_series;
    /* This is the element and shape for one point. Where it has axes, it is of the latest call. */
    struct clr_ndarray one;
};

struct clr_function_definition {
    char **parameters, **output_texts, **packed_options;
    struct clr_space space; /* Its axes tell what a new number costs for each parameter. */
    struct clr_function_output *outputs;
    size_t output_count, measure_count;
    /* The latest arrays of one point had so many bytes in all. It is 0 before the first. */
    size_t array_bytes;

    struct clr_message set_up;
    struct clr_recovery recovery;
};

/* It must then stay in its place. Clear it even after a failure. */
int clr_function_define(struct clr_function_definition *definition,
                        const struct clr_replay_options *replay,
                        const struct clr_function_options *options, struct clr_error *err);
void clr_function_definition_clear(struct clr_function_definition *definition);

/* Grants those that its measures compare with. */
void clr_grant_files_of_function(struct clr_grants *grants,
                                 const struct clr_function_definition *definition);

#endif
