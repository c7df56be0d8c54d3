/* Replays traces on Oclgrind with all of its checks, which find invalid accesses, data races, uses
 * of uninitialised local and private memory, and divergent barriers. Kernels are built without
 * optimisation there, since an optimiser removes much of what is undefined. Oclgrind does not see
 * signed overflow, division by zero or a loop without an end. */
#ifndef CLR_TOOLS_RUN_SIMULATION_H
#define CLR_TOOLS_RUN_SIMULATION_H

#include "replay/session/session.h"

/* Returns a session on Oclgrind's `library`, such as clr_find_oclgrind gives, with the trace
 * loaded. Of the options, it replaces the device and the environment. There is no timeout if the
 * options say that theirs is the default. */
struct clr_session *clr_simulator_open(const struct clr_session_options *options,
                                       const char *library, const char *trace,
                                       struct clr_error *err);

enum clr_simulation_outcome {
    CLR_SIMULATION_CLEAN,
    CLR_SIMULATION_FAULTY, /* A kernel has done something undefined. */
    CLR_SIMULATION_FAILED, /* Oclgrind cannot build or run the trace, or has crashed or hung. */
};

struct clr_simulation {
    enum clr_simulation_outcome outcome;
    /* Unless it is clean, this has the first fault, or the cause of the failure, in one line. */
    char reason[512];
};

/* Replays the trace with these patches, up to the first launch that has a fault. The worker stays
 * warm for the next trace. It fails only if the session does: see clr_session_ask. */
int clr_simulate(struct clr_session *simulator, const char *trace, struct clr_texts patches,
                 struct clr_simulation *result, struct clr_error *err);

#endif
