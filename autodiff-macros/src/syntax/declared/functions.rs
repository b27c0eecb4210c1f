//! The functions, methods and operators that a body calls.

use std::rc::Rc;

use proc_macro2::{Delimiter, TokenTree};
use quote::quote;
use syn::{FnArg, ItemImpl, Type};

use super::items::{self, File, Kind};
use super::scopes::{Found, Namespace, Within, only};
use super::{Context, Declarations, Fact, names};
use crate::errors::Errors;
use crate::ir::{Code, Concrete};
use crate::syntax::operators::{as_free_function, is_operator};
use crate::syntax::options::Options;
use crate::syntax::sandbox;
use crate::syntax::signature::{Owner, OwnerKind, Passing, Signature};
use crate::syntax::types::bare;
use crate::syntax::walk::{idents, is_punct, leaves};

/// The longest function that is worth lowering to see if it can be inlined, in bytes.
const MAX_TEXT: usize = 4000;

/// A function in a file.
#[derive(Clone)]
pub struct Source {
    pub(super) file: Rc<File>,
    pub(super) index: usize,
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && Rc::ptr_eq(&self.file, &other.file)
    }
}

/// A function as its caller sees it.
#[derive(Clone, PartialEq)]
pub struct Declared {
    pub target: Target,
    pub params: Vec<(Passing, Concrete)>,
    pub result: Concrete,
    pub source: Source,
}

#[derive(Clone, PartialEq)]
pub enum Target {
    /// By its path.
    Free(String),
    Inherent(Concrete, String),
    /// The name of its method, and its operands behind any references.
    Operator(String, Vec<Concrete>),
}

impl Declarations {
    pub fn function(&mut self, path: &Code) -> Option<Declared> {
        self.free(&names(&syn::parse2(quote!(#path)).ok()?)?)
    }

    fn free(&mut self, path: &[String]) -> Option<Declared> {
        let Found::Item(within, Kind::Function(index)) = self.find(path, Namespace::Values, &self.own) else {
            return None;
        };
        let declared = self.declared(Source { file: within.file, index }, Target::Free(path.join("::")))?;
        Some(self.confirmed(declared))
    }

    /// `owner` is a type's path, with the `::` that follows it.
    pub fn associated(&mut self, owner: &Code, name: &str) -> Option<Declared> {
        let owner = self.ty(&syn::parse_str(owner.for_message().trim_end_matches([':', ' '])).ok()?);
        self.method(&owner, name)
    }

    /// The type of plain code that is just a struct literal, or a call by a path.
    pub fn made_by(&mut self, code: &Code) -> Option<Concrete> {
        let mut path = Vec::from_iter(quote!(#code));
        let TokenTree::Group(rest) = path.pop()? else { return None };
        let is_path = path.iter().all(|token| matches!(token, TokenTree::Ident(_)) || is_punct(token, ':'));
        let path = names(&syn::parse2(is_path.then(|| quote!(#(#path)*))?).ok()?)?;
        let (name, owner, own) = (path.last()?, &path[..path.len() - 1], self.own.clone());
        match rest.delimiter() {
            Delimiter::Brace => self.named(&path, &own),
            Delimiter::Parenthesis => {
                let owner = Some(owner).filter(|owner| !owner.is_empty()).and_then(|owner| self.named(owner, &own));
                owner.and_then(|owner| self.method(&owner, name)).or_else(|| self.free(&path)).map(|it| it.result)
            }
            _ => None,
        }
    }

    /// An inherent function that is declared beside its type.
    pub fn method(&mut self, owner: &Concrete, name: &str) -> Option<Declared> {
        let home = self.home_of(owner)?;
        let is_owners = |source: &Source| {
            source.block().is_some_and(|block| {
                block.trait_.is_none() && self.read(&block.self_ty, &Context::elsewhere(&home)) == *owner
            })
        };
        let source = only(named(&home, name).filter(is_owners))?;
        let declared = self.declared(source, Target::Inherent(owner.clone(), name.to_owned()))?;
        Some(self.confirmed(declared))
    }

    /// An operator that is declared beside the type of an operand. `name` is that of its trait's method.
    pub fn operator(&mut self, name: &str, operands: &[(Passing, Concrete)]) -> Option<Declared> {
        let home = operands.iter().find_map(|(_, ty)| self.home_of(ty))?;
        let suits = |(passing, ty): &(Passing, Concrete), (given, operand): &(Passing, Concrete)| {
            let is_float = matches!((ty, operand), (Concrete::Float(_), Concrete::Float(_)));
            passing == given && ty.is_settled() && (ty == operand || is_float && !operand.is_settled())
        };
        let candidates = named(&home, name).filter(Source::is_operator);
        let candidates = candidates.filter_map(|source| self.declared(source, Target::Free(String::new())));
        let mut declared = only(candidates.filter(|it| {
            it.params.len() == operands.len()
                && it.params.iter().zip(operands).all(|(param, given)| suits(param, given))
        }))?;
        declared.target = Target::Operator(name.to_owned(), declared.params.iter().map(|(_, ty)| ty.clone()).collect());
        Some(self.confirmed(declared))
    }

    fn confirmed(&mut self, declared: Declared) -> Declared {
        self.note(Fact::Signature(declared.clone()));
        declared
    }

    fn declared(&mut self, source: Source, target: Target) -> Option<Declared> {
        let (function, block) = source.parsed(false)?;
        let mut context = Context::elsewhere(&source.within());
        context.self_ty = block.map_or(Concrete::Other, |block| self.read(&block.self_ty, &context));
        let param = |input: &FnArg| match input {
            FnArg::Receiver(receiver) => match &receiver.kind {
                syn::ReceiverKind::Reference(_, _, mutable) => {
                    Some((borrowed(mutable.is_some()), context.self_ty.clone()))
                }
                syn::ReceiverKind::Typed(..) => None,
                _ => Some((Passing::Value, context.self_ty.clone())),
            },
            FnArg::Typed(typed) => Some(match bare(&typed.ty) {
                Type::Reference(it) => (borrowed(it.mutability.is_some()), self.read(&it.elem, &context)),
                other => (Passing::Value, self.read(other, &context)),
            }),
        };
        let params = function.sig.inputs.iter().map(param).collect::<Option<_>>()?;
        let result = match &function.sig.output {
            syn::ReturnType::Type(_, ty) => self.read(ty, &context),
            syn::ReturnType::Default => Concrete::Tuple(Vec::new()),
        };
        Some(Declared { target, params, result, source })
    }
}

fn borrowed(is_mutable: bool) -> Passing {
    if is_mutable { Passing::Exclusive } else { Passing::Shared }
}

/// The functions of this name in the scope's `impl`s.
fn named<'a>(home: &'a Within, name: &'a str) -> impl Iterator<Item = Source> + 'a {
    let is_it = move |it: &items::Function| it.scope == home.scope && it.name == name && it.block.is_some();
    let indices = (0..home.file.functions.len()).filter(move |index| is_it(&home.file.functions[*index]));
    indices.map(|index| Source { file: home.file.clone(), index })
}

impl Source {
    fn item(&self) -> &items::Function {
        &self.file.functions[self.index]
    }

    pub fn name(&self) -> &str {
        &self.item().name
    }

    pub(super) fn within(&self) -> Within {
        Within { file: self.file.clone(), scope: self.item().scope }
    }

    fn block(&self) -> Option<ItemImpl> {
        syn::parse_str(self.item().block.as_ref()?).ok()
    }

    pub fn is_operator(&self) -> bool {
        let own_trait = self.block().and_then(|block| Some(block.trait_?.0.segments.last()?.ident.to_string()));
        own_trait.is_some_and(|name| is_operator(&name))
    }

    /// The function as its derivatives see it, with its `impl` if it is inherent. `None` if it has any parameter but
    /// values.
    fn parsed(&self, with_body: bool) -> Option<(syn::ItemFn, Option<ItemImpl>)> {
        let item = Some(self.item()).filter(|item| item.is_as_written())?;
        let head = item.text.split_once('{')?.0;
        let method: syn::ImplItemFn =
            syn::parse_str(&if with_body { item.text.clone() } else { format!("{head} {{}}") }).ok()?;
        let block = item.block.as_ref().map(|_| self.block().filter(|block| block.generics.params.is_empty()));
        let is_generic =
            !method.sig.generics.params.is_empty() || idents(&method.sig).iter().any(|word| word == "impl");
        match block {
            _ if is_generic => None,
            Some(Some(block)) if self.is_operator() => Some((as_free_function(&block, &method), None)),
            Some(None | Some(ItemImpl { trait_: Some(_), .. })) => None,
            block => Some((syn::parse_quote!(#method), block.flatten())),
        }
    }

    /// Its options, if they and its text would let callers inline it.
    pub fn inlinable_options(&self) -> Option<Options> {
        let item = self.item();
        let is_steered = |it: &String| it.starts_with("cfg_attr") || it.starts_with("cold") || it == "inline(never)";
        if item.line.is_none()
            || item.text.len() > MAX_TEXT
            || !item.is_as_written()
            || item.attributes.iter().any(is_steered)
        {
            return None;
        }
        let ours = item
            .attributes
            .iter()
            .filter_map(|it| it.trim_start_matches("autodiff_core::").strip_prefix("differentiable"));
        let modes = Vec::from_iter(ours.flat_map(|it| it.split(['(', ',', ')'])).filter(|word| !word.is_empty()));
        let are_modes =
            !modes.is_empty() && modes.iter().all(|word| matches!(*word, "reverse" | "forward" | "hessian"));
        let options = || Options::default().with(modes.join(",").parse().unwrap_or_default(), &mut Errors::default());
        are_modes.then(options)
    }

    /// Runs `work` on the function's syntax, as its own attribute gets it. Its tokens must not get out.
    pub fn with_syntax<T>(&self, work: impl FnOnce(&Signature, &syn::Block, &Options) -> Option<T>) -> Option<T> {
        sandbox::inside(&self.file.path, || {
            let (options, mut errors) = (self.inlinable_options()?, Errors::default());
            let (function, block) = self.parsed(true)?;
            let is_call = |pair: &[TokenTree]| {
                matches!(&pair[0], TokenTree::Ident(word) if !["if", "return", "while"].iter().any(|it| word == it))
                    && matches!(&pair[1], TokenTree::Punct(bang) if bang.as_char() == '!' && bang.spacing() == proc_macro2::Spacing::Alone)
            };
            let tokens = leaves(&function.block);
            if tokens.iter().any(|token| is_punct(token, '#')) || tokens.windows(2).any(is_call) {
                return None;
            }
            let inherent = |block: ItemImpl| Owner {
                kind: OwnerKind::Inherent,
                self_ty: Some(*block.self_ty),
                ..Owner::default()
            };
            let signature =
                Signature::read(&function.sig, &block.map(inherent).unwrap_or_default(), &options, &mut errors);
            work(&signature, &function.block, &options).filter(|_| errors.is_empty())
        })
    }
}
