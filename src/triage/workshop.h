/* Makes traces from traces, in a temporary folder, on one supervisor's device. */
#ifndef CLR_TRIAGE_WORKSHOP_H
#define CLR_TRIAGE_WORKSHOP_H

#include "base/scratch.h"
#include "replay/supervisor.h"

struct clr_workshop {
    struct clr_supervisor *supervisor;
    double timeout;
    struct clr_scratch scratch;
    unsigned files;
};

int clr_workshop_open(struct clr_workshop *workshop, struct clr_error *err);
/* Removes the folder. */
void clr_workshop_close(struct clr_workshop *workshop);

/* A new name in the folder. */
char *clr_workshop_path(struct clr_workshop *workshop);

/* These return the new trace's path, or NULL. The first gives the launches from `first` to `last`,
 * which may be UINT64_MAX, with zeros for the outputs; the second has this device's outputs. */
char *clr_workshop_cut(struct clr_workshop *workshop, const char *trace, uint64_t first,
                       uint64_t last, struct clr_error *err);
char *clr_workshop_refresh(struct clr_workshop *workshop, const char *trace, struct clr_error *err);

/* Copies a trace out of the folder. */
int clr_workshop_deliver(const char *trace, const char *path, struct clr_error *err);

#endif
