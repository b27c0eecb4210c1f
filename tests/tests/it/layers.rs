//! Holds the source to the code map in `docs/architecture.md`.

use std::fs;
use std::path::{Path, PathBuf};

const MAP: &str = include_str!("../../../docs/architecture.md");
const CRATES: [&str; 2] = ["autodiff-macros", "autodiff-core"];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn source_of(package: &str) -> PathBuf {
    root().join(package).join("src")
}

fn quoted(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

/// The crate's top-level modules, in the order of its table.
fn layers(package: &str) -> Vec<&'static str> {
    let section = MAP.split_once(&format!("### `{package}`")).expect("it has a section").1;
    let rows = section.lines().skip_while(|line| !line.starts_with('|')).take_while(|line| line.starts_with('|'));
    let names = rows.flat_map(|row| quoted(row.split('|').nth(1).unwrap()));
    names.map(|name| name.trim_end_matches(".rs").trim_end_matches('/')).collect()
}

fn files_under(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// The names that follow `prefix`, alone or in braces. What a macro's `$crate` names is up to the macro's user.
fn names_after<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let starts = code.match_indices(prefix).filter(|(at, _)| !code[..*at].ends_with('$'));
    let names = starts.flat_map(|(at, _)| match code[at + prefix.len()..].strip_prefix('{') {
        Some(group) => group.split('}').next().unwrap().split(',').filter_map(|path| words(path).next()).collect(),
        None => Vec::from_iter(words(&code[at + prefix.len()..]).next()),
    });
    names.collect()
}

/// The top-level modules that a file names, where `depth` times `super` is the crate's root.
fn imports<'a>(code: &'a str, depth: usize, crate_root: &'a str) -> Vec<&'a str> {
    let defining = |name: &'a str| {
        let exports = crate_root.lines().filter_map(|line| line.strip_prefix("pub use "));
        let export =
            exports.filter(|export| words(export).any(|word| word == name)).find_map(|export| words(export).next());
        // The hidden module gathers the runtime and the drivers.
        if name == "__private" { "drivers" } else { export.unwrap_or(name) }
    };
    let names = [names_after(code, "crate::"), names_after(code, &"super::".repeat(depth))];
    names.into_iter().flatten().map(defining).collect()
}

#[test]
fn a_module_imports_only_from_those_above_it_in_the_map() {
    for package in CRATES {
        let (source, layers) = (source_of(package), layers(package));
        let crate_root = fs::read_to_string(source.join("lib.rs")).unwrap();
        for file in files_under(&source).iter().filter(|file| !file.ends_with("lib.rs")) {
            let path = file.strip_prefix(&source).unwrap();
            let module = words(path.to_str().unwrap()).next().unwrap();
            let own = layers
                .iter()
                .position(|layer| *layer == module)
                .unwrap_or_else(|| panic!("`{module}` is not in the map"));
            let text = fs::read_to_string(file).unwrap();
            let lines = text
                .lines()
                .take_while(|line| *line != "#[cfg(test)]")
                .filter(|line| !line.trim_start().starts_with("//"));
            let (code, depth) =
                (lines.collect::<Vec<_>>().join("\n"), path.iter().count() - usize::from(path.ends_with("mod.rs")));
            let later = imports(&code, depth, &crate_root).into_iter().find(|name| layers[own + 1..].contains(name));
            assert_eq!(later, None, "{package}/src/{} imports from a later layer", path.display());
        }
    }
}

#[test]
fn imports_are_found_in_every_spelling() {
    let code = "use crate::{ir::Op, Real}; use super::super::emit::Api; crate::__private::f(); $crate::api::g()";
    assert_eq!(imports(code, 2, "pub use runtime::{Float, Real};"), ["ir", "runtime", "drivers", "emit"]);
}

#[test]
fn every_path_in_the_map_exists() {
    let bases = [root().to_owned(), source_of(CRATES[0]), source_of(CRATES[1])];
    for path in quoted(MAP).filter(|text| text.ends_with(".rs") || text.ends_with('/')) {
        assert!(bases.iter().any(|base| base.join(path).exists()), "there is no `{path}`");
    }
}
