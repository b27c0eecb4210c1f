//! Instructions as Rust expressions.

use proc_macro2::{Group, Ident, Punct, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};

use super::names::ident;
use super::place::member_tokens;
use super::stmt::Emitter;
use super::types::respan;
use crate::ir::*;
use crate::lean::Each;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Lowest,
    Comparison,
    Bitwise,
    Sum,
    Product,
    Prefix,
    Atom,
}

#[derive(Clone)]
pub struct Expr {
    pub tokens: TokenStream,
    pub precedence: Precedence,
}

impl Expr {
    pub fn atom(tokens: impl ToTokens) -> Self {
        Self { tokens: tokens.into_token_stream(), precedence: Precedence::Atom }
    }

    pub(super) fn loose(tokens: TokenStream) -> Self {
        Self { tokens, precedence: Precedence::Lowest }
    }

    /// The tokens, in parentheses if they bind less tightly than `needed`.
    pub fn at_least(self, needed: Precedence) -> TokenStream {
        let tokens = self.tokens;
        if self.precedence < needed { quote!((#tokens)) } else { tokens }
    }

    pub fn dereferenced(self) -> Self {
        self.prefixed(quote!(*))
    }

    pub fn prefixed(self, operator: TokenStream) -> Self {
        let operand = self.at_least(Precedence::Prefix);
        Self { tokens: quote!(#operator #operand), precedence: Precedence::Prefix }
    }
}

impl Emitter<'_> {
    fn args(&mut self, args: &[Arg]) -> Vec<TokenStream> {
        args.iter().map(|arg| self.arg(arg).tokens).collect()
    }

    pub(super) fn inst(&mut self, inst: &Inst) -> Expr {
        let (rt, span, args) = (self.rt(), self.span, &inst.args[..]);
        match &inst.op {
            Op::Use => self.arg(&args[0]),
            Op::Store => self.assignment("=", args),
            Op::Update(prim) => self.update(*prim, args),
            Op::Push => self.runtime("push", args),
            Op::Pop => self.runtime("pop", args),
            Op::Insert => self.runtime("put", args),
            Op::Remove => self.runtime("take_out", args),
            Op::Swap => self.runtime("swap", args),
            Op::SwapElements => self.runtime("swap_elements", args),
            Op::Unwrap => self.runtime("saved", args),
            Op::CheckIndex => self.runtime("check_index", args),
            Op::Construct(constructor) => self.construct(constructor, args),
            Op::Math(prim) => self.math(*prim, inst),
            Op::Overloaded(overload) => self.overloaded(*overload, args),
            Op::Binary(binary) => match binary.comparison().filter(|_| self.is_vector(&args[0])) {
                Some(method) => self.method(method, args),
                None => self.infix(binary.symbol(), args),
            },
            Op::Not => self.arg(&args[0]).prefixed(quote_spanned!(span=> !)),
            Op::Len => match args[0].place() {
                Some(place) if matches!(self.vars.place_ty(place), Ty::Seq(..)) => {
                    self.method("len", &[Arg::Read(place.clone())])
                }
                _ => self.runtime("len", args),
            },
            Op::Same(code) | Op::Convert(code) | Op::Pure(code) | Op::Opaque(Opaque { code, .. }) => {
                self.code(code, args)
            }
            Op::Elementwise(path) => self.elementwise(path, inst),
            Op::IsWaived(reasons) => super::exactness::is_waived(*reasons),
            Op::Call(callee) => self.call(callee, args, None),
            Op::Forward(callee, handover) => self.call(callee, args, Some(handover)),
            Op::ForwardAgain(callee, handover) => {
                let function = if inst.results.len() == 1 { quote!(pullback_again) } else { quote!(both_again) };
                let (kept, call) = (self.arg(&args[0]).tokens, self.call(callee, &args[1..], Some(handover)).tokens);
                Expr::atom(quote!(#rt::#function(#kept, || #call)))
            }
            Op::NewTape { extents, complaint } => {
                let (memory, extents) =
                    (self.arg(&args[0]).tokens, Vec::from_iter(extents.iter().map(|e| self.extent(e))));
                Expr::atom(quote_spanned!(span=> #rt::tape!(#memory, #complaint #(, #extents)*)))
            }
            Op::Lambda(lambda) => Expr::loose(self.lambda(lambda, inst.results[0])),
            Op::Named(named) => Expr::loose(self.named(named)),
            Op::NamedPullback(named) => Expr::loose(self.named_pullback(named, &args[0])),
            Op::LambdaPullback(pullback) => Expr::loose(self.lambda_pullback(pullback, args)),
            Op::Lens(lens) => self.lens(lens, args),
            Op::Pullback(slots) => self.pullback(slots, args),
            Op::Residual(Overload::Tangent { rule }) => self.operator_tangent("tangent_residual", rule, args),
            Op::Residual(overload) => {
                let rule = ident(overload.rule_name(), span);
                // A missing rule is blamed on an operand, which has to stand at the operator for that.
                let operands =
                    Vec::from_iter(args.iter().map(|arg| respan(&self.arg(arg).at_least(Precedence::Prefix), span)));
                let operands = operands.into_iter().chain(std::iter::repeat(quote!(()))).take(3);
                Expr::atom(quote_spanned!(span=> #rt::residual(#rt::op::#rule, #(&#operands),*)))
            }
            Op::Runtime(Helper::FieldShape) => {
                let probe = self.runtime("field_shape", args).tokens;
                Expr::atom(quote_spanned!(span=> #probe.get()))
            }
            Op::Runtime(Helper::Real) => {
                let (ty, value) = (self.type_name(&self.vars[inst.results[0]].ty), self.args(args));
                Expr::atom(quote!(#rt::real::<#ty>(#(#value)*)))
            }
            Op::Runtime(helper @ (Helper::Pull | Helper::Product)) => {
                let (function, zeros, args) = (ident(helper.path(), span), self.zeros.clone(), self.args(args));
                Expr::atom(quote_spanned!(span=> #rt::#function(#zeros, #(#args),*)))
            }
            Op::Products(run) => Expr::atom(self.products(run, &inst.results)),
            Op::Runtime(Helper::PullInto) => {
                let (zeros, given) = (self.zeros.clone(), self.args(&args[..2]));
                let sums =
                    [2, 3].each(|index| args[index].place().map_or(quote!(#rt::no_sum()), |sum| self.optional(sum)));
                Expr::atom(quote_spanned!(span=> #rt::pull_into(#zeros, #(#given,)* #(#sums),*)))
            }
            Op::Runtime(Helper::InTurns) => {
                let adjoint = args[0].place().map(|adjoint| self.optional(adjoint));
                Expr::atom(quote_spanned!(span=> #rt::in_turns(#adjoint)))
            }
            Op::Runtime(Helper::Retried) => self.retried(args),
            Op::Runtime(Helper::Sealed) => Expr::loose(self.sealed(args)),
            Op::Runtime(helper) => self.runtime(helper.path(), args),
            Op::Lanes(function, kind) => self.lanes(function, kind, args),
            Op::Method(name) => self.method(name, args),
            Op::Gather(lane, body, value) => {
                let (ty, lane, body) = (self.vector_type(inst), self.name(*lane), self.block_with_value(body, value));
                Expr::atom(quote!(#ty::gather(|#lane| #body)))
            }
        }
    }

    fn runtime(&mut self, path: &str, args: &[Arg]) -> Expr {
        let (rt, args) = (self.rt(), self.args(args));
        let path = path.split("::").map(|segment| Ident::new(segment, self.span));
        Expr::atom(quote_spanned!(self.span=> #rt #(::#path)*(#(#args),*)))
    }

    pub(super) fn method(&mut self, name: &str, args: &[Arg]) -> Expr {
        let (receiver, name) = (self.receiver(&args[0]), ident(name, self.span));
        let rest = self.args(&args[1..]);
        Expr::atom(quote_spanned!(self.span=> #receiver.#name(#(#rest),*)))
    }

    /// rustc borrows a receiver as the method requires.
    pub(super) fn receiver(&mut self, arg: &Arg) -> TokenStream {
        match arg {
            Arg::Read(place) | Arg::Ref(place)
                if place.as_var().is_some_and(|var| matches!(self.vars[var].role, Role::Shared)) =>
            {
                self.name(place.root).into_token_stream()
            }
            Arg::Mut(place) if self.vars[place.root].is_forwarded => self.name(place.root).into_token_stream(),
            Arg::Ref(place) => self.place(place, false).at_least(Precedence::Atom),
            Arg::Mut(place) => self.place(place, true).at_least(Precedence::Atom),
            other => self.arg(other).at_least(Precedence::Atom),
        }
    }

    fn operator(&self, symbol: &str) -> TokenStream {
        let mut tokens = TokenStream::new();
        for (index, character) in symbol.char_indices() {
            let mut punct =
                Punct::new(character, if index + 1 < symbol.len() { Spacing::Joint } else { Spacing::Alone });
            punct.set_span(self.span);
            punct.to_tokens(&mut tokens);
        }
        tokens
    }

    fn infix(&mut self, symbol: &str, args: &[Arg]) -> Expr {
        use Precedence::*;
        let (precedence, left, right) = match symbol {
            "*" | "/" | "%" => (Product, Product, Prefix),
            "+" | "-" => (Sum, Sum, Product),
            "&" | "|" | "^" | "<<" | ">>" => (Bitwise, Prefix, Prefix),
            _ => (Comparison, Sum, Sum),
        };
        let (left, right) = (self.arg(&args[0]).at_least(left), self.arg(&args[1]).at_least(right));
        let operator = self.operator(symbol);
        Expr { tokens: quote!(#left #operator #right), precedence }
    }

    fn assignment(&mut self, symbol: &str, args: &[Arg]) -> Expr {
        let target = self.place(args[0].place().expect("the target comes first"), true).tokens;
        let (operator, value) = (self.operator(symbol), self.arg(&args[1]).tokens);
        Expr::loose(quote!(#target #operator #value))
    }

    fn update(&mut self, prim: Prim, args: &[Arg]) -> Expr {
        if let Some(symbol) = prim.symbol() {
            return self.assignment(&format!("{symbol}="), args);
        }
        let target = args[0].source().expect("the target comes first");
        let (name, ty) = (self.place(&target, true).tokens, self.vars.place_ty(&target));
        let new = self.float_method(prim, &[Arg::Read(target), args[1].clone()], &ty).tokens;
        Expr::loose(quote!(#name = #new))
    }

    pub(super) fn is_vector(&self, arg: &Arg) -> bool {
        matches!(self.vars.arg_ty(arg), Ty::Lanes(_) | Ty::Mask(_))
    }

    fn math(&mut self, prim: Prim, inst: &Inst) -> Expr {
        let args = &inst.args[..];
        match prim {
            Prim::Neg => self.arg(&args[0]).prefixed(self.operator("-")),
            _ if prim.symbol().is_some() => self.infix(&prim.symbol().unwrap_or_default().to_string(), args),
            _ if self.is_vector(&args[0]) => self.method(prim.name(), args),
            Prim::Select => {
                let [condition, yes, no] = [0, 1, 2].each(|index| self.arg(&args[index]).tokens);
                Expr::loose(quote!(if #condition { #yes } else { #no }))
            }
            _ if prim.is_function() => self.runtime(prim.name(), args),
            _ => self.float_method(prim, args, &self.vars.arg_ty(&args[0])),
        }
    }

    /// A method cannot be called on a float whose type rustc has not settled yet, but a function can.
    fn float_method(&mut self, prim: Prim, args: &[Arg], receiver: &Ty) -> Expr {
        if *receiver == Ty::FLOAT && prim.is_in_float_trait() {
            self.runtime(&format!("Float::{}", prim.name()), args)
        } else {
            self.method(prim.name(), args)
        }
    }

    fn overloaded(&mut self, overload: Overload, args: &[Arg]) -> Expr {
        match overload {
            Overload::Prim(Prim::Neg) => self.arg(&args[0]).prefixed(self.operator("-")),
            Overload::Prim(prim) => match prim.symbol() {
                Some(symbol) => self.infix(&symbol.to_string(), args),
                None => self.method(prim.name(), args),
            },
            Overload::Tangent { rule } => self.operator_tangent("tangent", rule, args),
            Overload::Convert => self.runtime("convert", args),
            Overload::SinCos => self.method("sin_cos", args),
            Overload::Assign(prim) => {
                let operator = self.operator(&format!("{}=", prim.symbol().unwrap_or_default()));
                let (new, [old, value]) =
                    (ident("updated_", Span::mixed_site()), [0, 1].each(|index| self.arg(&args[index]).tokens));
                Expr::loose(quote!({ let mut #new = #old; #new #operator #value; #new }))
            }
        }
    }

    fn construct(&mut self, constructor: &Constructor, args: &[Arg]) -> Expr {
        let (rt, span, parts) = (self.rt(), self.span, self.args(args));
        Expr::atom(match constructor {
            Constructor::Tuple => quote!((#(#parts,)*)),
            Constructor::Array => quote!([#(#parts),*]),
            Constructor::Vec if parts.is_empty() => quote!(#rt::Vec::new()),
            Constructor::Vec => quote!(#rt::vec_of([#(#parts),*])),
            Constructor::RepeatArray(len) => quote!([#(#parts)*; #len]),
            Constructor::RepeatVec => quote!(#rt::filled(#(#parts),*)),
            Constructor::Payload(path) => {
                let path = self.code(path, &[]).tokens;
                quote!(#path(#(#parts)*))
            }
            Constructor::Boxed => quote!(#rt::Box::new(#(#parts)*)),
            Constructor::Binding => quote_spanned!(span=> #rt::bind(#(#parts),*)),
            Constructor::ToVec => quote_spanned!(span=> #rt::to_vec(#(#parts)*)),
            Constructor::Struct { path, members, has_rest, imports, .. } => {
                let rest = parts.last().filter(|_| *has_rest).map(|rest| quote!(..#rest));
                let members = members.iter().map(|member| member_tokens(member, span));
                return Expr::loose(imports.around(quote!(#path { #(#members: #parts,)* #rest })));
            }
        })
    }

    /// The user's tokens, with the placeholders filled in.
    pub(super) fn code(&mut self, code: &Code, args: &[Arg]) -> Expr {
        let is_call = code.to_token_stream().into_iter().all(|token| match token {
            TokenTree::Punct(punct) => matches!((punct.as_char(), punct.spacing()), (':', _) | ('.', Spacing::Alone)),
            TokenTree::Group(group) => group.delimiter() == proc_macro2::Delimiter::Parenthesis,
            TokenTree::Ident(name) => name != "as",
            TokenTree::Literal(_) => true,
        });
        Expr {
            tokens: self.fill(code.to_token_stream(), args),
            precedence: if is_call { Precedence::Atom } else { Precedence::Lowest },
        }
    }

    pub(super) fn fill(&mut self, tokens: TokenStream, args: &[Arg]) -> TokenStream {
        let fill_token = |token| match token {
            TokenTree::Group(group) => {
                let mut filled = Group::new(group.delimiter(), self.fill(group.stream(), args));
                filled.set_span(group.span());
                filled.into_token_stream()
            }
            TokenTree::Ident(name) if name == "__rt" => self.rt().into_token_stream(),
            TokenTree::Ident(name) => match Placeholder::parse(&name.to_string()) {
                Some(Placeholder::Var(var)) => {
                    let mut own = self.name(var);
                    own.set_span(own.span().located_at(name.span()));
                    own.into_token_stream()
                }
                Some(Placeholder::Arg(index)) if index < args.len() => {
                    self.arg(&args[index]).at_least(Precedence::Atom)
                }
                _ => name.into_token_stream(),
            },
            other => other.into_token_stream(),
        };
        tokens.into_iter().map(fill_token).collect()
    }

    fn vector_type(&self, inst: &Inst) -> TokenStream {
        let (rt, ty) = (self.rt(), &self.vars[inst.results[0]].ty);
        let name = ident(if matches!(ty, Ty::Mask(_)) { "Mask" } else { "Lanes" }, Span::call_site());
        let float = self.type_name(ty);
        quote!(#rt::#name::<#float>)
    }

    fn lanes(&mut self, function: &str, kind: &FloatKind, args: &[Arg]) -> Expr {
        let (rt, float, function) = (self.rt(), self.type_name(&Ty::Float(kind.clone())), ident(function, self.span));
        let args =
            args.iter().map(|arg| if let Arg::Mut(place) = arg { self.optional(place) } else { self.arg(arg).tokens });
        let args: Vec<_> = args.collect();
        Expr::atom(quote!(#rt::Lanes::<#float>::#function(#(#args),*)))
    }

    /// The name of a float type or of a vector's float type, or `_`.
    pub(super) fn type_name(&self, ty: &Ty) -> TokenStream {
        match ty {
            Ty::Float(kind) | Ty::Lanes(kind) | Ty::Mask(kind) => {
                kind.name().map(|name| ident(name, Span::call_site()))
            }
            _ => None,
        }
        .map_or(quote!(_), ToTokens::into_token_stream)
    }
}
