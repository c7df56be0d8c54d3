/* Makes traces from traces, in a temporary folder, on one supervisor's device. */
#ifndef CLR_TOOLS_DERIVE_WORKSHOP_H
#define CLR_TOOLS_DERIVE_WORKSHOP_H

#include "base/scratch.h"
#include "patch/oracle.h"
#include "replay/session/session.h"
#include "replay/worker/derive/observe_job.h"
#include "tools/derive/observed.h"

/* Zeroed, it is closed. */
struct clr_workshop {
    /* These three are NULL if the machine has no device. */
    struct clr_supervisor *supervisor;
    const struct clr_found_device *device;
    struct clr_oracle *oracle;

    struct clr_reader *reader; /* of the trace that it was opened for */
    double timeout;
    struct clr_scratch scratch;
    unsigned files;
    GHashTable *failed_probes; /* a set of digests, as the oracle asks again after a failure */
    struct clr_error stop;     /* a signal that came while the oracle was asking */
};

/* Chooses a device for the trace. That there is none is an error only if the options name one or
 * `needs_device` is set. The workshop must not move; close it even after a failure. */
int clr_workshop_open(struct clr_workshop *workshop, const struct clr_supervisor_options *options,
                      const char *trace, bool needs_device, struct clr_error *err);
/* Removes the folder. */
void clr_workshop_close(struct clr_workshop *workshop);

/* These change the device, and keep the folder. */
int clr_workshop_choose(struct clr_workshop *workshop, const struct clr_supervisor_options *options,
                        const char *trace, struct clr_error *err);
void clr_workshop_drop_device(struct clr_workshop *workshop);

/* A new name in the folder. */
char *clr_workshop_path(struct clr_workshop *workshop);

/* Removes a file of the folder and frees its name, which may be NULL. */
void clr_workshop_discard(char *path);

/* These return the new trace's path, or NULL. The first gives the launches from `first` to `last`,
 * which may be UINT64_MAX, and expects nothing of them; the second has this device's outputs. */
char *clr_workshop_cut(struct clr_workshop *workshop, const char *trace, uint64_t first,
                       uint64_t last, struct clr_error *err);
char *clr_workshop_refresh(struct clr_workshop *workshop, const char *trace, struct clr_error *err);

/* One replay on this supervisor's device; NULL if it fails. `margin` is for CLR_OBSERVE_BOUNDS. */
struct clr_observed *clr_workshop_observe(struct clr_workshop *workshop,
                                          struct clr_supervisor *supervisor, const char *trace,
                                          enum clr_observe_part part, size_t margin,
                                          struct clr_error *err);

/* Fails if a signal has kept the oracle from answering. */
static inline int clr_workshop_check(const struct clr_workshop *workshop, struct clr_error *err)
{
    if (workshop->stop.code)
        *err = workshop->stop;
    return workshop->stop.code ? -1 : 0;
}

/* Copies a trace out of the folder. */
int clr_workshop_deliver(const char *trace, const char *path, struct clr_error *err);

#endif
