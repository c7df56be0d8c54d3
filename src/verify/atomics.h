/* Whether a kernel's results may depend on the order in which its work-items run. */
#ifndef CLR_VERIFY_ATOMICS_H
#define CLR_VERIFY_ATOMICS_H

#include "graph/objects.h"

/* Keeps the answers, as a source can be large. Free it with g_hash_table_unref. */
GHashTable *clr_atomics_cache_new(void);

/* Whether the origin's kernel, or a function that it calls, names an atomic operation. False if
 * there is no kernel, or the trace has no source for it. */
bool clr_uses_atomics(GHashTable *cache, const struct clr_origin *origin);

/* Whether the kernel stores into the origin's argument at an index that comes from an atomic
 * operation. */
bool clr_is_indexed_by_atomics(GHashTable *cache, const struct clr_origin *origin);

#endif
