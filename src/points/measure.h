/* What a sweep takes from each point: the columns of its row, its saved files and its checks. */
#ifndef CLR_POINTS_MEASURE_H
#define CLR_POINTS_MEASURE_H

#include "patch/outputs.h"
#include "points/reductions.h"
#include "points/verify.h"
#include "replay/protocol/protocol.h"

enum clr_measure_kind {
    CLR_MEASURE_NUMBER, /* from an output */
    CLR_MEASURE_TIME,
    CLR_MEASURE_SPREAD,
    CLR_MEASURE_SAVE, /* these two have no column */
    CLR_MEASURE_VERIFY,
};

struct clr_measure {
    enum clr_measure_kind kind;
    const char *label; /* for messages; interned */
    const char *name;  /* of the output, or a glob of the kernels to time; interned */
    struct clr_output_choice output;
    size_t read; /* which of a point's outputs that is; the caller sets it */

    const struct clr_reduction *reduction; /* NULL for OUT[i] */
    size_t index;
    unsigned char *recorded; /* the caller loads it, if clr_measure_needs_recording */
    const char *path;

    /* For --verify. The loader sets all but the first. */
    const struct clr_expected *expected;
    bool host_has_it;           /* The output is patched, and its read has completed. */
    uint64_t choices_before;    /* The host had made that many by then: see struct clr_feedback. */
    struct clr_expected strict; /* It takes the place of `expected` if the host may act on it. */
};

/* In this order: before the patches are ready, after it, and once an output's size is known.
 * `verification` may be NULL. The first gives an array to unref, or NULL. */
GArray *clr_measures_parse(const struct clr_job_message *job,
                           const struct clr_verification *verification, struct clr_patches *patches,
                           struct clr_error *err);
int clr_measures_find_types(GArray *measures, struct clr_patches *patches, struct clr_error *err);
int clr_measure_fit(struct clr_measure *measure, size_t size, struct clr_error *err);

bool clr_measure_needs_recording(const struct clr_measure *measure);
bool clr_measure_times(const struct clr_measure *measure, const char *kernel);

static inline bool clr_measure_is_timed(const struct clr_measure *measure)
{
    return measure->kind == CLR_MEASURE_TIME || measure->kind == CLR_MEASURE_SPREAD;
}

static inline struct clr_measure *clr_measure_at(const GArray *measures, size_t index)
{
    return &g_array_index(measures, struct clr_measure, index);
}

/* Whether the text is `time` or `spread`, of any kernels. */
bool clr_is_time_measure(const char *text);

/* Tells a column of a result file from a target's. */
bool clr_looks_like_measure(const char *text);

#endif
