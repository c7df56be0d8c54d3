/* Measures points, here or in libuv's pool, and sends their rows to the supervisor in bunches. */
#ifndef CLR_REPLAY_WORKER_SWEEP_ROW_SENDER_H
#define CLR_REPLAY_WORKER_SWEEP_ROW_SENDER_H

#include "replay/worker/sweep/prepared_plan.h"

struct clr_row_sender;

/* The outputs of a batch. */
struct clr_block {
    struct clr_points points;
    const GPtrArray *outputs;
    const GPtrArray
        *bytes;            /* These are the outputs', for threads that must not ask the executor. */
    char *const *failures; /* by point */
    /* Either makes all its outputs suspect. */
    bool is_damaged;  /* some point has stored into a guard */
    bool is_unsteady; /* some point's outputs differ between its two runs */
};

struct clr_row_sender *clr_row_sender_new(const struct clr_prepared_plan *prepared,
                                          const GArray *measures);
void clr_row_sender_free(struct clr_row_sender *rows);

/* A careful plan's rows go out one by one, so that a crash is the next point's. */
struct clr_point_sink clr_row_sender_sink(struct clr_row_sender *rows);

void clr_row_sender_fail(struct clr_row_sender *rows, size_t measures, uint64_t point,
                         const char *status);

/* Starts on a block, which must stay as it is until it is gathered. */
void clr_row_sender_start(struct clr_row_sender *rows, struct clr_block block);
int clr_row_sender_gather(struct clr_row_sender *rows, struct clr_error *err);

/* Sends what is left. */
void clr_row_sender_send(struct clr_row_sender *rows);

/* Points `bytes` at each output of one point. */
void clr_block_outputs(const struct clr_block *block, const struct clr_prepared_plan *prepared,
                       size_t index, const unsigned char **bytes);

#endif
