/* Measures each point, and sends the rows to the supervisor in bunches. */
#ifndef CLR_SWEEP_ROWS_H
#define CLR_SWEEP_ROWS_H

#include "sweep/measure.h"
#include "sweep/stage.h"

struct clr_rows_out;

/* A careful stage's rows go out one by one, so that a crash is the next point's. */
struct clr_rows_out *clr_rows_out_new(const struct clr_stage *stage, const GArray *measures);
struct clr_point_sink clr_rows_out_sink(struct clr_rows_out *rows);

/* Sends what is left. */
void clr_rows_out_free(struct clr_rows_out *rows);

#endif
