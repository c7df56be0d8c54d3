/* The insides of the public objects. */
#ifndef CLR_API_OBJECTS_H
#define CLR_API_OBJECTS_H

#include "replay/session/session.h"
#include "trace/reader.h"

#include <clreplay/clreplay.h>

struct clr_trace {
    struct clr_reader *reader;
    struct clr_trace_info info;
    GStringChunk *texts; /* of that */
};

struct clr_replay {
    GStringChunk *copies; /* of the caller's texts */
    struct clr_session_options options;
    struct clr_job_message job; /* without its patches */
    GPtrArray *patches;
    char **allow;

    struct clr_run_result run;
    GStringChunk *texts;         /* of that */
    GHashTable *outputs;         /* GBytes, by name */
    struct clr_arguments *given; /* a copy of the options that a sweep has rows for */
    struct clr_sweep_result *sweep;
    struct clr_triage_result triage;
    GStringChunk *triage_texts;
};

struct clr_job_message clr_replay_job(const struct clr_replay *replay);

/* Fills `own` from a struct of any release. Fails if that uses a member which this one lacks. */
int clr_take_options(void *own, size_t size, const void *given, struct clr_error *err);

#endif
