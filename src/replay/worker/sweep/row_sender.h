/* Measures points, here or in libuv's pool, and sends their rows to the host in bunches. */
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
    bool is_damaged;  /* Some point has stored into a guard. */
    bool is_unsteady; /* Some point's outputs differ between its two runs. */
};

struct clr_row_sender *clr_row_sender_new(const struct clr_prepared_plan *prepared,
                                          const GArray *measures, size_t columns);
void clr_row_sender_free(struct clr_row_sender *sender);

/* A careful plan's rows go out one by one, so that a crash is the next point's. */
struct clr_point_sink clr_row_sender_sink(struct clr_row_sender *sender);

/* Sends that many rows, which have no measures and this status. */
void clr_send_failed_rows(size_t columns, size_t count, const char *status);

/* Starts on a block, which must stay as it is until it is gathered. */
void clr_row_sender_start(struct clr_row_sender *sender, struct clr_block block);
int clr_row_sender_gather(struct clr_row_sender *sender, struct clr_error *err);

/* Sends the rows that it holds, but for those of a block that is not gathered. */
void clr_row_sender_send(struct clr_row_sender *sender);

/* Points `bytes` at each output of one point. */
void clr_block_outputs(const struct clr_block *block, const struct clr_prepared_plan *prepared,
                       size_t index, const unsigned char **bytes);

#endif
