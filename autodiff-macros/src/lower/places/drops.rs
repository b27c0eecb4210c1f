//! Dropping what plain code makes where the function drops it.
//!
//! Lowering gives each value a variable and flattens blocks, so a lock's guard would live too long, and a temporary
//! inside one piece of plain code not long enough. Where that may show, lowering starts again with a scope there.

use quote::quote;
use syn::{Expr, Type};

use crate::ir::{Arg, Inst, Name, Op, Role, Ty, Var, VarSet};
use crate::lower::{Lowered, Lowerer, Val};
use crate::syntax::exprs::{bare, extends_temporaries, has_temporaries, key_token, last_name};
use crate::syntax::lists::added;
use crate::syntax::patterns::bindings;

#[derive(Default)]
pub struct Drops {
    /// What plain code made, of a type that may have a destructor.
    plain_values: VarSet,
    /// How many instructions so far may have an effect.
    pub effects: usize,
    /// How many pieces of the user's code have been left as they are.
    pub plain_pieces: usize,
    /// Whether the block that was lowered last has a variable that may have a destructor.
    pub has_local: bool,
    innermost: Temporaries,
}

/// What has happened in one of Rust's temporary scopes.
#[derive(Default)]
struct Temporaries {
    first_var: usize,
    /// The values of the plain code that has temporaries, each with the count of effects once that code had run.
    holders: Vec<(Var, usize)>,
    /// One of its plain values was used without being moved.
    is_left_over: bool,
}

impl Drops {
    pub fn note(&mut self, inst: &Inst) {
        self.effects += usize::from(matches!(inst.op, Op::Opaque(_) | Op::Call(_)));
        for (arg, root) in inst.args.iter().filter_map(|arg| Some((arg, arg.root()?))) {
            if !self.plain_values.contains(&root) {
                continue;
            }
            let is_moved =
                matches!(arg, Arg::Value(_) | Arg::Read(_)) && arg.place().is_none_or(|place| place.path.is_empty());
            match inst.op {
                Op::Use | Op::Construct(_) if is_moved => self.plain_values.extend(&inst.results),
                Op::Store if is_moved => self.plain_values.extend(inst.written().map(|place| place.root)),
                _ if is_moved => {}
                _ => self.leave_over(root),
            }
        }
    }

    /// Notes that the variable still has its value, or gives parts of it to a pattern, after this use.
    pub fn leave_over(&mut self, var: Var) {
        self.innermost.is_left_over |= var.index() >= self.innermost.first_var && self.plain_values.contains(&var);
    }

    pub fn is_plain_value(&self, val: &Val) -> bool {
        val.any(&|part| match part {
            Val::Closure(closure) => closure.owns_plain_value,
            Val::Iter(iter) => iter.has_real_items(),
            other => other.root().is_some_and(|var| self.plain_values.contains(&var)),
        })
    }

    pub fn note_plain(&mut self, var: Var) {
        self.plain_values.insert(var);
    }
}

impl Lowerer<'_> {
    /// Notes the value of a piece of plain code.
    pub fn note_plain_value(&mut self, expr: &Expr, value: Var) {
        if !self.vars[value].ty.is_fully_known() {
            self.drops.note_plain(value);
        }
        if has_temporaries(expr) {
            self.drops.innermost.holders.push((value, self.drops.effects));
        }
    }

    /// Names the plain values in a tuple or an `Option` that is only symbolic, so that they live as long as it does.
    pub fn keep_plain_parts(&mut self, whole: &Val, name: &syn::Ident) {
        for part in whole.parts() {
            match part.var().filter(|var| self.drops.plain_values.contains(var) && !self.sites.contains_key(var)) {
                Some(var) => self.vars[var].name = Name::Given(name.to_string()),
                None => self.keep_plain_parts(part, name),
            }
        }
    }

    /// Drops a variable that is the value of a statement, as in `guard;`.
    pub fn drop_moved(&mut self, val: &Val) {
        if let Some(var) = self.constant_with_destructor(val).filter(|var| self.sites.contains_key(var)) {
            self.plain_statement(Vec::new(), quote!(__arg0;), vec![var.into()], None);
        }
    }

    fn constant_with_destructor(&self, val: &Val) -> Option<Var> {
        val.var().filter(|var| self.drops.plain_values.contains(var) && !self.tracked.contains(var))
    }

    /// An item that a loop's pattern ignores still lives to the end of its iteration.
    pub fn keep_item(&mut self, item: &Val) {
        if let Some(var) = item.var().filter(|var| self.vars[*var].ty == Ty::Unknown && !self.sites.contains_key(var)) {
            self.vars[var].name = Name::Given("item".to_owned());
        }
    }

    /// Lowers an expression at whose end Rust drops its temporaries.
    pub fn temporary_scope(&mut self, expr: &Expr, lower: impl Fn(&mut Self) -> Lowered<Val>) -> Lowered<Val> {
        let Some(span) = scope_token(bare(expr)).filter(|_| !self.in_library) else { return lower(self) };
        let fresh = Temporaries { first_var: self.vars.len(), ..Temporaries::default() };
        let outer = std::mem::replace(&mut self.drops.innermost, fresh);
        let lowered = self.scoped_if_known(span, lower);
        let Temporaries { first_var, mut holders, is_left_over } = std::mem::replace(&mut self.drops.innermost, outer);
        holders.retain(|(_, effects)| self.drops.effects > *effects || is_left_over);
        if self.is_scoped(span) {
            holders.iter().for_each(|(var, _)| self.vars[*var].holds_temporaries = true);
        } else if (is_left_over || !holders.is_empty())
            && lowered.as_ref().is_ok_and(|val| !self.points_into(val, first_var))
        {
            self.knowledge.scoped.add(span);
        }
        lowered
    }

    /// The value of a block's last expression, of an arm or of a closure's body.
    pub fn tail(&mut self, expr: &Expr, expected: Option<&Type>) -> Lowered<Val> {
        if let Some(items) = added(expr, "listed") {
            return Ok(self.returned_list(items));
        }
        if extends_temporaries(expr) {
            return self.expecting(expr, expected);
        }
        self.temporary_scope(expr, |this| this.expecting(expr, expected))
    }

    /// Lowers a block whose variables must not outlive it.
    pub fn own_block(&mut self, block: &syn::Block, expected: Option<&Type>) -> Lowered<Val> {
        let (span, outer) = (block.brace_token.span.join(), std::mem::take(&mut self.drops.has_local));
        let lowered = self.scoped_if_known(span, |this| this.statements(block, expected));
        if std::mem::replace(&mut self.drops.has_local, outer) {
            self.knowledge.scoped.add(span);
        }
        lowered
    }

    /// Lowers a call of a closure, which drops the plain values that it is given.
    pub fn owning_arguments(
        &mut self,
        closure: &syn::ExprClosure,
        args: Vec<Val>,
        lower: impl Fn(&mut Self, Vec<Val>) -> Lowered<Val>,
    ) -> Lowered<Val> {
        let owned = |(pattern, arg): (&syn::Pat, &Val)| {
            // A variable may hold a `&mut` that is only borrowed again.
            let is_value = matches!(pattern, syn::Pat::Type(typed) if matches!(*typed.ty, Type::Path(_)));
            self.constant_with_destructor(arg).filter(|var| is_value || !self.sites.contains_key(var))
        };
        let owned: Vec<_> = closure.inputs.iter().zip(&args).map(owned).collect();
        if self.in_library || owned.iter().all(Option::is_none) {
            return lower(self, args);
        }
        let span = closure.inputs_begin.span;
        let (first_var, is_scoped) = (self.vars.len(), self.is_scoped(span));
        let lowered = self.scoped_if_known(span, |this| {
            let mut moved = |var: Var| this.copy(var.into(), Role::Value).into();
            let args = args.iter().zip(&owned).map(|(arg, owned)| owned.map_or(arg.clone(), &mut moved)).collect();
            lower(this, args)
        });
        if !is_scoped && lowered.as_ref().is_ok_and(|val| !self.points_into(val, first_var)) {
            self.knowledge.scoped.add(span);
        }
        lowered
    }

    /// Whether `local`, which has just been lowered, may have made a variable with a destructor.
    pub fn may_need_drop(&self, local: &syn::Local) -> bool {
        let mut bound = bindings(&local.pat).into_iter().filter_map(|binding| self.scope.val(&binding.ident));
        // Without a value, or with a constant such as a unit struct, nothing is known of it.
        let is_unseen = match local.init.as_ref().map(|init| bare(&init.expr)) {
            Some(Expr::Path(path)) => last_name(&path.path).contains(char::is_lowercase) && !self.names_variable(path),
            Some(_) => false,
            None => !matches!(&local.pat, syn::Pat::Type(typed) if self.types.read(&typed.ty).is_fully_known()),
        };
        !self.in_library && (is_unseen || bound.any(|val| self.drops.is_plain_value(val)))
    }

    fn is_scoped(&self, span: proc_macro2::Span) -> bool {
        !self.in_library && self.knowledge.scoped.has(span)
    }

    fn scoped_if_known(&mut self, span: proc_macro2::Span, lower: impl Fn(&mut Self) -> Lowered<Val>) -> Lowered<Val> {
        if self.is_scoped(span) {
            let checkpoint = self.checkpoint();
            let closed =
                |this: &mut Self| lower(this).and_then(|val| if val.is_code() { this.refuse("") } else { Ok(val) });
            match self.scoped(closed) {
                // The value is an iterator or a closure, which needs the variables to live on.
                Err(_) => self.rollback(&checkpoint),
                lowered => return lowered,
            }
        }
        lower(self)
    }

    /// Whether the value needs a variable from `first_var` on to outlive it.
    fn points_into(&self, val: &Val, first_var: usize) -> bool {
        val.is_code()
            || val.any(&|part| match part {
                Val::Ref(view) => !self.is_declared_before(view, first_var),
                other => matches!(other, Val::Pointer(_) | Val::Slot(_) | Val::Function(_)),
            })
    }
}

/// What a temporary scope is known by. A block has scopes of its own, and a literal needs none.
fn scope_token(expr: &Expr) -> Option<proc_macro2::Span> {
    match expr {
        Expr::Tuple(tuple) => Some(tuple.paren_token.span.join()),
        Expr::Repeat(array) => Some(array.bracket_token.span.join()),
        _ => key_token(expr),
    }
}
