//! `Iterator`'s adaptors.

use quote::quote;

use super::indexed::{Ending, Indexed, Item};
use super::trust::Shape;
use super::{End, Iter, Pace, Stage, State};
use crate::ir::{Lit, Operand, Ty};
use crate::lower::{Lowered, Lowerer, Val};

impl Lowerer<'_> {
    pub(super) fn adapt(&mut self, iter: Iter, name: &str, mut args: Vec<Val>) -> Lowered<Iter> {
        let (last, first) = (args.pop(), args.pop());
        let stage = match (name, last) {
            ("into_iter", None) => return Ok(iter),
            ("by_ref", None) => return Ok(iter.borrowed()),
            ("fuse", None) => return Ok(iter.fused()),
            ("zip", Some(other)) => return self.zip(iter, other),
            ("chain", Some(other)) => return self.chain(iter, other),
            ("flatten", None) => return Ok(iter.fused().then(Stage::Flatten(None))),
            ("flat_map", Some(f)) => return Ok(iter.fused().then(Stage::Map(f)).then(Stage::Flatten(None))),
            ("cycle", None) => return self.cycle(iter),
            // The library's own, for a loop that `std` writes in some other way than with `next`.
            ("folded", None) if self.in_library => Stage::Paced(Pace::Fold),
            ("gathered", None) if self.in_library => return self.gathered(iter, false),

            ("map", Some(f)) => Stage::Map(f),
            ("copied" | "cloned", None) => Stage::Copied,
            ("enumerate", None) => Stage::Enumerate { count: State::Initial(usize_zero()) },
            ("inspect", Some(f)) => Stage::Inspect(f),
            ("filter", Some(f)) => Stage::Filter(f),
            ("filter_map", Some(f)) => Stage::FilterMap(f),
            ("map_while", Some(f)) => Stage::MapWhile(f),
            ("take_while", Some(test)) => Stage::TakeWhile { test, is_live: State::Initial(Operand::TRUE) },
            ("skip_while", Some(test)) => Stage::SkipWhile { test, is_skipping: State::Initial(Operand::TRUE) },
            ("scan", Some(step)) => {
                Stage::Scan { state: State::Initial(self.operand(first.unwrap_or(Val::UNIT))?), step }
            }
            ("take", Some(count)) => Stage::Take { remaining: State::Initial(self.integer(count)?) },
            ("skip", Some(count)) => Stage::Skip { gap: State::Initial(self.integer(count)?) },
            ("step_by", Some(step)) => {
                let step = self.integer(step)?;
                self.check_above_zero(&step, "the step of `step_by`");
                Stage::StepBy { gap: State::Initial(usize_zero()), step }
            }
            ("rev", None) => Stage::Rev,
            ("peekable", None) => Stage::Peekable(None),
            _ => {
                return Err(self.unsupported(format!(
                    "`{name}` is not supported on an iterator over active values; write a `for` loop, or `collect` first"
                )));
            }
        };
        let folded = stage.is_silent().then(|| self.as_indexed(&iter)).flatten();
        Ok(folded.and_then(|items| self.fold_into(items, &stage)).map_or_else(|| iter.then(stage), Iter::from))
    }

    /// The items that are left, if they run no closure.
    pub(super) fn as_indexed(&mut self, iter: &Iter) -> Option<Indexed> {
        match iter {
            Iter::Indexed(items) => Some(items.clone()),
            Iter::Cursor { items, next, end } => Some(self.remaining(items, *next, *end)),
            _ => None,
        }
    }

    fn fold_into(&mut self, items: Indexed, stage: &Stage) -> Option<Indexed> {
        Some(match stage {
            Stage::Copied => items.wrap(Item::Copied),
            Stage::Enumerate { .. } => items.enumerated(Operand::int(0)),
            Stage::Rev => items.reversed(),
            Stage::Peekable(_) => items.shaped(Shape::Counted),
            Stage::Take { remaining: State::Initial(count) } if items.ending != Ending::Overflow => {
                self.taken(items, count)
            }
            Stage::Skip { gap: State::Initial(count) } => {
                let len = self.usize_method("saturating_sub", &items.len, count);
                items.strided(count.clone(), Operand::int(1), len).shaped(Shape::Skip)
            }
            Stage::StepBy { step, .. } => {
                let len = self.usize_method("div_ceil", &items.len, step);
                items.strided(Operand::int(0), step.clone(), len).shaped(Shape::StepBy)
            }
            _ => return None,
        })
    }

    /// A chain lets go of a side when it passes from that to the other.
    fn chain(&mut self, first: Iter, second: Val) -> Lowered<Iter> {
        let sides = [(first, End::Front), (self.iterate(second)?, End::Back)].map(|(mut side, end)| {
            if !side.owned().is_empty() {
                self.probe(&mut side);
            } else if side.is_fused() && !side.has_observable_zip() {
                return side;
            }
            side.fused_at(Some(end))
        });
        Ok(Iter::Chain(sides.into()))
    }

    fn cycle(&mut self, iter: Iter) -> Lowered<Iter> {
        let Some(items) = self.as_indexed(&iter) else {
            return Err(self.unsupported("`cycle` cannot start this iterator again; `collect` it first"));
        };
        let len = self.pure(quote!(if __arg0 == 0 { 0 } else { usize::MAX }), [items.len.clone().into()], Ty::Int);
        let item = Item::Cycled { inner: items.item.into(), len: items.len };
        Ok(Indexed::new(len, item, Shape::Untrusted).into())
    }
}

impl Iter {
    fn fused(self) -> Self {
        if self.is_fused() { self } else { self.fused_at(None) }
    }

    fn fused_at(self, at: Option<End>) -> Self {
        self.then(Stage::Fuse { is_live: State::Initial(Operand::TRUE), at })
    }
}

fn usize_zero() -> Operand {
    Operand::Lit(Lit::Int(0, "usize".to_owned()))
}
