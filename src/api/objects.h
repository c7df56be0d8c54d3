/* This defines the public objects. */
#ifndef CLR_API_OBJECTS_H
#define CLR_API_OBJECTS_H

#include "base/activity.h"
#include "replay/session/session.h"
#include "trace/reader.h"

#include <clreplay/clreplay.h>

struct clr_trace {
    struct clr_reader *reader;
    char *full_path;
    struct clr_trace_info info;
    GStringChunk *texts;                /* It holds the texts of that. */
    struct clr_recorded_arrays *arrays; /* The first clr_trace_read makes it. */
};

struct clr_replay {
    /* These are its path as messages spell it and from the root, or NULL. */
    char *trace, *full_path;
    /* These hold a copy of the caller's options, but for the device, callback and patches. */
    struct clr_arguments *given;
    char *device, *wrap;
    char **environment;
    struct clr_session_options options;
    struct clr_activity_listener activity;
    struct clr_interrupt_watch interrupts;
    GPtrArray *patches;
    struct clr_session *session; /* The first run opens it. */

    /* These are the latest results of each kind. */
    struct clr_last_run *run;
    struct clr_sweep_result *sweep;
    struct clr_triage_result triage;
    GStringChunk *triage_texts;
};

/* Returns its options as a caller would give them, with its present patches. They are only lent. */
struct clr_replay_options clr_replay_present_options(const struct clr_replay *replay);

/* The copy has the same trace, options and patches, and no session yet. */
struct clr_replay *clr_replay_copy(const struct clr_replay *replay, struct clr_error *err);

/* Returns the path from the root, to free. */
char *clr_full_path(const char *path);
/* Returns a path that leads to the replay's trace, even if the working folder has changed. */
const char *clr_replay_trace(struct clr_replay *replay);

/* These do what call.h says, and serve the replay's options `activity` and `stop_on_interrupt`. The
 * first pair is for a call with sessions of its own. The second resumes and pauses the replay's. */
void clr_replay_begin_tool(struct clr_replay *replay);
void clr_replay_end_tool(struct clr_replay *replay);
void clr_replay_begin_call(struct clr_replay *replay);
void clr_replay_end_call(struct clr_replay *replay);

/* A wrapper that has failed decides a call's exit status, and a note says so. */
int clr_replay_final_code(const struct clr_replay *replay, int code);

/* Opens the session and chooses its device, unless that is done. */
int clr_replay_open_session(struct clr_replay *replay, struct clr_error *err);

/* Begins a call of an object such as a "stepper", which must keep to the trace that it opened.
 * Returns 1 if its worker is new and needs its set-up, else 0 or -1. */
int clr_replay_begin_call_of(struct clr_replay *replay, const char *owner, struct clr_error *err);

void clr_recorded_arrays_free(struct clr_recorded_arrays *arrays);
void clr_last_run_free(struct clr_last_run *run);

/* Fills `own` from a struct of any release. Fails if that uses a member which this one lacks. */
int clr_take_options(void *own, size_t size, const void *given, struct clr_error *err);

#endif
