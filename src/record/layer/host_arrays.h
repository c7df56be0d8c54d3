/* Memory that the host can reach, and that OpenCL wants a map for: the arrays behind
 * CL_MEM_USE_HOST_PTR, and coarse SVM and device USM on a CPU. Programs change it without a map,
 * and drivers let them: all before an array's first use, and those for CPUs at any time.
 *
 * So it is hashed when the program has waited for the commands that write it, and again at its next
 * use. All but host_array_created need the lock of uses.h. */
#ifndef CLR_RECORD_LAYER_HOST_ARRAYS_H
#define CLR_RECORD_LAYER_HOST_ARRAYS_H

#include "record/layer/uses.h"

void host_array_created(struct memory *memory, const struct clr_rows *rows);
/* Takes NULL. */
void host_array_free(struct host_array *array);

/* Before and after a command that uses it. An access that only reads needs no `call`. */
void host_array_check(struct enqueue *call, struct access access);
void host_array_follow(const struct enqueue *call, struct access access);
/* In their place, for the allocations around a launch. It may write any, through a stored pointer.
 */
void host_arrays_before_launch(struct enqueue *call);
void host_arrays_after_launch(const struct enqueue *call);
void host_arrays_settle(void);

#endif
