#!/usr/bin/env bash
# Prints a Markdown table of the instructions in gradients through a struct, and in the same maths on floats.
set -euo pipefail
cd "$(dirname "$0")/.."
# Valgrind does not know every instruction of a native build.
RUSTFLAGS='' cargo build --quiet --release -p autodiff-bench --bin vec3 --target-dir target

instructions() {
    valgrind --tool=callgrind --callgrind-out-file=/dev/null --toggle-collect="vec3::$1" target/release/vec3 2>&1 |
        awk '/Collected/ { print $NF }'
}

row() {
    awk -v name="$1" -v struct="$(instructions "struct_$2")" -v floats="$(instructions "float_$2")" \
        'BEGIN { printf "| %s | %d | %d | %.2f |\n", name, struct, floats, struct / floats }'
}

echo '| Instructions in a gradient | Through a `Vec3` | On floats | Ratio |'
echo '| --- | --- | --- | --- |'
row 'One step of a spring' step
row 'The same by `vjp`' vjp
row 'Fifty steps' rollout
row 'A chain of 64 points' chain
