/* Turns what a point gave into its line of the result file. Any thread may call these. */
#ifndef CLR_POINTS_ROW_H
#define CLR_POINTS_ROW_H

#include "points/measure.h"
#include "points/space.h"

#define CLR_STATUS_OK "ok"

struct clr_result {
    uint64_t point;
    const char *failure; /* NULL, or its status; then it has nothing else */
    const unsigned char *const *outputs;
    const double *seconds; /* by measure, for those that are timed */
};

struct clr_lines {
    GString *text;
    uint64_t count, failed;
};

/* Also saves the point's files, which alone can fail. */
int clr_append_row(struct clr_lines *lines, const struct clr_space *space, const GArray *measures,
                   const struct clr_result *result, struct clr_error *err);

void clr_append_failed_row(struct clr_lines *lines, const struct clr_space *space, size_t measures,
                           uint64_t point, const char *status);

#endif
