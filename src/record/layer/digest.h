#ifndef CLR_RECORD_LAYER_DIGEST_H
#define CLR_RECORD_LAYER_DIGEST_H

#include "trace/codec/spool_writer.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* XXH3-128 of the rows without their padding. */
XXH128_hash_t digest_of(const struct clr_rows *rows);

#endif
