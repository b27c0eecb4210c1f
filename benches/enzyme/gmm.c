#include "problem.h"

static double log_normalizer(long d, long m, double gamma) {
    long freedom = d + m + 1;
    double log_gammas = 0;
    for (long j = 0; j < d; j++) log_gammas += lgamma((freedom - j) / 2.0);
    return freedom * d * (log(gamma) - 0.5 * M_LN2) - d * (d - 1) / 4.0 * log(M_PI) - log_gammas;
}

// `log_posterior` is without the prior's constant factor. The other way takes one point at a time, with the components'
// factors side by side.
#ifdef OTHER_WAY
static inline long column_start(long column, long d) { return column * (2 * d + 1 - column) / 2; }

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
#else
enum { BATCH = 64 };

static inline double log_likelihood(const double *restrict peaks, const double *restrict centres,
                                    const double *restrict factors, const double *restrict batch, long d, long k,
                                    long count, double *restrict scores, double *restrict whitened,
                                    double *restrict highest, double *restrict sums) {
    double total = 0;
    for (int p = 0; p < BATCH; p++) highest[p] = -INFINITY, sums[p] = 0;
    for (long c = 0; c < k; c++) {
        double *squares = scores + c * BATCH;
        for (int p = 0; p < BATCH; p++) squares[p] = 0;
        for (long row = 0; row < d; row++) {
            const double *entries = factors + (c * d * (d + 1) + row * (row + 1)) / 2, centre = centres[c * d + row];
            for (int p = 0; p < BATCH; p++) whitened[p] = 0;
            for (long column = 0; column <= row; column++)
                for (int p = 0; p < BATCH; p++) whitened[p] += entries[column] * batch[column * BATCH + p];
            for (int p = 0; p < BATCH; p++) squares[p] += (whitened[p] - centre) * (whitened[p] - centre);
        }
        for (int p = 0; p < BATCH; p++) {
            scores[c * BATCH + p] = peaks[c] - 0.5 * squares[p];
            highest[p] = fmax(highest[p], scores[c * BATCH + p]);
        }
    }
    for (long c = 0; c < k; c++)
        for (long p = 0; p < count; p++) sums[p] += exp(scores[c * BATCH + p] - highest[p]);
    for (long p = 0; p < count; p++) total += highest[p] + log(sums[p]);
    return total;
}

static double log_posterior(const double *restrict alpha, const double *restrict mu, const double *restrict q,
                            const double *restrict l, const double *restrict points, long d, long k, long n, long m,
                            double gamma) {
    long below = d * (d - 1) / 2, next = 0;
    double *factors = reals(k * (d + below)), *peaks = reals(k), *centres = reals(k * d);
    double total = -n * (0.5 * d * log(2 * M_PI) + log_sum_exp(alpha, k));
    for (long c = 0; c < k; c++) {
        peaks[c] = alpha[c];
        for (long row = 0; row < d; row++) {
            peaks[c] += q[c * d + row], total += m * q[c * d + row];
            for (long column = 0; column <= row; column++) {
                long at = c * below + column * (2 * d - 3 - column) / 2 + row - 1;
                double entry = factors[next++] = column < row ? l[at] : exp(q[c * d + row]);
                centres[c * d + row] += entry * mu[c * d + column];
                total -= 0.5 * gamma * gamma * entry * entry;
            }
        }
    }
    double *batch = reals(d * BATCH), *scores = reals(k * BATCH);
    double *whitened = reals(BATCH), *highest = reals(BATCH), *sums = reals(BATCH);
    for (long first = 0; first < n; first += BATCH) {
        long count = n - first < BATCH ? n - first : BATCH;
        for (long p = 0; p < count; p++)
            for (long column = 0; column < d; column++) batch[column * BATCH + p] = points[(first + p) * d + column];
        total += log_likelihood(peaks, centres, factors, batch, d, k, count, scores, whitened, highest, sums);
    }
    free(factors), free(peaks), free(centres), free(batch), free(scores), free(whitened), free(highest), free(sums);
    return total;
}
#endif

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
