//! Blocks of the IR as Rust statements.
//!
//! A temporary that is used once, right away, is written where it is used, so that the result reads as arithmetic.

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};

use super::expr::{Expr, Precedence};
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
    /// What says whether guards are on, where they may be off.
    pub guard: Option<Ident>,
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
    /// How often each variable is named in the code being written.
    uses: Vec<usize>,
    waiting: Vec<Waiting>,
    /// Each closure is written in the call that takes it, which is what gives its parameters their types.
    pub(super) closures: VarMap<(TokenStream, bool)>,
}

/// An expression that has not been written yet.
struct Waiting {
    var: Var,
    expr: Expr,
    size: usize,
    reads_memory: bool,
}

/// Past this many operations, an expression gets a line of its own.
const MAX_INLINED: usize = 12;

impl<'a> Emitter<'a> {
    pub fn new(vars: &'a Vars, rt: Ident) -> Self {
        let (accessors, generic_names, uses, waiting, closures) = Default::default();
        Self {
            vars,
            names: Names::for_variables(vars),
            rt,
            span: Span::call_site(),
            accessors,
            generic_names,
            guard: None,
            call_sites: None,
            callees: Vec::new(),
            lengths: VarMap::new(),
            number_types: VarMap::new(),
            splits_fields: false,
            split_parts: Vec::new(),
            listed: Vec::new(),
            uses,
            waiting,
            closures,
        }
    }

    pub fn rt(&self) -> Ident {
        let mut rt = self.rt.clone();
        rt.set_span(rt.span().located_at(self.span));
        rt
    }

    pub fn name(&mut self, var: Var) -> Ident {
        self.names.of(self.vars, var)
    }

    /// The statements of a whole sweep. `kept` are the variables that later code names.
    pub fn sweep(&mut self, block: &[Stmt], kept: impl IntoIterator<Item = Var>) -> TokenStream {
        self.note_listed(block);
        self.uses = use_counts([block], self.vars.len());
        kept.into_iter().for_each(|var| self.uses[var.index()] += 2);
        self.after_callee_tests(|this| this.block(block))
    }

    /// A sweep inside the one being written.
    pub(super) fn inner_sweep(&mut self, block: &[Stmt], kept: &[Var]) -> TokenStream {
        let outer = std::mem::take(&mut self.uses);
        let tokens = self.sweep(block, kept.iter().copied());
        self.uses = outer;
        tokens
    }

    pub(super) fn take_inlined(&mut self, var: Var) -> Option<Expr> {
        let index = self.waiting.iter().position(|waiting| waiting.var == var)?;
        Some(self.waiting.remove(index).expr)
    }

    fn block(&mut self, block: &[Stmt]) -> TokenStream {
        let mut tokens = TokenStream::new();
        let outer = std::mem::take(&mut self.waiting);
        block.iter().for_each(|stmt| self.stmt(stmt, &mut tokens));
        self.flush(&mut tokens, |_| true);
        self.waiting = outer;
        tokens
    }

    pub(super) fn block_with_value(&mut self, block: &[Stmt], value: &Operand) -> TokenStream {
        self.note_listed(block);
        let outer_uses = std::mem::replace(&mut self.uses, use_counts([block], self.vars.len()));
        value.var().into_iter().for_each(|var| self.uses[var.index()] += 1);
        let outer = std::mem::take(&mut self.waiting);
        let mut tokens = self.after_callee_tests(|this| {
            let mut tokens = TokenStream::new();
            block.iter().for_each(|stmt| this.stmt(stmt, &mut tokens));
            tokens
        });
        let value = self.operand(value).tokens;
        self.flush(&mut tokens, |_| true);
        (self.waiting, self.uses) = (outer, outer_uses);
        quote!({ #tokens #value })
    }

    pub(super) fn flush_all(&mut self, tokens: &mut TokenStream) {
        self.flush(tokens, |_| true);
    }

    fn flush(&mut self, tokens: &mut TokenStream, must_go: impl Fn(&Waiting) -> bool) {
        let (going, staying) = std::mem::take(&mut self.waiting).into_iter().partition(must_go);
        self.waiting = staying;
        for Waiting { var, expr, .. } in going as Vec<_> {
            let (name, value) = (self.name(var), expr.tokens);
            tokens.extend(quote!(let #name = #value;));
        }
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
        self.flush(tokens, |_| true);
        tokens.extend(written);
    }

    fn instruction(&mut self, inst: &Inst, tokens: &mut TokenStream) {
        self.span = inst.span;
        let roots: Vec<_> = inst.places().map(|place| place.root).collect();
        self.splits_fields = inst.written().any(|Place { root, .. }| {
            self.vars[*root].is_tangent && roots.iter().filter(|other| *other == root).count() > 1
        });

        // A place needs its root by name, and a `&mut` must not meet a read of memory in the same expression.
        // Only the built-in `+=` evaluates its right side before borrowing its left.
        let is_built_in =
            || matches!(self.vars.arg_ty(&inst.args[0]).peeled(), Ty::Float(FloatKind::F32 | FloatKind::F64));
        let is_ordered = matches!(inst.op, Op::Store)
            || matches!(inst.op, Op::Update(_))
                && (is_built_in() || inst.args[0].place().is_some_and(|place| place.path.is_empty()));
        let assigned = is_ordered.then(|| inst.args[1].root()).flatten();
        let (is_opaque, writes) = (
            matches!(
                inst.op,
                Op::Opaque(_) | Op::Gather(..) | Op::ForwardAgain(..) | Op::Lambda(_) | Op::LambdaPullback(_)
            ),
            inst.written().next().is_some(),
        );
        self.flush(tokens, |waiting| {
            is_opaque
                || roots.contains(&waiting.var)
                || (writes && waiting.reads_memory && Some(waiting.var) != assigned)
        });

        let parts = self.waiting.iter().filter(|waiting| inst.inputs().any(|var| var == waiting.var));
        let (size, reads_memory) =
            parts.fold((1, !roots.is_empty()), |(size, reads), part| (size + part.size, reads || part.reads_memory));
        self.check_written_elements(inst, tokens);
        self.split_arguments(inst, tokens);
        let expr = self.inst(inst);
        self.split_parts.clear();
        if matches!(inst.op, Op::Lambda(_) | Op::LambdaPullback(_)) {
            let is_borrowed = matches!(&inst.op, Op::Lambda(lambda) if lambda.is_borrowed);
            self.closures.insert(inst.results[0], (expr.tokens, is_borrowed));
            return;
        }
        if let Some(var) = inst.result().filter(|var| size <= MAX_INLINED && self.can_inline(*var, inst)) {
            return self.waiting.push(Waiting { var, expr, size, reads_memory });
        }
        let may_move =
            inst.args.iter().any(|arg| matches!(arg, Arg::Value(_) | Arg::Read(_)) && !self.vars.arg_ty(arg).is_copy());
        self.flush(tokens, |_| may_move || !inst.is_pure());
        tokens.extend(self.statement(inst, expr.tokens));
    }

    fn can_inline(&self, var: Var, inst: &Inst) -> bool {
        let info = &self.vars[var];
        let is_anonymous = match info.name {
            Name::Temporary => true,
            Name::Given(_) | Name::VersionTest => matches!(inst.op, Op::Residual(_)),
            Name::Prefixed(..) => info.ty == Ty::Record && matches!(inst.op, Op::Runtime(_)),
        };
        let moves =
            inst.args.iter().any(|arg| matches!(arg, Arg::Value(_) | Arg::Read(_)) && !self.vars.arg_ty(arg).is_copy());
        is_anonymous
            && self.uses[var.index()] == 1
            && matches!(info.role, Role::Value)
            && inst.is_pure()
            && inst.results.len() == 1
            && (!moves || info.ty == Ty::Record && !matches!(inst.op, Op::Residual(_)))
            && info.annotation.is_none()
            && !self.needs_type(var, inst)
    }

    /// Whether a float's type is known to us but may not be to rustc, which needs it for a method call.
    fn needs_type(&self, var: Var, inst: &Inst) -> bool {
        let is_evident = |arg: &Arg| self.vars.arg_ty(arg) == self.vars[var].ty;
        self.vars[var].ty.float_kind().is_some_and(|kind| kind.name().is_some())
            && match inst.op {
                Op::Math(Prim::Select) => !inst.args[1..].iter().any(is_evident),
                Op::Use | Op::Math(_) => !inst.args.iter().any(is_evident),
                Op::Pure(_) | Op::Convert(_) => inst.args.is_empty() && !matches!(self.vars[var].role, Role::Value),
                Op::Runtime(Helper::Real | Helper::Claim) | Op::Method(_) => false,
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
                if self.uses[var.index()] == 0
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
        let before = self.block(&block[..index]);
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
                let (body, element) = (self.block(&repeat.body), self.operand(element).tokens);
                let (index, result) = (self.name(*index), self.binding(*result, true));
                return quote!(let #result = #function(#like |#index: usize| { #body #element }););
            }
        };
        let body = self.block(&repeat.body);
        let exits: Vec<_> = repeat.exits.iter().map(|exit| self.name(*exit).into_token_stream()).collect();
        let exit = (!exits.is_empty()).then(|| quote!(if #(#exits)||* { break; }));
        quote!(#head { #body #exit })
    }
}
