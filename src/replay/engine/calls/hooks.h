/* What a replay of the calls is asked to do, and what it tells its caller meanwhile. */
#ifndef CLR_REPLAY_ENGINE_CALLS_HOOKS_H
#define CLR_REPLAY_ENGINE_CALLS_HOOKS_H

#include "graph/calls/action.h"
#include "graph/calls/survey.h"
#include "replay/engine/device.h"
#include "trace/codec/queries.h"

/* A status or an answer that is not the recorded one. */
struct clr_deviation {
    const struct clr_call *call;
    const char *aspect; /* It is a static text, such as "status" or "answer". */
    const char *value, *recorded;
    enum clr_strictness strictness;
};

/* The hooks are called one at a time, on any thread. */
struct clr_call_replay {
    struct clr_device *device;
    struct clr_reader *reader;
    const struct clr_survey *survey;
    bool is_careful; /* It waits after each command, so that a fault names the one at fault. */
    bool is_gentle;  /* It leaves freed memory as it is. */
    bool skips_idle_programs;

    /* `bytes` is NULL for an output that is not known to be there. */
    int (*take_output)(void *context, const struct clr_action *check, const void *bytes,
                       struct clr_error *err);
    void (*take_deviation)(void *context, const struct clr_deviation *deviation);
    void *context;

    /* The replay sets these. */
    bool has_filled;     /* It has made memory that the program gave no contents. */
    bool needs_portable; /* It has failed for a lack that the portable replay may get around. */
};

#endif
