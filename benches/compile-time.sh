#!/usr/bin/env bash
# Prints the CPU seconds that `cargo check` takes on one differentiated function of 200 and of 2,000 statements.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
crate=$root/target/compile-time
mkdir -p "$crate/src"
printf '[package]\nname = "long"\nedition = "2024"\n[workspace]\n[dependencies]\nautodiff-core.path = "../../autodiff-core"\n' >"$crate/Cargo.toml"

write() {
    echo '#[autodiff_core::differentiable(reverse)] pub fn f(x: &[f64]) -> f64 {'
    echo 'let (mut s, mut a) = (x[0], [0.0; 4]); for &v0 in x {'
    for i in $(seq $(($1 / 4))); do
        echo "let v$i = (v$((i - 1)) * x[$((i % 7))]).sin() + s; a[$((i % 4))] += v$i * a[$(((i + 1) % 4))];"
        echo "if v$i > 0.5 { s *= v$i; } s += a[$((i % 4))] * 0.1;"
    done
    echo '} s }'
}

cd "$crate"
export CARGO_INCREMENTAL=0
write 4 >src/lib.rs
cargo check --quiet
for statements in 200 2000; do
    write $statements >src/lib.rs
    TIMEFORMAT="$statements statements: %U s"
    time cargo check --quiet
done
