// What each problem gives to compare.py. The algorithms are those of src/bin/gradbench/problems.

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// `size` has the input's integers and `array` its arrays of reals, in the order of workloads.py.
typedef void Function(const long *size, double *const *array, double *output);
Function value, derivative;

extern int enzyme_const, enzyme_dup, enzyme_dupv, enzyme_width;
void __enzyme_autodiff(void *function, ...);

double seconds_for(Function *function, const long *size, double *const *array, double *output) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    function(size, array, output);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (end.tv_sec - start.tv_sec) + 1e-9 * (end.tv_nsec - start.tv_nsec);
}

static inline double *reals(long count) { return calloc(count, sizeof(double)); }

static inline double *zeroed(double *buffer, long count) { return memset(buffer, 0, count * sizeof(double)); }

static inline double log_sum_exp(const double *restrict x, long n) {
    double peak = -INFINITY, sum = 0;
    for (long i = 0; i < n; i++) peak = fmax(peak, x[i]);
    for (long i = 0; i < n; i++) sum += exp(x[i] - peak);
    return peak + log(sum);
}
