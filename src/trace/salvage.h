/* Makes a trace that opens of what a full disk has taken. */
#ifndef CLR_TRACE_SALVAGE_H
#define CLR_TRACE_SALVAGE_H

#include "trace/names.h"
#include "trace/writer.h"

struct clr_salvage {
    struct clr_writer *writer;
    struct clr_outfile *file; /* it is closed */
    const char *draft, *path;
    bool keeps_draft; /* as a second name, so that a recovery does not depend on the first */
    struct clr_record end;
};

/* Replaces no file. Returns what it has added to the path, to free, or NULL if nothing is left. */
char *clr_salvage(const struct clr_salvage *salvage, struct clr_replaceable *written);

#endif
