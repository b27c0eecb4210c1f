//! What a loop's body does to the memory outside it.

use crate::ir::*;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Length,
    Read,
    Add,
    Write,
}

pub struct Accesses(Vec<(Place, Kind)>);

impl Accesses {
    pub fn of(body: &[Stmt]) -> Self {
        let (mut all, mut local) = (Vec::new(), VarSet::new());
        each_stmt(body, &mut |stmt| {
            local.extend(stmt.defined());
            let Stmt::Inst(inst) = stmt else { return };
            for arg in &inst.args {
                let kind = match (&inst.op, arg) {
                    (Op::Update(Prim::Add | Prim::Sub), Arg::Mut(_)) => Kind::Add,
                    (_, Arg::Mut(_)) => Kind::Write,
                    (op, _) if op.is_length() => Kind::Length,
                    _ => Kind::Read,
                };
                all.extend(arg.source().map(|place| (place, kind)));
            }
        });
        all.retain(|(place, _)| !local.contains(&place.root));
        Self(all)
    }

    fn meeting<'a>(&'a self, place: &'a Place) -> impl Iterator<Item = &'a (Place, Kind)> {
        self.0.iter().filter(move |(other, _)| may_overlap(place, other))
    }

    fn writes<'a>(&'a self, place: &'a Place) -> impl Iterator<Item = &'a Place> {
        self.meeting(place).filter(|(_, kind)| matches!(kind, Kind::Add | Kind::Write)).map(|(place, _)| place)
    }

    pub fn changes(&self, place: &Place) -> bool {
        self.writes(place).next().is_some()
    }

    pub fn resizes(&self, sequence: &Place) -> bool {
        self.writes(sequence).any(|written| written.path.len() <= sequence.path.len())
    }

    /// Whether the body only adds to it, so that the order of its terms is free.
    pub fn is_sum(&self, place: &Place) -> bool {
        self.changes(place) && self.meeting(place).all(|(_, kind)| matches!(kind, Kind::Add | Kind::Length))
    }

    pub fn writes_only(&self, var: Var) -> bool {
        self.changes(&var.into()) && self.0.iter().all(|(place, _)| place.root == var || !self.changes(place))
    }

    /// Whether one instruction has it to itself.
    pub fn is_private(&self, place: &Place) -> bool {
        self.meeting(place).count() == 1
    }
}

pub fn may_overlap(a: &Place, b: &Place) -> bool {
    let differences = a.path.iter().zip(&b.path).map_while(|steps| match steps {
        (Step::Field(a), Step::Field(b)) => Some(a != b),
        (Step::Index(a), Step::Index(b)) => Some(a.as_int().zip(b.as_int()).is_some_and(|(a, b)| a != b)),
        (a, b) => (a == b).then_some(false),
    });
    a.root == b.root && !differences.into_iter().any(|differs| differs)
}

/// Whether two sequences are either the same or disjoint, as two rows of a table are.
pub fn are_aligned(a: &Place, b: &Place) -> bool {
    let is_alike = |steps| matches!(steps, (&Step::Index(_), &Step::Index(_))) || steps.0 == steps.1;
    a.path.len() == b.path.len() && a.path.iter().zip(&b.path).all(is_alike)
}

/// Whether reaching the place cannot panic.
pub fn is_always_there(place: &Place) -> bool {
    place.path.iter().all(|step| matches!(step, Step::Field(_) | Step::Deref | Step::Downcast(_)))
}
