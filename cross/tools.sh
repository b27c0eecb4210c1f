# Sourced by the other scripts. It provides the tools that are missing, where it can under target/tools.

tools=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/target/tools
multiarch=$tools/root/usr/lib/$(uname -m)-linux-gnu
PATH=$PATH:$tools/bin

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_package() {
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$1" >/dev/null
}

# need PROGRAM PACKAGE: unpacks a Debian package and the dependencies that the system lacks.
# Installing QEMU instead would remove any of its packages that came from another release.
need() {
    command -v "$1" >/dev/null && return
    [ -d "$tools/debs" ] || as_root apt-get update -qq
    mkdir -p "$tools"/{bin,debs/partial}
    apt-get install -qq --download-only --no-install-recommends \
        -o Dir::Cache::archives="$tools/debs" -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)" "$2"
    for deb in "$tools"/debs/*.deb; do dpkg --extract "$deb" "$tools/root"; done
    printf '#!/bin/sh\nLD_LIBRARY_PATH="%s" exec "%s" "$@"\n' \
        "$multiarch:${multiarch/\/root\/usr\//\/root\/}" "$tools/root/usr/bin/$1" >"$tools/bin/$1"
    chmod +x "$tools/bin/$1"
}

# Prints the path of the standard library's source, for the version of rustc in use.
rust_source() {
    local version prefix library=lib/rustlib/src/rust/library
    prefix=$(rustc --print sysroot)
    if [ ! -d "$prefix/$library" ]; then
        if command -v micromamba >/dev/null; then
            version=$(rustc --version | cut -d' ' -f2)
            prefix=$tools/rust-src-$version
            [ -d "$prefix/$library" ] ||
                micromamba create -qy -p "$prefix" -c conda-forge --no-deps "rust-src=$version" >&2 || return
        else
            rustup component add rust-src >&2 || return
        fi
    fi
    echo "$prefix/$library"
}

# cargo_for TARGET COMMAND ARGS..: runs cargo with rustup's `core` for that target, or else builds `core` from source.
cargo_for() {
    local target=$1 command=$2 source
    shift 2
    if [ -d "$(rustc --print target-libdir --target "$target")" ]; then
        cargo "$command" --release --target "$target" "$@"
    else
        source=$(rust_source)
        RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$source \
            cargo "$command" --release --target "$target" -Zbuild-std=core "$@"
    fi
}
