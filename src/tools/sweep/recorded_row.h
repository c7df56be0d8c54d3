/* A point's row from the outputs that a trace holds, with no device. */
#ifndef CLR_TOOLS_SWEEP_RECORDED_ROW_H
#define CLR_TOOLS_SWEEP_RECORDED_ROW_H

#include "points/row.h"

int clr_append_recorded_row(struct clr_lines *lines, const struct clr_space *space,
                            const struct clr_job_message *job, uint64_t point, const char *trace,
                            struct clr_error *err);

#endif
