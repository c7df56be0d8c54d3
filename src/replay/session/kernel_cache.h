/* The folder in which confined drivers keep compiled kernels. A hostile trace can fill it with any
 * code, so each trace has its own, in a place where no unconfined driver looks. */
#ifndef CLR_REPLAY_SESSION_KERNEL_CACHE_H
#define CLR_REPLAY_SESSION_KERNEL_CACHE_H

#include "base/error.h"

/* A zeroed one is closed. */
struct clr_kernel_cache {
    char *path;
    int lock; /* It keeps other processes from removing the folder. */
};

/* `trace` is NULL for workers that only list their devices. Each `variant` has a cache of its own.
 * It is any text, or NULL for the usual cache. */
int clr_kernel_cache_open(struct clr_kernel_cache *cache, const char *trace, const char *variant,
                          struct clr_error *err);
void clr_kernel_cache_close(struct clr_kernel_cache *cache);

#endif
