/* A layer that takes the locale from the environment, as some drivers do when they are loaded. */
#include <CL/cl_layer.h>
#include <locale.h>
#include <stdio.h>

__attribute__((visibility("default"))) cl_int
clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
            const cl_icd_dispatch **layer_dispatch_ret)
{
    fprintf(stderr, "the layer has set the locale %s\n", setlocale(LC_ALL, ""));
    *num_entries_ret = num_entries;
    *layer_dispatch_ret = target_dispatch;
    return CL_SUCCESS;
}
