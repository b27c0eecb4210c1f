#!/usr/bin/env python3
"""Times our GradBench tool against Enzyme on C versions of the same algorithms, and prints a Markdown table.

usage: compare.py [MODULE ...]      Run install.sh first. Both read $ENZYME_DIR, which defaults to target/enzyme.
"""

import ctypes
import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean, median

from workloads import WORKLOADS

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
ENZYME = Path(os.environ.get("ENZYME_DIR", ROOT / "target/enzyme"))
LIBRARIES = ENZYME / "problems"

ROUNDS = 16
SECONDS_PER_TURN = 0.008

# Each problem is built in all these ways, and Enzyme is credited with its fastest. Where a layout other than ours may
# suit Enzyme better, the C file has that too, under `OTHER_WAY`.
UNROLLED = [[], ["-fno-unroll-loops"], ["-fno-unroll-loops", "-fno-vectorize", "-fno-slp-vectorize"]]
INLINED = [[], ["-mllvm", "-enzyme-inline"]]
STRICT = [unrolled + inlined for unrolled in UNROLLED for inlined in INLINED]
FAST_MATH = [flags + ["-ffast-math", "-fveclib=libmvec"] for flags in STRICT]
# clang fuses a product into a sum, which rustc never does.
UNFUSED = [flags + ["-ffp-contract=off"] for flags in UNROLLED]


def flatten(value):
    if isinstance(value, dict):
        value = [item for _, item in sorted(value.items())]
    return [number for item in value for number in flatten(item)] if isinstance(value, list) else [value]


def agree(found, expected):
    tolerance = 1e-9 * max(map(abs, expected))
    return all(abs(a - b) <= tolerance for a, b in zip(found, expected, strict=True))


class Ours:
    """The GradBench tool, in a process of its own."""

    def __init__(self):
        target = ROOT / "target/native"
        build = "cargo build --quiet --release -p autodiff-bench --bin gradbench --target-dir".split() + [target]
        subprocess.run(build, cwd=ROOT, env=os.environ | {"RUSTFLAGS": "-C target-cpu=native"}, check=True)
        self.tool = subprocess.Popen(target / "release/gradbench", stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def job(self, workload, function):
        given = workload.message | {"min_runs": 3, "min_seconds": SECONDS_PER_TURN}
        message = {"id": 0, "kind": "evaluate", "module": workload.module, "function": function, "input": given}
        line = json.dumps(message).encode() + b"\n"

        def turn():
            self.tool.stdin.write(line)
            self.tool.stdin.flush()
            answer = json.loads(self.tool.stdout.readline())
            if not answer["success"]:
                sys.exit(f"{workload.module}: {answer['error']}")
            return min(run["nanoseconds"] for run in answer["timings"]) / 1e9, flatten(answer["output"])

        return turn


def build_c(module, flags):
    """The loaded library, or None if Enzyme cannot compile the problem with these flags. Builds are kept."""
    sources = [HERE / f"{module}.c", HERE / "problem.h"]
    recipe = "".join([source.read_text() for source in sources] + flags)
    library = LIBRARIES / f"{module}-{hashlib.sha256(recipe.encode()).hexdigest()[:16]}.so"
    if not library.exists():
        LIBRARIES.mkdir(parents=True, exist_ok=True)
        plugin, object_file = ENZYME / "Enzyme.so", library.with_suffix(".o")
        compiler = ["clang-15", "-O3", "-march=native", "-fno-math-errno", "-fPIC", f"-fpass-plugin={plugin}"]
        compiler += ["-Xclang", "-load", "-Xclang", plugin, *flags, "-c", sources[0], "-o", object_file]
        if subprocess.run(compiler, capture_output=True).returncode != 0:
            return None
        # Linked without -ffast-math, which would flush subnormals to zero for every library in this process.
        subprocess.run(["clang-15", "-shared", "-Wl,-Bsymbolic", object_file, "-lm", "-o", library], check=True)
    return ctypes.CDLL(library)


def holds_in_child(test):
    """Runs the test in another process, since some of Enzyme's gradients crash."""
    child = os.fork()
    if child == 0:
        os._exit(not test())
    return os.waitpid(child, 0)[1] == 0


def c_jobs(workload, function, expected, builds):
    """A job for each build whose result agrees with ours."""
    arrays = [(ctypes.c_double * len(array))(*array) for array in map(flatten, workload.arrays)]
    pointers = (ctypes.POINTER(ctypes.c_double) * len(arrays))(*arrays)
    sizes, output = (ctypes.c_long * len(workload.sizes))(*workload.sizes), (ctypes.c_double * len(expected))()

    def job(library):
        library.seconds_for.restype = ctypes.c_double

        def turn():
            times = []
            while len(times) < 3 or sum(times) < SECONDS_PER_TURN:
                times.append(library.seconds_for(getattr(library, function), sizes, pointers, output))
            return min(times), output

        return turn

    jobs, has_other_way = [], "OTHER_WAY" in (HERE / f"{workload.module}.c").read_text()
    for flags in builds + [flags + ["-DOTHER_WAY"] for flags in builds if has_other_way]:
        library = build_c(workload.module, flags)
        if library and holds_in_child(lambda: agree(job(library)()[1], expected)):
            jobs.append(job(library))
        else:
            reason = "crashes or disagrees with ours" if library else "does not compile"
            print(f"{workload.module}: the C {function} {reason} with {flags}", file=sys.stderr)
    return jobs or sys.exit(f"{workload.module}: no build of the C {function} agrees with ours")


def race(teams):
    """Each team's least time, and how far the two halves of the rounds differ on it. The jobs take turns."""
    rounds = [[min(job()[0] for job in team) for team in teams] for _ in range(ROUNDS)]
    halves = [sorted([min(times[::2]), min(times[1::2])]) for times in zip(*rounds)]
    return [least for least, _ in halves], [other / least - 1 for least, other in halves]


def milliseconds(seconds):
    return f"{seconds * 1e3:#.3g}"


def main(modules):
    if not (ENZYME / "Enzyme.so").exists():
        sys.exit(f"Enzyme is not in {ENZYME}: run {HERE / 'install.sh'}")
    ours = Ours()
    # Enzyme allocates its tape on every call. Keeping freed pages (M_TRIM_THRESHOLD, M_MMAP_MAX) spares it the faults.
    for option, setting in [(-1, 2**31 - 1), (-4, 0)]:
        ctypes.CDLL(None).mallopt(option, setting)

    columns = ["Problem", "Size", "Value, ms", "Over C's", "Over unfused C's", "Derivative, ms", "Over the value"]
    columns += ["Enzyme, ms", "Our speed-up", "Enzyme with fast-math, ms", "Our speed-up over that"]
    print("|", " | ".join(columns), "|\n|" + " --- |" * len(columns))
    gains, noise = [], []
    for workload in (workload for workload in WORKLOADS if workload.module in modules or not modules):
        our_value, our_derivative = (ours.job(workload, function) for function in workload.functions)
        in_c = [c_jobs(workload, "value", our_value()[1], builds) for builds in (UNROLLED, UNFUSED)]
        enzyme = [c_jobs(workload, "derivative", our_derivative()[1], builds) for builds in (STRICT, FAST_MATH)]
        (value, derivative, *in_c, strict, fast), spreads = race([[our_value], [our_derivative], *in_c, *enzyme])
        cells = [workload.module, workload.description, milliseconds(value), *(f"{value / time:.2f}" for time in in_c)]
        cells += [milliseconds(derivative), f"{derivative / value:.2f}"]
        for time in (strict, fast):
            cells += [milliseconds(time), f"{time / derivative:.2f}"]
        print("|", " | ".join(cells), "|", flush=True)
        gains += [(strict / derivative, fast / derivative)] if workload.is_standard else []
        noise += spreads
    strict, fast = map(geometric_mean, zip(*gains))
    print(f"| Geometric mean | | | | | | | | {strict:.2f} | | {fast:.2f} |")
    print(f"\nNoise: the odd and even rounds' minimums differ by {median(noise):.0%} at the median, {max(noise):.0%} at most.")


if __name__ == "__main__":
    main(sys.argv[1:])
