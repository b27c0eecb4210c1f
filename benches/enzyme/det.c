#include "problem.h"

static inline double pair(const double *rows, long size, int a, int b) {
    return rows[size + a] * rows[2 * size + b] - rows[size + b] * rows[2 * size + a];
}

static inline double small_minor(const double *rows, long size, unsigned columns) {
    unsigned later = columns & (columns - 1);
    int a = __builtin_ctz(columns), b = __builtin_ctz(later), c = 31 - __builtin_clz(later);
    return rows[a] * pair(rows, size, b, c) - rows[b] * pair(rows, size, a, c) + rows[c] * pair(rows, size, a, b);
}

// Of four or more rows.
static double minor(const double *restrict rows, long size, unsigned columns) {
    double sum = 0, sign = 1;
    unsigned remaining = columns;
    for (int i = 0, order = __builtin_popcount(columns); i < order; i++) {
        int column = __builtin_ctz(remaining);
        remaining &= remaining - 1;
        unsigned others = columns ^ (1u << column);
        double rest = order == 4 ? small_minor(rows + size, size, others) : minor(rows + size, size, others);
        sum += sign * rows[column] * rest;
        sign = -sign;
    }
    return sum;
}

void value(const long *size, double *const *array, double *output) {
    *output = minor(array[0], size[0], (1u << size[0]) - 1);
}

void derivative(const long *size, double *const *array, double *output) {
    long ell = size[0];
    __enzyme_autodiff(minor, enzyme_dup, array[0], zeroed(output, ell * ell), ell, (1u << ell) - 1);
}
