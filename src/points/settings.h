/* What a sweep was asked to do. The host sends the options that have a row in the option table, so
 * a worker has the same structs. */
#ifndef CLR_POINTS_SETTINGS_H
#define CLR_POINTS_SETTINGS_H

#include "base/texts.h"

#include <clreplay/sweep.h>

struct clr_sweep_settings {
    struct clr_replay_options replay;
    struct clr_sweep_options options; /* with its defaults filled in: a `warmup` of 0 is none */
    struct clr_texts columns, cells;  /* of the points file; the cells are row after row */

    /* The trace may be of the program's run at one point. The cells are then that point's values,
     * which has this number. The trace has its patches already, so none is applied. */
    bool is_run_of_point;
    uint64_t point;
};

#endif
