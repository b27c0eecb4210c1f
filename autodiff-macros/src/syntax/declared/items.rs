//! One source file as a tree of scopes, each with the items that it declares. Their syntax is kept as text.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

use crate::syntax::lexing::lex;
use crate::syntax::sandbox;
use crate::syntax::source::{Outline, read_import};
use crate::syntax::walk::is_punct;

/// The attributes that leave an item as it is written, as far as derivatives go.
const HARMLESS: &[&str] = &[
    "allow",
    "autodiff_core",
    "cfg_attr",
    "cold",
    "derive",
    "differentiable",
    "doc",
    "expect",
    "inline",
    "must_use",
    "non_exhaustive",
    "repr",
    "rustfmt",
    "serde",
    "warn",
];
/// Macros that declare nothing.
const STATEMENTS: &[&str] = &["assert", "assert_eq", "assert_ne", "debug_assert", "eprintln", "print", "println"];

#[derive(Default)]
pub struct File {
    pub path: PathBuf,
    /// The first is the file's own.
    pub scopes: Vec<Scope>,
    pub functions: Vec<Function>,
    /// The heads of its impls of `Drop`.
    pub drops: Vec<String>,
}

#[derive(Default)]
pub struct Scope {
    pub parent: Option<usize>,
    /// The name of a module, which is empty for the file's own. `None` for a block.
    pub module: Option<String>,
    /// A glob is under the name `*`.
    pub items: HashMap<String, Vec<Item>>,
    /// Whether a macro may declare more.
    pub calls_macros: bool,
}

pub struct Item {
    pub kind: Kind,
    pub is_public: bool,
}

#[derive(Clone)]
pub enum Kind {
    Constant(String),
    Alias(String),
    Struct(String),
    Function(usize),
    /// With its scope, unless that is a file.
    Module(Option<usize>),
    Import(Vec<String>),
    /// Anything else, and whatever an attribute may change or remove.
    Other,
}

pub struct Function {
    pub name: String,
    /// The line of its `fn`.
    pub line: Option<usize>,
    pub scope: usize,
    /// From `fn` on.
    pub text: String,
    /// The `impl` or trait around it, with its associated types and no other items.
    pub block: Option<Rc<str>>,
    /// Its attributes, after those of its `impl` and its `mod`, each without spaces.
    pub attributes: Vec<String>,
}

impl Function {
    pub fn is_as_written(&self) -> bool {
        are_harmless(&self.attributes)
    }
}

#[derive(Default)]
struct Cached {
    file: Rc<File>,
    text: String,
    /// Whether this expansion has compared the text with the disk's.
    is_fresh: bool,
}

thread_local! {
    static FILES: RefCell<HashMap<PathBuf, Cached>> = RefCell::default();
    static REVISION: Cell<usize> = const { Cell::new(0) };
}

/// An editor's macro server outlives a file's text.
pub fn start_expansion() {
    FILES.with_borrow_mut(|files| files.values_mut().for_each(|cached| cached.is_fresh = false));
}

/// Goes up whenever a file that has been read turns out to have changed.
pub fn revision() -> usize {
    let is_stale = |(path, cached): (&PathBuf, &Cached)| (!cached.is_fresh).then(|| path.clone());
    FILES.with_borrow(|files| Vec::from_iter(files.iter().filter_map(is_stale))).iter().for_each(|path| _ = file(path));
    REVISION.get()
}

pub fn file(path: &Path) -> Option<Rc<File>> {
    let path = path.canonicalize().ok()?;
    FILES.with_borrow_mut(|files| {
        let Cached { file, text: known, is_fresh } = files.entry(path.clone()).or_default();
        if !std::mem::replace(is_fresh, true) {
            let text = std::fs::read_to_string(&path).unwrap_or_default();
            if text != *known || file.scopes.is_empty() {
                REVISION.set(REVISION.get() + usize::from(!file.scopes.is_empty()));
                (*file, *known) = (sandbox::outside(|| File::read(path, &text)).into(), text);
            }
        }
        Some(file.clone())
    })
}

/// An item, or in a block a statement.
struct Piece<'a> {
    attributes: Vec<String>,
    is_public: bool,
    /// From its keyword on, with its `;` or its body.
    tokens: &'a [TokenTree],
}

impl File {
    fn read(path: PathBuf, text: &str) -> Self {
        // rustc's lexer tells nothing of positions, so each `fn` gets its line as a token.
        let numbered = (1..).zip(text.lines()).map(|(number, line)| {
            let starts_item =
                |at: usize| !line[..at].ends_with(|letter: char| letter.is_alphanumeric() || letter == '_');
            match line.match_indices("fn ").map(|(at, _)| at).filter(|at| starts_item(*at)).collect::<Vec<_>>()[..] {
                [at] => format!("{}fn {number} {}\n", &line[..at], &line[at + 3..]),
                _ => format!("{line}\n"),
            }
        });
        let mut file = Self { path, ..Self::default() };
        file.scope(lex(&numbered.collect::<String>()).unwrap_or_default(), None, Some(String::new()), &[]);
        file
    }

    /// `inherited` are the attributes that reach the functions in it.
    fn scope(
        &mut self,
        code: TokenStream,
        parent: Option<usize>,
        module: Option<String>,
        inherited: &[String],
    ) -> usize {
        let scope = self.scopes.len();
        self.scopes.push(Scope { parent, module, ..Scope::default() });
        for piece in pieces(&Vec::from_iter(code)) {
            for (name, kind) in self.item(&piece, scope, inherited) {
                let kind = if are_harmless(&piece.attributes) { kind } else { Kind::Other };
                self.scopes[scope].items.entry(name).or_default().push(Item { kind, is_public: piece.is_public });
            }
        }
        scope
    }

    fn item(&mut self, piece: &Piece<'_>, scope: usize, inherited: &[String]) -> Vec<(String, Kind)> {
        let Piece { tokens, attributes, .. } = piece;
        let word =
            |at: usize| tokens.get(at).filter(|token| matches!(token, TokenTree::Ident(_))).map(ToString::to_string);
        let (keyword, body) = (word(0).unwrap_or_default(), tokens.last().and_then(braces));
        let all = || [inherited, attributes].concat();
        let kind = match keyword.as_str() {
            "fn" => {
                let Some(index) = self.function(tokens, scope, None, all()) else { return Vec::new() };
                return vec![(self.functions[index].name.clone(), Kind::Function(index))];
            }
            "impl" | "trait" => {
                body.into_iter().for_each(|body| self.block(&tokens[..tokens.len() - 1], body, scope, &all()));
                if keyword == "impl" { return Vec::new() } else { Kind::Other }
            }
            "use" => {
                let start = (1..tokens.len()).find(|at| !is_punct(&tokens[*at], ':')).unwrap_or(1);
                let tree = syn::parse2(tokens[start..tokens.len().max(start + 1) - 1].iter().cloned().collect());
                let mut imports = Outline::new();
                tree.iter().for_each(|tree| read_import(tree, &[], &mut imports));
                return imports.into_iter().filter_map(|(name, it)| import(name, it.into_import()?)).collect();
            }
            "mod" => {
                let marks = Vec::from_iter(attributes.iter().filter(|it| it.contains("differentiable")).cloned());
                Kind::Module(body.map(|body| self.scope(body.stream(), Some(scope), word(1), &marks)))
            }
            "const" if body.is_none() => Kind::Constant(text(tokens)),
            "type" => Kind::Alias(text(tokens)),
            "struct" => {
                Kind::Struct(attributes.iter().map(|it| format!("#[{it}]")).collect::<String>() + &text(tokens))
            }
            "const" | "static" | "enum" | "union" => Kind::Other,
            _ => {
                let is_in_path = |token: &&TokenTree| matches!(token, TokenTree::Ident(_)) || is_punct(token, ':');
                let is_macro = !matches!(keyword.as_str(), "" | "if" | "while" | "return" | "match")
                    && tokens.iter().find(|token| !is_in_path(token)).is_some_and(|token| is_punct(token, '!'));
                self.scopes[scope].calls_macros |=
                    is_macro && keyword != "macro_rules" && !STATEMENTS.contains(&&*keyword);
                let is_input = tokens.iter().rev().nth(1).is_some_and(|token| is_punct(token, '!'));
                body.filter(|_| !is_macro && !is_input).into_iter().for_each(|body| self.inner_block(body, scope));
                return Vec::new();
            }
        };
        let name = word(1).and_then(|name| if name == "mut" { word(2) } else { Some(name) });
        Vec::from_iter(name.map(|name| (name, kind)))
    }

    fn block(&mut self, head: &[TokenTree], body: &Group, scope: usize, attributes: &[String]) {
        let (head, tokens) = (text(head), Vec::from_iter(body.stream()));
        let (pieces, starts) = (pieces(&tokens), |piece: &Piece<'_>, word: &str| piece.tokens[0].to_string() == word);
        let types: String =
            pieces.iter().filter(|piece| starts(piece, "type")).map(|piece| text(piece.tokens)).collect();
        let block: Rc<str> = format!("{head} {{ {types} }}").into();
        for piece in pieces.iter().filter(|piece| starts(piece, "fn")) {
            self.function(piece.tokens, scope, Some(block.clone()), [attributes, &piece.attributes].concat());
        }
        self.drops.extend(Some(head).filter(|head| head.contains("Drop")));
    }

    fn function(
        &mut self,
        tokens: &[TokenTree],
        scope: usize,
        block: Option<Rc<str>>,
        attributes: Vec<String>,
    ) -> Option<usize> {
        let line = tokens.get(1)?.to_string().parse().ok();
        let rest = &tokens[1 + usize::from(line.is_some())..];
        let (name, text) = (rest.first()?.to_string(), format!("fn {}", text(rest)));
        tokens.last().and_then(braces).into_iter().for_each(|body| self.inner_block(body, scope));
        self.functions.push(Function { name, line, scope, text, block, attributes });
        Some(self.functions.len() - 1)
    }

    /// A block matters only to the functions in it.
    fn inner_block(&mut self, body: &Group, parent: usize) {
        if body.to_string().contains("fn ") {
            self.scope(body.stream(), Some(parent), None, &[]);
        }
    }
}

fn import(name: String, mut path: Vec<String>) -> Option<(String, Kind)> {
    path.pop_if(|last| last == "self" || last == "*");
    Some((if name == "self" { path.last()?.clone() } else { name }, Kind::Import(path)))
}

fn pieces(tokens: &[TokenTree]) -> Vec<Piece<'_>> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (end, last) in tokens.iter().enumerate() {
        // The braces of a `use` follow its `::`.
        if is_punct(last, ';') || braces(last).is_some() && !(end > 0 && is_punct(&tokens[end - 1], ':')) {
            pieces.push(piece(&tokens[std::mem::replace(&mut start, end + 1)..=end]));
        }
    }
    pieces
}

fn piece(mut tokens: &[TokenTree]) -> Piece<'_> {
    let (mut attributes, mut is_public) = (Vec::new(), false);
    loop {
        tokens = match tokens {
            [hash, bang, _, rest @ ..] if is_punct(hash, '#') && is_punct(bang, '!') && !rest.is_empty() => rest,
            [hash, TokenTree::Group(group), rest @ ..] if is_punct(hash, '#') && !rest.is_empty() => {
                attributes.push(group.stream().to_string().replace(char::is_whitespace, ""));
                rest
            }
            [TokenTree::Ident(word), TokenTree::Group(reach), rest @ ..] if word == "pub" && !rest.is_empty() => {
                is_public = reach.stream().to_string() == "crate";
                rest
            }
            [TokenTree::Ident(word), rest @ ..] if word == "pub" => {
                is_public = true;
                rest
            }
            [TokenTree::Ident(word), TokenTree::Ident(next), ..] if word == "const" && next == "fn" => &tokens[1..],
            [TokenTree::Ident(word), rest @ ..] if word == "unsafe" || word == "async" || word == "extern" => {
                attributes.push(word.to_string());
                &rest[usize::from(matches!(rest[0], TokenTree::Literal(_)))..]
            }
            _ => return Piece { attributes, is_public, tokens },
        };
    }
}

fn are_harmless(attributes: &[String]) -> bool {
    let name = |attribute: &str| attribute.split(['(', '=', ':']).next().unwrap_or_default().to_owned();
    attributes.iter().all(|it| HARMLESS.contains(&name(it).as_str()) && !it.contains("packed"))
}

fn braces(token: &TokenTree) -> Option<&Group> {
    if let TokenTree::Group(group) = token { Some(group).filter(|it| it.delimiter() == Delimiter::Brace) } else { None }
}

fn text(tokens: &[TokenTree]) -> String {
    TokenStream::from_iter(tokens.iter().cloned()).to_string()
}
