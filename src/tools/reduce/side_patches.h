/* Keeps the patches of both sides aimed at the same launches and programs, from try to try. The
 * sessions borrow the call's two lists, so each of the functions that aim sets those. */
#ifndef CLR_TOOLS_REDUCE_SIDE_PATCHES_H
#define CLR_TOOLS_REDUCE_SIDE_PATCHES_H

#include "graph/source/probe_cache.h"
#include "tools/reduce/editable_trace.h"
#include "tools/run/tool_call.h"

struct clr_side_patches {
    struct clr_tool_call *call;
    struct clr_patch_lists *given, *present;
    GHashTable
        *by_trace; /* This has the lists of each trace that has been the best, by its path. */
};

void clr_side_patches_init(struct clr_side_patches *sides, struct clr_tool_call *call);
void clr_side_patches_clear(struct clr_side_patches *sides);

/* Aims at that trace or a copy of it. One that has not been noted is numbered as the user's is. */
void clr_aim_at_trace(struct clr_side_patches *sides, const char *trace);
/* Aims at what would be written of the editable trace now. */
void clr_aim_at_edit(struct clr_side_patches *sides, const struct clr_editable *editable);
/* Aims at that cut of the trace. Returns false if the patches cannot follow it. */
bool clr_aim_at_cut(struct clr_side_patches *sides, const char *trace, uint64_t first,
                    uint64_t last, bool keeps_start);
/* Aims at the trace, without the patches that match nothing in it, as `compare` needs them. */
void clr_aim_at_result(struct clr_side_patches *sides, const char *trace,
                       struct clr_probe_cache *probes);

/* Notes that the present aim is right for this trace. */
void clr_note_aim(struct clr_side_patches *sides, const char *trace);

#endif
