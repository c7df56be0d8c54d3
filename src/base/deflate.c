#include "base/deflate.h"

#include <glib.h>
#include <zlib.h>

/* Above this size, a better level would keep the user waiting for a few percent. */
enum { MAX_SLOWLY_PACKED = 256 << 10 };

char *clr_deflate_to_base64(const void *bytes, size_t size)
{
    uLongf length = compressBound(size);
    g_autofree unsigned char *packed = g_malloc(length);
    int level = size > MAX_SLOWLY_PACKED ? Z_BEST_SPEED : Z_DEFAULT_COMPRESSION;

    if (compress2(packed, &length, bytes, size, level) != Z_OK)
        g_error("out of memory");
    return g_base64_encode(packed, length);
}
