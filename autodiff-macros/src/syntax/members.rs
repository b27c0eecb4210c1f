//! Hints from the crate's [source](super::source) about signatures and fields, which say what types values likely have.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Expr, ReturnType, Type};

use super::exprs::{as_path, bare, is_capitalised};
use super::source::{
    Declaration, Outline, definitions, imports, in_crate, in_crate_under, in_own_file, may_be_in_scope, nearest,
};
use super::types::last_segment;
use super::walk::{idents, is_punct, rewrite_type};

const BORROWERS: &str = "struct '";
const WRAPPERS: &str = "impl Deref";

/// A function, and the name of the type whose `impl` it is in.
pub struct Function {
    pub owner: Option<String>,
    text: String,
    name: Ident,
}

impl Function {
    pub fn signature(&self) -> Option<syn::Signature> {
        parsed(&self.text, &self.name)
    }

    /// A quick test, where parsing is slow.
    pub fn result_has(&self, token: &str) -> bool {
        self.text.split_once("->").is_some_and(|(_, result)| result.contains(token))
    }

    /// Its result's type, with `Self` spelled out.
    pub fn result(&self) -> Option<Type> {
        let ReturnType::Type(_, mut ty) = self.signature()?.output else { return None };
        let owner: Option<Type> = self.owner.as_ref().and_then(|owner| parsed(owner, &self.name));
        rewrite_type(&mut ty, &mut |ty| {
            if let Some(owner) = owner.as_ref().filter(|_| last_segment(ty).is_some_and(|last| last.ident == "Self")) {
                *ty = owner.clone();
            }
        });
        Some(*ty)
    }
}

/// The functions and methods of this name.
pub fn functions(name: &Ident) -> Vec<Function> {
    members("fn", name).map(|(owner, text)| Function { owner, text, name: name.clone() }).collect()
}

/// Their signatures. Parsing is slow, so there are none unless one of them has this `word`.
pub fn signatures(name: &Ident, word: &str) -> Vec<syn::Signature> {
    let all = Some(functions(name)).filter(|all| all.iter().any(|function| function.text.contains(word)));
    all.iter().flatten().filter_map(Function::signature).collect()
}

/// The one that `owner` has, or for `None` the free one.
pub fn function(owner: Option<&Ident>, name: &Ident) -> Option<Function> {
    let owner = owner.map(Ident::to_string);
    functions(name).into_iter().find(|function| function.owner == owner)
}

/// Whether a call of `name` seems to find a method that the crate gave `owner`. A trait's counts only where it is in scope.
pub fn has_method(owner: &Ident, name: &Ident) -> bool {
    let is_in_scope = |found: &Declaration| matches!(found, Declaration::Member { text, .. } if parsed(text, name).is_some_and(|it| may_be_in_scope(&it)));
    let traits = nearest(name, &format!("trait of {owner}::{name}"));
    function(Some(owner), name).is_some()
        && (traits.is_empty() || is_derived(owner).is_some() || traits.iter().any(is_in_scope))
}

/// Whether the crate's struct or enum of this name has the derive, if it has such a type.
pub fn is_derived(name: &Ident) -> Option<bool> {
    let found = definitions(name);
    let Declaration::Type { is_derived } = *found.first()? else { return None };
    found.iter().all(|other| *other == found[0]).then_some(is_derived)
}

/// Whether the name is imported from a crate that the runtime has no rules for.
pub fn is_from_another_crate(name: &Ident) -> bool {
    const KNOWN: &[&str] = &["std", "core", "alloc", "na", "nalgebra", "ndarray", "glam"];
    let is_unknown =
        |path: &Vec<String>| path.last().is_some_and(|last| last != "*") && !KNOWN.contains(&path[0].as_str());
    let is_own = |path: &Vec<String>| matches!(path[0].as_str(), "crate" | "super" | "self");
    imports(name).iter().any(|path| is_unknown(path) && !is_own(path)) && definitions(name).is_empty()
}

/// Whether the crate of `beside` has a type with a lifetime parameter.
pub fn has_borrowers(beside: &Ident) -> bool {
    !nearest(beside, BORROWERS).is_empty()
}

/// The types with a marked `Deref` in the crate of `beside`.
pub fn wrappers(beside: &Ident) -> Vec<String> {
    let name = |found| if let Declaration::Member { text, .. } = found { Some(text) } else { None };
    in_crate_under(beside, WRAPPERS).into_iter().filter_map(name).collect()
}

/// The `Target` of a type's `Deref`.
pub fn deref_target(owner: &Ident) -> Option<Type> {
    parsed::<syn::ImplItemType>(&members("type Target", owner).next()?.1, owner).map(|target| target.ty)
}

/// How many lifetime parameters it has.
pub fn lifetimes(name: &Ident) -> usize {
    let count = |(_, text): (_, String)| {
        let generics = text.split_once(&name.to_string()).and_then(|(_, rest)| rest.trim_start().strip_prefix('<'));
        generics.unwrap_or_default().split(',').take_while(|param| param.trim_start().starts_with('\'')).count()
    };
    Some(members("struct", name).map(count).min().unwrap_or(0))
        .filter(|count| *count > 0 && is_derived(name).is_some())
        .unwrap_or(0)
}

/// The type of a struct's field, which is named or numbered.
pub fn field_type(owner: &Ident, member: &str) -> Option<Type> {
    let definition: syn::ItemStruct = parsed(&members("struct", owner).next()?.1, owner)?;
    let fields = definition.fields.members().zip(&definition.fields);
    fields.filter(|(own, _)| own.to_token_stream().to_string() == member).map(|(_, field)| field.ty.clone()).next()
}

pub fn has_variant(owner: &Ident, name: &Ident) -> bool {
    let may_have = |(_, text): &(_, String)| text.starts_with("enum") && text.contains(&name.to_string());
    let mut enums = members("struct", owner).filter(may_have).filter_map(|(_, text)| parsed(&text, owner));
    enums.any(|it: syn::ItemEnum| it.variants.iter().any(|variant| variant.ident == *name))
}

/// The heads of the crate's impls of a trait that have the attribute.
pub fn marked_impls(name: &Ident) -> Vec<syn::ItemImpl> {
    let as_impl = |found| if let Declaration::Member { text, .. } = found { parsed(&text, name) } else { None };
    in_crate_under(name, &format!("impl {name}")).into_iter().filter_map(as_impl).collect()
}

/// The crate's types that have an inherent method of this name with no derivative.
pub fn owners_of_unmarked(method: &Ident) -> Vec<String> {
    let owner = |found| if let Declaration::UnmarkedMethod(owner) = found { Some(owner) } else { None };
    in_crate(method).into_iter().filter_map(owner).collect()
}

/// Whether a type may have a marked trait's method of this name from an `impl` for all types.
pub fn may_be_from_blanket_impl(method: &Ident) -> bool {
    let is_blanket = |block: &syn::ItemImpl| {
        let is_for = |param: &syn::TypeParam| idents(&block.self_ty).last() == Some(&param.ident);
        last_segment(&block.self_ty).is_none_or(|last| last.arguments.is_none())
            && block.generics.type_params().any(is_for)
    };
    let traits = in_crate_under(method, &format!("fn {method}")).into_iter().filter_map(|found| match found {
        Declaration::Member { owner, .. } => parsed::<Ident>(&owner?, method),
        _ => None,
    });
    let mut impls = traits.flat_map(|name| marked_impls(&name));
    !in_crate(method).contains(&Declaration::TraitMethod) || impls.any(|block| is_blanket(&block))
}

/// The `index` methods of a type.
pub fn index_methods(owner: &Ident) -> impl Iterator<Item = syn::ImplItemFn> {
    members("index", owner).filter_map(|(_, text)| parsed(&text, owner))
}

/// Whether the function `callee` seems to call `name` in the end. Both are of `owner`, or else free, and in one file.
pub fn leads_to(callee: &str, name: &Ident, owner: Option<&str>) -> bool {
    let (mut pending, mut seen) = (vec![callee.to_owned()], HashSet::new());
    while let Some(next) = pending.pop() {
        let of_owner = |found| match found {
            Declaration::Member { owner: own, text } => (own.as_deref() == owner).then_some(text),
            _ => None,
        };
        let bodies = Vec::from_iter(in_own_file(name, &format!("body {next}")).into_iter().filter_map(of_owner));
        let [body] = &bodies[..] else { continue };
        if *name == next {
            return true;
        }
        let text = body
            .replace(char::is_whitespace, " ")
            .replace(" (", "(")
            .replace(" :: ", "::")
            .replace(" .", ".")
            .replace(". ", ".");
        for before in text.split('(') {
            let prefix = before.trim_end_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
            let is_own = match owner {
                Some(_) => prefix.ends_with("self.") || prefix.ends_with("Self::"),
                None => !prefix.ends_with(['.', ':']),
            };
            let called = &before[prefix.len()..];
            pending.extend((is_own && seen.insert(called.to_owned())).then(|| called.to_owned()));
        }
    }
    false
}

/// Whether it is one of the crate's enums, with no field in any variant.
pub fn is_fieldless(name: &Ident) -> bool {
    let definition = members("struct", name).next().and_then(|(_, text)| parsed::<syn::ItemEnum>(&text, name));
    definition.is_some_and(|it| {
        !it.variants.is_empty() && it.variants.iter().all(|variant| matches!(variant.fields, syn::Fields::Unit))
    })
}

/// The path of a struct literal or of a call.
pub fn maker(expr: &Expr) -> Option<&syn::Path> {
    match bare(expr) {
        Expr::Struct(literal) => Some(&literal.path),
        Expr::Call(call) => as_path(&call.func),
        _ => None,
    }
}

/// What such a path seems to make.
pub fn made_type(path: &syn::Path) -> Option<Type> {
    let mut names = path.segments.iter().map(|segment| &segment.ident).rev();
    let (last, owner) = (names.next()?, names.next().filter(|owner| is_capitalised(owner)));
    let is_constructor = || ["new", "default", "zeros", "seed_from_u64", "from_seed"].iter().any(|name| last == name);
    let named = |name: &Ident| Some(syn::parse_quote!(#name));
    match function(owner, last) {
        _ if is_capitalised(last) => named(owner.unwrap_or(last)),
        Some(declared) => declared.result(),
        None => owner.filter(|_| is_constructor()).and_then(named),
    }
}

fn members(keyword: &str, name: &Ident) -> impl Iterator<Item = (Option<String>, String)> + use<> {
    let as_member = |found| if let Declaration::Member { owner, text } = found { Some((owner, text)) } else { None };
    let is_type = |found: &Declaration| matches!(found, Declaration::Type { .. });
    let (key, types) =
        (format!("{keyword} {name}"), |found: Vec<Declaration>| found.iter().filter(|it| is_type(it)).count());
    let found = match keyword {
        "fn" => nearest(name, &key),
        // What other files say may be about a namesake.
        _ if types(definitions(name)) == 0 => Vec::new(),
        _ if types(in_own_file(name, &name.to_string())) > 0 && types(in_crate(name)) > 1 => in_own_file(name, &key),
        _ => nearest(name, &key),
    };
    found.into_iter().filter_map(as_member)
}

/// Its names are looked up from where `beside` stands.
fn parsed<T: syn::parse::Parse>(text: &str, beside: &Ident) -> Option<T> {
    syn::LitStr::new(text, beside.span()).parse().ok()
}

/// Reads the item that has this `head` and ends in `last`.
pub(super) fn read_members(head: &[TokenTree], last: &TokenTree, is_covered: bool, outline: &mut Outline) {
    read_member(None, head, last, is_covered, outline);
}

/// Whether the item's own attribute asks for derivatives. `None` if it has none.
pub(super) fn mark_of(head: &[TokenTree]) -> Option<bool> {
    let attributes = head.windows(2).filter(|pair| is_punct(&pair[0], '#')).map(|pair| idents(&pair[1]));
    let mut ours = attributes.filter(|words| words.iter().any(|word| word == "differentiable"));
    ours.next().map(|words| words.iter().all(|word| word != "skip"))
}

fn read_member(
    owner: Option<&String>,
    head: &[TokenTree],
    last: &TokenTree,
    is_covered: bool,
    outline: &mut Outline,
) -> Option<()> {
    let word = |token: &TokenTree| if let TokenTree::Ident(word) = token { Some(word.to_string()) } else { None };
    let is_keyword = |word: &String| matches!(word.as_str(), "fn" | "struct" | "enum" | "impl" | "trait");
    let (at, keyword) = head.iter().enumerate().find_map(|(at, token)| Some((at, word(token).filter(is_keyword)?)))?;
    let text = |end: Option<&TokenTree>| TokenStream::from_iter(head[at..].iter().chain(end).cloned()).to_string();
    let mut add = |key: String, text: String| outline.push((key, Declaration::Member { owner: owner.cloned(), text }));
    match (keyword.as_str(), head.get(at + 1).and_then(word), last) {
        ("fn", Some(name), _) => {
            owner
                .filter(|_| name == "index")
                .into_iter()
                .for_each(|owner| add(format!("index {owner}"), text(Some(last))));
            add(format!("fn {name}"), text(None));
            add(format!("body {name}"), last.to_string());
        }
        ("struct" | "enum", Some(name), _) => {
            if head.get(at + 3).is_some_and(|token| is_punct(token, '\'')) {
                add(BORROWERS.to_owned(), String::new());
            }
            add(format!("struct {name}"), text(Some(last)));
        }
        ("impl" | "trait", _, TokenTree::Group(body)) => {
            let (is_marked, is_covered) = (mark_of(head) == Some(true), mark_of(head).unwrap_or(is_covered));
            let own_trait = head.iter().position(|token| word(token).is_some_and(|word| word == "for"));
            let own_trait = own_trait.filter(|_| keyword == "impl").and_then(|end| implementor(&head[at + 1..end]));
            if let Some(name) = own_trait.as_ref().filter(|_| is_marked) {
                add(format!("impl {name}"), text(None) + " {}");
            }
            let (owner, tokens) = (implementor(&head[at + 1..])?, Vec::from_iter(body.stream()));
            let is_inherent = keyword == "impl" && own_trait.is_none();
            if let Some(own_trait) = own_trait {
                let names = tokens.windows(2).filter(|pair| word(&pair[0]).is_some_and(|word| word == "fn"));
                names.for_each(|pair| add(format!("trait of {owner}::{}", pair[1]), own_trait.clone()));
            }
            let has = |part: &[TokenTree], name| part.iter().flat_map(|token| idents(token)).any(|word| word == name);
            if is_marked && head.windows(2).any(|pair| has(&pair[..1], "Deref") && has(&pair[1..], "for")) {
                add(WRAPPERS.to_owned(), owner.clone());
                let target = tokens.iter().skip_while(|token| word(token).is_none_or(|word| word != "type"));
                let target = TokenStream::from_iter(target.take_while(|token| !is_punct(token, ';')).cloned());
                add(format!("type Target {owner}"), format!("{target};"));
            }
            let is_end = |token: &TokenTree| {
                is_punct(token, ';')
                    || matches!(token, TokenTree::Group(group) if group.delimiter() == proc_macro2::Delimiter::Brace)
            };
            for (last, head) in tokens.split_inclusive(is_end).filter_map(<[_]>::split_last) {
                let name = head.windows(2).find(|pair| word(&pair[0]).is_some_and(|word| word == "fn"));
                if let Some(pair) = name.filter(|_| is_inherent && !mark_of(head).unwrap_or(is_covered)) {
                    outline.push((pair[1].to_string(), Declaration::UnmarkedMethod(owner.clone())));
                }
                read_member(Some(&owner), head, last, is_covered, outline);
            }
        }
        _ => {}
    }
    Some(())
}

/// The last name outside angle brackets and before any bounds: that of the type of an `impl`, or of a trait.
fn implementor(head: &[TokenTree]) -> Option<String> {
    let (mut depth, mut name) = (0, None);
    for (at, token) in head.iter().enumerate() {
        let follows = |mark| at > 0 && is_punct(&head[at - 1], mark);
        let is_colon =
            is_punct(token, ':') && !follows(':') && head.get(at + 1).is_some_and(|next| !is_punct(next, ':'));
        depth += i32::from(is_punct(token, '<')) - i32::from(is_punct(token, '>') && !follows('-'));
        match token {
            _ if depth > 0 => {}
            TokenTree::Ident(word) if word != "where" => name = Some(word.to_string()),
            _ if is_colon || matches!(token, TokenTree::Ident(_)) => break,
            _ => {}
        }
    }
    name
}
