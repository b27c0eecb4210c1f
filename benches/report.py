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
PAGE, CHART = ROOT / "docs/performance.md", ROOT / "docs/performance.svg"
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


def update_page(name, table):
    place = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    page, places = place.subn(lambda found: f"{found[1]}\n{table}\n{found[2]}", PAGE.read_text())
    if places != 1:
        sys.exit(f"{PAGE} must have one `<!-- {name} -->`")
    PAGE.write_text(page)
    if name == "enzyme":
        CHART.write_text(chart.draw(table))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=TABLES, help=f"some of {', '.join(TABLES)}; all by default")
    parser.add_argument("--update", action="store_true", help="also write the tables and the chart into docs/")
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
            update_page(name, run.stdout)
    sys.exit(f"failed: {', '.join(failures)}" if failures else 0)


if __name__ == "__main__":
    main()
