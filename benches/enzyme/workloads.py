"""The inputs of the comparison, each as a GradBench message and as the arguments of the C version."""

import math
import random
from dataclasses import dataclass

rng = random.Random(7)


@dataclass
class Workload:
    module: str
    description: str
    message: dict
    sizes: list
    arrays: list
    functions: tuple = ("primal", "gradient")
    # False for a second size of a problem, which the geometric mean leaves out.
    is_standard: bool = True


def drawn(draw, length, *rest):
    return [drawn(draw, *rest) if rest else draw() for _ in range(length)]


def uniform(*shape):
    return drawn(rng.random, *shape)


def normal(*shape):
    return drawn(lambda: rng.normalvariate(0, 1), *shape)


def lse(n):
    x = uniform(n)
    return Workload("lse", f"n = {n}", {"x": x}, [n], [x])


def llsq(n, m):
    x = uniform(m)
    return Workload("llsq", f"n = {n}, m = {m}", {"x": x, "n": n}, [m, n], [x])


def ode(n, s):
    x = uniform(n)
    return Workload("ode", f"n = {n}, s = {s}", {"x": x, "s": s}, [n, s], [x])


def ode_without_zeros(n, s):
    """The standard size's gradient is all zeros. These rates keep every entry of this one near 1."""
    x = [(i + 1) / 2 * rng.uniform(0.9, 1.1) for i in range(n)]
    return Workload("ode", f"n = {n}, s = {s}", {"x": x, "s": s}, [n, s], [x], is_standard=False)


def det(ell, is_standard=True):
    matrix = uniform(ell * ell)
    return Workload("det", f"{ell} by {ell}", {"A": matrix, "ell": ell}, [ell], [matrix], is_standard=is_standard)


def gmm(d, k, n):
    sizes = {"d": d, "k": k, "n": n, "m": 0}
    arrays = {"alpha": normal(k), "mu": uniform(k, d), "q": normal(k, d), "l": normal(k, d * (d - 1) // 2)}
    arrays |= {"x": normal(n, d), "gamma": 1.0}
    description = f"d = {d}, k = {k}, n = {n}"
    return Workload("gmm", description, sizes | arrays, [*sizes.values()], [*arrays.values()], ("objective", "jacobian"))


def lstm(layers, b, length):
    arrays = {"main_params": uniform(2 * layers, 4 * b), "extra_params": uniform(3, b), "state": uniform(2 * layers, b)}
    arrays["sequence"] = drawn(lambda: float(rng.random() < 0.5), length, b)
    description = f"{layers} layers, {length} steps"
    return Workload("lstm", description, arrays, [layers, b, length], [*arrays.values()], ("objective", "jacobian"))


def ba(n, m, p):
    camera = [0.4, -0.9, 0.6, 1.5, -2.0, -8.0, 400.0, 2.0, -3.0, -0.1, 0.02]
    point, weight, feature = [1.2, 0.8, 2.5], 0.6, [-30.0, 20.0]
    message = {"n": n, "m": m, "p": p, "cam": camera, "x": point, "w": weight, "feat": feature}
    arrays = [camera * n, point * m, [weight] * p, feature * p]
    return Workload("ba", f"p = {p}", message, [n, m, p], arrays, ("objective", "jacobian"))


def ht(vertices, points):
    """A made-up hand, in which each vertex hangs on three bones."""

    def rigid_motion():
        angle, (x, y, z) = rng.random(), normal(3)
        sin, cos = math.sin(angle), math.cos(angle)
        return [[cos, 0.0, sin, x], [0.0, 1.0, 0.0, y], [-sin, 0.0, cos, z], [0.0, 0.0, 0.0, 1.0]]

    def weights():
        shares = dict(zip(rng.sample(range(22), 3), [0.5, 0.3, 0.2]))
        return [shares.get(bone, 0.0) for bone in range(22)]

    arrays = {
        "parents": [-1] + [0 if bone % 4 == 1 else bone - 1 for bone in range(1, 22)],
        "base_relatives": drawn(rigid_motion, 22),
        "inverse_base_absolutes": drawn(rigid_motion, 22),
        "base_positions": drawn(lambda: normal(3) + [1.0], vertices),
        "weights": drawn(weights, vertices),
    }
    corners = drawn(lambda: rng.sample(range(vertices), 3), points)
    model = arrays | {"triangles": corners, "is_mirrored": False, "bone_count": 22, "bone_names": [""] * 22}
    theta, us, targets = normal(26), drawn(lambda: rng.random() / 2, points, 2), normal(points, 3)
    data = {"model": model, "points": targets, "correspondences": [*range(points)]}
    for name in ("base_relatives", "inverse_base_absolutes"):
        arrays[name] = [[list(column) for column in zip(*rows)] for rows in arrays[name]]
    message, arrays = {"theta": theta, "us": us, "data": data}, [theta, us, *arrays.values(), corners, targets]
    description = f"{vertices} vertices, {points} points"
    return Workload("ht", description, message, [vertices, points], arrays, ("objective", "jacobian"))


def kmeans(k, n, d):
    points = uniform(n, d)
    arrays = {"centroids": points[-k:], "points": points}
    return Workload("kmeans", f"k = {k}, n = {n}, d = {d}", arrays, [k, n, d], [*arrays.values()], ("cost", "dir"))


WORKLOADS = [
    lse(10_000),
    llsq(1024, 128),
    ode(1000, 100),
    ode_without_zeros(50, 2000),
    det(8),
    det(9, is_standard=False),
    gmm(10, 25, 1000),
    lstm(2, 14, 1024),
    ba(49, 7776, 31843),
    ht(544, 192),
    kmeans(10, 10_000, 8),
]
