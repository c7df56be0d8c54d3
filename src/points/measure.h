/* What a sweep takes from each point: the columns of its row, its saved files and its checks.
 * A column has a measure for each of its terms, and for each member of a term that is a series. */
#ifndef CLR_POINTS_MEASURE_H
#define CLR_POINTS_MEASURE_H

#include "patch/outputs.h"
#include "points/column.h"
#include "points/observed.h"
#include "points/verify.h"

enum clr_measure_kind { CLR_MEASURE_COLUMN, CLR_MEASURE_SAVE, CLR_MEASURE_VERIFY };

struct clr_measure {
    enum clr_measure_kind kind;
    const char *label; /* for messages; interned */
    const char *name;  /* of the output, or a glob of the kernels to time; interned */
    struct clr_output_choice output;
    size_t read; /* The caller sets this to the output's index among a point's reads. */

    const struct clr_measure_function *function; /* NULL unless it is a column */
    struct clr_term *term;                       /* the same */
    struct clr_column *column;                   /* The first of a column's measures owns this. */
    size_t later;                   /* So many members of its series follow it in the array. */
    struct clr_selection selection; /* Its count is 0 without brackets. */
    struct clr_observed observed;   /* It has no bytes without a file. */
    unsigned char *recorded;        /* The caller loads this if the function needs it. */
    const char *path;               /* of --save or --stack */
    bool is_stacked;                /* It is a save whose bytes go with the row. */
    bool is_reduced;                /* The read gives parts in the place of bytes: see parts.h. */
    size_t part_offset;             /* This measure's are so many bytes into them. */
    bool is_folded; /* Unless it is reduced, the read gives its value as a struct clr_number. */
    size_t fold_offset;

    /* In a function, the saves of the points go here in place of files, so many bytes apart. */
    unsigned char *destination;
    size_t destination_stride;

    /* For --verify. clr_load_plan sets all but `expected`. */
    const struct clr_expected *expected;
    bool host_has_it;           /* The output is patched, and its read has completed. */
    uint64_t choices_before;    /* How many choices the host had made by then: see feedback.h. */
    struct clr_expected strict; /* It takes the place of `expected` if the host may act on it. */
};

/* Call these in this order: before the patches are ready, after that, and once an output's size
 * is known. `verification` may be NULL. The array has the columns first, and is NULL on failure.
 * The settings and the space must outlive it. */
GArray *clr_measures_parse(const struct clr_sweep_settings *settings, const struct clr_space *space,
                           const struct clr_verification *verification, struct clr_patches *patches,
                           struct clr_error *err);
int clr_measures_find_types(GArray *measures, struct clr_patches *patches, struct clr_error *err);
int clr_measure_fit(struct clr_measure *measure, size_t size, struct clr_error *err);

/* Finds what is wrong with the texts of the measures, without a trace. */
int clr_measures_check(const struct clr_sweep_settings *settings, const struct clr_space *space,
                       struct clr_error *err);

/* The value of a column that is not timed, from its output's bytes or from the output's parts. */
struct clr_number clr_measure_bytes(const struct clr_measure *measure, const unsigned char *bytes);
struct clr_number clr_measure_parts(const struct clr_measure *measure, const unsigned char *parts);

/* Whether a device first takes the distance of each selected element from its reference. The second
 * returns those references, to free. */
bool clr_measure_takes_distances(const struct clr_measure *measure);
double *clr_measure_reference(const struct clr_measure *measure);

/* Goes through the measures of one output, with one step for a whole series. */
#define CLR_EACH_MEASURE_OF(measures, output, measure) \
    for (size_t cursor_ = 0; ((measure) = clr_next_measure_of(measures, output, &cursor_));)
struct clr_measure *clr_next_measure_of(const GArray *measures, const struct clr_output *output,
                                        size_t *cursor);

/* Whether any of them takes the time of this kernel. */
bool clr_measures_time(const GArray *measures, const char *kernel);

bool clr_measure_needs_recording(const struct clr_measure *measure);
bool clr_measure_times(const struct clr_measure *measure, const char *kernel);

static inline bool clr_measure_is_timed(const struct clr_measure *measure)
{
    return measure->function && measure->function->source == CLR_FROM_TIMES;
}

static inline struct clr_measure *clr_measure_at(const GArray *measures, size_t index)
{
    return &g_array_index(measures, struct clr_measure, index);
}

/* The index of the next measure that is no member of the same series. */
static inline size_t clr_measure_after(const GArray *measures, size_t index)
{
    return index + 1 + clr_measure_at(measures, index)->later;
}

#endif
