#include "problem.h"

static inline double sigmoid(double v) { return 1 / (1 + exp(-v)); }

static inline void step(long b, const double *restrict weights, const double *restrict biases,
                        double *restrict hidden, double *restrict cell, double *restrict signal) {
    for (long e = 0; e < b; e++) {
        double forget = sigmoid(signal[e] * weights[e] + biases[e]);
        double input = sigmoid(hidden[e] * weights[b + e] + biases[b + e]);
        double output = sigmoid(signal[e] * weights[2 * b + e] + biases[2 * b + e]);
        double change = tanh(hidden[e] * weights[3 * b + e] + biases[3 * b + e]);
        cell[e] = cell[e] * forget + input * change;
        signal[e] = hidden[e] = output * tanh(cell[e]);
    }
}

static double loss(const double *restrict layers, const double *restrict extra, const double *restrict start,
                   const double *restrict sequence, long depth, long b, long length) {
    const double *w_in = extra, *w_out = extra + b, *b_out = extra + 2 * b;
    double *states = reals(2 * depth * b), *signal = reals(b), total = 0;
    for (long i = 0; i < 2 * depth * b; i++) states[i] = start[i];
    for (long t = 0; t + 1 < length; t++) {
        const double *current = sequence + t * b, *next = current + b;
        for (long e = 0; e < b; e++) signal[e] = current[e] * w_in[e];
        for (long j = 0; j < depth; j++) {
            const double *layer = layers + 8 * b * j;
            step(b, layer, layer + 4 * b, states + 2 * b * j, states + 2 * b * j + b, signal);
        }
        double partition = 2, matched = 0, ones = 0;
        for (long e = 0; e < b; e++) {
            double score = signal[e] * w_out[e] + b_out[e];
            partition += exp(score);
            matched += next[e] * score;
            ones += next[e];
        }
        total += matched - ones * log(partition);
    }
    free(states), free(signal);
    return -total / ((length - 1) * b);
}

void value(const long *size, double *const *array, double *output) {
    *output = loss(array[0], array[1], array[2], array[3], size[0], size[1], size[2]);
}

void derivative(const long *size, double *const *array, double *output) {
    long depth = size[0], b = size[1];
    zeroed(output, 8 * depth * b + 3 * b);
    __enzyme_autodiff(loss, enzyme_dup, array[0], output, enzyme_dup, array[1], output + 8 * depth * b, enzyme_const,
                      array[2], enzyme_const, array[3], depth, b, size[2]);
}
