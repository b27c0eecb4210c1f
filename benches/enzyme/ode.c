#include "problem.h"

// The other way is a loop and a buffer for each stage.
#ifdef OTHER_WAY
static inline void slope_ahead(long n, const double *restrict x, const double *restrict y, double h,
                               const double *restrict direction, double *restrict slope) {
    slope[0] = x[0];
    for (long i = 1; i < n; i++) slope[i] = x[i] * (y[i - 1] + h * direction[i - 1]);
}

static inline void solve(const double *restrict x, long n, long steps, double *restrict y) {
    double h = 2.0 / steps, *k1 = reals(n), *k2 = reals(n), *k3 = reals(n), *k4 = reals(n);
    for (long step = 0; step < steps; step++) {
        k1[0] = x[0];
        for (long i = 1; i < n; i++) k1[i] = x[i] * y[i - 1];
        slope_ahead(n, x, y, h / 2, k1, k2);
        slope_ahead(n, x, y, h / 2, k2, k3);
        slope_ahead(n, x, y, h, k3, k4);
        for (long i = 0; i < n; i++) y[i] += h / 6 * (k1[i] + 2 * (k2[i] + k3[i]) + k4[i]);
    }
    free(k1), free(k2), free(k3), free(k4);
}
#else
static inline void advance(long n, const double *rates, const double *ys, double *next) {
    for (long i = 0; i < n; i++) {
        const double *rate = rates + i, *y = ys + i;
        double second[3] = {y[1] + rate[0] * y[0], y[2] + rate[1] * y[1], y[3] + rate[2] * y[2]};
        double third[2] = {y[2] + rate[1] * second[0], y[3] + rate[2] * second[1]};
        double fourth = y[3] + 2 * (rate[2] * third[0]);
        next[i] = y[4] + rate[3] * (1.0 / 3 * (y[3] + fourth) + 2.0 / 3 * (second[2] + third[1]));
    }
}

static inline void solve(const double *restrict x, long n, long steps, double *restrict result) {
    double *rates = reals(n + 3), *y = reals(n + 4), *next = reals(n + 4);
    for (long i = 0; i < n; i++) rates[i + 3] = x[i] / steps;
    y[3] = next[3] = 1;
    for (long step = 0; step + 1 < steps; step += 2) advance(n, rates, y, next + 4), advance(n, rates, next, y + 4);
    if (steps % 2) advance(n, rates, y, result);
    else memcpy(result, y + 4, n * sizeof *y);
    free(rates), free(y), free(next);
}
#endif

static double last_component(const double *restrict x, long n, long steps) {
    double *y = reals(n);
    solve(x, n, steps, y);
    double last = y[n - 1];
    free(y);
    return last;
}

void value(const long *size, double *const *array, double *output) {
    solve(array[0], size[0], size[1], zeroed(output, size[0]));
}

void derivative(const long *size, double *const *array, double *output) {
    __enzyme_autodiff(last_component, enzyme_dup, array[0], zeroed(output, size[0]), size[0], size[1]);
}
