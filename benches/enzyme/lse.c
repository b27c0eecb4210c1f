#include "problem.h"

void value(const long *size, double *const *array, double *output) { *output = log_sum_exp(array[0], size[0]); }

void derivative(const long *size, double *const *array, double *output) {
    __enzyme_autodiff(log_sum_exp, enzyme_dup, array[0], zeroed(output, size[0]), enzyme_const, size[0]);
}
