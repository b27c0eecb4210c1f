#include "problem.h"

static inline double dot(const double *a, const double *b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

static inline void cross(const double *a, const double *b, double *restrict product) {
    product[0] = a[1] * b[2] - a[2] * b[1];
    product[1] = a[2] * b[0] - a[0] * b[2];
    product[2] = a[0] * b[1] - a[1] * b[0];
}

static inline void rotate(const double *r, const double *v, double *restrict u) {
    double square = dot(r, r), normal[3];
    if (square == 0) {
        cross(r, v, normal);
        for (int i = 0; i < 3; i++) u[i] = v[i] + normal[i];
        return;
    }
    double angle = sqrt(square), inverse = 1 / angle, sine = sin(angle), cosine = cos(angle);
    double axis[3] = {r[0] * inverse, r[1] * inverse, r[2] * inverse}, along = dot(axis, v) * (1 - cosine);
    cross(axis, v, normal);
    for (int i = 0; i < 3; i++) u[i] = v[i] * cosine + normal[i] * sine + axis[i] * along;
}

static inline void reprojection(const double *restrict camera, const double *restrict point,
                                const double *restrict weight, const double *restrict feature, double *restrict error) {
    double v[3] = {point[0] - camera[3], point[1] - camera[4], point[2] - camera[5]}, u[3];
    rotate(camera, v, u);
    double e[2] = {u[0] / u[2], u[1] / u[2]}, rho = e[0] * e[0] + e[1] * e[1];
    double scale = camera[6] * (1 + camera[9] * rho + camera[10] * rho * rho);
    for (int i = 0; i < 2; i++) error[i] = *weight * (scale * e[i] + camera[7 + i] - feature[i]);
}

static inline double weight_error(const double *weight) { return 1 - *weight * *weight; }

// The whole results stay in these, as they do on the Rust side. Only the part that GradBench reports is output.
double *errors, *entries;
unsigned *row_starts, *columns;

void value(const long *size, double *const *array, double *output) {
    long n = size[0], m = size[1], p = size[2];
    if (!errors) errors = reals(3 * p);
    for (long i = 0; i < p; i++) {
        reprojection(array[0] + 11 * (i % n), array[1] + 3 * (i % m), array[2] + i, array[3] + 2 * i, errors + 2 * i);
        errors[2 * p + i] = weight_error(array[2] + i);
    }
    double reported[] = {errors[0], errors[1], p, errors[2 * p], p};
    memcpy(output, reported, sizeof reported);
}

void derivative(const long *size, double *const *array, double *output) {
    long n = size[0], m = size[1], p = size[2];
    if (!entries) {
        entries = reals(31 * p);
        columns = calloc(31 * p, sizeof *columns);
        row_starts = calloc(3 * p + 1, sizeof *row_starts);
    }
    for (long i = 0; i < p; i++) {
        long camera = 11 * (i % n), point = 3 * (i % m);
        // Both rows share one forward sweep, by Enzyme's vector mode.
        double slopes[2][15] = {0}, error[2], seeds[2][2] = {{1, 0}, {0, 1}};
        __enzyme_autodiff(reprojection, enzyme_width, 2, enzyme_dup, array[0] + camera, slopes[0], slopes[1],
                          enzyme_dup, array[1] + point, slopes[0] + 11, slopes[1] + 11, enzyme_dup, array[2] + i,
                          slopes[0] + 14, slopes[1] + 14, enzyme_const, array[3] + 2 * i, enzyme_dup, error, seeds[0],
                          seeds[1]);
        memcpy(entries + 30 * i, slopes, sizeof slopes);
        for (long row = 2 * i; row < 2 * i + 2; row++) {
            for (int j = 0; j < 11; j++) columns[15 * row + j] = camera + j;
            for (int j = 0; j < 3; j++) columns[15 * row + 11 + j] = 11 * n + point + j;
            columns[15 * row + 14] = 11 * n + 3 * m + i;
            row_starts[row + 1] = 15 * (row + 1);
        }
    }
    for (long i = 0; i < p; i++) {
        entries[30 * p + i] = 0;
        __enzyme_autodiff(weight_error, enzyme_dup, array[2] + i, entries + 30 * p + i);
        columns[30 * p + i] = 11 * n + 3 * m + i;
        row_starts[2 * p + i + 1] = 30 * p + i + 1;
    }
    for (int i = 0; i <= 30; i++) {
        output[i] = columns[i < 30 ? i : 31 * p - 1];
        output[31 + i] = row_starts[i < 30 ? i : 3 * p];
        output[62 + i] = entries[i < 30 ? i : 31 * p - 1];
    }
}
