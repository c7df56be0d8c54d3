/* Finds or records the function behind a kernel object. */
#include "record/layer/kernels.h"

#include <utlist.h>

static char *kernel_name(cl_kernel kernel)
{
    size_t size = 0;
    char *name;

    next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size);
    name = layer_allocate(size + 1);
    next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, size, name, NULL);
    return name;
}

static char *param_text(cl_kernel kernel, cl_uint index, cl_kernel_arg_info what)
{
    size_t size = 0;
    char *text;

    next.clGetKernelArgInfo(kernel, index, what, 0, NULL, &size);
    text = layer_allocate(size + 1);
    next.clGetKernelArgInfo(kernel, index, what, size, text, NULL);
    return text;
}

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
    return (struct clr_param){param_text(kernel, index, CL_KERNEL_ARG_NAME),
                              param_text(kernel, index, CL_KERNEL_ARG_TYPE_NAME), address, access,
                              qualifiers};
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
    struct function *function = layer_allocate(sizeof *function);
    struct clr_param *params;
    cl_uint count = 0;

    next.clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    params = layer_allocate(count * sizeof *params);
    function->id = new_id();
    function->name = name;
    function->references = 1;
    function->count = count;
    function->roles = layer_allocate(count * sizeof *function->roles);
    function->read_only = layer_allocate(count * sizeof *function->read_only);
    function->launched = layer_allocate(count * sizeof *function->launched);
    function->delta = layer_allocate(count * sizeof *function->delta);
    for (cl_uint i = 0; i < count; i++) {
        params[i] = describe_param(kernel, i);
        function->roles[i] = role_of(&params[i]);
        if (may_have_padding(&params[i]))
            journal_expect_padding();
        function->read_only[i] = params[i].address == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
                                 params[i].access == CL_KERNEL_ARG_ACCESS_READ_ONLY ||
                                 params[i].qualifiers & CL_KERNEL_ARG_TYPE_CONST;
    }
    journal_note(RECORD(KERNEL, kernel, function->id, program, name, {count, params}), NULL);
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
    char *name = kernel_name(kernel);
    struct function *function;

    if (!owner)
        return record_function(0, kernel, name);
    journal_lock();
    LL_FOREACH (owner->functions, function)
        if (strcmp(function->name, name) == 0)
            break;
    if (function) {
        free(name);
    } else {
        /* Two threads may both get here; two functions of one name replay just as well. */
        journal_unlock();
        function = record_function(owner->object.id, kernel, name);
        journal_lock();
        LL_PREPEND(owner->functions, function);
    }
    function->references++;
    journal_unlock();
    return function;
}

void function_release_locked(struct function *function)
{
    if (--function->references > 0)
        return;
    journal_note_locked(RECORD(RELEASE, release, function->id), NULL);
    values_clear(function->launched, function->count);
    free(function->launched);
    free(function->delta);
    free(function->roles);
    free(function->read_only);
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
}
