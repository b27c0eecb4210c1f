//! Closures, which are inlined wherever they are called.

use std::rc::Rc;

use syn::{Expr, ExprClosure, ReturnType};

use crate::ir::{Operand, Role, Ty};
use crate::lower::build::knowledge::Site;
use crate::lower::build::scope::Scope;
use crate::lower::exprs::opaque::PLAIN_CODE;
use crate::lower::names::imports::Declared;
use crate::lower::{Lowered, Lowerer, Val, View};
use crate::syntax::mentions::{Access, Mentions};

#[derive(Clone)]
pub struct Closure {
    syntax: Rc<ExprClosure>,
    captured: Scope,
    imports: Declared,
    /// The captured variables that it owns and can change.
    state: Vec<syn::Ident>,
    /// It has taken over something that plain code made, which is dropped with it.
    pub owns_plain_value: bool,
    /// It is behind a `&mut`.
    pub is_lent_mutably: bool,
    in_library: bool,
}

impl Closure {
    pub fn from_library(syntax: Rc<ExprClosure>, captured: Scope) -> Self {
        Self {
            syntax,
            captured,
            imports: Declared::default(),
            state: Vec::new(),
            owns_plain_value: false,
            is_lent_mutably: false,
            in_library: true,
        }
    }

    pub fn mentions(&self) -> Mentions {
        Mentions::of(&self.syntax.body)
    }

    pub fn inputs(&self) -> impl Iterator<Item = &syn::Pat> {
        self.syntax.inputs.iter()
    }

    pub fn arity(&self) -> usize {
        self.syntax.inputs.len()
    }
}

impl Lowerer<'_> {
    pub fn closure(&mut self, syntax: &ExprClosure) -> Lowered<Val> {
        if syntax.asyncness.is_some() {
            return self.refuse("`async` code cannot be differentiated; move the maths out of it");
        }
        let (mut syntax, mut captured, mut state) = (syntax.clone(), Scope::default(), Vec::new());
        let (is_move, mentions, mut owns_plain_value) = (syntax.capture.is_some(), Mentions::of(&syntax.body), false);
        for (name, _) in mentions.names {
            let Some(binding) = self.scope.get(&name).cloned() else { continue };
            if captured.get(&name).is_some_and(|known| Site::from(&known.name) == Site::from(&binding.name)) {
                continue;
            }
            let val = match binding.val {
                // A `move` closure has its own copy, and everything else that it captures is unchanging.
                Val::Place(view) if is_move && view.mutable => {
                    syntax.capture = None;
                    state.push(binding.name.clone());
                    self.own_copy(view, &binding.name)
                }
                // Of a variable whose fields it names, it takes only those.
                Val::Operand(Operand::Var(var))
                    if is_move
                        && self.drops.is_plain_value(&var.into())
                        && !mentions.projected.contains(&name)
                        && !mentions.bound.contains(&name) =>
                {
                    let moved = self.copy(var.into(), Role::Value);
                    self.name(moved, &binding.name);
                    owns_plain_value = true;
                    moved.into()
                }
                Val::Slot(slot) if is_move => self.read_slot(slot),
                other => other,
            };
            captured.bind(&binding.name, val);
        }
        let (syntax, imports, in_library) = (syntax.into(), self.imports.clone(), self.in_library);
        Ok(Val::Closure(Rc::new(Closure {
            syntax,
            captured,
            imports,
            state,
            owns_plain_value,
            is_lent_mutably: false,
            in_library,
        })))
    }

    fn own_copy(&mut self, variable: View, name: &syn::Ident) -> Val {
        let value = self.load(variable.place);
        let copy = self.copy(value, Role::Mutable);
        self.name(copy, name);
        Val::Place(View::exclusive(copy))
    }

    /// Passing a closure by value copies its state.
    pub fn copy_closure(&mut self, mut closure: Rc<Closure>) -> Val {
        for name in closure.state.clone() {
            if let Some(Val::Place(variable)) = closure.captured.val(&name).cloned() {
                let copy = self.own_copy(variable, &name);
                Rc::make_mut(&mut closure).captured.bind(&name, copy);
            }
        }
        Val::Closure(closure)
    }

    /// The closure with the present values of the small variables that it captures, which may change after its call.
    pub fn with_scalars_read(&mut self, closure: &Closure) -> Closure {
        let mut fixed = closure.clone();
        let names = closure.mentions().names;
        for (name, _) in &names {
            if let Some(val @ Val::Place(_)) = fixed.captured.val(name).cloned()
                && names.iter().all(|(other, access)| other != name || *access < Access::MaybeWrite)
                && self.ty(&val).is_scalar()
            {
                fixed.captured.bind(name, self.read(val));
            }
        }
        fixed
    }

    /// Calls a closure or a function value.
    pub fn apply(&mut self, function: &Val, args: Vec<Val>) -> Lowered<Val> {
        match self.autoderef(function.clone()) {
            Val::Closure(closure) => self.inline(&closure, args),
            // Only the user names functions, even if it is the library that calls them.
            Val::Function(path) => {
                let in_library = std::mem::take(&mut self.in_library);
                let result = self.call_path(&path, args, None);
                self.in_library = in_library;
                result
            }
            Val::Place(view) if self.vars[view.place.root].ty == Ty::Closure => {
                self.call_parameter(view.place.root, args)
            }
            other => self.call_variable(other, args),
        }
    }

    /// Calls a variable that does not hold a closure that the macro can see.
    fn call_variable(&mut self, function: Val, args: Vec<Val>) -> Lowered<Val> {
        let is_variable =
            matches!(function, Val::Operand(_)) || matches!(&function, Val::Place(view) if view.place.path.is_empty());
        if args.iter().any(|arg| self.is_tracked(arg)) {
            let root = self.spill(function)?.root;
            self.promote(root);
        } else if !self.is_tracked(&function) && is_variable {
            return self.plain_call(function, args);
        }
        self.refuse(
            "a derivative would flow through this call, but what it calls is not known here; \
             call a closure, a `#[differentiable]` function or a parameter in `wrt(..)`, or wrap the call in `detach(..)`",
        )
    }

    pub fn inline(&mut self, closure: &Closure, args: Vec<Val>) -> Lowered<Val> {
        const MAX_INLINING: usize = 64;
        if closure.arity() != args.len() || self.inlining_depth == MAX_INLINING {
            return self.refuse(PLAIN_CODE);
        }
        let outer_scope = std::mem::replace(&mut self.scope, closure.captured.clone());
        let outer_targets = std::mem::take(&mut self.targets);
        let (was_in_library, span) = (std::mem::replace(&mut self.in_library, closure.in_library), self.span);
        let outer_imports = std::mem::replace(&mut self.imports, closure.imports.clone());
        self.inlining_depth += 1;
        let result =
            self.owning_arguments(&closure.syntax, args, |this, args| this.closure_body(&closure.syntax, args));
        (self.imports, self.last_method_call) = (outer_imports, None);
        self.inlining_depth -= 1;
        (self.scope, self.targets, self.in_library, self.span) = (outer_scope, outer_targets, was_in_library, span);
        result
    }

    fn closure_body(&mut self, syntax: &ExprClosure, args: Vec<Val>) -> Lowered<Val> {
        syntax.inputs.iter().zip(args).try_for_each(|(pattern, arg)| self.bind_irrefutable(pattern, arg))?;
        let output = if let ReturnType::Type(_, ty) = &syntax.output { Some(&**ty) } else { None };
        let result = self.returning(Mentions::of(&syntax.body).jumps, |this| this.tail(&syntax.body, output))?;
        output.map_or(Ok(result.clone()), |ty| self.ascribe(result, ty))
    }

    /// The closure as a value for plain code to call.
    pub fn real_closure(&mut self, closure: &Closure) -> Lowered<Operand> {
        let outer_scope = std::mem::replace(&mut self.scope, closure.captured.clone());
        let outer_imports = std::mem::replace(&mut self.imports, closure.imports.clone());
        let made = self.opaque(&Expr::Closure((*closure.syntax).clone()), self.refusal(PLAIN_CODE), Ty::Unknown);
        (self.scope, self.imports) = (outer_scope, outer_imports);
        let made = self.operand(made?)?;
        Ok(self.copy(made, Role::Mutable).into())
    }
}
