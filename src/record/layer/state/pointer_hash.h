/* uthash, for tables whose keys are pointers. */
#ifndef CLR_RECORD_LAYER_STATE_POINTER_HASH_H
#define CLR_RECORD_LAYER_STATE_POINTER_HASH_H

#include <stdint.h>

#define HASH_POINTER(pointer) ((unsigned)((uintptr_t)(pointer)*0x9e3779b97f4a7c15U >> 32))
#define HASH_FUNCTION(key, length, hash) ((hash) = HASH_POINTER(*(void *const *)(key)))
#include <uthash.h>

#endif
