/* The values that a caller gives a function, on their way to the worker. */
#ifndef CLR_TOOLS_FUNCTION_VALUES_H
#define CLR_TOOLS_FUNCTION_VALUES_H

#include "patch/ndarray.h"
#include "points/space.h"
#include "replay/session/session.h"

struct clr_function_values {
    const struct clr_space *space;    /* It has an axis for each parameter. */
    const struct clr_ndarray *arrays; /* by parameter, with the point first */
    size_t points;
    uint32_t *order; /* Unless it is NULL, the points run in this order. It is to free. */
};

/* Checks them, and brings the points together that can share a plan. */
int clr_function_values_prepare(struct clr_function_values *values, struct clr_error *err);

static inline size_t clr_point_in_order(const struct clr_function_values *values, size_t position)
{
    return values->order ? values->order[position] : position;
}

/* Each further point of a request takes so many bytes of shared memory. */
size_t clr_function_values_stride(const struct clr_function_values *values);

/* Gives the call the values of its points, from that position on. It lives in the session's shared
 * memory and in the two empty arrays. */
int clr_function_values_send(const struct clr_function_values *values, size_t first,
                             struct clr_session *session, struct clr_invoke_message *call,
                             GArray *shapes, GPtrArray *texts, struct clr_error *err);

#endif
