#include "replay/engine/calls/functions.h"

#include <dlfcn.h>

static cl_version command_buffer_version(const struct clr_device *device)
{
    size_t size = 0;
    g_autofree cl_name_version *list = NULL;

    clGetDeviceInfo(device->id, CL_DEVICE_EXTENSIONS_WITH_VERSION, 0, NULL, &size);
    list = g_malloc0(size + 1);
    clGetDeviceInfo(device->id, CL_DEVICE_EXTENSIONS_WITH_VERSION, size, list, NULL);
    for (size_t i = 0; i < size / sizeof *list; i++)
        if (strcmp(list[i].name, "cl_khr_command_buffer") == 0)
            return list[i].version;
    return 0;
}

void clr_driver_functions_init(struct clr_driver_functions *functions,
                               const struct clr_device *device)
{
    g_autofree char *version = clr_device_text(device, CL_DEVICE_VERSION);
    const char *digits = version + MIN(strlen(version), strlen("OpenCL "));

    *functions = (struct clr_driver_functions){
        .device = device,
        .version = (unsigned)(g_ascii_strtod(digits, NULL) * 10 + 0.5),
        .addresses = g_new0(void *, clr_function_count),
        .are_known = g_new0(bool, clr_function_count),
        .has_command_buffers = clr_device_has(device, "cl_khr_command_buffer"),
        .has_usm = clr_device_has(device, "cl_intel_unified_shared_memory")};
    functions->takes_later_properties = functions->has_command_buffers &&
                                        command_buffer_version(device) >= CL_MAKE_VERSION(0, 9, 5);
}

void clr_driver_functions_clear(struct clr_driver_functions *functions)
{
    g_free(functions->addresses);
    g_free(functions->are_known);
}

/* A platform may give the functions of an extension that its device lacks. */
static void *look_up(const struct clr_driver_functions *functions,
                     const struct clr_function *function)
{
    const char *name = function->name;

    if (function->version)
        return function->version <= functions->version ? dlsym(RTLD_DEFAULT, name) : NULL;
    if ((!functions->has_command_buffers && strstr(name, "Command") && !strstr(name, "Queue")) ||
        (!functions->has_usm && g_str_has_suffix(name, "INTEL") && !strstr(name, "Buffer")))
        return NULL;
    return clGetExtensionFunctionAddressForPlatform(
        (cl_platform_id)clr_device_number(functions->device, CL_DEVICE_PLATFORM), name);
}

void *clr_driver_function(struct clr_driver_functions *functions,
                          const struct clr_function *function)
{
    size_t index = (size_t)(function - clr_functions);

    if (!functions->are_known[index])
        functions->addresses[index] = look_up(functions, function);
    functions->are_known[index] = true;
    return functions->addresses[index];
}

void *clr_call_with_words(void *address, const uintptr_t *words)
{
    typedef void *(*word_function)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                                   uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                                   uintptr_t, uintptr_t, uintptr_t, uintptr_t);
    word_function function = __extension__(word_function) address;

    return function(words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7],
                    words[8], words[9], words[10], words[11], words[12], words[13], words[14],
                    words[15]);
}
