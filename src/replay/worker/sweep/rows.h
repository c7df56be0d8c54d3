/* Measures points, here or in libuv's pool, and sends their rows to the supervisor in bunches. */
#ifndef CLR_REPLAY_WORKER_SWEEP_ROWS_H
#define CLR_REPLAY_WORKER_SWEEP_ROWS_H

#include "replay/worker/sweep/stage.h"

struct clr_rows_out;

/* The outputs of a batch. */
struct clr_block {
    struct clr_points points;
    const GPtrArray *outputs;
    char *const *failures; /* by point */
    /* Either makes all its outputs suspect. */
    bool is_damaged;  /* some point has stored into a guard */
    bool is_unsteady; /* some point's outputs differ between its two runs */
};

struct clr_rows_out *clr_rows_out_new(const struct clr_stage *stage, const GArray *measures);
void clr_rows_out_free(struct clr_rows_out *rows);

/* A careful stage's rows go out one by one, so that a crash is the next point's. */
struct clr_point_sink clr_rows_out_sink(struct clr_rows_out *rows);

void clr_rows_out_fail(struct clr_rows_out *rows, size_t measures, uint64_t point,
                       const char *status);

/* Starts on a block, which must stay as it is until it is gathered. */
void clr_rows_out_start(struct clr_rows_out *rows, struct clr_block block);
int clr_rows_out_gather(struct clr_rows_out *rows, struct clr_error *err);

/* Sends what is left. */
void clr_rows_out_send(struct clr_rows_out *rows);

/* Points `bytes` at each output of one point. */
void clr_block_outputs(const struct clr_block *block, const struct clr_stage *stage, size_t index,
                       const unsigned char **bytes);

#endif
