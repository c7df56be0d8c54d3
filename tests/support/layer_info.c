/* What each of the tests' layers answers when the loader asks for its version. */
#include <CL/cl_layer.h>

__attribute__((visibility("default"))) cl_int clGetLayerInfo(cl_layer_info param_name,
                                                             size_t param_value_size,
                                                             void *param_value,
                                                             size_t *param_value_size_ret)
{
    if (param_name != CL_LAYER_API_VERSION ||
        (param_value && param_value_size < sizeof(cl_layer_api_version)))
        return CL_INVALID_VALUE;
    if (param_value)
        *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
    if (param_value_size_ret)
        *param_value_size_ret = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}
