/* One build, compile or link by the driver, on this thread or in libuv's pool. It is a GLib
 * reference-counted box. */
#ifndef CLR_REPLAY_ENGINE_BUILD_H
#define CLR_REPLAY_ENGINE_BUILD_H

#include "replay/engine/device.h"

#include <uv.h>

struct clr_build {
    struct clr_device *device;
    struct clr_program *program; /* This is a copy, so that the build can outlive the original. */
    cl_program *inputs;
    bool has_run; /* An executor that is done with it may have changed its variables. */
    bool is_patched;
    bool reads_headers; /* The driver has read files for it that are not part of the code. */
    enum { CLR_VARIABLES_UNKNOWN, CLR_VARIABLES_ABSENT, CLR_VARIABLES_PRESENT } variables;
    enum { CLR_BUILD_NEW, CLR_BUILD_RUNNING, CLR_BUILD_DONE } state;
    uv_work_t work;
    /* Until it is done, these belong to the thread that builds. */
    cl_program handle; /* It may be NULL after a failure. */
    cl_int status;
    double seconds;
    bool is_first; /* It has started before any build of this process had ended. */
};

static inline guint clr_input_count(const struct clr_program *program)
{
    return program->inputs ? program->inputs->len : 0;
}

/* The caller fills in the handles of the inputs. */
struct clr_build *clr_build_new(struct clr_device *device, const struct clr_program *program);
void clr_build_release(void *build);

/* Returns the driver's binary of a build that has succeeded. It is empty if the driver gives none.
 */
GBytes *clr_build_binary(const struct clr_build *build);

/* About how long a like build would take now. */
double clr_build_seconds_again(const struct clr_build *build);

/* How many can run at once. */
unsigned clr_build_threads(void);

void clr_build_start(struct clr_build *build);

/* Waits for all that have been started. */
void clr_await_builds(struct clr_device *device);

/* Waits for it, or runs it on this thread. */
void clr_build_finish(struct clr_build *build);

#endif
