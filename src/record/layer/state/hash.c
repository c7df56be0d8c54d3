#include "record/layer/state/hash.h"

XXH128_hash_t hash_rows(const struct clr_rows *rows)
{
    XXH3_state_t state;

    if (rows->height * rows->depth == 1)
        return XXH3_128bits(rows->start, rows->width);
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    for (size_t i = 0; i < rows->height * rows->depth; i++)
        XXH3_128bits_update(&state, clr_row(rows, i), rows->width);
    return XXH3_128bits_digest(&state);
}
