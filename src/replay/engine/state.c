#include "replay/engine/state.h"

#include "clc/rewrite.h"
#include "graph/source/source.h"
#include "replay/engine/programs.h"

/* A driver that states no room for variables may still take them, as PoCL 3.1 does. It then gives
 * their size as 0. */
static bool supports_variables(const struct clr_device *device)
{
    return clr_device_number(device, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE);
}

/* False if the driver does not say. */
static bool ask_size(const struct clr_device *device, cl_program handle, size_t *size)
{
    *size = 0;
    return clGetProgramBuildInfo(handle, device->id, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
                                 sizeof *size, size, NULL) == CL_SUCCESS;
}

/* Intel's driver counts __constant tables and strings among the variables. */
static bool counts_constants(struct clr_device *device)
{
    struct clr_program *table =
        clr_program_variant(&(struct clr_program){.options = (char[]){""}},
                            g_strdup("__constant int table[] = {2, 3, 5, 7};\n"
                                     "__kernel void k(__global int *v) { *v = table[*v]; }\n"));
    struct clr_build *build = clr_program_try(device, table);
    size_t size = 0;

    if (build) {
        ask_size(device, build->handle, &size);
        clr_build_release(build);
    }
    clr_unref(table);
    return size;
}

/* OpenCL C 1.2 has no such variables, so a text that means the same there declares none. */
static bool builds_as_old_source(struct clr_device *device, const struct clr_program *program)
{
    static const char *const versions[] = {"__OPENCL_C_VERSION__", "__opencl_c_", "CL_VERSION_",
                                           "include", NULL};
    g_autofree char *options = NULL;
    struct clr_program *old;
    struct clr_build *build;

    if (program->form != CLR_FORM_SOURCE || clr_source_mentions(program, versions))
        return false;
    options = clr_options_as_c12(program->options);
    old = clr_program_variant(&(struct clr_program){.options = options},
                              g_strdup(g_bytes_get_data(program->code, NULL)));
    build = clr_program_try(device, old);
    clr_unref(old);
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
    return !is_all_source(program) && !supports_variables(device);
}

bool clr_has_variables(struct clr_device *device, const struct clr_program *program,
                       cl_program handle)
{
    size_t size;

    if (ask_size(device, handle, &size) && !size && supports_variables(device))
        return false;
    if (size && (!is_all_source(program) || !counts_constants(device)))
        return true;
    return clr_program_variables(program) != CLR_NO_VARIABLES &&
           !builds_as_old_source(device, program);
}

/* A failure shows when the program is used. */
static void build_quietly(struct clr_device *device, struct clr_program *program)
{
    bool build_failed = device->progress->build_failed;
    struct clr_error ignored;

    clr_program_handle(device, program, &ignored);
    device->progress->build_failed = build_failed;
    clr_progress_tick(device->progress, true);
}

void clr_program_settle_state(struct clr_device *device, struct clr_program *program, bool insist)
{
    if (program->is_settled || program->state)
        return;
    program->is_settled = true;
    if (insist || clr_program_variables(program) != CLR_NO_VARIABLES)
        build_quietly(device, program);
}

bool clr_builds_reveal_state(struct clr_device *device, const GPtrArray *ops)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < ops->len; i++) {
        const struct clr_op *op = ops->pdata[i];
        struct clr_program *program = op->kind == CLR_OP_LAUNCH ? op->launch.kernel->program : NULL;

        if (!program || program->state || !g_hash_table_add(seen, program))
            continue;
        build_quietly(device, program);
        if (program->state)
            return true;
    }
    return false;
}

/* PoCL 3.1 keeps the code of an equal program loaded, variables and all. So on such a driver each
 * build gets a text of its own. */
static void make_unique(struct clr_program *program)
{
    static unsigned builds;

    for (guint i = 0; program->form == CLR_FORM_LINKED && i < program->inputs->len; i++)
        make_unique(program->inputs->pdata[i]);
    clr_object_drop_handle(&program->object);
    if (program->form != CLR_FORM_SOURCE)
        return;
    clr_program_give_state(program);
    g_free(program->guards);
    program->guards = g_strdup_printf("\n\n__constant int clr_build_%u = 0;", ++builds);
}

void clr_program_reset_state(const struct clr_device *device, struct clr_program *program)
{
    if (program->object.handle && !supports_variables(device))
        make_unique(program);
    clr_object_drop_handle(&program->object);
}
