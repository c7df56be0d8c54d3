/* The laws of a host that computes in double precision, and rounds the result to fewer bits. Its
 * order of operations then hardly matters, but each reading only bounds the coefficients. What
 * they leave is a convex region, so all of it agrees on a result wherever its corners do. */
#ifndef CLR_INFER_LOOSE_LAWS_H
#define CLR_INFER_LOOSE_LAWS_H

#include "infer/shapes.h"

/* Adds a law with the plainest coefficients in the region, and one for each corner. With
 * `float_inputs`, the host holds the variables as floats. */
void clr_add_loose_laws(GArray *laws, const struct clr_readings *readings,
                        const struct clr_shape *shape, bool float_inputs);

#endif
