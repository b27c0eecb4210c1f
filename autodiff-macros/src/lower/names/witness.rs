//! A copy of the body in which rustc confirms each name that lowering relied on.
//!
//! It is never run. Everything in it resolves as it does in the user's function, and beside each such name stands code
//! that compiles only if the name means what it was taken for. The runtime's `resolve` module has the other half.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::mem::discriminant;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, ExprMethodCall, Ident, Stmt};

use crate::abi::receiver_method;
use crate::lower::Lowerer;
use crate::lower::build::knowledge::{Knowledge, Site};
use crate::syntax::exprs::{bare, is_place};
use crate::syntax::hygiene::Hygiene;
use crate::syntax::macros::{MacroKind, visit_arguments};
use crate::syntax::objects::ObjectHints;
use crate::syntax::walk::idents;
use crate::visit::{self, VisitMut};

/// What a name was taken for, which rustc has to confirm.
#[derive(Clone)]
pub enum Obligation {
    /// A float's own method, if the receiver is a float.
    FloatMethod,
    /// The same of a standard container. The tokens say how each takes its receiver.
    ContainerMethod(TokenStream),
    /// The method of this trait, which floats implement.
    TraitMethod(TokenStream),
    /// A method such as `floor`, whose derivative is zero.
    Step,
    IteratorMethod,
    /// A method that gives tuples of this length.
    TupleLen(usize),
    /// `Into::into`, and not an inherent method.
    Into,
    /// The method that the hidden ones of this name belong to.
    MarkedMethod,
    /// The same, with a receiver that lowering can copy if the method does.
    CopiedReceiver,
    /// The same, where a float would have an inherent method of that name.
    NoFloat,
    /// The same, where some type has an unmarked one of that name, which would come before a trait's.
    Inherent,
    /// A method that the wrapper under the receiver's first `*` does not have.
    Dereferenced,
    Item(TokenStream),
    /// `Result::Err`
    Error,
    /// A binding of a part of an `Err`, which holds no float.
    ConstantError,
}

pub enum Check {
    At(Site, Obligation),
    /// An expression that needs none of the body's variables.
    Alone(TokenStream),
}

/// The statements of the copy, in which `__rt` is the runtime.
pub struct Witness(pub TokenStream);

impl Lowerer<'_> {
    pub fn witness(&self) -> Option<Witness> {
        let (mut prober, mut alone, mut seen) = (Prober::default(), Vec::new(), HashSet::new());
        for check in &self.checks {
            match check {
                Check::At(site, obligation) => prober.add(*site, obligation),
                Check::Alone(code) => alone.extend(seen.insert(fingerprint(code)).then_some(code)),
            }
        }
        // These have to be checked even though, and just because, the code around them has become plain.
        let Knowledge { steps, read_errors, tainted, .. } = &*self.knowledge;
        for (sites, obligation) in
            [(steps, Obligation::Step), (read_errors, Obligation::ConstantError), (tainted, Obligation::Error)]
        {
            sites.0.iter().for_each(|site| prober.add(*site, &obligation));
        }
        if prober.obligations.is_empty() && alone.is_empty() {
            return None;
        }
        let mut body = self.body.clone();
        if prober.obligations.is_empty() {
            body.stmts.retain(|stmt| matches!(stmt, Stmt::Item(item) if !matches!(item, syn::Item::Macro(_))));
        }
        prober.visit_block_mut(&mut body);
        let (names, stmts, inner_items) = (Vec::from_iter(prober.probed.keys()), &body.stmts, &self.hoisted.inner);
        let own_methods = prober.probed.iter().map(|(name, arities)| {
            let params = arities.iter().map(|arity| vec![quote!(_: ()); *arity]).map(|params| quote!(#(#params),*));
            quote!(pub struct Own<const ARITY: usize>; #(impl Own<#arities> { pub fn #name(self, #params) {} })*)
        });
        let probes = (!names.is_empty()).then(|| {
            quote! {
                mod __probes {#(
                    pub mod #names {
                        #own_methods
                        pub trait MarkTheOtherMethodAndCallItByItsPath<Probed>: Sized {
                            fn #names(self) -> Probed { ::core::unreachable!() }
                        }
                    }
                )*}
                #(impl<__Any> __probes::#names::MarkTheOtherMethodAndCallItByItsPath<__rt::resolve::Probed> for __Any {})*
            }
        });
        // The checks that stand alone may name the items of inner blocks.
        let alone = (!alone.is_empty()).then(|| quote!({ #inner_items #({ #alone };)* };));
        Some(Witness(quote!(#probes #alone #(#stmts)*)))
    }
}

/// Equal for two checks only if they mean the same, which two that are spelled alike need not.
fn fingerprint(code: &TokenStream) -> (String, Vec<Hygiene>) {
    (code.to_string(), idents(code).iter().map(|name| Hygiene::of(name.span())).collect())
}

/// Whether a closure in it could get its signature from the type that is expected of the whole.
fn may_be_closure(expr: &Expr) -> bool {
    let last = |block: &syn::Block| matches!(block.stmts.last(), Some(Stmt::Expr(last, None)) if may_be_closure(last));
    match bare(expr) {
        Expr::Closure(_) => true,
        Expr::Reference(borrow) => may_be_closure(&borrow.expr),
        Expr::Block(inner) => last(&inner.block),
        Expr::If(branch) => last(&branch.then_branch),
        Expr::Match(cases) => cases.arms.iter().any(|arm| may_be_closure(&arm.body)),
        Expr::Struct(literal) => literal.fields.iter().any(|field| may_be_closure(&field.expr)),
        Expr::Array(syn::ExprArray { elems, .. })
        | Expr::Tuple(syn::ExprTuple { elems, .. })
        | Expr::Call(syn::ExprCall { args: elems, .. }) => elems.iter().any(may_be_closure),
        _ => false,
    }
}

/// The runtime's `AllOpen` has a part for this many arguments.
const MAX_PARTS: usize = 8;

/// The variable that ties a call's types to those of the sibling that is probed.
fn parts() -> Ident {
    Ident::new("parts_", Span::mixed_site())
}

/// With the hygiene of `__rt`, so that errors point at `name` and not at the attribute.
fn located_at(name: &Ident) -> Span {
    Span::call_site().located_at(name.span())
}

#[derive(Default)]
struct Prober {
    objects: ObjectHints,
    obligations: HashMap<Site, Vec<Obligation>>,
    /// The names that need a probing trait, and how many arguments they have as marked methods.
    probed: BTreeMap<Ident, BTreeSet<usize>>,
    /// Bindings of errors whose first use has yet to be seen.
    errors: Vec<Ident>,
}

impl Prober {
    /// Keeps one of each kind. The code that a site is in may have been lowered several times.
    fn add(&mut self, site: Site, obligation: &Obligation) {
        let known = self.obligations.entry(site).or_default();
        if known.iter().all(|other| discriminant(other) != discriminant(obligation)) {
            known.push(obligation.clone());
        }
    }

    fn obligations_of(&self, name: &Ident) -> Vec<Obligation> {
        self.obligations.get(&name.into()).cloned().unwrap_or_default()
    }

    /// Statements that test `obligation` of a method whose receiver `this` refers to.
    fn test(&mut self, obligation: &Obligation, call: &ExprMethodCall, this: &Ident) -> TokenStream {
        let (name, span, arity, parts) = (&call.method, located_at(&call.method), call.args.len(), parts());
        let which = receiver_method(&name.to_string(), span);
        let mut place = quote_spanned!(span=> __rt::resolve::place_like(#this));
        if matches!(obligation, Obligation::MarkedMethod | Obligation::CopiedReceiver)
            && self.objects.receiver(name).is_some()
        {
            place = quote_spanned!(span=> __rt::Dispatched(#place).get());
        }
        let which = quote_spanned!(span=> { use __rt::prelude::*; (*#place).#which() });
        let method = Ident::new("method_", Span::mixed_site().located_at(name.span()));
        let steps = match obligation {
            Obligation::Step => return quote_spanned!(span=> { use __rt::resolve::Steps as _; #which; }),
            // With the type left to inference, any other trait in scope that has the name is a rival.
            Obligation::TraitMethod(only) => {
                return quote_spanned!(span=> { use #only as _; [<f64 as #only>::#name, <_>::#name]; });
            }
            Obligation::CopiedReceiver => {
                return quote_spanned!(span=> { use __rt::Fallback as _; let #method = #which; #parts = #method.parts(); #method.on(#this).get(); });
            }
            Obligation::NoFloat => return quote_spanned!(span=> { use __rt::Fallback as _; #which.owner().get(); }),
            Obligation::Inherent => return quote_spanned!(span=> #which.is_inherent();),
            Obligation::Into => {
                return quote_spanned! {span=> {
                    use __rt::{DerivedSource as _, OtherSource as _};
                    __rt::IntoProbe(#this, __rt::resolve::owned(#this).into()).confirm();
                }};
            }
            Obligation::Dereferenced => {
                let Expr::Unary(syn::ExprUnary { expr: wrapper, .. }) = crate::syntax::exprs::bare(&call.receiver)
                else {
                    return TokenStream::new();
                };
                quote_spanned!(span=> __rt::resolve::before_deref(&#wrapper))
            }
            Obligation::IteratorMethod => return quote_spanned!(span=> __rt::resolve::Receiver(#this).iterated();),
            Obligation::FloatMethod => quote_spanned!(span=> __rt::resolve::Receiver(#this).before_float()),
            Obligation::MarkedMethod => {
                self.probed.entry(name.clone()).or_default().insert(arity);
                let args = call.args.iter().map(|_| quote_spanned!(span=> __rt::resolve::never()));
                quote_spanned! {span=> {
                    let #method = #which;
                    #parts = #method.parts();
                    #method.scope(__probes::#name::Own::<#arity>).#name(#(#args),*);
                    #method.on(#this).earlier()
                }}
            }
            Obligation::ContainerMethod(ways) => {
                let ways = ways.clone().into_iter();
                quote_spanned!(span=> __rt::resolve::Receiver(#this).container::<#(__rt::resolve::#ways),*>().on(#this).earlier())
            }
            Obligation::Item(_) | Obligation::TupleLen(_) | Obligation::Error | Obligation::ConstantError => {
                return TokenStream::new();
            }
        };
        self.probed.entry(name.clone()).or_default();
        let all = Ident::new("steps_", Span::mixed_site().located_at(name.span()));
        // `Signed` has these on `&f64`, and means the same by them.
        let is_signed = matches!(obligation, Obligation::FloatMethod) && (name == "abs" || name == "signum");
        let signed = is_signed.then(|| quote_spanned!(span=> { use __rt::resolve::Signed as _; #all.0.#name(); }));
        let positions = (usize::from(is_signed)..4).map(syn::Index::from);
        quote_spanned! {span=>
            let #all = #steps;
            #signed
            { use __probes::#name::MarkTheOtherMethodAndCallItByItsPath as _; let _: [__rt::resolve::Probed; _] = [#(#all.#positions.#name()),*]; }
        }
    }

    /// `written` is the receiver before anything was put into it.
    fn method(&mut self, call: &mut ExprMethodCall, obligations: &[Obligation], written: Option<Expr>) -> TokenStream {
        let (this, span) = (Ident::new("this_", Span::mixed_site()), located_at(&call.method));
        for obligation in obligations {
            if let Obligation::TupleLen(len) = obligation {
                let parts = vec![quote!(_); *len];
                call.turbofish.get_or_insert(syn::parse_quote!(::<(#(#parts,)*)>));
            }
        }
        let tests: TokenStream = obligations.iter().map(|it| self.test(it, call, &this)).collect();
        let value = Ident::new("value_", Span::mixed_site());
        let tests = |subject: &dyn ToTokens| {
            quote_spanned! {span=>
                if false {
                    use __rt::resolve::{BorrowedFloat as _, OtherReceiver as _, ThroughPointer as _};
                    __rt::resolve::never();
                    let #this = &#subject;
                    #tests
                }
            }
        };
        if let Some(place) = written {
            let tests = tests(&place);
            return quote!((#tests, #call).1);
        }
        let (receiver, tests) = (&call.receiver, tests(&value));
        *call.receiver = Expr::Verbatim(quote!((match (#receiver) { #value => { #tests #value } })));
        call.to_token_stream()
    }

    /// Lowering looks inside these.
    fn visit_macro(&mut self, call: &mut syn::Macro) {
        if matches!(MacroKind::of(call), MacroKind::Vec | MacroKind::Dbg | MacroKind::Zip | MacroKind::Product) {
            visit_arguments(call, &mut |argument| self.visit_expr_mut(argument));
        }
    }

    fn path(&mut self, path: &syn::ExprPath) -> Option<TokenStream> {
        let name = &path.path.segments.last()?.ident;
        let span = located_at(name);
        if let Some(index) = self.errors.iter().position(|error| path.path.is_ident(error)) {
            self.errors.remove(index);
            let check =
                quote_spanned!(span=> use __rt::resolve::OtherErrorPart as _; __rt::resolve::ErrorPart(&#path).get());
            return Some(quote_spanned!(span=> ({ #check }, #path).1));
        }
        let as_item = |obligation| if let Obligation::Item(item) = obligation { Some(item) } else { None };
        let item = self.obligations_of(name).into_iter().find_map(as_item)?;
        Some(quote_spanned!(span=> (*__rt::resolve::import_your_function_under_another_name(&#item, &#path))))
    }
}

impl VisitMut for Prober {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let probed = match expr {
            Expr::MethodCall(call) => {
                let obligations = self.obligations_of(&call.method);
                let written = (!obligations.is_empty() && is_place(&call.receiver)).then(|| (*call.receiver).clone());
                visit::visit_expr_mut(self, expr);
                let (Expr::MethodCall(call), false) = (&mut *expr, obligations.is_empty()) else { return };
                let is_marked =
                    obligations.iter().any(|it| matches!(it, Obligation::MarkedMethod | Obligation::CopiedReceiver));
                let (parts, span) = (parts(), located_at(&call.method));
                let tied = |value: &dyn ToTokens, position: usize| {
                    let position = syn::Index::from(position);
                    quote_spanned!(span=> __rt::resolve::part(#value, #parts.#position))
                };
                for (arg, position) in call.args.iter_mut().zip(1..=MAX_PARTS).filter(|_| is_marked) {
                    if !may_be_closure(arg) {
                        *arg = Expr::Verbatim(tied(arg, position));
                    }
                }
                let call = self.method(call, &obligations, written);
                let result = tied(&call, 0);
                Some(if is_marked {
                    quote!(({ let mut #parts = __rt::resolve::to_be_inferred(); #result }))
                } else {
                    call
                })
            }
            Expr::Path(path) => self.path(path),
            Expr::Macro(call) => return self.visit_macro(&mut call.mac),
            Expr::Call(call) => {
                let name = if let Expr::Path(path) = &*call.func { path.path.segments.last() } else { None };
                let name = name.map(|last| last.ident.clone()).filter(|name| name == "Err");
                visit::visit_expr_mut(self, expr);
                let name = name.filter(|name| !self.obligations_of(name).is_empty());
                name.map(|name| quote_spanned!(located_at(&name)=> __rt::resolve::result(#expr)))
            }
            _ => return visit::visit_expr_mut(self, expr),
        };
        if let Some(probed) = probed {
            *expr = Expr::Verbatim(probed);
        }
    }

    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        match stmt {
            Stmt::Item(_) => {}
            Stmt::Macro(call) => self.visit_macro(&mut call.mac),
            other => visit::visit_stmt_mut(self, other),
        }
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        field.colon_token.get_or_insert_default();
        self.visit_expr_mut(&mut field.expr);
    }

    fn visit_pat_ident_mut(&mut self, binding: &mut syn::PatIdent) {
        let has_errors = self.obligations.values().flatten().any(|it| matches!(it, Obligation::ConstantError));
        if has_errors && !self.obligations_of(&binding.ident).is_empty() {
            self.errors.push(binding.ident.clone());
        }
        visit::visit_pat_ident_mut(self, binding);
    }

    fn visit_pat_mut(&mut self, pattern: &mut syn::Pat) {
        if !matches!(pattern, syn::Pat::Path(_) | syn::Pat::Range(_)) {
            visit::visit_pat_mut(self, pattern);
        }
    }
}
