#include "record/layer/layer.h"

#include "record/layer/uses.h"

#include <CL/cl_layer.h>
#include <stdio.h>

#define EXPORT __attribute__((visibility("default")))

cl_icd_dispatch next;
cl_icd_dispatch hooks;

void *layer_allocate(size_t size)
{
    void *memory = calloc(1, size ? size : 1);

    if (!memory) {
        fputs("clreplay: the recorder is out of memory\n", stderr);
        abort();
    }
    return memory;
}

char *layer_copy_text(const char *text)
{
    size_t size = strlen(text) + 1;

    return memcpy(layer_allocate(size), text, size);
}

cl_int layer_answer(const void *value, size_t size, size_t room, void *answer, size_t *needed)
{
    if (answer && room < size)
        return CL_INVALID_VALUE;
    if (answer)
        memcpy(answer, value, size);
    if (needed)
        *needed = size;
    return CL_SUCCESS;
}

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

/* ocl-icd cuts OPENCL_LAYERS at its first colon, so child processes would lose the user's layers.
 */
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

    cl_uint count = sizeof hooks / sizeof hooks.clGetPlatformIDs;

    /* A second loader in the process must not take over the first one's drivers. */
    if (next.clGetPlatformIDs && target_dispatch->clCreateContext != hooks.clCreateContext)
        journal_name_call("calls through a second OpenCL loader in the process", CL_SUCCESS);
    if (next.clGetPlatformIDs || !journal_connect())
        return CL_INVALID_OPERATION;
    if (num_entries < count)
        count = num_entries;
    memcpy(&next, target_dispatch, count * sizeof hooks.clGetPlatformIDs);
    hooks = next;
#define HOOK_SUBJECT(name) hook_##name(&hooks);
    LAYER_SUBJECTS(HOOK_SUBJECT)
    uses_are_watched = journal_options()->windowed;
    restore_layer_list();
    *num_entries_ret = count;
    *layer_dispatch_ret = &hooks;
    return CL_SUCCESS;
}
