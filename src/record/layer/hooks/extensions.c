/* Extension functions bypass a layer unless their lookup is wrapped. One that has no hook is named
 * in the trace when the program calls it. */
#include "record/layer/hooks/intercept.h"
#include "record/layer/watch/watch.h"

/* The call may block, and so tell the program that earlier reads have ended. */
static void *name_call(void)
{
    void *result;

    record_missing(intercepted()->name);
    result = forward();
    completion_seen();
    return result;
}

static bool can_change_results(const char *name)
{
    static const char *const harmless[] = {"clGet",
                                           "clIcd",
                                           "clRetain",
                                           "clRelease",
                                           "clCreateSubDevices",
                                           "clCreateEventFrom",
                                           "clFinalizeCommandBuffer"};

    for (size_t i = 0; i < CLR_COUNT(harmless); i++)
        if (strncmp(name, harmless[i], strlen(harmless[i])) == 0)
            return false;
    return true;
}

static void *looked_up(const char *name, void *function)
{
    const struct hook *known = function ? extension_hook(name) : NULL;
    struct hook naming = {.name = name, .function = (any_function)name_call};
    any_function stub;

    if (!function || (!known && !can_change_results(name)))
        return function;
    stub = intercept(known ? *known : naming, __extension__(any_function) function);
    if (!stub)
        record_missing(name);
    return stub ? __extension__(void *) stub : function;
}

static void *CL_API_CALL find_function(const char *name)
{
    return looked_up(name, next.clGetExtensionFunctionAddress(name));
}

static void *CL_API_CALL find_platform_function(cl_platform_id platform, const char *name)
{
    return looked_up(name, next.clGetExtensionFunctionAddressForPlatform(platform, name));
}

/* These calls have no record. Direct3D's do nothing on Linux. */
/* clang-format off */
#define NAMED_SLOTS(N) \
    N(clSetCommandQueueProperty) \
    N(clCreateFromD3D10BufferKHR) N(clCreateFromD3D10Texture2DKHR) N(clCreateFromD3D10Texture3DKHR) \
    N(clCreateFromD3D11BufferKHR) N(clCreateFromD3D11Texture2DKHR) N(clCreateFromD3D11Texture3DKHR) \
    N(clEnqueueAcquireD3D10ObjectsKHR) N(clEnqueueReleaseD3D10ObjectsKHR) \
    N(clEnqueueAcquireD3D11ObjectsKHR) N(clEnqueueReleaseD3D11ObjectsKHR) \
    N(clCreateFromDX9MediaSurfaceKHR) \
    N(clEnqueueAcquireDX9MediaSurfacesKHR) N(clEnqueueReleaseDX9MediaSurfacesKHR)
/* clang-format on */

void hook_extensions(cl_icd_dispatch *table)
{
#define NAME_SLOT(name) INTERCEPT(table, name, name_call);
    NAMED_SLOTS(NAME_SLOT)
    table->clGetExtensionFunctionAddress = find_function;
    table->clGetExtensionFunctionAddressForPlatform = find_platform_function;
}
