/* Whether a device has what the calls of a trace need. */
#include "replay/engine/calls/command_buffers.h"
#include "replay/engine/calls/player.h"

static bool can_be_left_out(const struct clr_function *function)
{
    return function->effect == CLR_DESCRIBES_MACHINE || function->effect == CLR_ASKS ||
           function->effect == CLR_SPLITS_DEVICE ||
           (function->roles[0] == CLR_ROLE_DEVICE && function->effect != CLR_OTHER_EFFECT);
}

static const char *missing_function(const struct clr_device *device,
                                    const struct clr_survey *survey)
{
    struct clr_driver_functions functions;
    const char *missing = NULL;

    clr_driver_functions_init(&functions, device);
    for (size_t i = 0; i < clr_function_count && !missing; i++)
        if (g_hash_table_contains(survey->functions, &clr_functions[i]) &&
            !can_be_left_out(&clr_functions[i]) &&
            !clr_stands_in_for(&functions, &clr_functions[i]) &&
            !clr_driver_function(&functions, &clr_functions[i]))
            missing = clr_functions[i].name;
    clr_driver_functions_clear(&functions);
    return missing;
}

static bool lacks_devices(const struct clr_device *device, const struct clr_survey *survey)
{
    struct clr_device_map map;
    bool has_shared;

    clr_device_map_init(&map, device, survey);
    has_shared = map.has_shared;
    clr_device_map_clear(&map);
    return has_shared;
}

char *clr_why_not_calls(const struct clr_device *device, struct clr_reader *reader,
                        const struct clr_survey *survey)
{
    uint64_t svm = clr_device_number(device, CL_DEVICE_SVM_CAPABILITIES);
    const char *missing;

    if (survey->obstacle)
        return g_strdup_printf("the trace has %s", survey->obstacle);
    missing = missing_function(device, survey);
    if (missing)
        return g_strdup_printf("this device lacks %s", missing);
    if ((survey->svm_flags & CL_MEM_SVM_FINE_GRAIN_BUFFER &&
         !(svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER)) ||
        (survey->svm_flags & CL_MEM_SVM_ATOMICS && !(svm & CL_DEVICE_SVM_ATOMICS)))
        return g_strdup("this device lacks fine-grained shared memory");
    if (survey->has_unmapped_stores && !clr_device_recorded(device, clr_reader_header(reader)))
        return g_strdup("the program changed memory without a map, which not every driver sees");
    if (survey->has_device_builds && lacks_devices(device, survey))
        return g_strdup("the program has builds of its own for devices that this platform lacks");
    return NULL;
}
