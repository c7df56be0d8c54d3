/* The table of what a device states about its limits, capabilities and extensions. None of it tells
 * one machine from another of its kind. */
#ifndef CLR_TRACE_CODEC_DEVICE_LIMITS_H
#define CLR_TRACE_CODEC_DEVICE_LIMITS_H

#include "trace/codec/schema.h"

#include <CL/cl.h>

/* The answers from CLR_LIMIT_TEXT on are kept as text. */
enum clr_limit_form {
    CLR_LIMIT_NUMBER,
    CLR_LIMIT_AMOUNT, /* Some drivers derive this number from the memory that is free. */
    CLR_LIMIT_BOOL,
    CLR_LIMIT_BITS,
    CLR_LIMIT_SIZES,
    CLR_LIMIT_TEXT,
    CLR_LIMIT_NAMES,           /* Spaces or semicolons separate them. */
    CLR_LIMIT_VERSIONED_NAMES, /* Only the names are kept, as for CLR_LIMIT_NAMES. */
};

struct clr_limit {
    cl_device_info number;
    const char *name;
    enum clr_limit_form form;
    unsigned since; /* This is the first version of OpenCL that has it, such as 12 for 1.2. */
};

/* Returns NULL past the end of the table. */
const struct clr_limit *clr_limit_at(size_t index);

typedef cl_int(CL_API_CALL *clr_device_query)(cl_device_id, cl_device_info, size_t, void *,
                                              size_t *);

/* Returns the values of a `limits` record: each query's number and its answer, in turn. An empty
 * list stands for no answer. */
struct clr_call_values clr_limits_ask(clr_device_query query, cl_device_id device);
void clr_limits_free(struct clr_call_values values);

#endif
