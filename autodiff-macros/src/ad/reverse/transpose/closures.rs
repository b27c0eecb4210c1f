//! The adjoints of the closures that a call is passed, and the arguments that a closure parameter's adjoint takes.
//!
//! The callee's pullback calls an adjoint once for each call of the closure. That adds to the adjoints of the arguments
//! and of what the closure captures. It runs the closure again first, unless the closure changes what it captures. Such a
//! one *records* each call on a tape, as the body of a loop does.

use quote::quote_spanned;

use super::Transposer;
use super::calls::Loans;
use crate::ad::reverse::{Settings, Sweeps, SweptParam, differentiate, effect, open_scope, uses_memory};
use crate::ad::{closure_as_function, free_variables, opaque};
use crate::analysis::activity::Activity;
use crate::ir::*;

/// The instruction that makes `var`, if that is a closure.
pub(super) fn maker(function: &Function, var: Var) -> Option<&Inst> {
    let mut found = None;
    if function.vars[var].ty == Ty::Closure {
        each_inst(&function.body, &mut |inst| found = found.or((inst.result() == Some(var)).then_some(inst)));
    }
    found.filter(|inst| matches!(inst.op, Op::Lambda(_) | Op::Named(_)))
}

impl Transposer<'_> {
    /// What the pullback of `call` gets for the closure that `made` makes: that closure again, and its adjoint.
    pub(super) fn closure_slot(&mut self, made: &Inst, call: &Inst, loans: &mut Loans) -> (Option<Arg>, Option<Place>) {
        if made.written().next().is_some() {
            return (None, Some(self.recording_adjoint(made, call, loans).into()));
        }
        let again = self.closure_inst(made.op.clone(), made.args.clone(), made, call);
        let adjoint = match &made.op {
            Op::Named(named) => {
                Some(self.closure_inst(Op::NamedPullback(named.clone()), vec![self.memory.into()], made, call))
            }
            _ if self.out.vars[made.results[0]].is_plain => None,
            _ => Some(self.rerunning_adjoint(made, call, loans)),
        };
        (Some(again.into()), adjoint.map(Place::from))
    }

    /// Reverse code that makes a closure, which sees memory as `call` does.
    fn closure_inst(&mut self, op: Op, args: Vec<Arg>, made: &Inst, call: &Inst) -> Var {
        let result = self.out.vars.temporary(Ty::Closure, made.span);
        self.out.vars[result].is_tangent = self.out.vars[made.results[0]].is_tangent;
        self.out.code.push(Inst { position: call.position, ..Inst::new([result], op, args, made.span) }.into());
        result
    }

    /// Whether the reverse sweep no longer has a captured variable as the call left it.
    fn is_lost(&self, var: Var, call: &Inst) -> bool {
        !matches!(self.out.vars[var].role, Role::Value | Role::Join) && !self.cx.memory.can_reread(var, call.position)
    }

    /// Whether it is a local that nothing writes from `call` on, and so can be stored as a value is.
    fn is_settled(&self, var: Var, call: &Inst) -> bool {
        let mut writes = self.cx.memory.timeline.writes(var).iter();
        self.out.vars[var].role.is_owned() && writes.all(|write| write.latest < call.position)
    }

    fn rerunning_adjoint(&mut self, made: &Inst, call: &Inst, loans: &mut Loans) -> Var {
        if made.roots().any(|var| self.is_lost(var, call) && !self.is_settled(var, call)) {
            let error = quote_spanned! {made.span=> core::compile_error!(
                "the reverse sweep runs this closure again, but plain code may have changed what it captures; capture a copy"
            )};
            self.out.effect(opaque(error, Form::Expression), []);
        }
        let unheld = self.out.vars.iter().filter(|var| self.out.vars[*var].is_forwarded).collect();
        let mut sweeps = self.closure_sweeps(made, call, &unheld);
        let mut captured = made.args.clone();
        if uses_memory(&sweeps.forward) || uses_memory(&sweeps.reverse) {
            let inner = self.out.vars.record("memory", made.span);
            let opening = [vec![self.inner_memory(inner)], open_scope(self.out.vars, inner, sweeps.memory)];
            sweeps.forward.splice(..0, opening.concat());
            sweeps.reverse.insert(0, effect(Helper::StopIfFull, [self.watch.into()]));
            captured.extend([self.memory, self.watch].map(Arg::from));
        }
        self.adjoint_closure(sweeps, captured, made, call, loans)
    }

    fn recording_adjoint(&mut self, made: &Inst, call: &Inst, loans: &mut Loans) -> Var {
        let Op::Lambda(lambda) = &made.op else { unreachable!("a function captures nothing") };
        // To the closure's sweeps, a variable that it captures and that can change is behind a reference.
        let mut unheld: VarSet = made.roots().filter(|var| self.is_lost(*var, call)).collect();
        unheld.extend(lambda.params.iter().filter(|var| self.out.vars[**var].role.is_writable()));
        let outside = Vec::from_iter(made.roots().map(|var| (var, self.out.vars[var].clone())));
        for (arg, (var, info)) in made.args.iter().zip(&outside).filter(|(_, (_, info))| info.role.is_writable()) {
            self.out.vars[*var].role = if matches!(arg, Arg::Mut(_)) { Role::Exclusive } else { Role::Shared };
            // Storing a number where it is needed is cheaper than undoing each write to it.
            let is_stored = info.ty.is_scalar() && !self.cx.memory.must_undo(*var, made.position);
            self.out.vars[*var].is_disposable = is_stored || unheld.contains(var);
            unheld.extend(self.out.vars[*var].is_disposable.then_some(*var));
        }
        let mut sweeps = self.closure_sweeps(made, call, &unheld);
        outside.into_iter().for_each(|(var, info)| self.out.vars[var] = info);
        // Restoring a snapshot binds such a variable to a copy, which is not behind a reference after all.
        let is_owned = |var: Var| made.roots().any(|root| root == var) && self.out.vars[var].role.is_owned();
        each_inst_mut(&mut sweeps.reverse, &mut |inst| {
            if let (Op::Use, true, [Arg::Mut(copy)]) = (&inst.op, inst.result().is_some_and(is_owned), &inst.args[..]) {
                inst.args = vec![copy.root.into()];
            }
        });

        let mut record = std::mem::take(&mut sweeps.captured);
        record.retain(|var| sweeps.params.iter().all(|param| param.var != *var));
        let (span, mut body) = (made.span, vec![self.inner_memory(sweeps.memory)]);
        let tape = self.out.vars.named("calls", Ty::Record, Role::Mutable, span);
        body.append(&mut sweeps.forward);
        let packed = match record[..] {
            [only] => only,
            _ => {
                let fields = record.iter().copied().map(Arg::from);
                self.out.vars.define(&mut body, Op::Construct(Constructor::Tuple), fields, Ty::Record, span)
            }
        };
        body.push(effect(Helper::TapePush, [Arg::Mut(tape.into()), packed.into()]));
        let complaint = format!(
            "the closure at line {} changes what it captures, so each call has to be stored, and there is no heap: \
             call `vjp_in` with a `Workspace`, or enable the `alloc` feature",
            span.start().line
        );
        let new_tape = Op::NewTape { extents: vec![Extent::Unbounded], complaint };
        let recorder = Lambda { body, result: sweeps.result.into(), ..(**lambda).clone() };
        let args = made.args.iter().cloned().chain([Arg::Mut(tape.into()), self.memory.into()]).collect();
        let recorder = Inst { op: Op::Lambda(recorder.into()), args, ..made.clone() };
        self.recorders.insert(made.results[0], [Inst::new([tape], new_tape, [self.memory.into()], span), recorder]);

        let popped = Stmt::op(record, Op::Runtime(Helper::TapePop), [Arg::Mut(tape.into())], span);
        sweeps.forward = vec![self.inner_memory(sweeps.memory), popped];
        let (named, written) = (free_variables(self.out.vars, &[], &sweeps.reverse), written_in(&sweeps.reverse));
        let access = |var: Var| if written.contains(&var) { Arg::Mut(var.into()) } else { Arg::Ref(var.into()) };
        let captured = made.roots().filter(|var| named.contains(var)).map(access);
        let captured = captured.chain([Arg::Mut(tape.into()), self.memory.into()]).collect();
        sweeps.captured = named;
        self.adjoint_closure(sweeps, captured, made, call, loans)
    }

    /// What the forward sweep runs in place of `made`.
    pub(super) fn recorder(&mut self, made: &Inst) -> Inst {
        let Some([tape, recorder]) = self.recorders.remove(&made.results[0]) else { return made.clone() };
        self.before.push(tape);
        recorder
    }

    /// Defines `inner` as the memory for a closure, whose result is needed at once.
    fn inner_memory(&self, inner: Var) -> Stmt {
        Stmt::op([inner], Op::Runtime(Helper::InnerMemory), [self.memory.into()], self.out.span)
    }

    /// The closure's sweeps, whose variables are among this function's.
    fn closure_sweeps(&mut self, made: &Inst, call: &Inst, unheld: &VarSet) -> Sweeps {
        let function = closure_as_function(made, self.cx.activity, call.position, std::mem::take(self.out.vars));
        let settings = Settings { explain: false, ..self.cx.settings };
        let mut sweeps = differentiate(&function, &Activity::of(&function), unheld, settings);
        *self.out.vars = std::mem::take(&mut sweeps.vars);
        sweeps
    }

    /// `captured` is what the sweeps name of this function, besides adjoints.
    fn adjoint_closure(
        &mut self,
        sweeps: Sweeps,
        captured: Vec<Arg>,
        made: &Inst,
        call: &Inst,
        loans: &mut Loans,
    ) -> Var {
        let (outer, own) = sweeps.params.split_at(made.args.len());
        let active = |param: &SweptParam| Some((param.var, param.adjoint?));
        let (sources, lent): (Vec<_>, _) = outer.iter().filter_map(active).unzip();
        let mut args: Vec<_> = sources.into_iter().map(|var| Arg::Mut(self.lend(var.into(), call, loans))).collect();
        args.extend(captured);
        let (params, kept, seed) = (own.iter().filter_map(active).collect(), sweeps.captured, sweeps.seed);
        let pullback = LambdaPullback { lent, params, forward: sweeps.forward, kept, reverse: sweeps.reverse, seed };
        self.closure_inst(Op::LambdaPullback(pullback.into()), args, made, call)
    }

    /// An argument of a closure parameter as it was before `call`. For a `&mut` that is a copy, which the adjoint may
    /// spoil, and the write itself is undone here.
    pub(super) fn closure_argument(&mut self, arg: &Arg, call: &Inst, is_reread: bool) -> Arg {
        let Some(place) = arg.source() else { return arg.clone() };
        let mut copy = || self.save("kept_", Op::Runtime(Helper::OwnedCopy), Arg::Ref(place.clone()), Ty::Record);
        match arg {
            Arg::Mut(_) => {
                let kept = copy();
                if self.cx.memory.must_undo(place.root, call.position) {
                    let old = self.out.op(Op::Runtime(Helper::OwnedCopy), [Arg::Ref(kept.into())], Ty::Record);
                    self.out.effect(Op::Runtime(Helper::OverwriteWith), [arg.clone(), old.into()]);
                }
                let spare = self.out.op(Op::Use, [kept.into()], Ty::Record);
                self.out.vars[spare].role = Role::Mutable;
                Arg::Mut(spare.into())
            }
            _ if is_reread => arg.clone(),
            Arg::Ref(_) => Arg::Ref(copy().into()),
            _ => self.save("kept_", Op::Use, Arg::Duplicate(place), Ty::Record).into(),
        }
    }
}
