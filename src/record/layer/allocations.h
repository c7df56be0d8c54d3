/* Shared virtual memory and Intel's unified shared memory, which calls name by address. */
#ifndef CLR_RECORD_LAYER_ALLOCATIONS_H
#define CLR_RECORD_LAYER_ALLOCATIONS_H

#include "record/layer/memory.h"

/* All live ones, oldest first. Under the lock of uses.h. */
extern struct memory *allocations;

/* Its memory is NULL unless one allocation holds all of it. With a size of 0, an allocation's end
 * counts as in it. */
struct area pointer_area(const void *pointer, size_t size);
/* Before the driver frees it. */
void allocation_forget(const void *pointer);

#endif
