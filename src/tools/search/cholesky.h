/* The Cholesky factor L of a symmetric matrix, A = L L'. Both are `size` by `size`, and are stored
 * column after column, from the diagonal down. That lets the compiler vectorize the inner loops
 * without changing the order of any sum. */
#ifndef CLR_TOOLS_SEARCH_CHOLESKY_H
#define CLR_TOOLS_SEARCH_CHOLESKY_H

#include <stdbool.h>
#include <stddef.h>

/* Works in place. False unless the matrix is positive definite. */
bool clr_cholesky_factor(double *matrix, size_t size);

/* These replace the vector v with the x for which L x = v, and for which L' x = v. */
void clr_cholesky_solve(const double *factor, size_t size, double *vector);
void clr_cholesky_solve_transposed(const double *factor, size_t size, double *vector);

/* Fills in the inverse of A, stored in the same way. */
void clr_cholesky_invert(const double *factor, size_t size, double *inverse);

double clr_dot(const double *one, const double *other, size_t size);

#endif
