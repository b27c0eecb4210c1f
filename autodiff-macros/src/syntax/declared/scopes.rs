//! What a name means in a scope, by Rust's rules, as far as the text shows. In doubt there is no answer.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::items::{self, File, Kind, Scope};

/// How many imports a name is followed through. Globs may form a cycle.
const MAX_IMPORTS: usize = 6;

/// A module or a block.
#[derive(Clone)]
pub struct Within {
    pub file: Rc<File>,
    pub scope: usize,
}

impl PartialEq for Within {
    fn eq(&self, other: &Self) -> bool {
        self.scope == other.scope && Rc::ptr_eq(&self.file, &other.file)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Namespace {
    Types,
    Values,
}

pub enum Found {
    Item(Within, Kind),
    /// The path of something in another crate.
    Foreign(Vec<String>),
    Missing,
    Unsure,
}

impl Within {
    pub fn find(&self, path: &[String], namespace: Namespace) -> Found {
        self.path(path, namespace, 0)
    }

    /// Whether this scope may name what is private to `other`.
    pub fn is_inside(&self, other: &Self) -> bool {
        let other = other.module();
        std::iter::successors(Some(self.module()), Self::parent_module).any(|module| module == other)
    }

    fn path(&self, path: &[String], namespace: Namespace, depth: usize) -> Found {
        let Some((name, modules)) = path.split_last().filter(|_| depth <= MAX_IMPORTS) else { return Found::Unsure };
        let module = match self.keyword(path) {
            _ if modules.is_empty() && !is_keyword(name) => return self.lexical(name, namespace, depth),
            Some(module) => return Found::Item(module.clone(), Kind::Module(Some(module.scope))),
            None if is_keyword(name) => return Found::Unsure,
            None => self.path(modules, Namespace::Types, depth),
        };
        match module {
            Found::Foreign(outer) => Found::Foreign([&outer[..], std::slice::from_ref(name)].concat()),
            _ if matches!(path[0].as_str(), "std" | "core") => Found::Foreign(path.to_vec()),
            found => {
                match found.into_module(&modules[modules.len() - 1]).map(|it| it.declares(name, namespace, self, depth))
                {
                    None | Some(Found::Missing) => Found::Unsure,
                    Some(found) => found,
                }
            }
        }
    }

    /// The module that a path of `self`, `super` and `crate` alone leads to.
    fn keyword(&self, path: &[String]) -> Option<Self> {
        path.iter().try_fold(self.module(), |module, word| match word.as_str() {
            "self" => Some(module),
            "super" => module.parent_module(),
            "crate" => {
                std::iter::successors(Some(module), Self::parent_module).last().filter(|top| is_root(&top.file.path))
            }
            _ => None,
        })
    }

    fn lexical(&self, name: &str, namespace: Namespace, depth: usize) -> Found {
        match (self.declares(name, namespace, self, depth), self.own()) {
            (Found::Missing, Scope { module: None, parent: Some(parent), .. }) => {
                self.at(*parent).lexical(name, namespace, depth)
            }
            (found, _) => found,
        }
    }

    /// What this very scope gives `user` under the name.
    fn declares(&self, name: &str, namespace: Namespace, user: &Self, depth: usize) -> Found {
        let items = |name: &str| self.own().items.get(name).into_iter().flatten();
        let is_seen = |item: &items::Item| item.is_public || user.is_inside(self);
        match Vec::from_iter(items(name).filter(|item| item.kind.may_be_in(namespace)))[..] {
            [] if !self.own().calls_macros => {}
            [item] if is_seen(item) => {
                return match &item.kind {
                    Kind::Import(path) => match self.path(path, namespace, depth + 1) {
                        Found::Item(within, Kind::Module(None)) if path[path.len() - 1] != name => within
                            .child(&path[path.len() - 1])
                            .map_or(Found::Unsure, |it| Found::Item(it, Kind::Module(Some(0)))),
                        Found::Missing => Found::Unsure,
                        found => found,
                    },
                    kind => Found::Item(self.clone(), kind.clone()),
                };
            }
            _ => return Found::Unsure,
        }
        // If two globs had the name, rustc would refuse it.
        let mut missing = Found::Missing;
        for glob in items("*") {
            let found = match &glob.kind {
                Kind::Import(path) if is_seen(glob) && depth < MAX_IMPORTS => {
                    let module = self.path(path, Namespace::Types, depth + 2).into_module(&path[path.len() - 1]);
                    module.map_or(Found::Unsure, |module| module.declares(name, namespace, self, depth + 2))
                }
                _ => Found::Unsure,
            };
            match found {
                Found::Missing => {}
                Found::Unsure => missing = Found::Unsure,
                found => return found,
            }
        }
        missing
    }

    fn own(&self) -> &Scope {
        &self.file.scopes[self.scope]
    }

    fn at(&self, scope: usize) -> Self {
        Self { file: self.file.clone(), scope }
    }

    fn module(&self) -> Self {
        match self.own() {
            Scope { module: None, parent: Some(parent), .. } => self.at(*parent).module(),
            _ => self.clone(),
        }
    }

    fn parent_module(&self) -> Option<Self> {
        if let Some(parent) = self.own().parent {
            return Some(self.at(parent).module());
        }
        let path = &self.file.path;
        let own = if path.ends_with("mod.rs") { path.parent()?.to_owned() } else { path.with_extension("") };
        let (name, folder) = (own.file_name()?.to_str()?, own.parent()?);
        let files = ["mod.rs", "lib.rs", "main.rs"]
            .map(|file| folder.join(file))
            .into_iter()
            .chain([folder.with_extension("rs")]);
        let parents = files.filter_map(|file| Some(Self { file: items::file(&file)?, scope: 0 }));
        only(parents.filter(|parent| parent.child(name).is_some_and(|child| child == *self)))
    }

    /// The file that `mod name;` declares in this scope.
    fn child(&self, name: &str) -> Option<Self> {
        let is_declared = matches!(
            self.own().items.get(name)?.iter().find(|item| item.kind.may_be_in(Namespace::Types))?.kind,
            Kind::Module(None)
        );
        let (path, inline) =
            (&self.file.path, std::iter::successors(Some(self.scope), |scope| self.file.scopes[*scope].parent));
        let inline: Option<Vec<_>> = inline.map(|scope| self.file.scopes[scope].module.as_ref()).collect();
        let folder =
            if path.ends_with("mod.rs") || is_root(path) { path.parent()?.to_owned() } else { path.with_extension("") };
        let stem = folder.join(PathBuf::from_iter(inline?.into_iter().rev())).join(name);
        let file = only([stem.with_extension("rs"), stem.join("mod.rs")].iter().filter_map(|path| items::file(path)))?;
        is_declared.then_some(Self { file, scope: 0 })
    }
}

impl Found {
    fn into_module(self, name: &str) -> Option<Within> {
        match self {
            Self::Item(within, Kind::Module(Some(scope))) => Some(within.at(scope)),
            Self::Item(within, Kind::Module(None)) => within.child(name),
            _ => None,
        }
    }
}

impl Kind {
    fn may_be_in(&self, namespace: Namespace) -> bool {
        match self {
            Self::Constant(_) | Self::Function(_) => namespace == Namespace::Values,
            Self::Alias(_) | Self::Module(_) => namespace == Namespace::Types,
            Self::Struct(_) | Self::Import(_) | Self::Other => true,
        }
    }
}

fn is_keyword(name: &str) -> bool {
    matches!(name, "self" | "super" | "crate")
}

/// Whether cargo takes such a file for a crate's root.
fn is_root(file: &Path) -> bool {
    let is_target = |folder: &Path| {
        folder.ends_with("src/bin")
            || ["tests", "examples", "benches"].iter().any(|name| folder.ends_with(name))
                && folder.with_file_name("Cargo.toml").exists()
    };
    file.ends_with("lib.rs") || file.ends_with("main.rs") || file.parent().is_some_and(is_target)
}

pub fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
