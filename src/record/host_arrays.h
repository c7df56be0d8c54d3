/* The arrays behind CL_MEM_USE_HOST_PTR. OpenCL wants a map around each change, but programs do
 * without, and drivers let them: all before the first use, and those for CPUs at any time.
 *
 * So an array is hashed when the program has waited for the commands that write it, and again at
 * its next use. All but host_array_created need the lock of uses.h. */
#ifndef CLR_RECORD_HOST_ARRAYS_H
#define CLR_RECORD_HOST_ARRAYS_H

#include "record/uses.h"

void host_array_created(struct memory *memory, const struct clr_rows *rows);
/* Before and after a command that uses it. An access that only reads needs no `call`. */
void host_array_check(struct enqueue *call, struct access access);
void host_array_follow(const struct enqueue *call, struct access access);
void host_arrays_settle(void);

#endif
