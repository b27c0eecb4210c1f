//! Snapshots of the macro's errors and expansions. To refresh both, then review the diff:
//!
//! ```sh
//! TRYBUILD=overwrite MACROTEST=overwrite cargo test -p autodiff-ui-tests
//! ```

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

#[test]
fn refusals() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/refused/*.rs");
    // With a case that passes, trybuild builds instead of checking. Some refusals come only then.
    cases.pass("tests/accepted/copies.rs");
}

/// Each has a line that ends in `// cause`, and comments that follow the error's advice: `// add: line`, and
/// `// replace by: line` above the line that goes.
#[test]
fn a_newcomers_mistakes() {
    let mut paths = Vec::from_iter(fs::read_dir("tests/mistakes").unwrap().map(|entry| entry.unwrap().path()));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "rs"));
    assert!(paths.len() >= 20);
    let module = |path: &PathBuf| {
        format!("mod {} {{\n{}}}\n", path.file_stem().unwrap().display(), mended(&fs::read_to_string(path).unwrap()))
    };
    let all_mended = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mended.rs");
    fs::write(&all_mended, paths.iter().map(module).collect::<String>() + "fn main() {}\n").unwrap();
    {
        let cases = trybuild::TestCases::new();
        cases.compile_fail("tests/mistakes/*.rs");
        cases.pass(&all_mended);
    }
    for path in &paths {
        let (source, errors) =
            (fs::read_to_string(path).unwrap(), fs::read_to_string(path.with_extension("stderr")).unwrap());
        let cause = source.lines().position(|line| line.ends_with("// cause")).unwrap() + 1;
        let first =
            errors.lines().skip_while(|line| !line.starts_with("error")).find(|line| line.contains("-->")).unwrap();
        assert!(first.contains(&format!(".rs:{cause}:")), "{path:?} has its first error at {first}");
        assert!(errors.lines().filter(|line| line.starts_with("error")).count() <= 3, "{path:?} has too many errors");
    }
}

fn mended(source: &str) -> String {
    let (mut lines, mut mended) = (source.lines(), String::new());
    while let Some(line) = lines.next() {
        let replacement = line.trim_start().strip_prefix("// replace by: ").inspect(|_| _ = lines.next());
        mended += replacement.or(line.trim_start().strip_prefix("// add: ")).unwrap_or(line);
        mended += "\n";
    }
    mended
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
