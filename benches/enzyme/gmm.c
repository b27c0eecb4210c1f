#include "problem.h"

static double log_normalizer(long d, long m, double gamma) {
    long freedom = d + m + 1;
    double log_gammas = 0;
    for (long j = 0; j < d; j++) log_gammas += lgamma((freedom - j) / 2.0);
    return freedom * d * (log(gamma) - 0.5 * M_LN2) - d * (d - 1) / 4.0 * log(M_PI) - log_gammas;
}

static inline long column_start(long column, long d) { return column * (2 * d + 1 - column) / 2; }

// Without the prior's constant factor.
static double log_posterior(const double *restrict alpha, const double *restrict mu, const double *restrict q,
                            const double *restrict l, const double *restrict points, long d, long k, long n, long m,
                            double gamma) {
    long below = d * (d - 1) / 2, size = d + below, next = 0;
    double *factors = reals(k * size), *log_determinants = reals(k), *peaks = reals(k), *whitened_origin = reals(d * k);
    for (long column = 0; column < d; column++) {
        double *entries = factors + column_start(column, d) * k;
        for (long c = 0; c < k; c++) entries[c] = exp(q[c * d + column]);
        for (long row = column + 1; row < d; row++, next++)
            for (long c = 0; c < k; c++) entries[(row - column) * k + c] = l[c * below + next];
    }
    for (long c = 0; c < k; c++) {
        for (long j = 0; j < d; j++) log_determinants[c] += q[c * d + j];
        peaks[c] = alpha[c] + log_determinants[c];
    }
    for (long column = 0; column < d; column++) {
        for (long row = column; row < d; row++) {
            const double *entries = factors + (column_start(column, d) + row - column) * k;
            for (long c = 0; c < k; c++) whitened_origin[row * k + c] -= entries[c] * mu[c * d + column];
        }
    }

    double total = -n * (0.5 * d * log(2 * M_PI) + log_sum_exp(alpha, k)), *whitened = reals(d * k), *scores = reals(k);
    for (long i = 0; i < n; i++) {
        for (long j = 0; j < d * k; j++) whitened[j] = whitened_origin[j];
        for (long column = 0; column < d; column++) {
            const double *entries = factors + column_start(column, d) * k, x = points[i * d + column];
            for (long j = 0; j < (d - column) * k; j++) whitened[column * k + j] += entries[j] * x;
        }
        for (long c = 0; c < k; c++) scores[c] = peaks[c];
        for (long row = 0; row < d; row++)
            for (long c = 0; c < k; c++) scores[c] -= 0.5 * whitened[row * k + c] * whitened[row * k + c];
        total += log_sum_exp(scores, k);
    }

    for (long c = 0; c < k; c++) total += m * log_determinants[c];
    for (long i = 0; i < k * size; i++) total -= 0.5 * gamma * gamma * factors[i] * factors[i];
    free(factors), free(log_determinants), free(peaks), free(whitened_origin), free(whitened), free(scores);
    return total;
}

void value(const long *size, double *const *array, double *output) {
    long d = size[0], k = size[1], n = size[2], m = size[3];
    double gamma = *array[5];
    *output = log_posterior(array[0], array[1], array[2], array[3], array[4], d, k, n, m, gamma) +
              k * log_normalizer(d, m, gamma);
}

void derivative(const long *size, double *const *array, double *output) {
    long d = size[0], k = size[1], n = size[2], m = size[3], below = k * d * (d - 1) / 2;
    double *d_alpha = zeroed(output, k + below + 2 * k * d), *d_l = d_alpha + k, *d_mu = d_l + below, *d_q = d_mu + k * d;
    __enzyme_autodiff(log_posterior, enzyme_dup, array[0], d_alpha, enzyme_dup, array[1], d_mu, enzyme_dup, array[2],
                      d_q, enzyme_dup, array[3], d_l, enzyme_const, array[4], d, k, n, m, enzyme_const, *array[5]);
}
