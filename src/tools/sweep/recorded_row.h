/* A point's row from the outputs that a trace holds, with no device. */
#ifndef CLR_TOOLS_SWEEP_RECORDED_ROW_H
#define CLR_TOOLS_SWEEP_RECORDED_ROW_H

#include "points/rows.h"

int clr_add_recorded_row(struct clr_rows *rows, const struct clr_sweep_settings *settings,
                         const struct clr_space *space, uint64_t point, struct clr_reader *reader,
                         struct clr_error *err);

#endif
