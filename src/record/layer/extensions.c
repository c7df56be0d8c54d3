/* Extension functions bypass a layer unless their lookup is wrapped. One that has no hook is named
 * in the trace when the program calls it. */
#include "record/layer/intercept.h"
#include "record/layer/pending.h"

static struct wrapped {
    const char *name;
    any_function hook;
} wrapped[64];
static size_t wrapped_count;

void wrap_extension(const char *name, any_function hook)
{
    if (wrapped_count == CLR_COUNT(wrapped))
        abort();
    wrapped[wrapped_count++] = (struct wrapped){name, hook};
}

/* It may block, and so tell the program of earlier reads. */
static void *name_call(void)
{
    void *result;

    journal_name_call(intercepted_name(), CL_SUCCESS);
    result = forward();
    pending_drain();
    return result;
}

/* NULL for a function that cannot change a result. */
static any_function hook_for(const char *name)
{
    static const char *const harmless[] = {"clGet",
                                           "clIcd",
                                           "clRetain",
                                           "clRelease",
                                           "clCreateSubDevices",
                                           "clCreateEventFrom",
                                           "clFinalizeCommandBuffer"};

    for (size_t i = 0; i < wrapped_count; i++)
        if (strcmp(name, wrapped[i].name) == 0)
            return wrapped[i].hook;
    for (size_t i = 0; i < CLR_COUNT(harmless); i++)
        if (strncmp(name, harmless[i], strlen(harmless[i])) == 0)
            return NULL;
    return (any_function)name_call;
}

static void *looked_up(const char *name, void *function)
{
    any_function hook = function ? hook_for(name) : NULL;
    any_function stub = hook ? intercept(name, __extension__(any_function) function, hook) : NULL;

    if (hook && !stub)
        journal_name_call(name, CL_SUCCESS);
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

/* The slots that have no record. Direct3D's do nothing on Linux. */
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
