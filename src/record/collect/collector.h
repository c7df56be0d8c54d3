/* Turns a spool into trace files, one for each process, while the processes run. */
#ifndef CLR_RECORD_COLLECT_COLLECTOR_H
#define CLR_RECORD_COLLECT_COLLECTOR_H

#include "record/collect/process_trace.h"

struct clr_collector;

/* Makes a spool under TMPDIR. The first trace goes to `path`, the others to STEM.N.EXTENSION. */
struct clr_collector *clr_collector_open(const char *path, struct clr_texts program,
                                         const struct clr_spool_options *options,
                                         struct clr_error *err);
/* Takes over a spool whose collector died or ran out of room. With no `path`, the traces get the
 * names that they were to have, but replace nothing. */
struct clr_collector *clr_collector_recover(const char *folder, const char *path,
                                            struct clr_error *err);
/* Lists the user's spools under TMPDIR that have no collector. */
GPtrArray *clr_abandoned_spools(void);

const struct clr_spool *clr_collector_spool(const struct clr_collector *collector);
/* Takes some of what the processes have stored. Returns the milliseconds until the next poll. */
int clr_collector_poll(struct clr_collector *collector);
/* Returns the id of a recorded process that has not ended, or 0. */
int clr_collector_running_process(struct clr_collector *collector);
/* Takes the rest, and returns the number of recordings. A recovery ignores `ending`. */
size_t clr_collector_finish(struct clr_collector *collector, struct clr_ending ending);
const struct clr_recording *clr_collector_recording(const struct clr_collector *collector,
                                                    size_t index);
/* Removes the spool, unless `recover` can make more of it. */
void clr_collector_close(struct clr_collector *collector);

#endif
