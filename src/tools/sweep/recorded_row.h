/* A point's row from the outputs that the trace of its run holds, with no device. */
#ifndef CLR_TOOLS_SWEEP_RECORDED_ROW_H
#define CLR_TOOLS_SWEEP_RECORDED_ROW_H

#include "points/rows.h"
#include "points/space.h"

struct clr_recorded_point {
    const struct clr_sweep_settings *settings; /* Their measures and files are all of reads. */
    const struct clr_space *space;
    uint64_t point;
    const char *trace;
    const char *reference; /* the trace for maxerr and --verify, or NULL without those */
    uint64_t launches;     /* It is set to how many the program has made. */
};

int clr_add_recorded_row(struct clr_rows *rows, struct clr_recorded_point *point,
                         struct clr_error *err);

#endif
