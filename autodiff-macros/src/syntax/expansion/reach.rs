//! Whether a `macro_rules!` in the crate's source is in scope at a call, going by the order of the text.
//!
//! If it is, the call is of that definition: rustc lets no namesake that a macro has written hide it.

use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};

use crate::syntax::lexing::{MARKER, lex, lex_marking};
use crate::syntax::source::files_of_crate;
use crate::syntax::walk::{idents, is_punct};

/// `file` and its `text` are those that `call` was written in.
pub fn is_in_scope(call: &Ident, file: &Path, text: &str) -> bool {
    lex_marking(text, call.span(), "").is_some_and(|code| reaches(call, file, code, None))
}

/// Whether it is in scope at the marker, or else where `child` is declared as a module.
fn reaches(name: &Ident, file: &Path, code: TokenStream, child: Option<&Path>) -> bool {
    let mut search = Search { name, child, is_defined: false };
    search.scope(code, &folders(file)) && (search.is_defined || is_inherited(name, file))
}

fn is_inherited(name: &Ident, file: &Path) -> bool {
    let Ok(child) = file.canonicalize() else { return false };
    let is_above = |parent: &PathBuf| *parent != child && parent.parent().is_some_and(|it| child.starts_with(it));
    let mut parents = files_of_crate(file).into_iter().filter(is_above);
    parents.any(|parent| read(&parent).is_some_and(|code| reaches(name, &parent, code, Some(&child))))
}

fn read(file: &Path) -> Option<TokenStream> {
    lex(&std::fs::read_to_string(file).ok()?)
}

/// Where the modules that a file declares may be. That depends on whether it is a crate's root, or a `mod.rs`.
fn folders(file: &Path) -> Vec<PathBuf> {
    [file.with_extension("")].into_iter().chain(file.parent().map(Path::to_owned)).collect()
}

struct Search<'a> {
    name: &'a Ident,
    child: Option<&'a Path>,
    is_defined: bool,
}

impl Search<'_> {
    /// Reads up to the place that is sought, and returns whether that is in `code`.
    fn scope(&mut self, code: TokenStream, folders: &[PathBuf]) -> bool {
        let (tokens, mut attributes) = (Vec::from_iter(code), Vec::new());
        // A call in another macro's rules is made where that is called, so no earlier than its next mention.
        let mut caller: Option<String> = None;
        for (at, token) in tokens.iter().enumerate() {
            if caller.as_ref().is_some_and(|caller| idents(token).iter().any(|word| word == caller || word == "mod")) {
                return true;
            }
            let has = |prefix: &str| attributes.iter().any(|word: &Ident| word.to_string().starts_with(prefix));
            let before = |back: usize| match at.checked_sub(back).map(|at| &tokens[at]) {
                None | Some(TokenTree::Group(_)) => String::new(),
                Some(token) => token.to_string(),
            };
            let module = (before(2) == "mod").then(|| before(1));
            let was_defined = self.is_defined;
            match token {
                TokenTree::Ident(word) if word == MARKER => return true,
                TokenTree::Ident(word) if word == self.name && before(2) == "macro_rules" => {
                    self.is_defined |= !has("cfg");
                    continue;
                }
                TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket && before(1) == "#" => {
                    attributes.extend(idents(group).into_iter().take(1));
                    continue;
                }
                TokenTree::Group(group) => {
                    let inner = folders.iter().map(|folder| folder.join(module.as_deref().unwrap_or_default()));
                    match self.scope(group.stream(), &Vec::from_iter(inner)) {
                        true if before(3) == "macro_rules" => caller = Some(before(1)),
                        true => return true,
                        false => {}
                    }
                }
                _ if is_punct(token, ';') && module.is_some() && !has("path") => {
                    let stems = folders.iter().map(|folder| folder.join(before(1)));
                    let files = stems.flat_map(|stem| [stem.with_extension("rs"), stem.join("mod.rs")]);
                    let Some(file) = files.into_iter().find_map(|file| file.canonicalize().ok()) else { continue };
                    if self.child == Some(&file) {
                        return true;
                    } else if has("macro_use") && !self.is_defined {
                        self.scope(read(&file).unwrap_or_default(), &self::folders(&file));
                    }
                }
                _ => {}
            }
            if module.is_none() || !has("macro_use") || has("cfg") {
                self.is_defined = was_defined;
            }
            if is_punct(token, ';') || matches!(token, TokenTree::Group(it) if it.delimiter() == Delimiter::Brace) {
                attributes.clear();
            }
        }
        caller.is_some()
    }
}
