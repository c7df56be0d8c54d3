#include "record/layer/objects.h"

static struct object *begin_sampler(cl_context context, struct clr_sampler_record sampler,
                                    struct clr_ticket *ticket)
{
    struct object *object = object_new(OBJECT_SAMPLER, sizeof *object, NULL);

    sampler.id = object->id;
    sampler.context = id_of(context, OBJECT_CONTEXT);
    *ticket = journal_begin(&(struct clr_record){.kind = CLR_SAMPLER, .sampler = sampler}, NULL);
    return object;
}

static cl_sampler CL_API_CALL create_sampler(cl_context context, cl_bool normalized,
                                             cl_addressing_mode addressing, cl_filter_mode filter,
                                             cl_int *error)
{
    struct clr_sampler_record sampler = {0, 0, normalized, addressing, filter};
    struct clr_ticket ticket;
    struct object *object = begin_sampler(context, sampler, &ticket);
    cl_int status = CL_SUCCESS;
    cl_sampler handle = next.clCreateSampler(context, normalized, addressing, filter, &status);

    return object_created(object, handle, context, ticket, status, error);
}

static cl_sampler CL_API_CALL create_sampler_with_properties(
    cl_context context, const cl_sampler_properties *properties, cl_int *error)
{
    struct clr_sampler_record sampler = {0, 0, CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST};
    struct clr_ticket ticket;
    struct object *object;
    cl_int status = CL_SUCCESS;
    cl_sampler handle;

    for (const cl_sampler_properties *pair = properties; pair && *pair; pair += 2) {
        if (pair[0] == CL_SAMPLER_NORMALIZED_COORDS)
            sampler.normalized = pair[1];
        else if (pair[0] == CL_SAMPLER_ADDRESSING_MODE)
            sampler.addressing = pair[1];
        else if (pair[0] == CL_SAMPLER_FILTER_MODE)
            sampler.filter = pair[1];
        else
            journal_name_call("mipmap properties of a sampler", CL_SUCCESS);
    }
    object = begin_sampler(context, sampler, &ticket);
    handle = next.clCreateSamplerWithProperties(context, properties, &status);
    return object_created(object, handle, context, ticket, status, error);
}

void hook_samplers(cl_icd_dispatch *table)
{
    table->clCreateSampler = create_sampler;
    table->clCreateSamplerWithProperties = create_sampler_with_properties;
}
