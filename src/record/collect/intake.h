/* The collector's side of one process: takes its entries from the spool and writes its trace. */
#ifndef CLR_RECORD_COLLECT_INTAKE_H
#define CLR_RECORD_COLLECT_INTAKE_H

#include "trace/codec/spool.h"

#include <glib.h>

/* What became of one process's recording. */
struct clr_recording {
    char *path; /* NULL if no trace was written */
    size_t size;
    uint64_t launches, binaries, unwatched;
    GPtrArray *unrecorded;  /* names of calls, then NULL */
    char *cut_short;        /* why the trace lacks the program's end, or "" */
    char *spared;           /* NULL, or the name that it was to have, whose file stays */
    bool is_recoverable;    /* it could not be written whole, and the spool has all the rest */
    struct clr_error error; /* code 0 unless the recording failed, at the start or midway */
};

/* What all intakes of a spool share. */
struct clr_spool {
    char *folder;
    struct clr_spool_control *control;
    struct clr_texts program;
    bool recovering;    /* an earlier collector began it; delete nothing until all is written */
    bool spare_earlier; /* never replace a file, as the user has not just named it */
};

struct clr_intake;

/* A failure, here or later, is left in the recording. */
struct clr_intake *clr_intake_open(const struct clr_spool *spool, unsigned index, const char *path);
void clr_intake_close(void *intake);
const struct clr_recording *clr_intake_recording(const struct clr_intake *intake);

bool clr_intake_is_running(const struct clr_intake *intake);
/* Takes some of what the process has stored. Returns whether more is waiting. */
bool clr_intake_poll(struct clr_intake *intake);
/* Takes the rest, and gives the trace its name. */
void clr_intake_finish(struct clr_intake *intake, struct clr_ending ending);

#endif
