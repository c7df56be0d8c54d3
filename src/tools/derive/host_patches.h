/* Patches that this process applies to a trace, or only holds against one. Nothing runs but probes.
 */
#ifndef CLR_TOOLS_DERIVE_HOST_PATCHES_H
#define CLR_TOOLS_DERIVE_HOST_PATCHES_H

#include "patch/patches.h"

struct clr_host_patches {
    struct clr_catalog catalog;
    struct clr_patches *patches;
};

/* Reads the trace, rewinds it, and makes the patches ready. Those that match nothing are skipped.
 * The struct must not move. Clear it even after a failure. */
int clr_host_patches_init(struct clr_host_patches *host, struct clr_reader *reader,
                          struct clr_texts sets, struct clr_probe_cache *probes,
                          struct clr_error *err);
void clr_host_patches_clear(struct clr_host_patches *host);

/* Returns those that match something in the trace, or all of them if that cannot be told. */
GStrv clr_matching_patches(const char *trace, struct clr_texts sets,
                           struct clr_probe_cache *probes);

#endif
