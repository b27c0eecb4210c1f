#include "problem.h"

void __enzyme_fwddiff(void *function, ...);

enum { GROUP = 4 };
typedef double Row __attribute__((vector_size(GROUP * sizeof(double)), aligned(sizeof(double))));

// The results are integers, so Enzyme is not given the search to differentiate.
static long *assignments(const double *restrict centroids, const double *restrict points, long k, long n, long d) {
    long groups = (k + GROUP - 1) / GROUP, *nearest = malloc(n * sizeof *nearest);
    Row *rows = malloc(groups * d * sizeof *rows);
    for (long c = 0; c < groups * GROUP; c++)
        for (long j = 0; j < d; j++) rows[c / GROUP * d + j][c % GROUP] = c < k ? centroids[c * d + j] : 1e100;
    for (long i = 0; i < n; i++) {
        long best = 0;
        double least = 1e300;
        for (long group = 0; group < groups; group++) {
            Row distances = {0};
            for (long j = 0; j < d; j++) {
                Row gaps = points[i * d + j] - rows[group * d + j];
                distances += gaps * gaps;
            }
            for (int lane = 0; lane < GROUP; lane++)
                if (distances[lane] < least) least = distances[lane], best = GROUP * group + lane;
        }
        nearest[i] = best;
    }
    free(rows);
    return nearest;
}

static double cost(const double *restrict centroids, const double *restrict points, const long *restrict nearest,
                   long n, long d) {
    double sum = 0;
    for (long i = 0; i < n; i++)
        for (long j = 0; j < d; j++) {
            double gap = points[i * d + j] - centroids[nearest[i] * d + j];
            sum += gap * gap;
        }
    return sum;
}

static void gradient(const double *centroids, double *slopes, const double *points, const long *nearest, long n, long d) {
    __enzyme_autodiff(cost, enzyme_dup, centroids, slopes, enzyme_const, points, enzyme_const, nearest, n, d);
}

void value(const long *size, double *const *array, double *output) {
    long *nearest = assignments(array[0], array[1], size[0], size[1], size[2]);
    *output = cost(array[0], array[1], nearest, size[1], size[2]);
    free(nearest);
}

void derivative(const long *size, double *const *array, double *output) {
    long k = size[0], n = size[1], d = size[2], *nearest = assignments(array[0], array[1], k, n, d);
    double *ones = reals(k * d), *curvatures = reals(k * d);
    for (long i = 0; i < k * d; i++) ones[i] = 1;
    __enzyme_fwddiff(gradient, enzyme_dup, array[0], ones, enzyme_dup, zeroed(output, k * d), curvatures,
                     enzyme_const, array[1], enzyme_const, nearest, n, d);
    for (long i = 0; i < k * d; i++) output[i] /= curvatures[i];
    free(ones), free(curvatures), free(nearest);
}
