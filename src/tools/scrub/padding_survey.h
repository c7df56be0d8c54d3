/* Finds the padding of struct and three-lane vector values in a trace's inputs, by the types of the
 * kernel arguments that take them. It runs none of the trace's kernels. */
#ifndef CLR_TOOLS_SCRUB_PADDING_SURVEY_H
#define CLR_TOOLS_SCRUB_PADDING_SURVEY_H

#include "tools/scrub/kernel_objects.h"
#include "tools/scrub/padding_uploads.h"

struct clr_padding_survey {
    bool only_values; /* The caller sets this to leave buffers alone. */

    GPtrArray *groups;
    GPtrArray *unknown;       /* These name the arguments whose layout is not known. */
    const char *needs_device; /* This is the first of them that has a source, or NULL. */
    bool has_results;         /* Some memory's type has padding. */
    bool has_digests;         /* Some output is stored as a digest. */

    struct clr_padding_masks masks;
    struct clr_kernel_objects objects;
    struct clr_padding_uploads *uploads;
    GHashTable *values;         /* This has the by-value arguments that have a group. */
    GHashTable *without_layout; /* This is the set of names that have been looked into. */
};

/* The probes may be NULL. Clear the survey even after a failure. */
int clr_padding_survey_read(struct clr_padding_survey *survey, struct clr_reader *reader,
                            struct clr_probe_cache *probes, struct clr_error *err);
void clr_padding_survey_clear(struct clr_padding_survey *survey);

/* Clears the padding in a copy of an argument's value, if its group is chosen. */
void clr_padding_clear_value(const struct clr_padding_survey *survey,
                             const struct clr_kernel *kernel, size_t index, unsigned char *bytes,
                             size_t size);

#endif
