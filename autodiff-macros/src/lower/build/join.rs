//! Merging the values that reach one point along several paths.

use quote::quote;

use super::slot::SlotId;
use crate::ir::{If, Label, Operand, Role, Step, Stmt, Ty, Var};
use crate::lower::{Lowered, Lowerer, Val, View};

/// Where the paths that leave one [`Label`] meet.
pub struct Join {
    /// The hole before the paths part.
    declarations: usize,
    /// Variables from this index on are out of scope where the paths meet.
    first_inner: usize,
    /// Each path's value, and the hole at its end.
    pub incoming: Vec<(usize, Val)>,
}

/// Where a merged value is kept.
enum Layout {
    Unit,
    Value(Var),
    Reference(SlotId),
    Pointer(Box<Layout>),
    Tuple(Vec<Layout>),
    Maybe { present: Var, payload: Option<Box<Layout>> },
    Outcome { status: Var, payload: Box<Layout> },
}

impl Lowerer<'_> {
    fn open_join(&mut self) -> Label {
        let declarations = self.hole();
        self.joins.push(Join { declarations, first_inner: self.vars.len(), incoming: Vec::new() });
        Label(self.joins.len() as u32 - 1)
    }

    /// Ends the current path with `val`.
    fn arrive(&mut self, join: Label, val: Val) {
        let val = self.take(val);
        if !matches!(val, Val::Never) {
            let hole = self.hole();
            self.joins[join.0 as usize].incoming.push((hole, val));
        }
    }

    pub fn jump(&mut self, join: Label, val: Val) -> Val {
        self.arrive(join, val);
        self.block.push(Stmt::Break(join));
        Val::Never
    }

    fn close_join(&mut self, join: Label) -> Lowered<Val> {
        let incoming = std::mem::take(&mut self.joins[join.0 as usize].incoming);
        if incoming.is_empty() {
            return Ok(Val::Never);
        }
        let layout = self.layout(join, &incoming.iter().map(|(_, val)| val).collect::<Vec<_>>());
        for (hole, val) in incoming {
            self.fill(hole, |this| this.put(&layout, val))?;
        }
        let merged = self.merged(&layout);
        Ok(self.read_parts(merged))
    }

    /// A block that [`jump`](Self::jump) leaves.
    pub fn labelled(&mut self, body: impl FnOnce(&mut Self, Label) -> Lowered<Val>) -> Lowered<Val> {
        let join = self.open_join();
        let (block, ()) = self.nested(|this| body(this, join).map(|val| this.arrive(join, val)))?;
        self.block.push(Stmt::Labelled(join, block));
        self.close_join(join)
    }

    /// `if condition { then } else { otherwise }`
    pub fn choose(
        &mut self,
        condition: Operand,
        then: impl FnOnce(&mut Self) -> Lowered<Val>,
        otherwise: impl FnOnce(&mut Self) -> Lowered<Val>,
    ) -> Lowered<Val> {
        match condition {
            Operand::TRUE => return then(self),
            Operand::FALSE => return otherwise(self),
            _ => {}
        }
        let join = self.open_join();
        self.either(
            condition,
            |this| then(this).map(|val| this.arrive(join, val)),
            |this| otherwise(this).map(|val| this.arrive(join, val)),
        )?;
        self.close_join(join)
    }

    /// A block at whose end the values made in it are dropped.
    pub fn scoped(&mut self, body: impl FnOnce(&mut Self) -> Lowered<Val>) -> Lowered<Val> {
        let join = self.open_join();
        let (then, ()) = self.nested(|this| body(this).map(|val| this.arrive(join, val)))?;
        self.block.push(Stmt::If(If { condition: Operand::TRUE, then, otherwise: Vec::new() }));
        self.close_join(join)
    }

    fn layout(&mut self, join: Label, vals: &[&Val]) -> Layout {
        let Join { declarations, first_inner, .. } = self.joins[join.0 as usize];
        if vals.iter().any(|val| self.ty(val) == Ty::UNIT) {
            return Layout::Unit;
        }
        if let Val::Tuple(first) = vals[0]
            && vals.iter().all(|val| matches!(val, Val::Tuple(items) if items.len() == first.len()))
        {
            let column = |index| vals.iter().map(|val| &val.parts()[index]).collect::<Vec<_>>();
            return Layout::Tuple((0..first.len()).map(|index| self.layout(join, &column(index))).collect());
        }
        if vals.iter().all(|val| matches!(val, Val::Pointer(_)) && self.holds_exclusive_view(val)) {
            return Layout::Pointer(self.layout(join, &Vec::from_iter(vals.iter().flat_map(|val| val.parts()))).into());
        }
        let is_symbolic = |val: &&Val| matches!(val, Val::Maybe { .. });
        let cannot_be_real = |val: &&Val| is_symbolic(val) && self.holds_exclusive_view(val);
        if vals.iter().any(|val| self.status(val).is_some())
            || vals.iter().any(cannot_be_real) && !vals.iter().all(is_symbolic)
        {
            let payload = self.layout(join, &Vec::from_iter(vals.iter().flat_map(|val| val.parts()))).into();
            return Layout::Outcome { status: self.declare(declarations, Ty::Maybe(Ty::UNIT.into())), payload };
        }
        if vals.iter().all(is_symbolic) {
            let payloads: Vec<_> = vals.iter().flat_map(|val| val.parts()).collect();
            let payload = (!payloads.is_empty()).then(|| self.layout(join, &payloads).into());
            return Layout::Maybe { present: self.declare(declarations, Ty::Bool), payload };
        }
        // A constant that is sliced to stand in for an active sequence is a sequence too.
        if vals.iter().any(|val| self.is_tracked(val)) {
            for val in vals {
                if let Val::Ref(view) = val
                    && self.is_sliced_by_rustc(&view.place)
                {
                    self.promote(view.place.root);
                } else if let Val::Ref(View { place, mutable: true }) = val
                    && matches!(place.path.last(), Some(Step::Range { .. }))
                {
                    self.kept_tracked.insert(place.root);
                }
            }
        }
        if vals.iter().all(|val| matches!(val, Val::Ref(view) if self.is_declared_before(view, first_inner))) {
            let mutable = vals.iter().all(|val| matches!(val, Val::Ref(view) if view.mutable));
            return Layout::Reference(self.new_slot(declarations, first_inner, mutable, None));
        }
        let ty = vals.iter().fold(Ty::Unknown, |ty, val| ty.unify(&self.ty(val)));
        Layout::Value(self.declare(declarations, ty))
    }

    pub fn declare(&mut self, hole: usize, ty: Ty) -> Var {
        let var = self.new_var(ty, Role::Join);
        self.holes[hole].push(Stmt::Declare(var));
        var
    }

    fn put(&mut self, layout: &Layout, val: Val) -> Lowered<()> {
        match (layout, val) {
            (Layout::Unit, _) => {}
            (Layout::Reference(slot), Val::Ref(view)) => self.write_slot(*slot, &view)?,
            (Layout::Pointer(layout), Val::Pointer(target)) => self.put(layout, *target)?,
            (Layout::Tuple(layouts), Val::Tuple(items)) => {
                layouts.iter().zip(items).try_for_each(|(layout, item)| self.put(layout, item))?;
            }
            (Layout::Maybe { present: flag, payload: layout }, Val::Maybe { present, payload }) => {
                self.store((*flag).into(), present.clone());
                if let (Some(layout), Some(payload)) = (layout, payload) {
                    self.when(present, |this| this.put(layout, *payload))?;
                }
            }
            (Layout::Outcome { status, payload: layout }, val) => {
                let own = match (self.status(&val), &val) {
                    (Some(own), _) => own.into(),
                    (_, Val::Maybe { present, .. }) => {
                        self.pure(quote!(__arg0.then_some(())), [present.clone().into()], Ty::Unknown)
                    }
                    // It is a failure, whose type says nothing of what success would hold.
                    _ => self.operand(val.clone())?,
                };
                if let Val::Maybe { present, payload: Some(payload) } = val {
                    self.when(present, |this| this.put(layout, *payload))?;
                }
                self.store((*status).into(), own);
            }
            (Layout::Value(var), val) => {
                let value = self.operand(val)?;
                self.store((*var).into(), value);
            }
            _ => unreachable!("the layout was made from these values"),
        }
        Ok(())
    }

    fn merged(&mut self, layout: &Layout) -> Val {
        match layout {
            Layout::Unit => Val::UNIT,
            Layout::Value(var) => Val::Place(View::shared(*var)),
            Layout::Reference(slot) => self.read_slot(*slot),
            Layout::Pointer(target) => Val::Pointer(self.merged(target).into()),
            Layout::Outcome { status, payload } => {
                let (status, payload) = (self.load((*status).into()), self.merged(payload));
                self.outcome(status, payload)
            }
            Layout::Tuple(items) => Val::Tuple(items.iter().map(|item| self.merged(item)).collect()),
            Layout::Maybe { present, payload } => Val::Maybe {
                present: self.load((*present).into()),
                payload: payload.as_ref().map(|payload| self.merged(payload).into()),
            },
        }
    }

    /// Reads everything but payloads, which may not be there.
    fn read_parts(&mut self, val: Val) -> Val {
        match val {
            Val::Tuple(items) => Val::Tuple(items.into_iter().map(|item| self.read_parts(item)).collect()),
            other => self.read(other),
        }
    }
}
