/* Memory that the host can reach, but may change only inside a map: the arrays behind
 * CL_MEM_USE_HOST_PTR, and coarse SVM and device USM on a CPU. Programs do change it without a map.
 * Every driver lets them before an array's first use, and drivers for CPUs do at any time.
 *
 * So the memory is hashed when the program has waited for the commands that write it, and again at
 * its next use. The caller holds the watch lock, except to create the array of a new buffer. */
#ifndef CLR_RECORD_LAYER_WATCH_HOST_ARRAYS_H
#define CLR_RECORD_LAYER_WATCH_HOST_ARRAYS_H

#include "record/layer/watch/accesses.h"

void host_array_created(struct memory *memory, const struct clr_rows *rows);
/* Call it for any allocation that is about to be freed. */
void host_array_forget(struct memory *memory);

/* Before a command, records what the host has changed. If it only reads, `call` may be NULL. */
void host_array_check(struct enqueue *call, struct access access);
/* After the command, remembers it until it ends, if it writes. */
void host_array_add_writer(const struct enqueue *call, struct access access);

/* These do the same for all allocations, since a launch may write any through a stored pointer. */
void host_arrays_before_launch(struct enqueue *call);
void host_arrays_after_launch(const struct enqueue *call);

/* Each block may hash as much of the allocations as a whole recording. */
void host_arrays_renew_allowance(void);

/* Hashes the arrays whose writers have all ended. */
void host_arrays_hash_finished(void);

#endif
