/* Extension functions bypass a layer, so the trace names each one that the program looks up. */
#include "record/journal.h"

static bool is_harmless(const char *name)
{
    static const char *const prefixes[] = {"clGet", "clIcd", "clRetainDevice", "clReleaseDevice",
                                           "clCreateSubDevices"};

    for (size_t i = 0; i < CLR_COUNT(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

static void *looked_up(const char *name, void *function)
{
    if (!function || is_harmless(name))
        return function;
    if (strcmp(name, "clCreateCommandQueueWithPropertiesKHR") == 0)
        return __extension__(void *) create_queue_with_properties;
    journal_name_call(name, CL_SUCCESS);
    return function;
}

static void *CL_API_CALL find_function(const char *name)
{
    return looked_up(name, next.clGetExtensionFunctionAddress(name));
}

static void *CL_API_CALL find_platform_function(cl_platform_id platform, const char *name)
{
    return looked_up(name, next.clGetExtensionFunctionAddressForPlatform(platform, name));
}

void hook_extensions(cl_icd_dispatch *table)
{
    table->clGetExtensionFunctionAddress = find_function;
    table->clGetExtensionFunctionAddressForPlatform = find_platform_function;
}
