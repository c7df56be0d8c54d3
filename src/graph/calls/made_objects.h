/* Adds to a call that makes something what the records after it say: its code, its contents, its
 * devices and its kernels' names. */
#ifndef CLR_GRAPH_CALLS_MADE_OBJECTS_H
#define CLR_GRAPH_CALLS_MADE_OBJECTS_H

#include "graph/calls/regions.h"
#include "graph/calls/survey.h"
#include "graph/resolve/route.h"

struct clr_made_objects {
    struct clr_reader *reader;
    const struct clr_survey *survey;
    struct clr_regions *regions;
    GHashTable *fixed_kernels; /* This set has the kernel objects that require a sub-group size. */
};

void clr_made_objects_init(struct clr_made_objects *made, struct clr_reader *reader,
                           const struct clr_survey *survey, struct clr_regions *regions);
void clr_made_objects_clear(struct clr_made_objects *made);

/* `item` is the action of the call. The resolver must have taken the record. */
int clr_made_objects_take_record(struct clr_made_objects *made, struct clr_resolver *resolver,
                                 struct clr_pending_action *item, const struct clr_record *record,
                                 struct clr_error *err);
/* Takes any call, once it has its results. */
void clr_made_objects_take_call(struct clr_made_objects *made, struct clr_resolver *resolver,
                                struct clr_call *call);
void clr_made_objects_forget(struct clr_made_objects *made, uint64_t id);

bool clr_made_kernel_fixes_sub_groups(const struct clr_made_objects *made, uint64_t id);

#endif
