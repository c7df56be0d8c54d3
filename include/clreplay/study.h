/* Reading a sweep's result file: its columns as arrays, its best point and its page. */
#ifndef CLREPLAY_STUDY_H
#define CLREPLAY_STUDY_H

#include <clreplay/sweep.h>

CLR_BEGIN_DECLARATIONS

enum clr_study_role {
    CLR_STUDY_POINT,
    CLR_STUDY_TARGET,
    CLR_STUDY_MEASURE,
    CLR_STUDY_REMARK, /* a column about the run, such as `device` or `status` */
};

enum clr_study_type {
    CLR_STUDY_REAL,     /* double, with NaN for an empty cell */
    CLR_STUDY_INTEGER,  /* int64_t, with 0 for an empty cell */
    CLR_STUDY_UNSIGNED, /* uint64_t, likewise; a hash is one */
    CLR_STUDY_TEXT,     /* uint64_t, which is an index into the column's `texts` */
};

/* A target is of integers if all its values are written as such. A measure is real, unless it has
 * integers that a double would round. */
struct clr_study_column {
    const char *name;
    enum clr_study_role role;
    enum clr_study_type type;
    bool is_hash, is_series;
    size_t width;             /* A row has this many values: one, or the most that a series has. */
    const void *values;       /* They come row by row. */
    const char *const *texts; /* These are the distinct ones, as they first appear. */
};

struct clr_study {
    size_t rows;                                   /* They are in the order of their points. */
    const struct clr_study_column *const *columns; /* The list ends with NULL. */
    const char *const *devices;                    /* These have run the points. */
};

/* Only the label beside the file, FILE.json, tells targets from measures. Without it, all such
 * columns count as measures. */
CLR_API struct clr_study *clr_study_read(const char *path, struct clr_error *err);
CLR_API void clr_study_free(struct clr_study *study);

/* Fails unless some point is ok and has a number. The result lasts until the next such call. */
CLR_API const struct clr_sweep_best *clr_study_best(struct clr_study *study, const char *measure,
                                                    bool maximize, struct clr_error *err);

/* Returns the page of `clreplay sweep --html`, which lasts until the next such call. The goal may
 * be NULL. */
CLR_API const char *clr_study_page(struct clr_study *study, const char *goal, bool maximize,
                                   struct clr_error *err);

CLR_END_DECLARATIONS

#endif
