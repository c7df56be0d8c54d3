#include "replay/engine/variables.h"

#include "clc/rewrite.h"
#include "graph/source/source.h"
#include "replay/engine/build_cache.h"

enum { MAX_USED_BUILDS = 256 };

bool clr_supports_variables(const struct clr_device *device)
{
    return clr_device_number(device, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE);
}

/* Returns false if the driver does not say. */
static bool ask_size(const struct clr_device *device, cl_program handle, size_t *size)
{
    *size = 0;
    return clGetProgramBuildInfo(handle, device->id, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
                                 sizeof *size, size, NULL) == CL_SUCCESS;
}

/* Builds a source that only serves to ask the compiler. Returns a build to release, or NULL. */
static struct clr_build *try_source(struct clr_device *device, const char *source, char *options)
{
    struct clr_program *program =
        clr_program_variant(&(struct clr_program){.options = options}, g_strdup(source));
    struct clr_build *build = clr_find_kept_build(device, program);

    if (!build)
        build = clr_build_new(device, program);
    clr_unref(program);
    clr_keep_build(build);
    clr_build_finish(build);
    if (build->status != CL_SUCCESS)
        g_clear_pointer(&build, clr_build_release);
    return build;
}

/* Intel's driver counts __constant tables and strings among the variables. */
static bool counts_constants(struct clr_device *device)
{
    struct clr_build *build = try_source(device,
                                         "__constant int table[] = {2, 3, 5, 7};\n"
                                         "__kernel void k(__global int *v) { *v = table[*v]; }\n",
                                         (char[]){""});
    size_t size = 0;

    if (build) {
        ask_size(device, build->handle, &size);
        clr_build_release(build);
    }
    return size;
}

/* OpenCL C 1.2 has no such variables, so a text that means the same there declares none. */
static bool builds_as_old_source(struct clr_device *device, const struct clr_program *program)
{
    static const char *const versions[] = {"__OPENCL_C_VERSION__", "__opencl_c_", "CL_VERSION_",
                                           "include", NULL};
    g_autofree char *options = NULL;
    struct clr_build *build;

    if (program->form != CLR_FORM_SOURCE || clr_source_mentions(program, versions))
        return false;
    options = clr_options_as_c12(program->options);
    build = try_source(device, g_bytes_get_data(program->code, NULL), options);
    if (!build)
        return false;
    clr_build_release(build);
    return true;
}

static bool is_all_source(const struct clr_program *program)
{
    for (guint i = 0; program->form == CLR_FORM_LINKED && i < program->inputs->len; i++)
        if (!is_all_source(program->inputs->pdata[i]))
            return false;
    return program->form == CLR_FORM_SOURCE || program->form == CLR_FORM_LINKED;
}

bool clr_program_may_keep_state(const struct clr_device *device, const struct clr_program *program)
{
    return !is_all_source(program) && !clr_supports_variables(device);
}

static bool find_variables(struct clr_device *device, const struct clr_program *program,
                           cl_program handle)
{
    size_t size;

    if (ask_size(device, handle, &size) && !size && clr_supports_variables(device))
        return false;
    if (size && (!is_all_source(program) || !counts_constants(device)))
        return true;
    return clr_program_variables(program) != CLR_NO_VARIABLES &&
           !builds_as_old_source(device, program);
}

bool clr_has_variables(struct clr_build *build)
{
    if (build->variables == CLR_VARIABLES_UNKNOWN)
        build->variables = find_variables(build->device, build->program, build->handle)
                               ? CLR_VARIABLES_PRESENT
                               : CLR_VARIABLES_ABSENT;
    return build->variables == CLR_VARIABLES_PRESENT;
}

void clr_note_used_build(struct clr_build *build)
{
    struct clr_device *device = build->device;

    if (build->has_run)
        return;
    build->has_run = true;
    if (build->variables == CLR_VARIABLES_PRESENT || device->used_builds.length == MAX_USED_BUILDS)
        device->may_have_used_variables = true;
    else
        g_queue_push_tail(&device->used_builds, g_rc_box_acquire(build));
}

bool clr_device_has_used_variables(struct clr_device *device)
{
    while (!device->may_have_used_variables && device->used_builds.length) {
        struct clr_build *build = g_queue_pop_head(&device->used_builds);

        clr_device_keep_builds(device);
        if (clr_has_variables(build) || clr_program_may_keep_state(device, build->program))
            device->may_have_used_variables = true;
        else if (!build->program->constants)
            clr_keep_build(build);
        clr_build_release(build);
    }
    return device->may_have_used_variables;
}
