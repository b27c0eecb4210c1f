#!/usr/bin/env bash
# Prints a Markdown table of the instructions in one gradient through a struct, and in the same maths on floats.
set -euo pipefail
cd "$(dirname "$0")/.."
# Valgrind does not know every instruction of a native build.
RUSTFLAGS='' cargo build --quiet --release -p autodiff-bench --bin vec3 --target-dir target

instructions() {
    valgrind --tool=callgrind --callgrind-out-file=/dev/null --toggle-collect="vec3::$1" target/release/vec3 2>&1 |
        awk '/Collected/ { print $NF }'
}

through_struct=$(instructions struct_gradient)
on_floats=$(instructions float_gradient)
cat <<TABLE
| Gradient | Instructions |
| --- | --- |
| Through a \`Vec3\` with operators | $through_struct |
| The same maths on floats | $on_floats |
TABLE
