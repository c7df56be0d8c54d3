#include "verify/packed.h"

#include <zstd.h>

enum { FASTEST_LEVEL = 1 };

GBytes *clr_pack_array(const void *array, size_t size)
{
    size_t room = ZSTD_compressBound(size);
    void *packed = g_malloc(room);
    size_t used = ZSTD_compress(packed, room, array, size, FASTEST_LEVEL);

    if (ZSTD_isError(used))
        g_error("cannot compress %zu bytes: %s", size, ZSTD_getErrorName(used));
    return g_bytes_new_take(g_realloc(packed, used), used);
}

bool clr_unpack_array(GBytes *packed, void *array, size_t size)
{
    return ZSTD_decompress(array, size, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed)) ==
           size;
}
