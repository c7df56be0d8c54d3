/* What a pass over a trace has counted. */
#ifndef CLR_GRAPH_RESOLVE_SUMMARY_H
#define CLR_GRAPH_RESOLVE_SUMMARY_H

#include "trace/codec/records.h"

#include <glib.h>

/* Zero it first, and clear it after. Its texts are interned. */
struct clr_summary {
    uint64_t records, launches, inputs, outputs, programs, binaries;
    uint64_t arguments_set, arguments_stored;
    uint64_t rejected;      /* The driver refused so many calls. */
    uint64_t device_memory; /* The recording's largest device had so much, or 0 if unknown. */
    struct clr_window_record window; /* Its kernel is NULL if the whole program was recorded. */
    uint64_t unwatched;    /* The trace may lack changes that were made to so many objects. */
    uint64_t printed_size; /* The trace holds so many bytes that kernels printed. */
    uint64_t last_id;
    GPtrArray *patches;        /* The trace was made with these. */
    GPtrArray *includes;       /* These are the paths of the embedded files. */
    GPtrArray *unrecorded;     /* These are the names of calls that the trace lacks. */
    const char *cut_short;     /* Unless it is NULL, it says why the program's end is missing. */
    const char *ended_in;      /* Unless it is NULL, a call of this kind never returned. */
    const char *last_function; /* Unless it is NULL, that was a call of this function. */
    uint64_t stalled_seconds;  /* That call had been open so long when the recording ended. */
    uint64_t exit_status;      /* It is as a shell gives it. */
};

struct clr_summary clr_summary_copy(const struct clr_summary *summary);
void clr_summary_clear(struct clr_summary *summary);

/* Whether the status is that of a signal which a process brings on itself. */
bool clr_is_crash(uint64_t exit_status);

/* The unrecorded calls as a list for a message, or NULL if there are none. */
char *clr_summary_unrecorded(const struct clr_summary *summary);

#endif
