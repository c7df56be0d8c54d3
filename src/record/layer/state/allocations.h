/* Finds shared virtual memory (SVM) and Intel's unified shared memory (USM), which calls name by an
 * address anywhere inside them. */
#ifndef CLR_RECORD_LAYER_STATE_ALLOCATIONS_H
#define CLR_RECORD_LAYER_STATE_ALLOCATIONS_H

#include "record/layer/state/memory.h"

/* This list has all live allocations, oldest first. The watch lock guards it, and is needed to add
 * or remove one. Removing drops the allocation's first reference. */
extern struct memory *allocations;
void allocation_add(struct memory *memory);
void allocation_remove(struct memory *memory);

/* Returns any allocation that overlaps these bytes, or NULL. */
struct memory *allocation_find(uintptr_t address, size_t size);

/* The area's memory is NULL unless one allocation holds all the bytes. With a size of 0, a pointer
 * just past an allocation counts as in it. */
struct area pointer_area(const void *pointer, size_t size);

#endif
