#include "problem.h"

static double minor(const double *restrict matrix, long size, long row, unsigned columns) {
    if (row + 1 == size) return matrix[row * size + __builtin_ctz(columns)];
    double sum = 0, sign = 1;
    unsigned remaining = columns;
    for (long i = row; i < size; i++) {
        int column = __builtin_ctz(remaining);
        remaining &= remaining - 1;
        sum += sign * matrix[row * size + column] * minor(matrix, size, row + 1, columns ^ (1u << column));
        sign = -sign;
    }
    return sum;
}

void value(const long *size, double *const *array, double *output) {
    *output = minor(array[0], size[0], 0, (1u << size[0]) - 1);
}

void derivative(const long *size, double *const *array, double *output) {
    long ell = size[0];
    __enzyme_autodiff(minor, enzyme_dup, array[0], zeroed(output, ell * ell), ell, 0L, (1u << ell) - 1);
}
