/* Starts workers, confined unless the user says otherwise. docs/safety.md says what that means. */
#ifndef CLR_REPLAY_SESSION_SANDBOX_H
#define CLR_REPLAY_SESSION_SANDBOX_H

#include "replay/session/kernel_cache.h"
#include "replay/session/monitor.h"
#include "replay/session/wrapper.h"

/* A zeroed one has the defaults. */
struct clr_confinement {
    bool no_sandbox;
    bool is_demanded; /* The user has given --sandbox. */
    bool no_layers;   /* Workers do not load those of OPENCL_LAYERS. */
    struct clr_texts allow;
    struct clr_texts environment; /* Workers get each of these NAME=VALUE as well. */
    /* The user has given these NAME=VALUE for the driver. A driver may compile other code under
     * them without a change of its cache's keys, so they choose the cache too. */
    struct clr_texts variables;
    bool separates_caches; /* So do the driver's variables of this process, even without those. */
    uint64_t memory_limit; /* This is in bytes. */
    /* If the traces are derived from another, this is that one, whose kernel cache they use. */
    const char *origin;
};

/* All workers of a session share this. */
struct clr_sandbox {
    struct clr_confinement options;
    struct clr_grants *grants;
    struct clr_kernel_cache cache;
};

void clr_sandbox_init(struct clr_sandbox *sandbox, const struct clr_confinement *options);
void clr_sandbox_clear(struct clr_sandbox *sandbox);

/* Checks the options, and gives later workers the kernel cache of this trace. That is NULL if they
 * only list their devices. Call it before any worker starts. */
int clr_sandbox_prepare(struct clr_sandbox *sandbox, const char *trace, struct clr_error *err);

struct clr_worker_command {
    const char *library; /* This is the only driver that it finds. */
    /* These are its first descriptors, from stdin on. */
    const int *descriptors;
    int count;
    /* If these are given, that program runs in the worker's place, and may read that folder. */
    char *const *program;
    const char *folder;
    const int *input;            /* Unless it is NULL, clr_run_in_sandbox gives it this stdin. */
    struct clr_wrapper *wrapper; /* Unless it is NULL, the worker runs under it. */
};

struct clr_monitor *clr_sandbox_start(const struct clr_sandbox *sandbox,
                                      const struct clr_worker_command *command,
                                      struct clr_error *err);

/* This is for a message about a failure that confinement can cause. */
#define CLR_SANDBOX_ADVICE \
    "workers are confined: if the driver or a layer needs more files, give --allow PATH; to rule " \
    "out confinement with a trace that you trust, give --no-sandbox"

#endif
