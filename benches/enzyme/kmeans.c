#include "problem.h"

void __enzyme_fwddiff(void *function, ...);

static inline double distance(const double *a, const double *b, long d) {
    double sum = 0;
    for (long j = 0; j < d; j++) sum += (a[j] - b[j]) * (a[j] - b[j]);
    return sum;
}

// The result is an integer, so Enzyme does not differentiate the search.
__attribute__((noinline, pure)) static long nearest(const double *point, const double *centroids, long k, long d) {
    long best = 0;
    double least = INFINITY;
    for (long c = 0; c < k; c++) {
        double candidate = distance(point, centroids + c * d, d);
        if (candidate < least) least = candidate, best = c;
    }
    return best;
}
void *__enzyme_inactivefn = nearest;

static double cost(const double *restrict centroids, const double *restrict points, long k, long n, long d) {
    double sum = 0;
    for (long i = 0; i < n; i++)
        sum += distance(points + i * d, centroids + nearest(points + i * d, centroids, k, d) * d, d);
    return sum;
}

static void gradient(const double *centroids, double *slopes, const double *points, long k, long n, long d) {
    __enzyme_autodiff(cost, enzyme_dup, centroids, slopes, enzyme_const, points, k, n, d);
}

void value(const long *size, double *const *array, double *output) {
    *output = cost(array[0], array[1], size[0], size[1], size[2]);
}

void derivative(const long *size, double *const *array, double *output) {
    long k = size[0], n = size[1], d = size[2];
    double *ones = reals(k * d), *curvatures = reals(k * d);
    for (long i = 0; i < k * d; i++) ones[i] = 1;
    __enzyme_fwddiff(gradient, enzyme_dup, array[0], ones, enzyme_dup, zeroed(output, k * d), curvatures,
                     enzyme_const, array[1], k, n, d);
    for (long i = 0; i < k * d; i++) output[i] /= curvatures[i];
    free(ones), free(curvatures);
}
