#!/usr/bin/env python3
"""Runs the benchmarks one after another, and prints their Markdown tables. Run enzyme/install.sh first."""

import argparse
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import chart

ROOT = Path(__file__).resolve().parent.parent
PAGE, CHART, README = ROOT / "docs/performance.md", ROOT / "docs/performance.svg", ROOT / "README.md"
NATIVE = {"RUSTFLAGS": "-C target-cpu=native", "CARGO_TARGET_DIR": "target/native"}
DEFAULT = {"RUSTFLAGS": "", "CARGO_TARGET_DIR": "target"}
RUN = "cargo run --quiet --release -p autodiff-bench --bin"

# A table's place in the page is between `<!-- NAME -->` and `<!-- end -->`.
TABLES = {
    "enzyme": ("benches/enzyme/compare.py", {}),
    "slices-native": (f"{RUN} kernels slices", NATIVE),
    "generic-native": (f"{RUN} kernels generic", NATIVE),
    "slices-default": (f"{RUN} kernels slices", DEFAULT),
    "generic-default": (f"{RUN} kernels generic", DEFAULT),
    "scaling": (f"{RUN} scaling", NATIVE),
    "policies": (f"{RUN} policies", NATIVE),
    "duals": ("cargo run --quiet --release -p autodiff-bench --features duals --bin duals", NATIVE),
    "structs": ("benches/structs.sh", {}),
    "compile-time": ("benches/compile-time.sh", {}),
}

# Each row's rival and subject, and the table and the column that it sums up.
HEADLINES = [
    ("Enzyme", "Nine GradBench problems", "enzyme", "Our speed-up"),
    ("Hand-written scalar gradients", "Ten loops over slices", "slices-native", "Our speed-up over by hand"),
]


def split_at(path, name):
    """The text before the place, in it, and after it."""
    parts = re.fullmatch(rf"(.*<!-- {name} -->\n)(.*?)(<!-- end -->.*)", path.read_text(), re.DOTALL)
    return parts.groups() if parts else sys.exit(f"{path} has no `<!-- {name} -->`")


def fill(path, name, table):
    before, _, after = split_at(path, name)
    path.write_text(f"{before}\n{table}\n{after}")


def headline():
    """The README's summary of the page's tables."""
    lines = ["| Against | On | Our speed-up, geometric mean | Least | Most |", "| --- | --- | --- | --- | --- |"]
    for rival, subject, name, column in HEADLINES:
        *rows, mean = chart.read_table(split_at(PAGE, name)[1])
        gains = [(float(row[column]), next(iter(row.values()))) for row in rows]
        extremes = [f"{gain:.1f} ({problem})" for gain, problem in (min(gains), max(gains))]
        lines += ["| " + " | ".join([rival, subject, f"{float(mean[column]):.1f}", *extremes]) + " |"]
    return "\n".join(lines) + "\n"


def update(name, table):
    fill(PAGE, name, table)
    fill(README, "headline", headline())
    if name == "enzyme":
        CHART.write_text(chart.draw(table))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=TABLES, help=f"some of {', '.join(TABLES)}; all by default")
    parser.add_argument("--update", action="store_true", help="also write the tables, the chart and the README's headline")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(TABLES):
        parser.error(f"no such table: {', '.join(unknown)}")

    failures = []
    for name in arguments.tables:
        (command, environment), start = TABLES[name], time.monotonic()
        run = subprocess.run(command.split(), cwd=ROOT, env=os.environ | environment, stdout=subprocess.PIPE, text=True)
        print(f"## {name} ({time.monotonic() - start:.0f} s)\n\n{run.stdout}", flush=True)
        if run.returncode != 0:
            failures.append(name)
        elif arguments.update:
            update(name, run.stdout)
    sys.exit(f"failed: {', '.join(failures)}" if failures else 0)


if __name__ == "__main__":
    main()
