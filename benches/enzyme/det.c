#include "problem.h"

enum { WIDTH = 16 };

#define INLINE static inline __attribute__((always_inline))

// A column of the last five rows.
typedef const double *Column;

INLINE double two(Column a, Column b) { return a[3 * WIDTH] * b[4 * WIDTH] - b[3 * WIDTH] * a[4 * WIDTH]; }

INLINE double three(Column a, Column b, Column c) {
    return a[2 * WIDTH] * two(b, c) - b[2 * WIDTH] * two(a, c) + c[2 * WIDTH] * two(a, b);
}

INLINE double four(Column a, Column b, Column c, Column d) {
    return a[WIDTH] * three(b, c, d) - b[WIDTH] * three(a, c, d) + c[WIDTH] * three(a, b, d) - d[WIDTH] * three(a, b, c);
}

static double minor_of_five(const double *restrict rows, unsigned columns) {
    Column a = rows + __builtin_ctz(columns), b = rows + __builtin_ctz(columns &= columns - 1);
    Column c = rows + __builtin_ctz(columns &= columns - 1), d = rows + __builtin_ctz(columns &= columns - 1);
    Column e = rows + __builtin_ctz(columns & (columns - 1));
    return *a * four(b, c, d, e) - *b * four(a, c, d, e) + *c * four(a, b, d, e) - *d * four(a, b, c, e) +
           *e * four(a, b, c, d);
}

static double minor_of_six(const double *restrict rows, unsigned columns) {
    double sum = 0, sign = 1;
    unsigned remaining = columns;
    for (int i = 0; i < 6; i++, sign = -sign, remaining &= remaining - 1) {
        int column = __builtin_ctz(remaining);
        sum += sign * rows[column] * minor_of_five(rows + WIDTH, columns ^ (1u << column));
    }
    return sum;
}

// Of seven or more rows.
static double minor(const double *restrict rows, long order, unsigned columns) {
    double sum = 0, sign = 1;
    unsigned remaining = columns;
    for (long i = 0; i < order; i++, sign = -sign, remaining &= remaining - 1) {
        int column = __builtin_ctz(remaining);
        unsigned others = columns ^ (1u << column);
        double rest = order == 7 ? minor_of_six(rows + WIDTH, others) : minor(rows + WIDTH, order - 1, others);
        sum += sign * rows[column] * rest;
    }
    return sum;
}

static double determinant(const double *restrict matrix, long size) {
    double *rows = reals(size * WIDTH);
    for (long row = 0; row < size; row++)
        for (long column = 0; column < size; column++) rows[row * WIDTH + column] = matrix[row * size + column];
    double result = minor(rows, size, (1u << size) - 1);
    free(rows);
    return result;
}

void value(const long *size, double *const *array, double *output) { *output = determinant(array[0], size[0]); }

void derivative(const long *size, double *const *array, double *output) {
    __enzyme_autodiff(determinant, enzyme_dup, array[0], zeroed(output, size[0] * size[0]), size[0]);
}
