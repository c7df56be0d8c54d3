/* Tells whether host memory has changed, and stands in for outputs under --outputs hash. */
#ifndef CLR_RECORD_LAYER_STATE_HASH_H
#define CLR_RECORD_LAYER_STATE_HASH_H

#include "trace/codec/rows.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

XXH128_hash_t hash_bytes_with_avx2(const void *bytes, size_t size);

/* Returns the XXH3-128, with the widest vectors that the processor has. */
static inline XXH128_hash_t hash_bytes(const void *bytes, size_t size)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return hash_bytes_with_avx2(bytes, size);
#endif
    return XXH3_128bits(bytes, size);
}

/* Returns the XXH3-128 of the rows without their padding. */
XXH128_hash_t hash_rows(const struct clr_rows *rows);

#endif
