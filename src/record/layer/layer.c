/* The entry points of the loader layer. It lives in other people's processes, so it uses only libc
 * and header-only libraries, and has no threads, no signal handlers and no output on stdout.
 *
 * state/ knows the program's objects and writes records. watch/ finds the changes to memory that no
 * call shows, and live/ applies patches. hooks/ has the calls of the API, and uses all three.
 * calls/ lies around those hooks, and records each call as the program made it. */
#include "record/layer/calls/calls.h"
#include "record/layer/calls/launches.h"
#include "record/layer/hooks/hooks.h"
#include "record/layer/live/launches.h"
#include "record/layer/live/programs.h"
#include "record/layer/state/only_device.h"
#include "record/layer/watch/accesses.h"

#include <CL/cl_layer.h>

#define EXPORT __attribute__((visibility("default")))

EXPORT cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                         void *param_value, size_t *param_value_size_ret)
{
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    static const char name[] = "clreplay " CLR_VERSION;

    switch (param_name) {
    case CL_LAYER_API_VERSION:
        return layer_answer(&version, sizeof version, param_value_size, param_value,
                            param_value_size_ret);
    case CL_LAYER_NAME:
        return layer_answer(name, sizeof name, param_value_size, param_value, param_value_size_ret);
    default:
        return CL_INVALID_VALUE;
    }
}

/* ocl-icd cuts OPENCL_LAYERS at its first colon, which would cost children the user's layers. */
static void restore_layer_list(void)
{
    const char *whole = getenv(CLR_LAYERS_VARIABLE);
    const char *cut = getenv("OPENCL_LAYERS");

    if (whole && cut && strncmp(whole, cut, strlen(cut)) == 0 && whole[strlen(cut)] == ':')
        setenv("OPENCL_LAYERS", whole, 1);
}

EXPORT cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                      cl_uint *num_entries_ret,
                                      const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch outer;
    cl_uint count = sizeof recorded / sizeof recorded.clGetPlatformIDs;

    /* A second loader in the process must not take over the first one's drivers. */
    if (next.clGetPlatformIDs && target_dispatch->clCreateContext != outer.clCreateContext)
        record_missing("calls through a second OpenCL loader in the process");
    if (next.clGetPlatformIDs || !recorder_connect())
        return CL_INVALID_OPERATION;
    if (num_entries < count)
        count = num_entries;
    memcpy(&next, target_dispatch, count * sizeof recorded.clGetPlatformIDs);
    hide_other_devices(&next);
    recorded = next;
#define HOOK_SUBJECT(name) hook_##name(&recorded);
    LAYER_SUBJECTS(HOOK_SUBJECT)
    if (recorder_options->patched) {
        hook_live_programs(&recorded);
        hook_live_launches(&recorded);
    }
    outer = recorded;
    if (records_calls) {
        hook_calls(&outer);
        hook_launch_calls(&outer);
    }
    commands_are_watched = recorder_options->windowed;
    restore_layer_list();
    *num_entries_ret = count;
    *layer_dispatch_ret = &outer;
    return CL_SUCCESS;
}
