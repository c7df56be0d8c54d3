/* The worker's one device. A portable replay puts all the recorded contexts into one. */
#ifndef CLR_REPLAY_ENGINE_DEVICE_H
#define CLR_REPLAY_ENGINE_DEVICE_H

#include "replay/protocol/protocol.h"
#include "trace/codec/format.h"

#include <CL/cl.h>

/* Gdb is to stop the worker before this launch: see debugger.h. */
struct clr_stop {
    bool is_wanted;
    uint64_t launch;
    const char *kernel;
};

struct clr_device {
    cl_device_id id;
    gsize has_tried_context; /* These three belong to clr_device_context. */
    cl_context context;
    cl_int context_status;
    bool is_cpu, is_pocl_cpu;
    bool uses_host_memory;  /* It is a CPU and nothing else, which a simulator is not. */
    bool moves_allocations; /* Even a CPU does not give them their recorded addresses. */
    cl_command_queue_properties queue_properties;
    cl_ulong local_memory, global_memory, max_allocation;
    size_t memory_needed; /* The trace uses at most so much at once: see clr_check_needs. */
    bool checks_builds;   /* The request builds even the programs that nothing is launched from. */
    struct clr_progress *progress;
    void (*note)(const char *format, ...) CLR_PRINTF(1); /* It tells the user. */
    bool failed;                       /* The driver has reported an error for a command. */
    cl_int command_error;              /* A command has ended with this status, unless it is 0. */
    const char *refused_call;          /* The driver has refused this call of the trace, if any. */
    cl_int refusal;                    /* That call had this status. */
    cl_command_queue device_queue;     /* Kernels enqueue all their work here, if they have any. */
    struct clr_object_table *programs; /* See programs.h. */
    GHashTable *early_builds;          /* See clr_program_build_early. */
    GHashTable *kept_builds;           /* See build_cache.h. */
    GQueue used_builds;                /* See clr_note_used_build. */
    struct clr_stop stop;
    bool may_have_used_variables;
    uint64_t patched_builds; /* It has started so many builds of patched programs. */
    GQueue build_order;      /* It has the kept builds by their last use. */
};

/* Describes each of the driver's devices to `found`, and returns their ids in that order. */
GPtrArray *clr_list_devices(void (*found)(const struct clr_device_message *device),
                            cl_uint *platform_count);

/* The caller then sets `note`. */
void clr_device_open(struct clr_device *device, cl_device_id id, struct clr_progress *progress);
/* The context is made at its first use: that takes a GPU 0.2 s, and a replay of calls makes its
 * own. If the driver refuses, this is NULL, and the check of the call that gets it says why. */
cl_context clr_device_context(struct clr_device *device);

/* A query's answer; 0, or "", if the driver does not know it. */
uint64_t clr_device_number(const struct clr_device *device, cl_device_info what);
char *clr_device_text(const struct clr_device *device, cl_device_info what);
char *clr_device_platform(const struct clr_device *device);
bool clr_device_has(const struct clr_device *device, const char *extension);
/* Whether it has the platform, name and driver version that the header gives. */
bool clr_device_recorded(const struct clr_device *device, const struct clr_header *header);
int clr_device_open_queue(struct clr_device *device, struct clr_error *err);

/* Waits for a command of a queue with profiling, and gives its times in nanoseconds. */
int clr_event_times(struct clr_device *device, cl_event event, cl_ulong *start, cl_ulong *end,
                    struct clr_error *err);

/* As in "CL_OUT_OF_RESOURCES (-5)". Valid until the next call. */
const char *clr_status_text(cl_int status);

/* Fails unless `status` is success, naming the current command and what the driver refused. */
int clr_device_check(struct clr_device *device, cl_int status, const char *action,
                     struct clr_error *err);
/* The same for a call that stands for one which the recording's driver took. */
int clr_device_check_call(struct clr_device *device, const char *call, cl_int status,
                          const char *action, struct clr_error *err);
/* Fails if a command has ended with an error. */
int clr_device_check_completion(struct clr_device *device, cl_int status, struct clr_error *err);

#endif
