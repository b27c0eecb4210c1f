#include "problem.h"

static double squared_error(const double *restrict coefficients, long m, long points) {
    double sum = 0;
    for (long i = 0; i < points; i++) {
        double t = -1 + 2.0 * i / (points - 1), residual = (t > 0) - (t < 0), power = 1;
        for (long j = 0; j < m; j++) {
            residual -= coefficients[j] * power;
            power *= t;
        }
        sum += residual * residual;
    }
    return 0.5 * sum;
}

void value(const long *size, double *const *array, double *output) {
    *output = squared_error(array[0], size[0], size[1]);
}

void derivative(const long *size, double *const *array, double *output) {
    __enzyme_autodiff(squared_error, enzyme_dup, array[0], zeroed(output, size[0]), size[0], size[1]);
}
