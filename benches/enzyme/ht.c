#include "problem.h"

void __enzyme_fwddiff(void *function, ...);

enum { BONES = 22, PARAMETERS = 26 };

// By columns.
typedef double Transform[4][4];

typedef struct {
    unsigned vertex, bone;
    double weight;
} Influence;

typedef struct {
    long vertices, points;
    const double *parents, *relatives, *inverse_absolutes, *positions, *corners, *targets;
    Influence *influences;
    long influence_count;
} Scene;

static inline void apply(const Transform t, const double *p, double *restrict moved) {
    for (int i = 0; i < 4; i++) moved[i] = t[0][i] * p[0] + t[1][i] * p[1] + t[2][i] * p[2] + t[3][i] * p[3];
}

static inline void compose(const Transform a, const Transform b, Transform product) {
    for (int column = 0; column < 4; column++) apply(a, b[column], product[column]);
}

static inline void pose(const double *restrict theta, const Scene *scene, double *restrict vertices) {
    double flexions[BONES] = {0}, spreads[BONES] = {0};
    for (int finger = 0; finger < 5; finger++) {
        const double *angles = theta + 6 + 4 * finger;
        int bone = 4 * finger + 2;
        flexions[bone] = angles[0], spreads[bone] = angles[1];
        flexions[bone + 1] = angles[2], flexions[bone + 2] = angles[3];
    }

    double angle = sqrt(theta[0] * theta[0] + theta[1] * theta[1] + theta[2] * theta[2]);
    double x = 0, y = 0, z = 0, s = 0, c = 1;
    if (angle >= 1e-4) x = theta[0] / angle, y = theta[1] / angle, z = theta[2] / angle, s = sin(angle), c = cos(angle);
    double v = 1 - c;
    Transform orientation = {{c + x * x * v, x * y * v + z * s, x * z * v - y * s, 0},
                             {x * y * v - z * s, c + y * y * v, y * z * v + x * s, 0},
                             {x * z * v + y * s, y * z * v - x * s, c + z * z * v, 0},
                             {0, 0, 0, 1}};

    Transform absolutes[BONES], bones[BONES], relative;
    for (int b = 0; b < BONES; b++) {
        double sx = sin(flexions[b]), cx = cos(flexions[b]), sz = sin(spreads[b]), cz = cos(spreads[b]);
        Transform joint = {{cz, sz, 0, 0}, {-sz * cx, cz * cx, sx, 0}, {sz * sx, -cz * sx, cx, 0}, {0, 0, 0, 1}};
        long parent = scene->parents[b];
        compose((const void *)(scene->relatives + 16 * b), joint, relative);
        compose(parent < 0 ? orientation : absolutes[parent], relative, absolutes[b]);
        compose(absolutes[b], (const void *)(scene->inverse_absolutes + 16 * b), bones[b]);
    }

    for (long vertex = 0; vertex < scene->vertices; vertex++)
        for (int i = 0; i < 4; i++) vertices[4 * vertex + i] = i < 3 ? theta[3 + i] : 0;
    for (long at = 0; at < scene->influence_count; at++) {
        Influence influence = scene->influences[at];
        double moved[4];
        apply(bones[influence.bone], scene->positions + 4 * influence.vertex, moved);
        for (int i = 0; i < 4; i++) vertices[4 * influence.vertex + i] += influence.weight * moved[i];
    }
}

static inline void miss(const double *restrict us, const double *restrict vertices, const Scene *scene, long point,
                        double *restrict error) {
    const double *corners = scene->corners + 3 * point;
    const double *a = vertices + 4 * (long)corners[0], *b = vertices + 4 * (long)corners[1];
    const double *c = vertices + 4 * (long)corners[2];
    for (int i = 0; i < 3; i++)
        error[i] = scene->targets[3 * point + i] - (us[0] * a[i] + us[1] * b[i] + (1 - us[0] - us[1]) * c[i]);
}

static void errors(const double *restrict theta, const double *restrict us, const Scene *scene,
                   double *restrict vertices, double *restrict output) {
    pose(theta, scene, vertices);
    for (long i = 0; i < scene->points; i++) miss(us + 2 * i, vertices, scene, i, output + 3 * i);
}

static Scene scene_of(const long *size, double *const *array) {
    Influence *influences = malloc(size[0] * BONES * sizeof *influences);
    long count = 0;
    for (unsigned vertex = 0; vertex < size[0]; vertex++) {
        const double *weights = array[6] + vertex * BONES;
        unsigned bones = 0;
        for (int bone = 0; bone < BONES; bone++) bones |= (unsigned)(weights[bone] != 0) << bone;
        for (; bones; bones &= bones - 1)
            influences[count++] = (Influence){vertex, __builtin_ctz(bones), weights[__builtin_ctz(bones)]};
    }
    return (Scene){size[0], size[1], array[2], array[3], array[4], array[5], array[7], array[8], influences, count};
}

void value(const long *size, double *const *array, double *output) {
    Scene scene = scene_of(size, array);
    double *vertices = reals(4 * scene.vertices);
    errors(array[0], array[1], &scene, vertices, output);
    free(vertices), free(scene.influences);
}

void derivative(const long *size, double *const *array, double *output) {
    Scene scene = scene_of(size, array);
    long rows = 3 * scene.points, coordinates = 4 * scene.vertices, bytes = sizeof(double);
    double seeds[PARAMETERS][PARAMETERS] = {0}, *values = reals(rows), *slopes = reals(PARAMETERS * rows);
    double *vertices = reals(coordinates), *d_vertices = reals(PARAMETERS * coordinates);
    for (int j = 0; j < PARAMETERS; j++) seeds[j][j] = 1;
    // All columns share one sweep, by Enzyme's vector mode.
    __enzyme_fwddiff(errors, enzyme_width, PARAMETERS, enzyme_dupv, PARAMETERS * bytes, array[0], seeds, enzyme_const,
                     array[1], enzyme_const, &scene, enzyme_dupv, coordinates * bytes, vertices, d_vertices,
                     enzyme_dupv, rows * bytes, values, slopes);
    for (long i = 0; i < scene.points; i++) {
        double directions[2][2] = {{1, 0}, {0, 1}}, error[3], d_error[2][3];
        __enzyme_fwddiff(miss, enzyme_width, 2, enzyme_dup, array[1] + 2 * i, directions[0], directions[1],
                         enzyme_const, vertices, enzyme_const, &scene, i, enzyme_dup, error, d_error[0], d_error[1]);
        for (long row = 3 * i; row < 3 * i + 3; row++) {
            double *entries = output + row * (2 + PARAMETERS);
            entries[0] = d_error[0][row - 3 * i], entries[1] = d_error[1][row - 3 * i];
            for (int j = 0; j < PARAMETERS; j++) entries[2 + j] = slopes[j * rows + row];
        }
    }
    free(values), free(slopes), free(vertices), free(d_vertices), free(scene.influences);
}
