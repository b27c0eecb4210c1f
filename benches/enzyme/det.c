#include "problem.h"

enum { WIDTH = 16 };

#define INLINE static inline __attribute__((always_inline))

// The other way is one minor at a time.
#ifdef OTHER_WAY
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
#else
enum { BATCH = 8 };
typedef double Row[WIDTH][BATCH];

INLINE double two(const Row *r, int i, int a, int b) { return r[1][a][i] * r[0][b][i] - r[1][b][i] * r[0][a][i]; }

INLINE double three(const Row *r, int i, int a, int b, int c) {
    return r[2][a][i] * two(r, i, b, c) - r[2][b][i] * two(r, i, a, c) + r[2][c][i] * two(r, i, a, b);
}

INLINE double four(const Row *r, int i, int a, int b, int c, int d) {
    return r[3][a][i] * three(r, i, b, c, d) - r[3][b][i] * three(r, i, a, c, d) + r[3][c][i] * three(r, i, a, b, d) -
           r[3][d][i] * three(r, i, a, b, c);
}

static void minors_of_five(const Row *restrict r, unsigned columns, double *restrict minors) {
    int a = __builtin_ctz(columns), b = __builtin_ctz(columns &= columns - 1), c = __builtin_ctz(columns &= columns - 1);
    int d = __builtin_ctz(columns &= columns - 1), e = __builtin_ctz(columns & (columns - 1));
    for (int i = 0; i < BATCH; i++)
        minors[i] = r[4][a][i] * four(r, i, b, c, d, e) - r[4][b][i] * four(r, i, a, c, d, e) +
                    r[4][c][i] * four(r, i, a, b, d, e) - r[4][d][i] * four(r, i, a, b, c, e) +
                    r[4][e][i] * four(r, i, a, b, c, d);
}

// Of six or more rows, which are kept last first.
static void minors(const Row *restrict rows, long order, unsigned columns, double *restrict sums) {
    double sign = 1, rest[BATCH];
    unsigned remaining = columns;
    for (int i = 0; i < BATCH; i++) sums[i] = 0;
    for (long term = 0; term < order; term++, sign = -sign, remaining &= remaining - 1) {
        int column = __builtin_ctz(remaining);
        if (order == 6) minors_of_five(rows, columns ^ (1u << column), rest);
        else minors(rows, order - 1, columns ^ (1u << column), rest);
        for (int i = 0; i < BATCH; i++) sums[i] += sign * rows[order - 1][column][i] * rest[i];
    }
}

static double determinant(const double *restrict matrix, long size) {
    long order = size - 1;
    double sum = 0, rest[BATCH];
    for (long first = 0; first < size; first += BATCH) {
        Row *rows = (Row *)reals(order * WIDTH * BATCH);
        for (long row = 0; row < order; row++)
            for (long column = 0; column < order; column++) {
                double left = matrix[(order - row) * size + column], right = matrix[(order - row) * size + column + 1];
                for (int i = 0; i < BATCH; i++) rows[row][column][i] = column < first + i ? left : right;
            }
        minors(rows, order, (1u << order) - 1, rest);
        for (long i = 0; i < BATCH && first + i < size; i++) sum += (i % 2 ? -1 : 1) * matrix[first + i] * rest[i];
        free(rows);
    }
    return sum;
}
#endif

void value(const long *size, double *const *array, double *output) { *output = determinant(array[0], size[0]); }

void derivative(const long *size, double *const *array, double *output) {
    __enzyme_autodiff(determinant, enzyme_dup, array[0], zeroed(output, size[0] * size[0]), size[0]);
}
