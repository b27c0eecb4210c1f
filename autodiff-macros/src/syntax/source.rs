//! What the crate's source files say about a name that the marked item only uses.
//!
//! An attribute is handed nothing but its own item. These answers ignore scopes and `cfg`, so they are hints: each chooses
//! between two kinds of generated code that are both right, and of which rustc accepts at most the one that fits.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::quote;
use syn::UseTree;

use super::lexing::lex;
use super::members::{mark_of, read_members};
use super::sandbox;
use super::types::last_segment;
use super::walk::{idents, is_punct};
use crate::ir::{CollectionKind, FloatKind};

/// An item that is not in an `impl` or a trait.
#[derive(Clone, PartialEq)]
pub enum Declaration {
    Function,
    Module,
    /// A struct or an enum.
    Type {
        is_derived: bool,
    },
    /// An `impl` of no trait that has a function called `from`, under the name of its type.
    InherentFrom,
    /// The last name in what a `type` stands for, if that is a path.
    Alias(String),
    /// `head` is its text from `trait` up to its body.
    Trait {
        is_marked: bool,
        head: String,
    },
    /// A free function that has the attribute, under its name after `marked `.
    Marked,
    /// Under the name that a module and a function share, after `rival `.
    Rival(ModuleRival),
    /// A method of a marked trait.
    TraitMethod,
    /// An inherent method with no derivative, of the type of this name.
    UnmarkedMethod(String),
    /// The last name of a trait that follows a `dyn` or has that option, under the name `dyn`.
    Object(String),
    /// What [`members`](super::members) reads, under a name that starts with a keyword.
    Member {
        owner: Option<String>,
        text: String,
    },
    /// The whole path. A glob is declared under the name `*`.
    Import(Vec<String>),
}

pub type Outline = Vec<(String, Declaration)>;

type Table = Arc<HashMap<String, Vec<Declaration>>>;

/// An editor's macro server outlives a file's text, so each expansion looks at the files again.
#[derive(Default)]
struct Files {
    outlines: HashMap<PathBuf, (String, Table)>,
    /// For each file that this expansion has asked about, its own table, and those of its crate.
    own: HashMap<PathBuf, Table>,
    crates: HashMap<PathBuf, Vec<Table>>,
}

fn files() -> MutexGuard<'static, Files> {
    static FILES: LazyLock<Mutex<Files>> = LazyLock::new(Mutex::default);
    FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn start_expansion() {
    super::declared::start_expansion();
    let mut files = files();
    files.own.clear();
    files.crates.clear();
}

pub(super) fn path_of(span: Span) -> Option<PathBuf> {
    let path = sandbox::current_file().or_else(|| proc_macro::is_available().then(|| span.unwrap().local_file())?);
    // A doctest may be in a page of text.
    path.filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
}

/// The file that a token was written in, and its text.
pub fn file_of(span: Span) -> Option<(PathBuf, String)> {
    let path = path_of(span)?;
    let text = std::fs::read_to_string(&path).ok()?;
    Some((path, text))
}

/// What defines `name`: in its own file if anything there does, and otherwise in the rest of the crate.
pub fn definitions(name: &Ident) -> Vec<Declaration> {
    let is_definition = |found: &Declaration| {
        !matches!(found, Declaration::Import(_) | Declaration::TraitMethod | Declaration::UnmarkedMethod(_))
    };
    let own = in_own_file(name, &name.to_string());
    let is_foreign = |found: &Declaration| matches!(found, Declaration::Import(path) if !is_own_root(name, &path[0]));
    let found = if own.iter().any(|found| is_definition(found) || is_foreign(found)) { own } else { in_crate(name) };
    found.into_iter().filter(is_definition).collect()
}

/// The paths by which the file of `name` imports it, or else those of its globs.
pub fn imports(name: &Ident) -> Vec<Vec<String>> {
    let paths = |key: &str| Vec::from_iter(in_own_file(name, key).into_iter().filter_map(Declaration::into_import));
    Some(paths(&name.to_string())).filter(|named| !named.is_empty()).unwrap_or_else(|| paths("*"))
}

/// Whether the file of `name` declares it, imports it, or has a glob from its own crate.
pub(super) fn may_be_in_scope(name: &Ident) -> bool {
    !in_own_file(name, &name.to_string()).is_empty() || imports(name).iter().any(|path| is_own_root(name, &path[0]))
}

/// How a module gets in the way of a function's companion, which is a type and so shares the namespace of modules.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ModuleRival {
    /// The function is in the module, and is imported beside it by name.
    Around,
    /// The same by a glob, which the module shadows.
    AroundGlob,
    /// The two are declared in one scope.
    Beside,
    /// The module is the function's crate, and other crates import from it by that name.
    Crate,
}

/// `None` unless the crate has such a module, and one function of this name that has the attribute to itself.
pub fn module_rival(name: &Ident) -> Option<ModuleRival> {
    let (key, marked) = (name.to_string(), format!("marked {name}"));
    let is_other = in_own_file(name, &key).contains(&Declaration::Function) && in_own_file(name, &marked).is_empty();
    if is_other || in_crate_under(name, &marked).len() != 1 {
        return None;
    }
    let [Declaration::Rival(rival)] = in_crate_under(name, &format!("rival {name}"))[..] else { return None };
    definitions(name).iter().any(|found| matches!(found, Declaration::Function | Declaration::Module)).then_some(rival)
}

/// The same, for the definition of a function.
pub fn rival_of_definition(name: &Ident, visibility: &syn::Visibility) -> Option<ModuleRival> {
    let is_crates = std::env::var("CARGO_CRATE_NAME").is_ok_and(|own| *name == own);
    module_rival(name).or((is_crates && matches!(visibility, syn::Visibility::Public(_))).then_some(ModuleRival::Crate))
}

/// Whether the path leads to a function of another crate that has that crate's name.
pub fn is_named_as_its_crate(path: &syn::Path) -> bool {
    let Some((first, last)) = path.segments.first().zip(path.segments.last()) else { return false };
    let is_root = match path.segments.len() {
        1 => imports(&last.ident).iter().any(|import| last.ident == import[0]),
        _ => first.ident == last.ident && is_in_manifest(&first.ident),
    };
    is_root && definitions(&last.ident).is_empty()
}

/// Tells a crate from a module that a glob has imported.
fn is_in_manifest(name: &Ident) -> bool {
    let directory = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let manifest = std::fs::read_to_string(directory.join("Cargo.toml")).unwrap_or_default().replace('-', "_");
    manifest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|word| name == word)
}

/// Whether it is another name for an array, a tuple or a standard type, which has no methods of the user's.
pub fn is_standard_alias(name: &Ident) -> bool {
    let is_standard = |target: &str| matches!(target, "" | "f32" | "f64" | "Vec");
    matches!(&definitions(name)[..], [Declaration::Alias(target)] if is_standard(target))
}

pub fn collection_alias(name: &Ident) -> Option<CollectionKind> {
    let [Declaration::Alias(target)] = &definitions(name)[..] else { return None };
    CollectionKind::named(target)
}

/// The float that an alias stands for. If `cfg` chooses between the two, that goes by the alias's own name.
pub fn float_alias(name: &Ident) -> Option<FloatKind> {
    let kind = |found| if let Declaration::Alias(target) = found { FloatKind::named(&target) } else { None };
    let found = Some(definitions(name)).filter(|found| found.iter().all(|it| matches!(it, Declaration::Alias(_))))?;
    let kinds = Vec::from_iter(found.into_iter().filter_map(kind));
    let first = kinds.first()?;
    Some(if kinds.iter().all(|kind| kind == first) { first.clone() } else { FloatKind::Generic(name.to_string()) })
}

/// The path within `library` that `name` is imported from, directly or through another module of the crate. A glob counts
/// only for a name that the library `has`.
pub fn imported_from(library: &str, name: &Ident, has: bool) -> Option<Vec<String>> {
    if !has && !file_of(name.span())?.1.contains(library) {
        return None;
    }
    let mut paths = imports(name);
    if has && paths.iter().any(|path| is_own_root(name, &path[0])) {
        paths.extend(in_crate(name).into_iter().filter_map(Declaration::into_import));
    }
    let mut path = paths.into_iter().find(|path| path[0] == library && (has || path[path.len() - 1] != "*"))?;
    let is_glob = path.pop_if(|last| last == "*").is_some();
    path.extend(is_glob.then(|| name.to_string()));
    let rivals = if is_glob || imports(name).iter().all(|own| own[0] != library) {
        definitions(name)
    } else {
        in_own_file(name, &name.to_string())
    };
    (!rivals.contains(&Declaration::Function)).then(|| path.split_off(1))
}

impl Declaration {
    pub(super) fn into_import(self) -> Option<Vec<String>> {
        if let Self::Import(path) = self { Some(path) } else { None }
    }
}

/// Whether a path that starts with `root` leads into this crate.
fn is_own_root(beside: &Ident, root: &str) -> bool {
    matches!(root, "crate" | "super" | "self") || in_own_file(beside, root).contains(&Declaration::Module)
}

/// What is declared under `key`: in the file of `beside` if anything there is, and otherwise in the rest of the crate.
pub(super) fn nearest(beside: &Ident, key: &str) -> Vec<Declaration> {
    Some(in_own_file(beside, key)).filter(|own| !own.is_empty()).unwrap_or_else(|| in_crate_under(beside, key))
}

pub(super) fn in_own_file(beside: &Ident, name: &str) -> Vec<Declaration> {
    let (Some(path), mut files) = (path_of(beside.span()), files()) else { return Vec::new() };
    if !files.own.contains_key(&path) {
        let table = files.read(&path);
        files.own.insert(path.clone(), table);
    }
    files.own[&path].get(name).cloned().unwrap_or_default()
}

pub fn in_crate(name: &Ident) -> Vec<Declaration> {
    in_crate_under(name, &name.to_string())
}

pub(super) fn in_crate_under(beside: &Ident, key: &str) -> Vec<Declaration> {
    let (Some(path), mut files) = (path_of(beside.span()), files()) else { return Vec::new() };
    if !files.crates.contains_key(&path) {
        let tables = files_of_crate(&path).iter().map(|file| files.read(file)).collect();
        files.crates.insert(path.clone(), tables);
    }
    files.crates[&path].iter().filter_map(|table| table.get(key)).flatten().cloned().collect()
}

/// The crate is taken to be the folder of its package that holds the file, such as `src`. Outside a package it is the file.
pub(super) fn files_of_crate(file: &Path) -> Vec<PathBuf> {
    let folder = || {
        let package = Path::new(&std::env::var_os("CARGO_MANIFEST_DIR")?).canonicalize().ok()?;
        Some(package.join(file.canonicalize().ok()?.strip_prefix(&package).ok()?.iter().next()?))
    };
    let (mut paths, mut found) = (vec![folder().unwrap_or_else(|| file.to_owned())], Vec::new());
    while let Some(path) = paths.pop() {
        if path.extension().is_some_and(|extension| extension == "rs") {
            found.push(path);
        } else if !path.is_symlink() {
            paths.extend(path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
        }
    }
    found.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    found
}

impl Files {
    fn read(&mut self, path: &Path) -> Table {
        let text = std::fs::read_to_string(path).unwrap_or_default();
        if self.outlines.get(path).is_none_or(|known| known.0 != text) {
            let (mut outline, mut table) = (Outline::new(), HashMap::<_, Vec<_>>::new());
            sandbox::outside(|| {
                let code = lex(&text).unwrap_or_default();
                if text.contains("dyn ") {
                    read_objects(code.clone(), &mut outline);
                }
                read_items(code, false, &mut outline);
            });
            outline.into_iter().for_each(|(name, found)| table.entry(name).or_default().push(found));
            self.outlines.insert(path.to_owned(), (text, table.into()));
        }
        self.outlines[path].1.clone()
    }
}

/// `is_covered` says that they are in a marked `mod`.
fn read_items(code: TokenStream, is_covered: bool, outline: &mut Outline) {
    let is_body = |token: &TokenTree| matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
    let (tokens, mut start, mut scope) = (Vec::from_iter(code), 0, Outline::new());
    for (end, last) in tokens.iter().enumerate() {
        // The braces of a `use` follow its `::`.
        if is_punct(last, ';') || is_body(last) && !(end > 0 && is_punct(&tokens[end - 1], ':')) {
            let head = &tokens[std::mem::replace(&mut start, end + 1)..end];
            read_members(head, last, is_covered, outline);
            match (read_item(head, &mut scope).as_deref(), last) {
                (Some("impl"), TokenTree::Group(body)) if defines_from(body) => {
                    let block =
                        syn::parse2::<syn::ItemImpl>(quote!(#(#head)* {})).ok().filter(|block| block.trait_.is_none());
                    let name = block.and_then(|block| Some(last_segment(&block.self_ty)?.ident.to_string()));
                    outline.extend(name.map(|name| (name, Declaration::InherentFrom)));
                }
                (Some("trait"), TokenTree::Group(body)) => read_methods(body, &mut scope),
                (Some("impl"), _) => {}
                (keyword, TokenTree::Group(body)) => {
                    read_items(body.stream(), keyword == Some("mod") && mark_of(head).unwrap_or(is_covered), outline);
                }
                _ => {}
            }
        }
    }
    for (module, _) in scope.iter().filter(|(_, found)| *found == Declaration::Module) {
        let rival = |(name, found): &(String, Declaration)| match found {
            Declaration::Marked if name.strip_prefix("marked ") == Some(module) => Some(ModuleRival::Beside),
            Declaration::Import(path) if path.iter().nth_back(1) != Some(module) => None,
            Declaration::Import(_) if name == "*" => Some(ModuleRival::AroundGlob),
            Declaration::Import(_) => (name == module).then_some(ModuleRival::Around),
            _ => None,
        };
        outline
            .extend(scope.iter().find_map(rival).map(|rival| (format!("rival {module}"), Declaration::Rival(rival))));
    }
    outline.append(&mut scope);
}

fn read_objects(code: TokenStream, outline: &mut Outline) {
    let tokens = Vec::from_iter(code);
    for (at, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Group(group) => read_objects(group.stream(), outline),
            TokenTree::Ident(word) if word == "dyn" => {
                let is_in_path = |token: &&TokenTree| matches!(token, TokenTree::Ident(_)) || is_punct(token, ':');
                let path = TokenStream::from_iter(tokens[at + 1..].iter().take_while(is_in_path).cloned());
                let name = idents(&path).into_iter().take_while(|word| word != "as" && word != "where").last();
                outline.extend(name.map(|name| ("dyn".to_owned(), Declaration::Object(name.to_string()))));
            }
            _ => {}
        }
    }
}

/// `body` is that of the trait that the outline ends in.
fn read_methods(body: &Group, outline: &mut Outline) {
    let is_marked = matches!(outline.last(), Some((_, Declaration::Trait { is_marked: true, .. })));
    for head in Vec::from_iter(body.stream()).windows(2).filter(|_| is_marked) {
        if let [TokenTree::Ident(keyword), TokenTree::Ident(name)] = head
            && keyword == "fn"
        {
            outline.push((name.to_string(), Declaration::TraitMethod));
        }
    }
}

fn defines_from(body: &Group) -> bool {
    let tokens = Vec::from_iter(body.stream());
    tokens.windows(2).any(|pair| matches!(pair, [TokenTree::Ident(a), TokenTree::Ident(b)] if a == "fn" && b == "from"))
}

/// `head` is an item up to its body or its `;`. Returns its keyword.
fn read_item(head: &[TokenTree], outline: &mut Outline) -> Option<String> {
    let word = |token: &TokenTree| if let TokenTree::Ident(word) = token { Some(word.to_string()) } else { None };
    let is_modifier = |word: &str| matches!(word, "pub" | "const" | "unsafe" | "extern");
    let (at, keyword) =
        head.iter().enumerate().find_map(|(at, token)| Some((at, word(token).filter(|it| !is_modifier(it))?)))?;
    let has_attribute = |name: &str| head[..at].iter().any(|token| idents(token).iter().any(|word| word == name));
    let from = |start: usize| TokenStream::from_iter(head[start..].iter().cloned());
    let declaration = match keyword.as_str() {
        "fn" => {
            let name = head.get(at + 1).filter(|_| has_attribute("differentiable"));
            outline.extend(name.map(|name| (format!("marked {name}"), Declaration::Marked)));
            Declaration::Function
        }
        "mod" => Declaration::Module,
        "struct" | "enum" => Declaration::Type { is_derived: has_attribute("Differentiable") },
        "type" => {
            let target = syn::parse2::<syn::ItemType>(quote!(#(#head)*;)).ok()?.ty;
            if matches!(*target, syn::Type::FnPtr(_) | syn::Type::TraitObject(_)) {
                let key = format!("callable {}", head.get(at + 1)?);
                outline.push((key, Declaration::Member { owner: None, text: quote!(#target).to_string() }));
            }
            Declaration::Alias(last_segment(&target).map(|last| last.ident.to_string()).unwrap_or_default())
        }
        "trait" => {
            let asks_for_objects = head.get(at + 1).and_then(word).filter(|_| has_attribute("dyn"));
            outline.extend(asks_for_objects.map(|name| ("dyn".to_owned(), Declaration::Object(name))));
            Declaration::Trait { is_marked: has_attribute("differentiable"), head: from(at).to_string() }
        }
        "use" => {
            let start = (at + 1..head.len()).find(|at| !is_punct(&head[*at], ':'))?;
            read_import(&syn::parse2(from(start)).ok()?, &[], outline);
            return None;
        }
        _ => return Some(keyword),
    };
    outline.push((head.get(at + 1).and_then(word)?, declaration));
    Some(keyword)
}

pub(super) fn read_import(tree: &UseTree, prefix: &[String], outline: &mut Outline) {
    let joined = |last: String| [prefix, &[last]].concat();
    let (name, last) = match tree {
        UseTree::Path(path) => return read_import(&path.tree, &joined(path.ident.to_string()), outline),
        UseTree::Group(group) => return group.items.iter().for_each(|item| read_import(item, prefix, outline)),
        UseTree::Name(name) => (name.ident.to_string(), name.ident.to_string()),
        UseTree::Rename(rename) => (rename.rename.to_string(), rename.ident.to_string()),
        UseTree::Glob(_) => ("*".to_owned(), "*".to_owned()),
    };
    outline.push((name, Declaration::Import(joined(last))));
}
