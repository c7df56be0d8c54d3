/* The entry points of the loader layer. It lives in other people's processes, so it uses only libc
 * and header-only libraries, and has no threads, no signal handlers and no output on stdout.
 *
 * state/ knows the program's objects and writes records. watch/ finds the changes to memory that no
 * call shows, and live/ applies patches. hooks/ has the calls of the API, and uses all three.
 * sites/ finds from where the program makes a call. tuned/ serves `clreplay apply`.
 * calls/ lies around those hooks, and records each call as the program made it. */
#include "record/layer/calls/calls.h"
#include "record/layer/calls/launches.h"
#include "record/layer/hooks/hooks.h"
#include "record/layer/live/launches.h"
#include "record/layer/live/programs.h"
#include "record/layer/state/only_device.h"
#include "record/layer/state/stamps.h"
#include "record/layer/tuned/launches.h"
#include "record/layer/watch/block.h"
#include "trace/codec/standby.h"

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

static _Atomic bool is_in_place, has_second_loader;

static bool tell_if_in_place(void)
{
    return is_in_place;
}

static void name_second_loader(void)
{
    record_missing("calls through a second OpenCL loader in the process");
}

static void end_block(void)
{
    if (has_second_loader)
        name_second_loader();
    block_end();
}

EXPORT const struct clr_standby clreplay_standby = {.stand_by = recorder_stand_by,
                                                    .is_in_place = tell_if_in_place,
                                                    .begin = block_begin,
                                                    .end = end_block};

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

    restore_layer_list();
    /* A second loader in the process must not take over the first one's drivers. */
    if (next.clGetPlatformIDs && target_dispatch->clCreateContext != outer.clCreateContext) {
        has_second_loader = true;
        name_second_loader();
    }
    if (next.clGetPlatformIDs || !recorder_connect())
        return CL_INVALID_OPERATION;
    if (num_entries < count)
        count = num_entries;
    memcpy(&next, target_dispatch, count * sizeof recorded.clGetPlatformIDs);
    hide_other_devices(&next);
    stamps_start();
    recorded = next;
#define HOOK_SUBJECT(name) hook_##name(&recorded);
    OBJECT_SUBJECTS(HOOK_SUBJECT)
    if (!recorder_options->tuned) {
        COMMAND_SUBJECTS(HOOK_SUBJECT)
    }
    if (recorder_options->patched) {
        hook_live_programs(&recorded);
        hook_live_launches(&recorded);
    }
    outer = recorded;
    if (records_calls) {
        hook_calls(&outer);
        hook_launch_calls(&outer);
    }
    if (recorder_options->tuned)
        hook_tuned_launches(&outer);
    else if (stands_by)
        hook_launches_between_blocks(&outer);
    commands_are_watched = recorder_options->windowed;
    is_in_place = true;
    *num_entries_ret = count;
    *layer_dispatch_ret = &outer;
    return CL_SUCCESS;
}
