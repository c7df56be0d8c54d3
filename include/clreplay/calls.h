/* A trace as a log of its program's calls. This loads no driver, and is safe on any file. */
#ifndef CLREPLAY_CALLS_H
#define CLREPLAY_CALLS_H

#include <clreplay/trace.h>

CLR_BEGIN_DECLARATIONS

/* The members mean what the flags of `clreplay calls` do. A call must pass all that are given. */
struct clr_calls_options {
    size_t size;
    const char *const *kernels, *const *functions; /* Each is a name, and may have * and ?. */
    const char *launches;                          /* A, A-B or A- */
    uint64_t thread;
    bool failed, stack;
    bool json; /* Each call's `line` is a JSON object, and not text. */
};

struct clr_trace_call {
    uint64_t record;      /* Reports and `clreplay dump` name the call by this number. */
    const char *function; /* This may also be "callback", "printed" or the like. */
    uint64_t thread;      /* Threads count from 1. It is 0 if the trace does not tell. */
    bool has_returned;
    int status;         /* It is an OpenCL status, if the call has returned. */
    int64_t launch;     /* It is -1 unless this is a launch that the driver has accepted. */
    const char *kernel; /* It is NULL unless the call is about a kernel. */
    /* These are seconds, or -1. The time counts from when the program started OpenCL. Unless it is
     * exact, it is that of an earlier call. */
    double time, duration;
    bool is_exact;
    bool is_rebuilt; /* The trace lacks the program's own calls, and has only what they did. */
    const char
        *line; /* This is what `clreplay calls` prints, with the arguments and the call site. */
};

/* Calls `visit` in the order in which the calls began, until that returns false. Its memory does
 * not grow with the trace's length. Returns 0 at the end, 1 if stopped, or -1. */
CLR_API int clr_trace_walk_calls(struct clr_trace *trace, const struct clr_calls_options *options,
                                 bool (*visit)(void *context, const struct clr_trace_call *call),
                                 void *context, struct clr_error *err);

CLR_END_DECLARATIONS

#endif
