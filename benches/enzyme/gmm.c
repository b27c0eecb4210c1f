#include "problem.h"

static double log_normalizer(long d, long m, double gamma) {
    long freedom = d + m + 1;
    double log_gammas = 0;
    for (long j = 0; j < d; j++) log_gammas += lgamma((freedom - j) / 2.0);
    return freedom * d * (log(gamma) - 0.5 * M_LN2) - d * (d - 1) / 4.0 * log(M_PI) - log_gammas;
}

// Without the prior's constant factor.
static double log_posterior(const double *restrict alpha, const double *restrict mu, const double *restrict q,
                            const double *restrict l, const double *restrict points, long d, long k, long n, long m,
                            double gamma) {
    long size = d * d, next = 0;
    double *factors = reals(k * size), *log_determinants = reals(k), *whitened_means = reals(k * d), *scores = reals(k);
    for (long c = 0; c < k; c++) {
        for (long column = 0; column < d; column++) {
            factors[c * size + column * d + column] = exp(q[c * d + column]);
            log_determinants[c] += q[c * d + column];
            for (long row = column + 1; row < d; row++) factors[c * size + row * d + column] = l[next++];
        }
    }
    for (long c = 0; c < k; c++) {
        for (long row = 0; row < d; row++) {
            double whitened = 0;
            for (long j = 0; j < d; j++) whitened += factors[c * size + row * d + j] * mu[c * d + j];
            whitened_means[c * d + row] = whitened;
        }
    }

    double total = -n * (0.5 * d * log(2 * M_PI) + log_sum_exp(alpha, k));
    for (long i = 0; i < n; i++) {
        for (long c = 0; c < k; c++) {
            double distance = 0;
            for (long row = 0; row < d; row++) {
                const double *entries = factors + c * size + row * d;
                double whitened = -whitened_means[c * d + row];
                for (long j = 0; j <= row; j++) whitened += entries[j] * points[i * d + j];
                distance += whitened * whitened;
            }
            scores[c] = alpha[c] + log_determinants[c] - 0.5 * distance;
        }
        total += log_sum_exp(scores, k);
    }

    for (long c = 0; c < k; c++) total += m * log_determinants[c];
    for (long i = 0; i < k * size; i++) total -= 0.5 * gamma * gamma * factors[i] * factors[i];
    free(factors), free(log_determinants), free(whitened_means), free(scores);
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
