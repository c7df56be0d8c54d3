/* What the parts of a replay of calls share. The lock of turns.h guards it, but for an invocation
 * while its thread is in the driver. */
#ifndef CLR_REPLAY_ENGINE_CALLS_STATE_H
#define CLR_REPLAY_ENGINE_CALLS_STATE_H

#include "replay/engine/calls/devices.h"
#include "replay/engine/calls/functions.h"
#include "replay/engine/calls/hooks.h"
#include "replay/engine/calls/objects.h"
#include "replay/engine/calls/pointers.h"

struct clr_call_state {
    struct clr_call_replay *replay;
    bool is_own_driver;         /* It is the one that the trace was recorded on. */
    bool lacks_command_buffers; /* The trace has used one, and the device has none. */
    struct clr_live_objects objects, regions;
    struct clr_device_map devices;
    struct clr_driver_functions functions;
    struct clr_pointers pointers;
    struct clr_arrays_pool arrays;
    struct {
        const struct clr_function *set, *launch;
        struct clr_array arrays[5];
    } direct;                 /* See direct_launches.h. */
    struct clr_array scratch; /* This is region 0. */
    uint64_t unfinished;      /* So many commands have been enqueued since a wait returned. */
};

/* One call, from its arguments to its outcome. A thread uses the same one for each of its calls. */
struct clr_invocation {
    struct clr_call *call;
    void *address; /* It is NULL if the call is left out. */
    uintptr_t words[CLR_MAX_ARGUMENTS];
    size_t left_out; /* The words lack this parameter, unless it is CLR_MAX_ARGUMENTS. */
    struct clr_array arrays[CLR_MAX_ARGUMENTS]; /* The words point into these, or into `blocks`. */
    GPtrArray *blocks;
    uintptr_t callback, user_data; /* The caller sets these for a call that has a callback. */
    bool repeats;                  /* It is made again until it shows that a command has ended. */
    bool may_wait;                 /* It is not made in a callback. */
    cl_command_queue queue_to_finish; /* The caller sets it in a careful replay. */
    bool has_stand_in;                /* The device lacks the function: see command_buffers.h. */
    bool names_devices;               /* clCreateContext stands in for clCreateContextFromType. */
    bool added_flag;                  /* The memory is copied from these zeros. */
    struct clr_array zeros;

    void *result;
    cl_int status, finish_status;
};

#endif
