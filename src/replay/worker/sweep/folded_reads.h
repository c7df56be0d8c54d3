/* The members of a series are measured as they arrive, so that the host never holds them all. Such
 * a `folded` read gives a digest of its bytes, and then the value of each of its measures. */
#ifndef CLR_REPLAY_WORKER_SWEEP_FOLDED_READS_H
#define CLR_REPLAY_WORKER_SWEEP_FOLDED_READS_H

#include "points/measure.h"
#include "replay/engine/executor.h"

struct clr_folded_reads;

/* Chooses among the READ ops, and sets the `fold_offset` of their measures. Returns NULL if none is
 * folded. The last member of a series never is, so that a trial of the device has bytes to use. */
struct clr_folded_reads *clr_folded_reads_new(struct clr_executor *executor, GArray *measures,
                                              const GPtrArray *reads);
void clr_folded_reads_free(struct clr_folded_reads *folded);

/* How many bytes the output gives for one point; 0 if it is not folded. `folded` may be NULL. */
size_t clr_folded_size(const struct clr_folded_reads *folded, const struct clr_output *output);

/* Takes the place of a READ of the output, or of the outputs of many points back to back. `result`
 * has what each gives after the next clr_folded_reads_finish. */
int clr_folded_read(struct clr_folded_reads *folded, const struct clr_op *read,
                    struct clr_output *result, struct clr_error *err);

/* Waits for the reads so far, and measures them. `folded` may be NULL. */
int clr_folded_reads_finish(struct clr_folded_reads *folded, struct clr_error *err);

#endif
