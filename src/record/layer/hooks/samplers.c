/* Creation of samplers. */
#include "record/layer/hooks/hooks.h"
#include "record/layer/state/objects.h"

static struct object *begin_sampler(cl_context context, struct clr_sampler_record fields)
{
    struct object *sampler = object_new(OBJECT_SAMPLER, sizeof *sampler, NULL);

    fields.id = sampler->id;
    fields.context = id_of(context, OBJECT_CONTEXT);
    sampler->entry =
        record_begin(&(struct clr_record){.kind = CLR_SAMPLER, .sampler = fields}, NULL);
    return sampler;
}

static cl_sampler CL_API_CALL create_sampler(cl_context context, cl_bool normalized,
                                             cl_addressing_mode addressing, cl_filter_mode filter,
                                             cl_int *error)
{
    struct clr_sampler_record fields = {
        .normalized = normalized, .addressing = addressing, .filter = filter};
    struct object *sampler = begin_sampler(context, fields);
    cl_sampler handle =
        next.clCreateSampler(context, normalized, addressing, filter, &sampler->status);

    return object_created(sampler, handle, context, error);
}

static cl_sampler CL_API_CALL create_sampler_with_properties(
    cl_context context, const cl_sampler_properties *properties, cl_int *error)
{
    struct clr_sampler_record fields = {
        .normalized = CL_TRUE, .addressing = CL_ADDRESS_CLAMP, .filter = CL_FILTER_NEAREST};
    struct object *sampler;
    cl_sampler handle;

    for (const cl_sampler_properties *pair = properties; pair && *pair; pair += 2) {
        if (pair[0] == CL_SAMPLER_NORMALIZED_COORDS)
            fields.normalized = pair[1];
        else if (pair[0] == CL_SAMPLER_ADDRESSING_MODE)
            fields.addressing = pair[1];
        else if (pair[0] == CL_SAMPLER_FILTER_MODE)
            fields.filter = pair[1];
        else
            record_missing("mipmap properties of a sampler");
    }
    sampler = begin_sampler(context, fields);
    handle = next.clCreateSamplerWithProperties(context, properties, &sampler->status);
    return object_created(sampler, handle, context, error);
}

void hook_samplers(cl_icd_dispatch *table)
{
    table->clCreateSampler = create_sampler;
    table->clCreateSamplerWithProperties = create_sampler_with_properties;
}
