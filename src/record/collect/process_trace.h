/* Takes one process's entries from the spool, and writes its trace. */
#ifndef CLR_RECORD_COLLECT_PROCESS_TRACE_H
#define CLR_RECORD_COLLECT_PROCESS_TRACE_H

#include "trace/codec/spool.h"

#include <glib.h>

/* What became of one process's recording. */
struct clr_recording {
    char *path; /* NULL if no trace was written */
    size_t size;
    uint64_t launches, binaries, unwatched;
    GPtrArray *unrecorded;  /* the names of what the trace lacks, ended by NULL */
    char *cut_short;        /* why the trace lacks the program's end, or "" */
    char *spared;           /* NULL, or the name that it was to have, whose file was kept */
    bool is_recoverable;    /* it could not be written whole, and the spool has all the rest */
    struct clr_error error; /* its code is 0 unless the recording failed, at the start or midway */
};

/* What all processes of one recording share. */
struct clr_spool {
    char *folder;
    struct clr_spool_control *control;
    struct clr_texts program;
    struct clr_site_lookup *lookup;
    bool recovering;    /* an earlier collector began it, so nothing is deleted until the end */
    bool spare_earlier; /* no file may be replaced, as the user has not just named it */
};

/* A failure, here or later, is left in the recording. */
struct clr_process_trace *clr_process_trace_open(const struct clr_spool *spool, unsigned index,
                                                 const char *path);
void clr_process_trace_close(void *trace);
const struct clr_recording *clr_process_trace_recording(const struct clr_process_trace *trace);

bool clr_process_trace_is_running(const struct clr_process_trace *trace);

/* How soon more will be waiting. A stream of payloads would fill the ring during a usual pause. */
enum clr_backlog { CLR_BACKLOG_NONE, CLR_BACKLOG_STREAMING, CLR_BACKLOG_WAITING };

/* Takes some of what the process has stored. */
enum clr_backlog clr_process_trace_poll(struct clr_process_trace *trace);
/* Takes the rest, and gives the trace its name. */
void clr_process_trace_finish(struct clr_process_trace *trace, struct clr_ending ending);

#endif
