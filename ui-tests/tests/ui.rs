//! Snapshots of the macro's errors and expansions. To refresh both, then review the diff:
//!
//! ```sh
//! TRYBUILD=overwrite MACROTEST=overwrite cargo test -p autodiff-ui-tests
//! ```

use std::path::Path;
use std::process::Command;
use std::{env, fs};

#[test]
fn refusals() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/refused/*.rs");
    // With a case that passes, trybuild builds instead of checking. Some refusals come only then.
    cases.pass("tests/accepted/copies.rs");
}

/// Set in the child process, whose `PATH` has the stand-in for `cargo-expand`.
const HAS_STAND_IN: &str = "AUTODIFF_HAS_CARGO_EXPAND";

#[test]
fn expansions() {
    if env::var_os(HAS_STAND_IN).is_none() {
        return rerun_with_stand_in();
    }
    if env::var_os("MACROTEST").is_some_and(|mode| mode == "overwrite") {
        macrotest::expand("tests/expand/*.rs");
    } else {
        macrotest::expand_without_refresh("tests/expand/*.rs");
    }
}

#[test]
fn the_manuals_excerpts_are_in_the_snapshots() {
    // Formatters differ in their spaces, trailing commas and braces.
    let bare = |code: &str| {
        let lines = code.lines().map(|line| line.split("//").next().unwrap());
        lines.flat_map(str::chars).filter(|letter| !letter.is_whitespace() && !",{}".contains(*letter)).collect()
    };
    let read = |name| fs::read_to_string(format!("tests/expand/{name}.expanded.rs")).unwrap();
    let snapshots: String = bare(&["scalar", "taped_loop", "method"].map(read).concat());
    let blocks = include_str!("../../docs/expansion.md").split("```text").skip(1);
    let excerpts: Vec<_> = blocks.map(|block| block.split("```").next().unwrap()).collect();
    assert!(!excerpts.is_empty());
    for excerpt in excerpts {
        assert!(snapshots.contains(&bare(excerpt)), "no snapshot has{excerpt}");
    }
}

/// macrotest finds `cargo-expand` on `PATH`, which a test cannot safely change while another runs.
fn rerun_with_stand_in() {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("stand-in");
    fs::create_dir_all(&directory).unwrap();
    let rustc = env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let mut build = Command::new(rustc);
    build.args(["--edition=2024", "tests/stand_in/cargo-expand.rs", "--out-dir"]).arg(&directory);
    assert!(build.status().unwrap().success(), "the stand-in for cargo-expand did not build");

    // Cargo looks in its own `bin` first unless that is on `PATH`; either way a real cargo-expand works too.
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([directory].into_iter().chain(env::split_paths(&inherited))).unwrap();
    let mut test = Command::new(env::current_exe().unwrap());
    let output = test.args(["--exact", "expansions"]).env("PATH", path).env(HAS_STAND_IN, "1").output().unwrap();
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success() && stdout.contains("1 passed"), "{stdout}{stderr}");
}
