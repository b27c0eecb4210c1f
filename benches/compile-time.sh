#!/usr/bin/env bash
# Prints a Markdown table of what our crates cost a user's build, on one core and without incremental compilation.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
crate=$root/target/compile-time
mkdir -p "$crate/src"
cd "$crate"
printf '[package]\nname = "user"\nedition = "2024"\n[workspace]\n[dependencies]\nautodiff-core.path = "%s"\n' "$root/autodiff-core" >Cargo.toml
cp "$root/Cargo.lock" .
unset RUSTFLAGS CARGO_TARGET_DIR
export CARGO_INCREMENTAL=0

# The processor time that a cargo command takes, which other work on the machine does not add to.
seconds() {
    local TIMEFORMAT='%2U %2S' times
    times=$({ time taskset --cpu-list 0 cargo "$@" --quiet --jobs 1 2>log; } 2>&1) || { cat log >&2 && return 1; }
    awk '{ printf "%.2f\n", $1 + $2 }' <<<"$times"
}

# The least of $1 times of `cargo check` on the source from standard input.
check() {
    cat >src/lib.rs
    for _ in $(seq "$1"); do
        touch src/lib.rs
        seconds check
    done | sort --numeric-sort | sed -n 1p
}

long_function() {
    echo '#[autodiff_core::differentiable(reverse)] pub fn f(x: &[f64]) -> f64 {'
    echo 'let (mut s, mut a) = (x[0], [0.0; 4]); for &v0 in x {'
    for i in $(seq $(($1 / 4))); do
        echo "let v$i = (v$((i - 1)) * x[$((i % 7))]).sin() + s; a[$((i % 4))] += v$i * a[$(((i + 1) % 4))];"
        echo "if v$i > 0.5 { s *= v$i; } s += a[$((i % 4))] * 0.1;"
    done
    echo '} s }'
}

: >src/lib.rs
cargo fetch --quiet
rm -rf target
cold=$(seconds build)
cargo check --quiet 2>log
typical=$root/benches/compile-time/typical.rs
plain=$(grep --invert-match differentiable "$typical" | check 3)
annotated=$(check 3 <"$typical")
short=$(long_function 200 | check 2)
long=$(long_function 2000 | check 1)

cat <<TABLE
| Build | Seconds |
| --- | --- |
| Cold \`cargo build\` of our crates and their dependencies | $cold |
| \`cargo check\` of twenty typical functions, without the attribute | $plain |
| The same with \`#[differentiable(reverse)]\` | $annotated |
| \`cargo check\` of one function of 200 statements | $short |
| The same with 2,000 statements | $long |
TABLE
