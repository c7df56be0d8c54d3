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
};

#endif
