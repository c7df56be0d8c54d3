/* Runs ops on the device. `run`, both sweep executors and the probes all go through it. */
#ifndef CLR_REPLAY_ENGINE_EXECUTOR_H
#define CLR_REPLAY_ENGINE_EXECUTOR_H

#include "replay/engine/allocations.h"
#include "trace/reader.h"

struct clr_executor;

/* New memory is zero on some drivers and dirty on others, so the executor fills whatever is used
 * before it is written with the byte `filler`. `reader` loads payloads. */
struct clr_executor *clr_executor_new(struct clr_device *device, struct clr_reader *reader,
                                      unsigned char filler);
void clr_executor_free(struct clr_executor *executor);

/* A careful executor waits after each command, so that a fault shows where it is. */
void clr_executor_be_careful(struct clr_executor *executor, bool careful);

/* Before its first op: lets the events of its own queue tell times. */
void clr_executor_profile(struct clr_executor *executor);

/* After a RESULT, the output's bytes are there. */
int clr_execute(struct clr_executor *executor, const struct clr_op *op, struct clr_error *err);

/* The same wait for a READ's bytes. The output can then serve another READ. */
int clr_executor_collect(struct clr_executor *executor, struct clr_output *output,
                         struct clr_error *err);
/* All bytes of a buffer or image after the commands so far, to free. NULL on failure. */
void *clr_executor_fetch(struct clr_executor *executor, struct clr_memory *memory,
                         struct clr_error *err);

int clr_executor_flush(struct clr_executor *executor, struct clr_error *err);
int clr_executor_finish(struct clr_executor *executor, struct clr_error *err);
struct clr_allocations *clr_executor_allocations(struct clr_executor *executor);
bool clr_executor_has_filled(const struct clr_executor *executor);

#endif
