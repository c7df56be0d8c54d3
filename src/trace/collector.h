/* Turns a spool into trace files, one for each process, while the processes run. */
#ifndef CLR_TRACE_COLLECTOR_H
#define CLR_TRACE_COLLECTOR_H

#include "trace/spool.h"

#include <glib.h>

struct clr_collector;

/* What became of one process's recording. */
struct clr_recording {
    char *path; /* NULL if no trace was written */
    size_t size;
    uint64_t launches, binaries;
    GPtrArray *unrecorded;  /* names of calls, then NULL */
    char *cut_short;        /* why the trace lacks the program's end, or "" */
    struct clr_error error; /* code 0 unless the recording failed, at the start or midway */
};

/* Makes a spool under TMPDIR. The first trace goes to `path`, the others to STEM.N.EXTENSION. */
struct clr_collector *clr_collector_open(const char *path, struct clr_texts program,
                                         struct clr_spool_options options, struct clr_error *err);
const char *clr_collector_folder(const struct clr_collector *collector);
const struct clr_spool_control *clr_collector_control(const struct clr_collector *collector);

/* Takes some of what the processes have stored. Returns whether more is waiting. */
bool clr_collector_poll(struct clr_collector *collector);

/* Takes the rest, given the program's exit status as a shell reports it. Returns the number of
 * recordings. */
size_t clr_collector_finish(struct clr_collector *collector, int exit_status);
const struct clr_recording *clr_collector_recording(const struct clr_collector *collector,
                                                    size_t index);

/* Removes the spool. */
void clr_collector_close(struct clr_collector *collector);

#endif
