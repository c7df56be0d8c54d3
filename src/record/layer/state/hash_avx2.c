/* xxHash picks its vectors when it is compiled, and the layer cannot use the library's dispatcher.
 * Without this pragma the function is as right, and half as fast. */
#if defined(__x86_64__) && !defined(__clang__)
#pragma GCC target("avx2")
#endif

#include "record/layer/state/hash.h"

XXH128_hash_t hash_bytes_with_avx2(const void *bytes, size_t size)
{
    return XXH3_128bits(bytes, size);
}
