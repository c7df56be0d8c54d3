/* An output whose measures the device computes, so that only their parts cross the bus. */
#ifndef CLR_REPLAY_WORKER_SWEEP_REDUCED_OUTPUT_H
#define CLR_REPLAY_WORKER_SWEEP_REDUCED_OUTPUT_H

#include "points/measure.h"
#include "replay/engine/executor.h"

struct clr_reduced_output;

/* Starts the builds for all the measures of this output, and sets their `part_offset`. NULL, with
 * the reason, if one of them needs its bytes on the host. */
struct clr_reduced_output *clr_reduced_output_new(struct clr_executor *executor, GArray *measures,
                                                  const struct clr_output *output,
                                                  struct clr_error *err);
void clr_reduced_output_free(void *output);

/* Lets what was made for `model` serve another member of its series too, and returns it, to free
 * once more. NULL if that has other measures, another shape, or a reference of its own. */
struct clr_reduced_output *clr_reduced_output_share(struct clr_reduced_output *reduced,
                                                    GArray *measures,
                                                    const struct clr_output *model,
                                                    const struct clr_output *output);

int clr_reduced_output_build(const struct clr_reduced_output *output, struct clr_error *err);

/* The bytes of one point's parts. They change with any byte of the output, so whatever compares
 * runs can compare these. */
size_t clr_reduced_size(const struct clr_reduced_output *output);

/* Takes the place of a READ of the output, or of the outputs of many points back to back. The
 * READ's `output` gets the parts of each. */
int clr_reduced_output_read(struct clr_reduced_output *output, const struct clr_op *read,
                            struct clr_error *err);

/* How many steps one work-item took in a row for these parts: see kernels/reduce.cl. */
uint64_t clr_reduced_steps(const struct clr_reduced_output *output, const unsigned char *parts);

/* Drops all that it keeps on the device, which a store out of bounds may have reached. */
void clr_reduced_output_forget(struct clr_reduced_output *output);

#endif
