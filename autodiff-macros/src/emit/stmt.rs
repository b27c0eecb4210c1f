//! Blocks of the IR as Rust statements.
//!
//! [`inlining`](super::inlining) decides which variables get a line of their own.

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};

use super::expr::{Expr, Precedence};
use super::inlining::Inlining;
use super::lambda::Written;
use super::names::Names;
use crate::ir::*;
use crate::lean::Each;

pub struct Emitter<'a> {
    pub(super) vars: &'a Vars,
    pub names: Names,
    rt: Ident,
    pub(super) span: Span,
    /// The tangent accessors that the code calls.
    pub accessors: Vec<String>,
    /// The generic parameters in scope, and whether each is a `usize` constant.
    pub generic_names: HashMap<String, bool>,
    /// The `ZeroKind` of the sweep being written.
    pub zeros: TokenStream,
    /// The variables that stand for the effects of each differentiated call, if the function's depend on those.
    pub call_sites: Option<Vec<Ident>>,
    /// What stands for each function that the statements being written call.
    pub(super) callees: Vec<Ident>,
    /// What stands for the length of each array that both sweeps build.
    pub(super) lengths: VarMap<Ident>,
    /// What stands for the type of each number that is made of literals in both sweeps.
    pub(super) number_types: VarMap<Ident>,
    /// Set while an instruction borrows two parts of one tangent, which accessors cannot do.
    pub(super) splits_fields: bool,
    /// What the current instruction calls the parts of a sequence that were split off for it.
    pub(super) split_parts: Vec<(Place, Expr)>,
    /// The sequences of unknown type, any of which may be an `Option`.
    pub(super) listed: Vec<Place>,
    pub(super) inlining: Inlining,
    /// Each closure is written in the call that takes it, which is what gives its parameters their types.
    pub(super) closures: VarMap<Written>,
}

/// Writes the expression that a block ends in.
type Tail<'t, 'a> = &'t mut dyn FnMut(&mut Emitter<'a>) -> TokenStream;

impl<'a> Emitter<'a> {
    pub fn new(vars: &'a Vars, rt: Ident) -> Self {
        let (accessors, generic_names, call_sites, callees, lengths, number_types) = Default::default();
        let (splits_fields, split_parts, listed, inlining, closures) = Default::default();
        Self {
            vars,
            names: Names::for_variables(vars),
            zeros: quote!(#rt::StrongZeros),
            rt,
            span: Span::call_site(),
            accessors,
            generic_names,
            call_sites,
            callees,
            lengths,
            number_types,
            splits_fields,
            split_parts,
            listed,
            inlining,
            closures,
        }
    }

    pub fn rt(&self) -> Ident {
        let mut rt = self.rt.clone();
        rt.set_span(rt.span().located_at(self.span));
        rt
    }

    pub fn name(&mut self, var: Var) -> Ident {
        self.names.of(self.vars, self.inlining.original(var))
    }

    /// The statements of a whole sweep. `kept` are the variables that later code names.
    pub fn sweep(&mut self, block: &[Stmt], kept: impl IntoIterator<Item = Var>) -> TokenStream {
        self.body(block, &Vec::from_iter(kept), &[], &mut |_| TokenStream::new())
    }

    /// What a function whose body is `block` ends in.
    pub(super) fn result(&mut self, block: &[Stmt], result: Option<Var>) -> TokenStream {
        let reached = result.filter(|_| !diverges(block));
        reached.map_or(quote!(::core::unreachable!()), |result| self.name(result).into_token_stream())
    }

    /// The items by which every field of a constant is a constant, for the fields that the code has named.
    pub(super) fn constant_accessors(&self) -> Option<TokenStream> {
        let accessors = self.accessors.iter().map(|name| {
            let (mutability, name) = (name.starts_with('d').then(|| quote!(mut)), Ident::new(name, Span::call_site()));
            quote!(fn #name(&#mutability self) -> &#mutability Self { self })
        });
        let rt = &self.rt;
        (!self.accessors.is_empty())
            .then(|| quote!(trait ConstantFields { #(#accessors)* } impl ConstantFields for #rt::NoTangent {}))
    }

    pub(super) fn block_with_value(&mut self, block: &[Stmt], value: &Operand) -> TokenStream {
        self.closure_body(block, value.var().as_slice(), &mut |this| this.operand(value).tokens)
    }

    /// A block that ends in what `value` writes, which names each of `results` once.
    pub(super) fn closure_body(&mut self, block: &[Stmt], results: &[Var], value: Tail<'_, 'a>) -> TokenStream {
        let body = self.body(block, &[], results, value);
        quote!({ #body })
    }

    fn body(&mut self, block: &[Stmt], kept: &[Var], results: &[Var], tail: Tail<'_, 'a>) -> TokenStream {
        self.note_listed(block);
        let outer = self.inlining.enter(block, self.vars, kept, results);
        let tokens = self.after_callee_tests(|this| this.block_then(block, tail));
        self.inlining.leave(outer);
        tokens
    }

    fn block(&mut self, block: &[Stmt]) -> TokenStream {
        self.block_then(block, &mut |_| TokenStream::new())
    }

    fn block_then(&mut self, block: &[Stmt], tail: Tail<'_, 'a>) -> TokenStream {
        let (mut tokens, outer) = (TokenStream::new(), std::mem::take(&mut self.inlining.waiting));
        let (copies, mut aliases) = (self.needless_copies(block), Vec::new());
        for (stmt, copy) in block.iter().zip(copies) {
            match copy.filter(|(_, source)| !self.inlining.is_waiting(*source)) {
                Some((copy, source)) => {
                    self.inlining.alias(copy, source);
                    aliases.push(copy);
                }
                None => self.stmt(stmt, &mut tokens),
            }
        }
        let tail = tail(self);
        self.flush_all(&mut tokens);
        self.inlining.waiting = outer;
        aliases.into_iter().for_each(|copy| self.inlining.forget_alias(copy));
        tokens.extend(tail);
        tokens
    }

    fn stmt(&mut self, stmt: &Stmt, tokens: &mut TokenStream) {
        let written = match stmt {
            Stmt::Inst(inst) => return self.instruction(inst, tokens),
            Stmt::Declare(var) => {
                let binding = self.binding(*var, true);
                quote!(let #binding;)
            }
            Stmt::If(branch) => self.branch(branch),
            Stmt::Loop(repeat) => self.repeat(repeat),
            Stmt::Labelled(..) | Stmt::Break(_) | Stmt::Hole(_) => unreachable!("jumps and holes are gone"),
        };
        self.flush_all(tokens);
        tokens.extend(written);
    }

    fn instruction(&mut self, inst: &Inst, tokens: &mut TokenStream) {
        self.span = inst.span;
        self.names.describe(self.vars, inst);
        self.splits_fields = inst.written().any(|Place { root, .. }| {
            self.vars[*root].is_tangent && inst.places().filter(|other| other.root == *root).count() > 1
        });
        let operands = self.take_stock(inst, tokens);
        self.check_written_elements(inst, tokens);
        self.split_arguments(inst, tokens);
        let accumulation = self.accumulation(inst);
        let is_accumulation = accumulation.is_some();
        let expr = accumulation.unwrap_or_else(|| self.inst(inst));
        self.split_parts.clear();
        if let Some(closure) = self.written_closure(inst, &expr) {
            self.closures.insert(inst.results[0], closure);
        } else if let Some(value) = self.inline_or_order(inst, operands, expr, tokens) {
            tokens.extend(if is_accumulation { quote!(#value;) } else { self.statement(inst, value) });
        }
    }

    /// A float added to a gradient that the caller may not want, or to an element of one.
    fn accumulation(&mut self, inst: &Inst) -> Option<Expr> {
        let (Op::Update(prim @ (Prim::Add | Prim::Sub)), [Arg::Mut(target), term]) = (&inst.op, &inst.args[..]) else {
            return None;
        };
        let (rt, gradient) = (self.rt(), &self.vars[target.root]);
        let (function, index) = match (&gradient.role, &gradient.ty, &target.path[..]) {
            (Role::Optional, Ty::Float(_), []) => (quote!(#rt::accumulate), None),
            (Role::Optional, Ty::Seq(..), [Step::Index(index)]) if self.vars.operand_ty(index) == Ty::Int => {
                (quote!(#rt::accumulate_at), Some(self.operand(index).tokens))
            }
            _ => return None,
        };
        let (gradient, index, term) = (self.name(target.root), index.into_iter(), self.arg(term));
        let term = if *prim == Prim::Sub { term.prefixed(quote!(-)) } else { term }.tokens;
        Some(Expr::atom(quote!(#function(&mut #gradient, #(#index,)* #term))))
    }

    /// Whether a float's type is known to us but may not be to rustc, which needs it for a method call.
    pub(super) fn needs_type(&self, var: Var, inst: &Inst) -> bool {
        let is_evident = |arg: &Arg| self.vars.arg_ty(arg) == self.vars[var].ty;
        self.vars[var].ty.float_kind().is_some_and(|kind| kind.name().is_some())
            && match inst.op {
                Op::Math(Prim::Select) => !inst.args[1..].iter().any(is_evident),
                Op::Use | Op::Math(_) | Op::Runtime(Helper::Product) => !inst.args.iter().any(is_evident),
                Op::Pure(_) | Op::Convert(_) => inst.args.is_empty() && !matches!(self.vars[var].role, Role::Value),
                Op::Runtime(Helper::Real | Helper::Claim) | Op::Method(_) | Op::Products(_) => false,
                _ => true,
            }
    }

    fn binding(&mut self, var: Var, with_type: bool) -> TokenStream {
        let (name, info) = (self.name(var), &self.vars[var]);
        let mutability = (matches!(info.role, Role::Mutable | Role::Optional)
            || info.is_tangent && !info.ty.is_float())
        .then(|| quote!(mut));
        let ty = match &info.annotation {
            Some(annotation) => Some(self.code(annotation, &[]).tokens),
            None => info.ty.float_kind().and_then(FloatKind::name).map(|_| self.type_name(&info.ty)),
        };
        let ty = ty.filter(|_| with_type).map(|ty| quote!(: #ty));
        quote!(#mutability #name #ty)
    }

    fn statement(&mut self, inst: &Inst, value: TokenStream) -> TokenStream {
        let rt = self.rt();
        let optional = inst.written().find(|place| matches!(self.vars[place.root].role, Role::Optional));
        match (&inst.op, &inst.results[..]) {
            (Op::Opaque(Opaque { form: Form::Statement, .. }), _) => value,
            (Op::Products(run), results) => {
                let pattern = self.grouped_results(run, results, &mut |this, var| this.name(var).into_token_stream());
                quote!(let #pattern = #value;)
            }
            (Op::Runtime(Helper::StopIfFull), _) => quote!(if #value { return; }),
            (Op::Runtime(Helper::BoundBy), _) => quote!(#rt::without_alloc! { #value.get(); }),
            (Op::Runtime(Helper::InferredExtent), [var]) => {
                let name = self.name(*var);
                quote!(#rt::without_alloc! { let #name = #value; })
            }
            (Op::Pullback(_) | Op::Lanes(..) | Op::Runtime(Helper::PullInto), []) => quote!(#value;),
            (_, []) => match optional.map(|place| self.name(place.root)) {
                Some(name) => quote!(if let #rt::Some(#name) = #name.as_deref_mut() { #value; }),
                None => quote!(#value;),
            },
            (_, [var])
                if self.inlining.is_unused(*var)
                    && self.vars[*var].annotation.is_none()
                    && !inst.is_pure()
                    && matches!(self.vars[*var].name, Name::Temporary) =>
            {
                quote!(#value;)
            }
            (op, [var]) => {
                let is_rebound = matches!(op, Op::Runtime(Helper::Lend | Helper::Saved | Helper::TapePop));
                let binding = self.binding(
                    *var,
                    !is_rebound && (self.vars[*var].annotation.is_some() || self.needs_type(*var, inst)),
                );
                match self.number_types.get(var) {
                    Some(ty) => quote!(let #binding = #rt::of_type(#ty, #value);),
                    None => quote!(let #binding = #value;),
                }
            }
            (op, vars) => {
                let bindings: Vec<_> = vars.iter().map(|var| self.binding(*var, false)).collect();
                let typed = self
                    .binding(vars[0], true)
                    .into_iter()
                    .skip(bindings[0].clone().into_iter().count() + 1)
                    .collect::<TokenStream>();
                let value = match (op, &mut self.call_sites) {
                    (Op::Forward(..), Some(sites)) => {
                        let site = self.names.fresh_ident("call_site");
                        sites.push(site.clone());
                        quote!(#site.of(#value))
                    }
                    _ => value,
                };
                let is_forward = matches!(op, Op::Forward(..));
                let effects = (is_forward && vars.len() == 2).then(|| quote!(, _));
                let ty = (is_forward && !typed.is_empty()).then(|| quote!(: (#typed, _, _)));
                quote!(let (#(#bindings),* #effects) #ty = #value;)
            }
        }
    }

    fn branch(&mut self, branch: &If) -> TokenStream {
        let condition = self.operand(&branch.condition);
        if branch.is_scope() {
            let body = self.scope(&branch.then);
            return quote!({ #body });
        }
        let (then, otherwise) = (self.scope(&branch.then), self.scope(&branch.otherwise));
        if then.is_empty() {
            let negated = condition.prefixed(quote!(!)).tokens;
            return quote!(if #negated { #otherwise });
        }
        let condition = condition.at_least(Precedence::Comparison);
        if otherwise.is_empty() {
            quote!(if #condition { #then })
        } else {
            quote!(if #condition { #then } else { #otherwise })
        }
    }

    /// The temporaries of what is matched last for the whole of a `match`.
    fn scope(&mut self, block: &[Stmt]) -> TokenStream {
        let holder = block.iter().enumerate().find_map(|(index, stmt)| match stmt {
            Stmt::Inst(inst @ Inst { op: Op::Opaque(_), .. }) => {
                inst.result().filter(|var| self.vars[*var].holds_temporaries).map(|var| (index, inst, var))
            }
            _ => None,
        });
        let Some((index, inst, var)) = holder else { return self.block(block) };
        let (mut before, outer) = (TokenStream::new(), std::mem::take(&mut self.inlining.waiting));
        block[..index].iter().for_each(|stmt| self.stmt(stmt, &mut before));
        self.flush_all(&mut before);
        self.inlining.waiting = outer;
        self.span = inst.span;
        let (value, binding) = (self.inst(inst).at_least(Precedence::Atom), self.binding(var, true));
        let (held, after) = (self.names.fresh_ident("held"), self.scope(&block[index + 1..]));
        quote!(#before match #value { #held => { let #binding = #held; #after } };)
    }

    fn repeat(&mut self, repeat: &Loop) -> TokenStream {
        let rt = self.rt();
        let head = match &repeat.kind {
            LoopKind::Forever => quote!(loop),
            LoopKind::Range { index, start, end, order } => {
                let [start, end] = [start, end].each(|bound| self.operand(bound).at_least(Precedence::Sum));
                let start = self.number_types.get(index).map_or(start.clone(), |ty| quote!(#rt::of_type(#ty, #start)));
                let (index, range) = (self.name(*index), quote!(#start..#end));
                if *order == Order::Descending {
                    quote!(for #index in (#range).rev())
                } else {
                    quote!(for #index in #range)
                }
            }
            LoopKind::Build { index, result, element, like } => {
                let length = self.lengths.get(result).map(ToTokens::to_token_stream);
                let like = like.as_ref().map(|like| self.operand(like).tokens).or(length).map(|like| quote!(#like,));
                let function = if like.is_some() { quote!(#rt::build) } else { quote!(#rt::array_from_fn) };
                let body = self.block_then(&repeat.body, &mut |this| this.operand(element).tokens);
                let (index, result) = (self.name(*index), self.binding(*result, true));
                return quote!(let #result = #function(#like |#index: usize| { #body }););
            }
        };
        let body = self.block(&repeat.body);
        let exits: Vec<_> = repeat.exits.iter().map(|exit| self.name(*exit).into_token_stream()).collect();
        let exit = (!exits.is_empty()).then(|| quote!(if #(#exits)||* { break; }));
        quote!(#head { #body #exit })
    }
}
