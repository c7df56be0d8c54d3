#include "tools/search/cholesky.h"

#include <glib.h>
#include <math.h>

static void subtract_multiple(double *restrict from, double times, const double *restrict vector,
                              size_t size)
{
    for (size_t i = 0; i < size; i++)
        from[i] -= times * vector[i];
}

double clr_dot(const double *one, const double *other, size_t size)
{
    double sum = 0;

    for (size_t i = 0; i < size; i++)
        sum += one[i] * other[i];
    return sum;
}

bool clr_cholesky_factor(double *matrix, size_t size)
{
    for (size_t j = 0; j < size; j++) {
        double *column = matrix + j * size;

        for (size_t k = 0; k < j; k++)
            subtract_multiple(column + j, matrix[k * size + j], matrix + k * size + j, size - j);
        if (!(column[j] > 0))
            return false;
        column[j] = sqrt(column[j]);
        for (size_t i = j + 1; i < size; i++)
            column[i] /= column[j];
    }
    return true;
}

void clr_cholesky_solve(const double *factor, size_t size, double *vector)
{
    for (size_t j = 0; j < size; j++) {
        vector[j] /= factor[j * size + j];
        if (vector[j] != 0)
            subtract_multiple(vector + j + 1, vector[j], factor + j * size + j + 1, size - j - 1);
    }
}

void clr_cholesky_solve_transposed(const double *factor, size_t size, double *vector)
{
    for (size_t j = size; j-- > 0;)
        vector[j] = (vector[j] - clr_dot(factor + j * size + j + 1, vector + j + 1, size - j - 1)) /
                    factor[j * size + j];
}

/* The inverse is the sum, over the rows of the inverse of L, of each row's product with itself. */
void clr_cholesky_invert(const double *factor, size_t size, double *inverse)
{
    g_autofree double *rows = g_malloc0_n(size * size, sizeof(double));

    for (size_t j = 0; j < size; j++) {
        double *row = rows + j * size;

        row[j] = 1 / factor[j * size + j];
        for (size_t k = 0; k < j; k++)
            subtract_multiple(row, factor[k * size + j] * row[j], rows + k * size, k + 1);
        memset(inverse + j * size, 0, size * sizeof *inverse);
        for (size_t k = 0; k <= j; k++)
            subtract_multiple(inverse + k * size + k, -row[k], row + k, j - k + 1);
    }
}
