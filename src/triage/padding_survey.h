/* Finds the padding of struct and three-lane vector values in a trace's inputs, by the types of the
 * kernel arguments that take them. It runs none of the trace's kernels. */
#ifndef CLR_TRIAGE_PADDING_SURVEY_H
#define CLR_TRIAGE_PADDING_SURVEY_H

#include "patch/oracle.h"
#include "trace/reader.h"
#include "triage/padding_use.h"

/* Padding that is not all zeros, and that is cleared or kept as a whole: that of one argument's
 * values, or of the uploads that one buffer gets for one type. */
struct clr_padding_group {
    char *name; /* as in blur.settings */
    enum clr_padding_use use;
    bool is_chosen; /* to be cleared; the caller sets it */
};

struct clr_padding_survey {
    GPtrArray *groups;
    GPtrArray *unknown;       /* the names of arguments whose layout could not be had */
    const char *needs_device; /* NULL, or the first of those that seems to be a struct */
    bool has_results;         /* of a type that has padding */
    bool has_digests;         /* of any output */
    struct clr_padding_places *places;
};

/* The oracle may be NULL. Clear the survey even after a failure. */
int clr_padding_survey_read(struct clr_padding_survey *survey, struct clr_reader *reader,
                            struct clr_oracle *oracle, bool only_arguments, struct clr_error *err);
void clr_padding_survey_clear(struct clr_padding_survey *survey);

/* These clear the padding of the chosen groups: in the value of an argument, and in the payload of
 * the record with that number. The second is only worth calling if the last says so. */
void clr_padding_clear_argument(const struct clr_padding_survey *survey,
                                const struct clr_kernel *kernel, size_t index, unsigned char *bytes,
                                size_t size);
void clr_padding_clear_record(const struct clr_padding_survey *survey,
                              const struct clr_record *record, uint64_t number,
                              unsigned char *bytes, size_t size);
bool clr_padding_is_in_record(const struct clr_padding_survey *survey,
                              const struct clr_record *record, uint64_t number);

#endif
