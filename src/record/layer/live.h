/* The layer's end of trace/codec/live.h. Nothing here runs unless `record` was given patches. */
#ifndef CLR_RECORD_LAYER_LIVE_H
#define CLR_RECORD_LAYER_LIVE_H

#include "record/layer/journal.h"
#include "trace/codec/live.h"

struct reply {
    struct clr_live_head head;
    char *bytes;
    struct reply *prev, *next;
};

/* Where a probe is built and run. */
struct probe_site {
    cl_context context;
    cl_device_id device;
};

/* Keeps a record for the next question, if it bears on patches. */
void live_mirror_locked(const struct clr_record *record, const struct clr_rows *data);

/* Whether so many have been kept that any launch should ask. */
bool live_is_behind(void);

/* What this thread does between the two is a patch's work, not the program's. */
void live_begin_own_work(void);
void live_end_own_work(void);

/* Returns the replies, of which the last is DONE. NULL if the call must fail; the user has been
 * told why. */
struct reply *live_ask(const struct clr_record *question, struct probe_site site);
void replies_free(struct reply *replies);

void live_leave_parent(void);

#endif
