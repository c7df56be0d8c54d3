#include "record/layer/state/programs.h"

#include <utlist.h>

static struct deferred *orphans;

static struct clr_param describe_param(cl_kernel kernel, cl_uint index)
{
    cl_kernel_arg_address_qualifier address = 0;
    cl_kernel_arg_access_qualifier access = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;

    if (next.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof address,
                                &address, NULL) != CL_SUCCESS)
        return (struct clr_param){0};
    next.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access,
                            NULL);
    next.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers,
                            &qualifiers, NULL);
    return (struct clr_param){.name = QUERY(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_NAME),
                              .type =
                                  QUERY(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME),
                              .address = address,
                              .access = access,
                              .qualifiers = qualifiers};
}

static enum param_role role_of(const struct clr_param *param)
{
    static const char *const wide_numbers[] = {"long", "ulong", "double"};

    if (!param->address)
        return PARAM_UNKNOWN;
    if (param->address == CL_KERNEL_ARG_ADDRESS_LOCAL)
        return PARAM_OTHER;
    if (param->address != CL_KERNEL_ARG_ADDRESS_PRIVATE ||
        param->access != CL_KERNEL_ARG_ACCESS_NONE || strcmp(param->type, "sampler_t") == 0)
        return PARAM_OBJECT;
    for (size_t i = 0; i < CLR_COUNT(wide_numbers); i++)
        if (strcmp(param->type, wide_numbers[i]) == 0)
            return PARAM_NUMBER;
    return PARAM_OTHER;
}

static bool may_have_padding(const struct clr_param *param)
{
    static const char *const scalars[] = {"char", "uchar", "short", "ushort", "int",   "uint",
                                          "long", "ulong", "half",  "float",  "double"};
    static const char *const lanes[] = {"", "2", "4", "8", "16"};

    if (param->address != CL_KERNEL_ARG_ADDRESS_PRIVATE || role_of(param) == PARAM_OBJECT)
        return false;
    for (size_t i = 0; i < CLR_COUNT(scalars); i++) {
        size_t length = strlen(scalars[i]);

        for (size_t j = 0; j < CLR_COUNT(lanes); j++)
            if (strncmp(param->type, scalars[i], length) == 0 &&
                strcmp(param->type + length, lanes[j]) == 0)
                return false;
    }
    return true;
}

static struct function *record_function(uint64_t program, cl_kernel kernel, char *name)
{
    struct function *function;
    struct clr_param *params;
    cl_uint count = 0;

    next.clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    params = layer_allocate(count * sizeof *params);
    function = layer_allocate(sizeof *function + count * sizeof *function->params);
    *function = (struct function){.id = new_id(), .name = name, .references = 1, .count = count};
    function->delta = layer_allocate(count * sizeof *function->delta);
    for (cl_uint i = 0; i < count; i++) {
        params[i] = describe_param(kernel, i);
        function->params[i].role = role_of(&params[i]);
        function->params[i].is_read_only = params[i].address == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
                                           params[i].access == CL_KERNEL_ARG_ACCESS_READ_ONLY ||
                                           params[i].qualifiers & CL_KERNEL_ARG_TYPE_CONST;
        if (may_have_padding(&params[i]))
            recorder_expect_padding();
    }
    record_now(RECORD(KERNEL, kernel, .id = function->id, .program = program, .name = name,
                      .params = {count, params}),
               NULL);
    for (cl_uint i = 0; i < count; i++) {
        free((void *)params[i].name);
        free((void *)params[i].type);
    }
    free(params);
    return function;
}

struct function *function_of(cl_program program, cl_kernel kernel)
{
    struct program *owner = object_find(program, OBJECT_PROGRAM);
    char *name = QUERY(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
    struct function *function;

    if (!owner)
        return record_function(0, kernel, name);
    recorder_lock();
    LL_FOREACH (owner->functions, function)
        if (strcmp(function->name, name) == 0)
            break;
    if (function) {
        free(name);
    } else {
        /* Two threads may both get here; two functions of one name replay just as well. */
        recorder_unlock();
        function = record_function(owner->object.id, kernel, name);
        recorder_lock();
        LL_PREPEND(owner->functions, function);
    }
    function->references++;
    recorder_unlock();
    return function;
}

void function_release_locked(struct function *function)
{
    if (--function->references > 0)
        return;
    record_now_locked(RECORD(RELEASE, release, function->id), NULL);
    LL_CONCAT(orphans, function->tunings);
    for (cl_uint i = 0; i < function->count; i++)
        free(function->params[i].launched.large);
    free(function->delta);
    free(function->name);
    free(function);
}

void functions_forget_locked(struct program *program)
{
    struct function *function;
    struct function *following;

    LL_FOREACH_SAFE (program->functions, function, following)
        function_release_locked(function);
    program->functions = NULL;
    LL_CONCAT(orphans, program->variants);
    program->variants = NULL;
}

void release_orphans(void)
{
    struct deferred *taken;
    struct deferred *orphan;
    struct deferred *following;

    recorder_lock();
    taken = orphans;
    orphans = NULL;
    recorder_unlock();
    LL_FOREACH_SAFE (taken, orphan, following)
        orphan->run(orphan);
}

static void clear_program(struct object *object)
{
    struct program *program = (struct program *)object;

    functions_forget_locked(program);
    free(program->options);
    free(program->source);
}

struct program *program_new(void)
{
    return object_new(OBJECT_PROGRAM, sizeof(struct program), clear_program);
}

/* Intel's answer counts constants too. */
bool program_has_variables(const struct program *program, cl_device_id device)
{
    size_t size = 0;

    if (!program->is_opencl_c_1)
        next.clGetProgramBuildInfo(program->object.handle, device,
                                   CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, sizeof size, &size,
                                   NULL);
    return size;
}
