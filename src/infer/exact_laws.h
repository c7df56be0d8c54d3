/* The laws of a host whose order of operations shows in the result: one that passes a double, or
 * that computes in floats, or that cuts a number down to an integer. Each order and each likely
 * constant is tried. All three add the laws that give the readings to an array. */
#ifndef CLR_INFER_EXACT_LAWS_H
#define CLR_INFER_EXACT_LAWS_H

#include "infer/spelling.h"

/* Each term has one constant. */
void clr_add_exact_laws(GArray *laws, const struct clr_readings *readings,
                        const struct clr_shape *shape, enum clr_host_precision precision);

/* The shape's only term has two, as in D*dt/area, and one of them has up to three digits. */
void clr_add_laws_of_two_constants(GArray *laws, const struct clr_readings *readings,
                                   const struct clr_shape *shape,
                                   enum clr_host_precision precision);

/* They are as int(D*10) and n/16 are. */
void clr_add_stepped_laws(GArray *laws, const struct clr_readings *readings);

#endif
