/* Tells whether host memory has changed, and stands in for outputs under --outputs hash. */
#ifndef CLR_RECORD_LAYER_STATE_HASH_H
#define CLR_RECORD_LAYER_STATE_HASH_H

#include "trace/codec/rows.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Returns the XXH3-128 of the rows without their padding. */
XXH128_hash_t hash_rows(const struct clr_rows *rows);

#endif
