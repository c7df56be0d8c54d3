#include "replay/engine/signatures.h"

#include "clc/types.h"

static int check_argument(const struct clr_device *device, const struct clr_kernel *kernel,
                          cl_kernel handle, cl_uint index, struct clr_error *err)
{
    const struct clr_param *param = &kernel->params[index];
    cl_kernel_arg_address_qualifier address = 0;
    struct clr_type old = clr_type_parse(param->type);
    struct clr_type new;
    char type[256] = "";

    clGetKernelArgInfo(handle, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof address, &address,
                       NULL);
    if (!param->address || clGetKernelArgInfo(handle, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type,
                                              type, NULL) != CL_SUCCESS)
        return 0;
    new = clr_type_parse(type);
    if ((address == CL_KERNEL_ARG_ADDRESS_PRIVATE) !=
            (param->address == CL_KERNEL_ARG_ADDRESS_PRIVATE) ||
        (address == CL_KERNEL_ARG_ADDRESS_LOCAL) !=
            (param->address == CL_KERNEL_ARG_ADDRESS_LOCAL) ||
        (address == CL_KERNEL_ARG_ADDRESS_PRIVATE && old.scalar &&
         new.scalar &&clr_type_size(old) != clr_type_size(new)))
        return clr_fail(err, CLR_BAD_INPUT,
                        "with %s, argument %u of %s is a %s, and the trace has a value for a %s",
                        kernel->program->patches, index, kernel->name, type, param->type);
    if (old.scalar && new.scalar && (old.scalar != new.scalar || old.lanes != new.lanes))
        device->note("a patch turns %s.%s from %s into %s; its recorded bytes stay, and values "
                     "and outputs are still read as %s",
                     kernel->name, param->name, param->type, type, param->type);
    return 0;
}

int clr_check_signature(const struct clr_device *device, const struct clr_kernel *kernel,
                        cl_kernel handle, struct clr_error *err)
{
    cl_uint count = 0;

    if (!handle)
        return clr_fail(err, CLR_BAD_INPUT,
                        "with %s, program %zu has no kernel %s, which the trace launches",
                        kernel->program->patches, kernel->program->number, kernel->name);
    clGetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (count != kernel->count)
        return clr_fail(err, CLR_BAD_INPUT,
                        "with %s, kernel %s has %u arguments, and the trace has values for %zu",
                        kernel->program->patches, kernel->name, count, kernel->count);
    for (cl_uint i = 0; i < count; i++)
        if (check_argument(device, kernel, handle, i, err) < 0)
            return -1;
    return 0;
}
