/* Runs ops on the device. An executor owns the driver's queues, memory, kernels and events for the
 * objects that its ops name. Each goes when its object does, or with the executor. */
#ifndef CLR_REPLAY_ENGINE_EXECUTOR_H
#define CLR_REPLAY_ENGINE_EXECUTOR_H

#include "replay/engine/allocations.h"
#include "trace/reader.h"

struct clr_executor;

/* New memory is zero on some drivers and dirty on others, so the executor fills whatever is used
 * before it is written with the byte `filler`. The reader loads payloads. */
struct clr_executor *clr_executor_new(struct clr_device *device, struct clr_reader *reader,
                                      unsigned char filler);
void clr_executor_free(struct clr_executor *executor);

/* A careful executor waits after each command, so that a fault shows where it is. */
void clr_executor_be_careful(struct clr_executor *executor, bool careful);

/* Lets events tell times. Call it before the first op. */
void clr_executor_profile(struct clr_executor *executor);

/* Lets the same ops run again, as if on a new executor: memory counts as unwritten, and the
 * variables of programs start anew. Queues, buffers, images, kernels and their arguments stay. */
int clr_executor_restart(struct clr_executor *executor, struct clr_error *err);

int clr_execute(struct clr_executor *executor, const struct clr_op *op, struct clr_error *err);
int clr_executor_flush(struct clr_executor *executor, struct clr_error *err);
int clr_executor_finish(struct clr_executor *executor, struct clr_error *err);

/* Waits for a READ's bytes, as a RESULT does. The output can then serve another READ. */
int clr_executor_collect(struct clr_executor *executor, const struct clr_output *output,
                         struct clr_error *err);

/* After either wait, these give the output's bytes, until its next READ. In the second, which is to
 * unref, pointers into shared memory have the addresses that they had in the recording. */
const unsigned char *clr_executor_bytes(const struct clr_executor *executor,
                                        const struct clr_output *output);
GBytes *clr_executor_result(const struct clr_executor *executor, const struct clr_output *output);

/* Gives the output these bytes, as if a READ had ended. */
void clr_executor_give(struct clr_executor *executor, const struct clr_output *output,
                       const void *bytes);

/* Whether the output was read from memory that no command had used. */
bool clr_executor_read_unused_memory(const struct clr_executor *executor,
                                     const struct clr_output *output);

/* Before their first READs: lets a GPU write the outputs while the host goes on, if the driver can.
 */
void clr_executor_pin(struct clr_executor *executor, const GPtrArray *outputs);

/* These read a part, or all, of a buffer or image after the commands so far. They return bytes to
 * free, or NULL. The last gives pointers into shared memory their recorded addresses. */
void *clr_executor_fetch_part(struct clr_executor *executor, struct clr_side from,
                              struct clr_extent extent, struct clr_error *err);
void *clr_executor_fetch(struct clr_executor *executor, struct clr_memory *memory,
                         struct clr_error *err);
void *clr_executor_fetch_as_recorded(struct clr_executor *executor, struct clr_memory *memory,
                                     struct clr_error *err);

/* Shows `look` the bytes that the last of those would return, if possible without a copy. */
int clr_executor_view(struct clr_executor *executor, struct clr_memory *memory,
                      void (*look)(void *context, const void *bytes, size_t size), void *context,
                      struct clr_error *err);

/* Gives all of a buffer or image these bytes, after the commands so far. */
int clr_executor_store(struct clr_executor *executor, struct clr_memory *memory, const void *bytes,
                       struct clr_error *err);

/* The memory that commands have used and the program has not released, in the order of the ids. */
GPtrArray *clr_executor_list_memory(const struct clr_executor *executor);

/* Makes the driver's kernel ahead of its first launch. */
int clr_executor_create_kernel(struct clr_executor *executor, const struct clr_kernel *kernel,
                               struct clr_error *err);
/* The kernel's next launch finds the variables of its program as they start. */
void clr_executor_reset_kernel(struct clr_executor *executor, const struct clr_kernel *kernel);

/* These are NULL if the driver has no such object yet. */
cl_kernel clr_executor_kernel(const struct clr_executor *executor, const struct clr_kernel *kernel);
cl_event clr_executor_event(const struct clr_executor *executor, const struct clr_event *event);

/* Frees the storage of a buffer or image that no later op names, although its object lives on. */
void clr_executor_drop(struct clr_executor *executor, const struct clr_memory *memory);

struct clr_storage *clr_executor_storage(const struct clr_executor *executor,
                                         const struct clr_memory *memory);
struct clr_device *clr_executor_device(const struct clr_executor *executor);
struct clr_allocations *clr_executor_allocations(struct clr_executor *executor);
bool clr_executor_has_filled(const struct clr_executor *executor);

#endif
