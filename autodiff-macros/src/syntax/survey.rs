//! What the crate's source files seem to declare.
//!
//! An attribute is handed only its own item, so this searches the text around it. It resolves no path and expands no
//! macro, so an answer may be about a namesake. Each is therefore only a hint, and generated code must not compile where
//! one is wrong.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use syn::Ident;

/// An editor keeps the macro loaded while the files change.
const SHELF_LIFE: Duration = Duration::from_secs(5);

/// A struct or an enum.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Declared {
    pub is_derived: bool,
    pub lifetimes: usize,
}

#[derive(Default)]
struct Outline {
    types: HashMap<String, Vec<Declared>>,
    /// Each signature's text.
    functions: HashMap<String, Vec<String>>,
}

/// The type of this name, unless there are none or they differ.
pub fn declared_type(name: &Ident) -> Option<Declared> {
    let all = nearest(name, |outline| &outline.types);
    all.first().copied().filter(|first| all.iter().all(|other| other == first))
}

/// The signatures of the functions and methods of this name. Parsing is slow, so there are none unless the text of one
/// `is_of_interest`.
pub fn declared_functions(name: &Ident, is_of_interest: fn(&str) -> bool) -> Vec<syn::Signature> {
    let all = nearest(name, |outline| &outline.functions);
    let wanted = all.iter().any(|text| is_of_interest(text));
    all.iter().filter(|_| wanted).filter_map(|text| syn::LitStr::new(text, name.span()).parse().ok()).collect()
}

/// The entries in the name's own file, or if that has none, those in its `src` directory.
fn nearest<T: Clone>(name: &Ident, table: fn(&Outline) -> &HashMap<String, Vec<T>>) -> Vec<T> {
    if !proc_macro::is_available() {
        return Vec::new();
    }
    let file = name.span().unwrap().local_file();
    let directory = match &file {
        Some(file) => file.ancestors().find(|directory| directory.ends_with("src")).map(Path::to_owned),
        None => std::env::var_os("CARGO_MANIFEST_DIR").map(|root| Path::new(&root).join("src")),
    };
    let name = name.to_string();
    file.into_iter().chain(directory).find_map(|path| table(&outline(path)).get(&name).cloned()).unwrap_or_default()
}

fn outline(path: PathBuf) -> Arc<Outline> {
    static KNOWN: Mutex<Vec<(PathBuf, Instant, Arc<Outline>)>> = Mutex::new(Vec::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    known.retain(|(_, read, _)| read.elapsed() < SHELF_LIFE);
    if let Some((.., outline)) = known.iter().find(|(other, ..)| other.as_os_str() == path.as_os_str()) {
        return outline.clone();
    }
    let mut outline = Outline::default();
    outline.read(&path);
    let outline = Arc::new(outline);
    known.push((path, Instant::now(), outline.clone()));
    outline
}

impl Outline {
    fn read(&mut self, path: &Path) {
        if let Ok(entries) = std::fs::read_dir(path) {
            let is_real = |entry: &std::fs::DirEntry| entry.file_type().is_ok_and(|kind| !kind.is_symlink());
            entries.flatten().filter(is_real).for_each(|entry| self.read(&entry.path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            self.scan(&std::fs::read_to_string(path).unwrap_or_default());
        }
    }

    fn scan(&mut self, text: &str) {
        for (name, _, head) in declarations(text, "fn ") {
            self.functions.entry(name.to_owned()).or_default().push(head.to_owned());
        }
        for (name, before, head) in declarations(text, "struct ").chain(declarations(text, "enum ")) {
            // Its attributes go back as far as the end of the item before it.
            let lines = before.lines().rev().map(|line| line.split("//").next().unwrap_or_default().trim_end());
            let mut attributes = lines.take_while(|line| !line.ends_with([';', '{', '}']));
            let generics = head.split_once(name).and_then(|(_, rest)| rest.strip_prefix('<')).unwrap_or_default();
            self.types.entry(name.to_owned()).or_default().push(Declared {
                is_derived: attributes.any(|line| line.contains("Differentiable")),
                lifetimes: generics.split(',').take_while(|param| param.trim_start().starts_with('\'')).count(),
            });
        }
    }
}

/// The name after each `keyword` outside a comment, the text before the keyword, and that from there up to the body.
fn declarations<'a>(text: &'a str, keyword: &'a str) -> impl Iterator<Item = (&'a str, &'a str, &'a str)> {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(keyword).filter_map(move |(at, _)| {
        let (before, rest) = text.split_at(at);
        let name = rest[keyword.len()..].split(|c| !is_in_word(c)).next()?;
        let is_code = !before.ends_with(is_in_word) && !before.rsplit('\n').next()?.contains("//");
        let mut depth = 0;
        let end = rest.bytes().position(|byte| {
            depth += i32::from(byte == b'[') - i32::from(byte == b']');
            depth == 0 && matches!(byte, b'{' | b';')
        })?;
        (is_code && !name.is_empty()).then_some((name, before, &rest[..end]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_attributes_lifetimes_and_signatures() {
        let mut outline = Outline::default();
        outline.scan(
            "#[derive(\n Clone,\n Differentiable,\n)]\n/// As in `f();`\npub struct A<'a, 'b, T> { x: &'a T }\n\
             // struct A;\n/// Not Differentiable.\nenum B { C }\nfn at(v: &mut [f64; 3]) -> &mut f64 { todo!() }",
        );
        assert!(outline.types["A"] == [Declared { is_derived: true, lifetimes: 2 }]);
        assert!(outline.types["B"] == [Declared { is_derived: false, lifetimes: 0 }]);
        assert_eq!(outline.functions["at"], ["fn at(v: &mut [f64; 3]) -> &mut f64 "]);
    }
}
