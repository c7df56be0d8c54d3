/* The arithmetic of a trace's kernels. */
#ifndef CLR_VERIFY_KERNEL_ARITHMETIC_H
#define CLR_VERIFY_KERNEL_ARITHMETIC_H

#include "clc/arithmetic.h"
#include "graph/objects.h"

/* Keeps the answers, as a source can be large. Free it with g_hash_table_unref. */
GHashTable *clr_arithmetic_cache_new(void);

/* That of the origin's kernel. Any other command is exact. */
struct clr_arithmetic clr_kernel_arithmetic(GHashTable *cache, const struct clr_origin *origin);

#endif
