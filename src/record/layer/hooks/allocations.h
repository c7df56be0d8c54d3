/* Allocating and freeing SVM and USM. */
#ifndef CLR_RECORD_LAYER_HOOKS_ALLOCATIONS_H
#define CLR_RECORD_LAYER_HOOKS_ALLOCATIONS_H

/* Call this before the driver frees the memory. */
void allocation_forget(const void *pointer);

#endif
