/* Includes xxhash so that XXH3 uses the widest vectors that the processor has, where the library
 * was built for that. With AVX2 it is over twice as fast. */
#ifndef CLR_TRACE_FAST_HASH_H
#define CLR_TRACE_FAST_HASH_H

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

#endif
